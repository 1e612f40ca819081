/* Checks every offset and index in one level of an Arrow array on the host. */
#ifndef TOW_INTEROP_ARROW_SCAN_H
#define TOW_INTEROP_ARROW_SCAN_H

#include "interop/arrow_check.h"
#include "interop/arrow_format.h"
#include "ops/call.h"

/* One level of a column, whose structure has been checked. */
typedef struct tow_level {
    const struct tow_level *parent; /* NULL at the top. */
    tow_place place;
    const struct ArrowSchema *field;
    struct ArrowArray *array;
    tow_format format;
} tow_level;

/* The level has rows, and a validity bitmap only if it has nulls. Its parents have been scanned.
 * Sets `*excused` if it passes only because they hide a bad row, and otherwise leaves it alone. */
TOW_CHECKED tow_status tow_arrow_scan(tow_call *call, const tow_level *level, bool *excused);

#endif
