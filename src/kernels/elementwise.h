/* The loops of function_table.h. All memory is contiguous, and aligned for its type. */
#ifndef TOW_KERNELS_ELEMENTWISE_H
#define TOW_KERNELS_ELEMENTWISE_H

#include "base/dtype.h"
#include "kernels/function.h"

/* `out` may be one of the inputs, and otherwise overlaps none. */
typedef void tow_map_fn(void *out, const void *const *inputs, int64_t count);

/* Sets `total` to the result of one value or more, grouped as suits the function: for a sum of
 * floats, pairwise as in NumPy. */
typedef void tow_fold_fn(void *total, const void *values, int64_t count);

/* Takes each value into `total` in turn, and writes each new total. `out` may be `values`. */
typedef void tow_scan_fn(void *total, void *out, const void *values, int64_t count);

typedef struct tow_loops {
    tow_map_fn *map; /* NULL if the function is not defined for the type. */
    /* NULL unless the function's form is TOW_FOLDING. */
    tow_fold_fn *fold;
    tow_scan_fn *scan;
} tow_loops;

typedef struct tow_elementwise_kernels {
    /* For each type, the loops of each function. Floats of 16 bits have none. */
    const tow_loops *loops[TOW_DTYPES];
} tow_elementwise_kernels;

#endif
