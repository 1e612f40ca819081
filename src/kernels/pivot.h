/* Kernels that compare numbers with a pivot of their own type. A NaN is below nothing. */
#ifndef TOW_KERNELS_PIVOT_H
#define TOW_KERNELS_PIVOT_H

#include <stdint.h>

#include "base/dtype.h"

typedef struct tow_pivot_loops {
    int64_t (*count_below)(const void *numbers, int64_t count, const void *pivot);

    /* Copies those that are below the pivot to the start of `out`, and the rest to its end, in no
     * set order. Returns how many are below. */
    int64_t (*divide)(void *restrict out, const void *restrict numbers, int64_t count,
                      const void *pivot);
} tow_pivot_loops;

typedef struct tow_pivot_kernels {
    const tow_pivot_loops *of[TOW_F64 + 1]; /* For integers, floats and doubles. */
} tow_pivot_kernels;

#endif
