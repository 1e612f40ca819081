#include "kernels/cast.h"

#include <string.h>

#include "base/hash.h"
#include "kernels/half.h"
#include "kernels/truncation.h"
#include "kernels/variant.h"

#define STORE_FLOAT(number) tow_truncate((double)(number))
#define WIDE TOW_WIDE_SIGNED
#define WIDE_T int64_t
#define SUFFIX i8
#define T int8_t
#include "kernels/cast_tmpl.h"
#define SUFFIX i16
#define T int16_t
#include "kernels/cast_tmpl.h"
#define SUFFIX i32
#define T int32_t
#include "kernels/cast_tmpl.h"
#define SUFFIX i64
#define T int64_t
#include "kernels/cast_tmpl.h"

#undef WIDE
#undef WIDE_T
#define WIDE TOW_WIDE_UNSIGNED
#define WIDE_T uint64_t
#define SUFFIX u8
#define T uint8_t
#include "kernels/cast_tmpl.h"
#define SUFFIX u16
#define T uint16_t
#include "kernels/cast_tmpl.h"
#define SUFFIX u32
#define T uint32_t
#include "kernels/cast_tmpl.h"
#define SUFFIX u64
#define T uint64_t
#include "kernels/cast_tmpl.h"

#undef STORE_FLOAT
#define SUFFIX truth
#define T uint8_t
#define LOAD(item) ((item) != 0)
#define STORE(number) ((number) != 0)
#include "kernels/cast_tmpl.h"

#undef WIDE
#undef WIDE_T
#define WIDE TOW_WIDE_REAL
#define WIDE_T double
#define SUFFIX f16
#define T uint16_t
#define LOAD(item) tow_half_widen(item, TOW_F16_FRACTION)
#define STORE(number) tow_half_round((double)(number), TOW_F16_FRACTION)
#include "kernels/cast_tmpl.h"
#define SUFFIX bf16
#define T uint16_t
#define LOAD(item) tow_half_widen(item, TOW_BF16_FRACTION)
#define STORE(number) tow_half_round((double)(number), TOW_BF16_FRACTION)
#include "kernels/cast_tmpl.h"
#define SUFFIX f32
#define T float
#include "kernels/cast_tmpl.h"
#define SUFFIX f64
#define T double
#include "kernels/cast_tmpl.h"

#undef WIDE
#undef WIDE_T
#define WIDE TOW_WIDE_COMPLEX
#define WIDE_T double _Complex
#define SUFFIX c64
#define T float _Complex
#include "kernels/cast_tmpl.h"
#define SUFFIX c128
#define T double _Complex
#include "kernels/cast_tmpl.h"

SPECIALISED void move_width(char *restrict out, int64_t out_stride, tow_items items, int64_t count,
                            size_t width) {
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * out_stride, items.first + i * items.stride, width);
}

static void move(char *restrict out, int64_t out_stride, tow_items items, int64_t count) {
    if (out_stride == items.width && items.stride == items.width) {
        memcpy(out, items.first, (size_t)(count * items.width));
        return;
    }
    switch (items.width) {
    case 1: move_width(out, out_stride, items, count, 1); break;
    case 2: move_width(out, out_stride, items, count, 2); break;
    case 4: move_width(out, out_stride, items, count, 4); break;
    case 8: move_width(out, out_stride, items, count, 8); break;
    default: move_width(out, out_stride, items, count, 16); break;
    }
}

SPECIALISED void swap_width(char *words, int64_t count, int64_t width) {
    for (char *word = words; word < words + count * width; word += width) {
        uint64_t bits = 0;
        memcpy(&bits, word, (size_t)width);
        bits = __builtin_bswap64(bits) >> (64 - 8 * width);
        memcpy(word, &bits, (size_t)width);
    }
}

static void swap_bytes(char *words, int64_t width, int64_t count) {
    if (width == 2) swap_width(words, count, 2);
    if (width == 4) swap_width(words, count, 4);
    if (width == 8) swap_width(words, count, 8);
}

/* One multiplication gathers eight bytes' low bits in its top byte, and another their sum. */
static int64_t pack_bits(uint8_t *restrict bits, const uint8_t *restrict bytes, int64_t count,
                         uint8_t flip) {
    uint64_t ones = 0;
    for (int64_t i = 0; i < count; i += 8) {
        const uint64_t word = tow_load_word(bytes + i);
        *bits++ = (uint8_t)((word * 0x0102040810204080U) >> 56) ^ flip;
        ones += (word * 0x0101010101010101U) >> 56;
    }
    return (int64_t)ones;
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_cast_kernels TOW_VARIANT(tow_cast) = {
    .casters =
        {
            [TOW_I8] = &caster_i8,
            [TOW_I16] = &caster_i16,
            [TOW_I32] = &caster_i32,
            [TOW_I64] = &caster_i64,
            [TOW_U8] = &caster_u8,
            [TOW_U16] = &caster_u16,
            [TOW_U32] = &caster_u32,
            [TOW_U64] = &caster_u64,
            [TOW_F32] = &caster_f32,
            [TOW_F64] = &caster_f64,
            [TOW_BOOL] = &caster_truth,
            [TOW_F16] = &caster_f16,
            [TOW_BF16] = &caster_bf16,
            [TOW_C64] = &caster_c64,
            [TOW_C128] = &caster_c128,
        },
    .move = move,
    .swap_bytes = swap_bytes,
    .pack_bits = pack_bits,
};
