/* Ops that need each group's rows side by side, in row order. Rows whose code is -1 belong to no
 * group. */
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

/* Only the starts. If `values` is not NULL, its null rows are left out. */
TOW_CHECKED tow_status tow_group_starts(tow_call *call, const tow_codes *groups,
                                        const tow_column *values, const uint32_t **starts);

/* The first of the `size` + 1 starts that is at least `place`, as the last one must be. */
const uint32_t *tow_start_from(const uint32_t *starts, int64_t size, int64_t place);

typedef struct tow_grouped_values {
    uint32_t *starts;
    double *values;
} tow_grouped_values;

/* Null values are left out. */
TOW_CHECKED tow_status tow_group_values(tow_call *call, const tow_codes *groups, tow_column values,
                                        tow_grouped_values *grouped);

/* The median of each group's values that are not null, or NaN. No other value may be NaN. The
 * results are aligned doubles, `out_stride` bytes apart. */
TOW_CHECKED tow_status tow_group_median(tow_call *call, const tow_codes *groups, tow_column values,
                                        char *out, int64_t out_stride);

/* Marks the rows that the Python slice [start:stop] keeps of each group, and clears the others. */
TOW_CHECKED tow_status tow_group_slice(tow_call *call, const tow_codes *groups, int64_t start,
                                       int64_t stop, uint8_t *marks);

/* How many rows of its group come before each row, or else after it. -1 for a row in no group. */
TOW_CHECKED tow_status tow_group_places(tow_call *call, const tow_codes *groups, bool from_end,
                                        int64_t *places);

#endif
