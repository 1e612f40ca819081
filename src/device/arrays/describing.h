/* Describes arrays to the kernels. */
#ifndef TOW_DEVICE_ARRAYS_DESCRIBING_H
#define TOW_DEVICE_ARRAYS_DESCRIBING_H

#include "array/operation.h"
#include "array/walk.h"
#include "device/kernels/axes.h"
#include "device/kernels/number.h"
#include "device/work.h"

/* As tow_work_use, and gives the array's form. */
TOW_CHECKED tow_status tow_work_describe(tow_work *work, const tow_array *array, char **address,
                                         int32_t *form);

/* For items that are only moved, so that one compilation serves every dtype of a width. */
int32_t tow_form_of_bits(int32_t form);

tow_axis tow_axis_of(tow_walk_axis axis);

/* Gives how many there are, which is one even for a single item. */
int32_t tow_axes_of(const tow_walk *walk, tow_axis *axes);

/* Whether the function's steps may be taken in any order, at a cost only to rounding. */
static inline bool tow_function_regroups(tow_function function) {
    return tow_functions[function].traits & (TOW_HAS_IDENTITY | TOW_SELECTS);
}

/* The fewest threads of a block that are `wanted` or more, as far as a block allows. */
static inline int32_t tow_threads_for(int64_t wanted) {
    return (int32_t)tow_min(tow_divide_up(wanted, TOW_WARP) * TOW_WARP, TOW_MOST_THREADS);
}

#endif
