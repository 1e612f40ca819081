/* Kernels that remove types: they turn contiguous numbers into the few forms that ops work on. */
#ifndef TOW_KERNELS_CONVERT_H
#define TOW_KERNELS_CONVERT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/dtype.h"

typedef enum tow_form {
    /* uint64_t, equal and ordered as the numbers are. -0.0 equals 0.0, and every NaN is one key
     * above infinity. Keys compare across widths, but not between signed, unsigned and float. */
    TOW_AS_KEY,
    TOW_AS_I32, /* Integers only, cut to their low bits. */
    TOW_AS_I64, /* Integers only. */
    TOW_AS_F32,
    TOW_AS_F64,
    TOW_FORM_COUNT,
} tow_form;

#define TOW_SIGN_BIT (UINT64_C(1) << 63)

typedef struct tow_key_range {
    uint64_t lowest;
    uint64_t highest;
} tow_key_range;

#define TOW_NO_KEYS ((tow_key_range){UINT64_MAX, 0})

static inline void tow_key_range_widen(tow_key_range *range, tow_key_range other) {
    range->lowest = other.lowest < range->lowest ? other.lowest : range->lowest;
    range->highest = other.highest > range->highest ? other.highest : range->highest;
}

/* How many keys are above, and how many below, the one before them. */
typedef struct tow_steps {
    int64_t up;
    int64_t down;
} tow_steps;

typedef struct tow_number_kernels {
    void (*to[TOW_FORM_COUNT])(void *restrict out, const void *restrict values, int64_t count);

    /* Marks a float that is NaN, or a signed integer below `floor`. If there is none it returns
     * false, and may leave `nulls` unwritten. */
    bool (*mark_nulls)(uint8_t *restrict nulls, const void *restrict values, int64_t count,
                       int64_t floor);

    /* Integers only. */
    tow_key_range (*range)(const void *values, int64_t count);
} tow_number_kernels;

typedef struct tow_convert_kernels {
    const tow_number_kernels *from[TOW_NUMBER_DTYPES];

    /* Makes each byte 0 or 1. True if any is 1. */
    bool (*mark_bytes)(uint8_t *restrict nulls, const uint8_t *restrict mask, int64_t count);

    /* Marks the clear bits of an Arrow validity bitmap, from bit `first`. True if it marked any. */
    bool (*mark_clear_bits)(uint8_t *restrict nulls, const uint8_t *restrict bits, int64_t first,
                            int64_t count);

    /* Puts `filler` wherever a row is null. */
    void (*cover_keys)(uint64_t *restrict keys, const uint8_t *restrict nulls, int64_t count,
                       uint64_t filler);
    void (*cover_words)(uint32_t *restrict words, const uint8_t *restrict nulls, int64_t count,
                        uint32_t filler);

    tow_steps (*count_steps)(const uint64_t *keys, int64_t count);

    /* A bound on the absolute values: at least the largest, and at most twice it plus one. */
    uint64_t (*magnitude)(const int64_t *values, int64_t count);
} tow_convert_kernels;

#endif
