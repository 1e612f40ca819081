/* Sorts the numbers themselves, by way of a sort for one thread, such as NumPy's. */
#ifndef TOW_OPS_SORT_VALUES_H
#define TOW_OPS_SORT_VALUES_H

#include "kernels/summary.h"
#include "ops/call.h"

/* As NumPy's functions, which are given NULL for `array` and fail, with -1, only for memory. They
 * run on any thread. The second reorders `rows` by the items that they name. */
typedef int tow_sort_fn(void *items, intptr_t count, void *array);
typedef int tow_order_fn(void *items, intptr_t *rows, intptr_t count, void *array);

/* Writes the aligned numbers of a chunk in rising order, with NaN last. It is not stable. */
TOW_CHECKED tow_status tow_sort_values(tow_call *call, tow_chunk values, tow_sort_fn *sort,
                                       char *out);

typedef struct tow_line_sorter {
    tow_sort_fn *sort;   /* Gives items. */
    tow_order_fn *order; /* Or else, rows. */
} tow_line_sorter;

/* Sorts each line apart, into the same line of `out`. Only the width of the lines' dtype matters.
 */
TOW_CHECKED tow_status tow_sort_lines(tow_call *call, tow_line_sorter sorter, tow_lines lines,
                                      tow_lines out);

#endif
