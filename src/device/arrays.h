/* Whole-array work on a card. Arrays may have any strides and alignment, and be empty. */
#ifndef TOW_DEVICE_ARRAYS_H
#define TOW_DEVICE_ARRAYS_H

#include "array/operation.h"
#include "device/kernels/places.h"
#include "device/work.h"

/* These two are as tow_copy_into and tow_map, and an input of no dimensions may be on the host.
 * A GPU has no floating-point flags, so `invalid` is set only for a negative power of an integer.
 * Finding that out waits for the card, unless the power is on the host. */
TOW_CHECKED tow_status tow_work_cast(tow_work *work, const tow_array *to, const tow_array *from);
TOW_CHECKED tow_status tow_work_map(tow_work *work, const tow_operation *operation,
                                    const tow_array *const *inputs, const tow_array *mask,
                                    const tow_array *out, bool *invalid);

/* These two are as tow_fold and tow_scan, but regroup the steps wherever the function allows. The
 * grouping depends only on shapes and strides, so it is the same on every run and every card. */
TOW_CHECKED tow_status tow_work_fold(tow_work *work, const tow_operation *operation,
                                     const tow_array *input, const tow_array *totals);
TOW_CHECKED tow_status tow_work_scan(tow_work *work, const tow_operation *operation,
                                     const tow_array *input, int axis, const tow_array *out);

/* NumPy's argmax or argmin, for TOW_FN_MAXIMUM or TOW_FN_MINIMUM. `input` is not complex, and has
 * items along `axis`. The new array has only one there. */
TOW_CHECKED tow_status tow_work_find_extreme(tow_work *work, tow_function function,
                                             const tow_array *input, int axis, tow_array **out);

/* A new line of integers, `step` apart. The arithmetic wraps. */
TOW_CHECKED tow_status tow_work_count_up(tow_work *work, tow_dtype dtype, int64_t count,
                                         uint64_t first, uint64_t step, tow_array **out);

/* The places of the true items of a boolean `mask`, in C order: a new array with a row for each of
 * its one or more axes. It waits for their count. */
TOW_CHECKED tow_status tow_work_list_true(tow_work *work, const tow_array *mask, tow_array **out);

/* Some items of a table. Its first `count` axes, of which there is one or more, are indexed. */
typedef struct tow_picking {
    const tow_array *table;
    const tow_array *const *places; /* Integers for each of those axes, all of one shape. */
    int count;
    /* The picked items have the table's other axes, and those of the places after so many. */
    int leading;
    tow_bounds bounds; /* TOW_BOUNDS_RAISE waits for the card. */
} tow_picking;

/* These two decline a place that is out of bounds, before anything is written. */
TOW_CHECKED tow_status tow_work_gather(tow_work *work, const tow_picking *picking, tow_array **out);

/* `values` has the table's dtype, broadcasts to the picked items, and does not overlap them. Where
 * a place is repeated the last value stays, which costs time unless the caller rules repeats out.
 */
TOW_CHECKED tow_status tow_work_scatter(tow_work *work, const tow_picking *picking,
                                        const tow_array *values, bool may_repeat);

#endif
