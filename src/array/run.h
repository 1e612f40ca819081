/* Evenly spaced numbers, and the one way to copy them. */
#ifndef TOW_ARRAY_RUN_H
#define TOW_ARRAY_RUN_H

#include "base/dtype.h"

/* With any alignment. */
typedef struct tow_run {
    char *first;
    int64_t stride;
    tow_dtype dtype;
    bool swapped; /* In the other byte order. Only a source may be. */
} tow_run;

/* Numbers that lie side by side. */
static inline tow_run tow_run_of(const void *first, tow_dtype dtype) {
    return (tow_run){(char *)first, tow_dtype_width(dtype), dtype, false};
}

static inline tow_run tow_run_from(tow_run run, int64_t index) {
    run.first += index * run.stride;
    return run;
}

/* Casts as kernels/cast.h describes. The two do not overlap. */
void tow_run_copy(tow_run to, tow_run from, int64_t count);

#endif
