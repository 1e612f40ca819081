/* Kernels that change the type or the place of numbers. A cast goes by way of the widest type of
 * the source's kind, which holds every value exactly, so it rounds only once. */
#ifndef TOW_KERNELS_CAST_H
#define TOW_KERNELS_CAST_H

#include "base/dtype.h"
#include "kernels/gather.h"

typedef enum tow_wide {
    TOW_WIDE_SIGNED,   /* int64_t */
    TOW_WIDE_UNSIGNED, /* uint64_t, for booleans too */
    TOW_WIDE_REAL,     /* double */
    TOW_WIDE_COMPLEX,  /* double _Complex */
    TOW_WIDE_COUNT,
} tow_wide;

/* Both sides are contiguous and aligned. */
typedef void tow_cast_fn(void *restrict out, const void *restrict values, int64_t count);

typedef struct tow_caster {
    tow_wide wide;
    tow_cast_fn *widen;
    /* Integers wrap. A float is cut toward zero first, and counts as INT64_MIN if 64 bits cannot
     * hold that. Only booleans and complex numbers look at an imaginary part. */
    tow_cast_fn *narrow_from[TOW_WIDE_COUNT];
} tow_caster;

typedef struct tow_cast_kernels {
    const tow_caster *casters[TOW_DTYPES];

    /* Items of 1, 2, 4, 8 or 16 bytes. */
    void (*move)(char *restrict out, int64_t out_stride, tow_items items, int64_t count);

    /* Reverses each of `count` words of `width` bytes. */
    void (*swap_bytes)(char *words, int64_t width, int64_t count);

    /* Turns bytes of 0 or 1 into bits, each byte of which is XORed with `flip`. It reads up to a
     * multiple of eight, and returns how many of those were 1. */
    int64_t (*pack_bits)(uint8_t *restrict bits, const uint8_t *restrict bytes, int64_t count,
                         uint8_t flip);
} tow_cast_kernels;

#endif
