/* Element-wise functions, reductions and scans of arrays, on all threads or on the arrays' GPU.
 *
 * A function goes by its name in the Array API standard, such as "add", "less" or "sqrt". Types and
 * shapes combine as in NumPy. Each call makes a new array, whose axes lie in memory in the order
 * that its inputs' do. A type for which the function has no meaning is declined, and anything else
 * that does not fit is refused. */
#ifndef TOWPATH_COMPUTE_H
#define TOWPATH_COMPUTE_H

#include "towpath/array.h"

TOW_API TOW_CHECKED tow_status tow_array_map(const char *function, const tow_array *const *inputs,
                                             int32_t input_count, tow_array **out,
                                             tow_error *error);

/* Combines the items along `axes` by a function of two inputs, and leaves those axes out. NULL
 * stands for every axis, and a negative axis counts from the last. */
TOW_API TOW_CHECKED tow_status tow_array_reduce(const char *function, const tow_array *input,
                                                const int32_t *axes, int32_t axis_count,
                                                tow_array **out, tow_error *error);

/* The running totals along one axis. */
TOW_API TOW_CHECKED tow_status tow_array_scan(const char *function, const tow_array *input,
                                              int32_t axis, tow_array **out, tow_error *error);

#endif
