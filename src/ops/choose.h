/* Takes each item from one of two arrays, as a mark says. */
#ifndef TOW_OPS_CHOOSE_H
#define TOW_OPS_CHOOSE_H

#include "ops/call.h"

/* The arrays are contiguous and aligned, with items of 1, 2, 4 or 8 bytes. */
typedef struct tow_choosing {
    const char *values; /* May be `out` itself. Nothing else may overlap that. */
    const char *others;
    bool has_one_other; /* For all the items. */
    const uint8_t *marks;
    bool marks_kept; /* The marked items come from `values`, or else from `others`. */
    int64_t width;
    int64_t length;
    char *out;
} tow_choosing;

TOW_CHECKED tow_status tow_choose(tow_call *call, tow_choosing choice);

#endif
