/* Whole-array work with NumPy's rules, on whichever device the arrays are. Any arrays may overlap.
 * A shape that does not fit is refused, and a type is declined. A new array has its axes in the
 * order that the inputs have theirs. */
#ifndef TOW_COMPUTE_COMPUTE_H
#define TOW_COMPUTE_COMPUTE_H

#include "compute/backend.h"

/* Uninitialised and in C order, with the type, shape and device of `description`. */
TOW_CHECKED tow_status tow_compute_new(tow_call *call, const tow_array *description,
                                       tow_array **out);

/* A cast of `from`, which is in C order unless it keeps the order of `from`. */
TOW_CHECKED tow_status tow_compute_copy(tow_call *call, const tow_array *from, tow_dtype dtype,
                                        bool keeps_order, tow_array **out);

/* `to[...] = from` */
TOW_CHECKED tow_status tow_compute_assign(tow_call *call, const tow_array *to,
                                          const tow_array *from);

/* Puts one or more arrays end to end along `axis`. TOW_ANY_DTYPE stands for the type of them all.
 */
TOW_CHECKED tow_status tow_compute_join(tow_call *call, const tow_array *const *parts, int count,
                                        int axis, tow_dtype dtype, tow_array **out);

/* Writes to `out` where the boolean `mask` is true, or everywhere if that is NULL. */
TOW_CHECKED tow_status tow_compute_map_into(tow_call *call, const tow_operation *operation,
                                            const tow_array *const *inputs, const tow_array *mask,
                                            const tow_array *out);

/* The same to a new array, which is 0 where the mask is false. */
TOW_CHECKED tow_status tow_compute_map(tow_call *call, const tow_operation *operation,
                                       const tow_array *const *inputs, const tow_array *mask,
                                       tow_array **out);

typedef struct tow_reducing {
    uint64_t axes; /* A bit for each. */
    bool keeps_axes;
    const tow_array *initial; /* One number, or NULL for the identity or else the first item. */
} tow_reducing;

/* These two take a plan from tow_operation_plan_fold. */
TOW_CHECKED tow_status tow_compute_reduce(tow_call *call, const tow_operation *operation,
                                          const tow_array *input, tow_reducing how,
                                          tow_array **out);
TOW_CHECKED tow_status tow_compute_scan(tow_call *call, const tow_operation *operation,
                                        const tow_array *input, int axis, tow_array **out);

/* Ends any work with `operation`: keeps only the flags that it means, and refuses a negative power
 * of an integer. */
TOW_CHECKED tow_status tow_compute_check_flags(tow_call *call, const tow_operation *operation);

/* An array of no dimensions, for a number on the host. */
static inline tow_array tow_scalar_array(const void *number, tow_dtype dtype) {
    return (tow_array){.data = (void *)number, .dtype = dtype, .device = TOW_CPU, .readonly = true};
}

#endif
