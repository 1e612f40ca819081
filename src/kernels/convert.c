#include "kernels/convert.h"

#include <math.h>
#include <string.h>

#include "kernels/variant.h"

static inline uint64_t key_of_float(double value) {
    value += 0.0; /* Turns -0.0 into 0.0. */
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t key = bits ^ ((uint64_t)((int64_t)bits >> 63) | TOW_SIGN_BIT);
    return key | -(uint64_t)(isnan(value) != 0);
}

#define KEY_OF(value) ((uint64_t)(int64_t)(value) ^ TOW_SIGN_BIT)
#define FLIP 0

#define T int8_t
#define SUFFIX i8
#define ORDERED int8_t
#include "kernels/convert_tmpl.h"

#define T int16_t
#define SUFFIX i16
#define ORDERED int16_t
#include "kernels/convert_tmpl.h"

#define T int32_t
#define SUFFIX i32
#define ORDERED int32_t
#include "kernels/convert_tmpl.h"

#define T int64_t
#define SUFFIX i64
#define ORDERED int64_t
#include "kernels/convert_tmpl.h"

#undef KEY_OF
#undef FLIP
#define KEY_OF(value) ((uint64_t)(value))
#define FLIP ((T)((T)1 << (8 * sizeof(T) - 1)))

#define T uint8_t
#define SUFFIX u8
#define ORDERED int8_t
#include "kernels/convert_tmpl.h"

#define T uint16_t
#define SUFFIX u16
#define ORDERED int16_t
#include "kernels/convert_tmpl.h"

#define T uint32_t
#define SUFFIX u32
#define ORDERED int32_t
#include "kernels/convert_tmpl.h"

#define T uint64_t
#define SUFFIX u64
#define ORDERED int64_t
#include "kernels/convert_tmpl.h"

#undef KEY_OF
#define KEY_OF(value) key_of_float(value)

#define T float
#define BITS int32_t
#define SUFFIX f32
#include "kernels/convert_tmpl.h"

#define T double
#define BITS int64_t
#define SUFFIX f64
#include "kernels/convert_tmpl.h"

static bool mark_bytes(uint8_t *restrict nulls, const uint8_t *restrict mask, int64_t count) {
    uint8_t any = 0;
    for (int64_t i = 0; i < count; i++) any |= nulls[i] = mask[i] != 0;
    return any;
}

static bool mark_clear_bits(uint8_t *restrict nulls, const uint8_t *restrict bits, int64_t first,
                            int64_t count) {
    uint64_t any = 0;
    for (int64_t i = 0; i < count;) {
        const int64_t bit = first + i;
        const uint64_t clear = (uint8_t)~bits[bit >> 3];
        if ((bit & 7) == 0 && count - i >= 8) {
            /* Copies the byte eight times, keeps bit k of copy k, and moves it to the bottom. */
            const uint64_t kept = (clear * 0x0101010101010101U) & 0x8040201008040201U;
            const uint64_t marks = ((kept + 0x7f7f7f7f7f7f7f7fU) >> 7) & 0x0101010101010101U;
            memcpy(nulls + i, &marks, sizeof marks);
            any |= marks;
            i += 8;
        } else {
            any |= nulls[i++] = (clear >> (bit & 7)) & 1;
        }
    }
    return any;
}

static void cover_keys(uint64_t *restrict keys, const uint8_t *restrict nulls, int64_t count,
                       uint64_t filler) {
    for (int64_t i = 0; i < count; i++) keys[i] ^= (keys[i] ^ filler) & -(uint64_t)nulls[i];
}

static void cover_words(uint32_t *restrict words, const uint8_t *restrict nulls, int64_t count,
                        uint32_t filler) {
    for (int64_t i = 0; i < count; i++) words[i] ^= (words[i] ^ filler) & -(uint32_t)nulls[i];
}

static tow_steps count_steps(const uint64_t *keys, int64_t count) {
    int64_t up = 0, down = 0;
    for (int64_t i = 1; i < count; i++) {
        up += keys[i] > keys[i - 1];
        down += keys[i] < keys[i - 1];
    }
    return (tow_steps){up, down};
}

static uint64_t magnitude(const int64_t *values, int64_t count) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) bits |= (uint64_t)(values[i] ^ (values[i] >> 63));
    return bits + 1;
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_convert_kernels TOW_VARIANT(tow_convert) = {
    .from = {&from_i8, &from_i16, &from_i32, &from_i64, &from_u8, &from_u16, &from_u32, &from_u64,
             &from_f32, &from_f64},
    .mark_bytes = mark_bytes,
    .mark_clear_bits = mark_clear_bits,
    .cover_keys = cover_keys,
    .cover_words = cover_words,
    .count_steps = count_steps,
    .magnitude = magnitude,
};
