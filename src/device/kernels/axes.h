/* Finds the items of strided arrays by their numbers, in a kernel. */
#ifndef TOW_DEVICE_KERNELS_AXES_H
#define TOW_DEVICE_KERNELS_AXES_H

#include "base/integer.h"
#include "device/dialect.h"

enum {
    TOW_AXIS_ARRAYS = 5,
    /* No array has more than 62 axes of two items or more, and a kernel adds two of one at most. */
    TOW_MOST_AXES = 64,
    TOW_FEW_AXES = 2, /* A launch with no more than these makes their count a choice. */
};

/* In a list of one or more, the fastest comes first. */
typedef struct tow_axis {
    int64_t length;
    uint64_t inverse; /* Of the length: see tow_axis_divide. */
    int64_t strides[TOW_AXIS_ARRAYS];
} tow_axis;

typedef struct tow_offsets {
    int64_t of[TOW_AXIS_ARRAYS];
} tow_offsets;

/* A GPU has no instruction that divides, so this is Granlund and Montgomery's multiplication. With
 * 2^s the first power that reaches the length, `inverse` is 2^(64+s) / length + 1, less 2^64. */
TOW_INLINE int64_t tow_axis_divide(const tow_axis *axis, int64_t index) {
    const uint64_t scaled = tow_multiply_high((uint64_t)index, axis->inverse) + (uint64_t)index;
    return (int64_t)(scaled >> tow_bit_width((uint64_t)axis->length - 1));
}

/* Along one axis, as contiguous arrays have, it only multiplies. */
TOW_INLINE tow_offsets tow_axes_locate(const tow_axis *axes, int count, int64_t index) {
    tow_offsets offsets = {{0}};
    for (int i = 0; i < count; i++) {
        const int64_t slower = i + 1 < count ? tow_axis_divide(&axes[i], index) : 0;
        const int64_t place = index - slower * axes[i].length;
        TOW_UNROLL
        for (int array = 0; array < TOW_AXIS_ARRAYS; array++)
            offsets.of[array] += place * axes[i].strides[array];
        index = slower;
    }
    return offsets;
}

/* The choice that stands for a count of axes, and the count again. */
static inline int32_t tow_axes_choose(int count) {
    return count <= TOW_FEW_AXES ? count : 0;
}

TOW_INLINE int tow_axes_count(int32_t chosen, int count) {
    return chosen ? chosen : count;
}

#endif
