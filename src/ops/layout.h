/* Ops that need each group's rows side by side, in row order: a parallel counting sort. Rows whose
 * code is -1 belong to no group. */
#ifndef TOW_OPS_LAYOUT_H
#define TOW_OPS_LAYOUT_H

#include "ops/codes.h"

/* Group g's rows are rows[starts[g]] up to, and not including, rows[starts[g + 1]]. */
typedef struct tow_grouped_rows {
    uint32_t *starts;
    uint32_t *rows;
} tow_grouped_rows;

TOW_CHECKED tow_status tow_group_rows(tow_call *call, const tow_codes *groups,
                                      tow_grouped_rows *grouped);

/* The median of each group's values that are not null, or NaN. No other value may be NaN. The
 * results are aligned doubles, `out_stride` bytes apart. */
TOW_CHECKED tow_status tow_group_median(tow_call *call, const tow_codes *groups, tow_column values,
                                        char *out, int64_t out_stride);

/* Marks the rows that the Python slice [start:stop] keeps of each group, and clears the others. */
TOW_CHECKED tow_status tow_group_slice(tow_call *call, const tow_codes *groups, int64_t start,
                                       int64_t stop, uint8_t *marks);

#endif
