#include "device/kernels/number.h"

#include "kernels/half.h"
#include "kernels/truncation.h"

TOW_ROUTINE tow_number tow_number_load(const char *item, int32_t form) {
    const int64_t width = tow_dtype_width(tow_form_dtype(form));
    tow_number number = tow_number_of(0, 0);
    if (form & TOW_FORM_UNALIGNED) {
        TOW_UNROLL
        for (int64_t i = width - 1; i >= 0; i--) {
            number.words.high = number.words.high << 8 | number.words.low >> 56;
            number.words.low = number.words.low << 8 | TOW_LOAD((const uint8_t *)item + i);
        }
        return number;
    }
    switch (width) {
    case 1: number.words.low = TOW_LOAD((const uint8_t *)item); break;
    case 2: number.words.low = TOW_LOAD((const uint16_t *)item); break;
    case 4: number.words.low = TOW_LOAD((const uint32_t *)item); break;
    case 8: number.words.low = TOW_LOAD((const uint64_t *)item); break;
    default: number.words = TOW_LOAD((const tow_words *)item);
    }
    return number;
}

TOW_ROUTINE void tow_number_store(char *item, int32_t form, tow_number number) {
    const int64_t width = tow_dtype_width(tow_form_dtype(form));
    if (form & TOW_FORM_UNALIGNED) {
        TOW_UNROLL
        for (int64_t i = 0; i < width; i++) {
            const uint64_t word = i < 8 ? number.words.low : number.words.high;
            TOW_STORE((uint8_t *)item + i, (uint8_t)(word >> (i % 8 * 8)));
        }
        return;
    }
    switch (width) {
    case 1: TOW_STORE((uint8_t *)item, number.u8); break;
    case 2: TOW_STORE((uint16_t *)item, number.u16); break;
    case 4: TOW_STORE((uint32_t *)item, number.u32); break;
    case 8: TOW_STORE((uint64_t *)item, number.u64); break;
    default: TOW_STORE((tow_words *)item, number.words);
    }
}

TOW_ROUTINE tow_number tow_number_of_lane(tow_number number, int64_t width, int lane) {
    if (width <= 4) return tow_number_of(tow_warp_read32(number.u32, lane), 0);
    const uint64_t low = tow_warp_read(number.words.low, lane);
    return tow_number_of(low, width > 8 ? tow_warp_read(number.words.high, lane) : 0);
}

/* As the int64_t, uint64_t or tow_c128 that its kind calls for, which is exact. */
TOW_INLINE tow_number widen(tow_number number, tow_dtype from) {
    tow_number wide = tow_number_of(0, 0);
    switch (from) {
    case TOW_BOOL: wide.u64 = number.truth != 0; break;
    case TOW_I8: wide.i64 = (int64_t)number.i8; break;
    case TOW_I16: wide.i64 = number.i16; break;
    case TOW_I32: wide.i64 = number.i32; break;
    case TOW_U8: wide.u64 = number.u8; break;
    case TOW_U16: wide.u64 = number.u16; break;
    case TOW_U32: wide.u64 = number.u32; break;
    case TOW_F16: wide.f64 = tow_half_widen(number.u16, TOW_F16_FRACTION); break;
    case TOW_BF16: wide.f64 = tow_half_widen(number.u16, TOW_BF16_FRACTION); break;
    case TOW_F32: wide.f64 = number.f32; break;
    case TOW_C64: wide.c128 = tow_widen_c64(number.c64); break;
    case TOW_C128: return number;
    default: wide.u64 = number.u64;
    }
    return wide;
}

/* Most GPUs are slow with doubles, so the casts that every call on 16-bit floats makes avoid them.
 * A bfloat16 is the top half of a float. */
TOW_INLINE tow_number half_as_float(tow_number half, tow_dtype from) {
    tow_number number = tow_number_of((uint32_t)half.u16 << 16, 0);
    if (from == TOW_F16) number.f32 = tow_f16_widen(half.u16);
    return number;
}

TOW_INLINE tow_number float_as_half(tow_number number, tow_dtype to) {
    if (to == TOW_F16) return tow_number_of(tow_f16_round(number.f32), 0);
    const uint32_t top = number.u32 >> 16, rounded = (number.u32 + 0x7fff + (top & 1)) >> 16;
    return tow_number_of(tow_isnan_f32(number.f32) ? (top & 0x8000) | 0x7fc0 : rounded, 0);
}

TOW_ROUTINE tow_number tow_number_cast(tow_number number, tow_dtype from, tow_dtype to) {
    if (from == to) return number;
    if (to == TOW_F32 && (from == TOW_F16 || from == TOW_BF16)) return half_as_float(number, from);
    if (from == TOW_F32 && (to == TOW_F16 || to == TOW_BF16)) return float_as_half(number, to);

    const tow_number wide = widen(number, from);
    const bool is_whole = tow_dtype_is_integer(from) || from == TOW_BOOL;
    double real = wide.f64;
    float rough = (float)wide.f64;
    if (is_whole) {
        real = tow_dtype_is_signed(from) ? (double)wide.i64 : (double)wide.u64;
        rough = tow_dtype_is_signed(from) ? (float)wide.i64 : (float)wide.u64;
    }
    tow_number cast = tow_number_of(0, 0);
    switch (to) {
    case TOW_BOOL: cast.truth = is_whole ? wide.u64 != 0 : real != 0 || wide.c128.im != 0; break;
    case TOW_F16: cast.u16 = tow_half_round(real, TOW_F16_FRACTION); break;
    case TOW_BF16: cast.u16 = tow_half_round(real, TOW_BF16_FRACTION); break;
    case TOW_F32: cast.f32 = rough; break;
    case TOW_F64: cast.f64 = real; break;
    case TOW_C64: cast.c64 = tow_join_c64(rough, (float)wide.c128.im); break;
    case TOW_C128: cast.c128 = tow_join_c128(real, wide.c128.im); break;
    default: cast.u64 = is_whole ? wide.u64 : tow_truncate(real); /* A narrower member wraps. */
    }
    return cast;
}

/* What a row of the table becomes, in the switch of number_tmpl.h that takes its form. */
#define WHEN(column, ...) TOW_IF_DEFINED(column, __VA_ARGS__)
#define CASE(row, member, call)                                                                    \
    case row: result.member = (call); break;

#define APPLY_UNARY(row, function) CASE(row, SUFFIX, function(a.SUFFIX))
#define APPLY_TEST(row, function) CASE(row, truth, function(a.SUFFIX))
#define APPLY_MEASURE(row, function) CASE(row, PART, function(a.SUFFIX))
#define APPLY_TERNARY(row, function) CASE(row, SUFFIX, function(a.SUFFIX, b.SUFFIX, c.SUFFIX))
#define APPLY_CHOICE(row, function) CASE(row, SUFFIX, function(a.truth, b.SUFFIX, c.SUFFIX))
#define APPLY_COMPARISON(row, function)
#define APPLY_BINARY(row, function)
#define APPLY_FOLDING(row, function)

#define COMBINE_BINARY(row, function) CASE(row, SUFFIX, function(a.SUFFIX, b.SUFFIX))
#define COMBINE_FOLDING COMBINE_BINARY
#define COMBINE_COMPARISON(row, function) CASE(row, truth, function(a.SUFFIX, b.SUFFIX))
#define COMBINE_UNARY(row, function)
#define COMBINE_TEST(row, function)
#define COMBINE_MEASURE(row, function)
#define COMBINE_TERNARY(row, function)
#define COMBINE_CHOICE(row, function)

#define COLUMN(b, i, f, c) b
#define SUFFIX truth
#include "device/kernels/number_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) i
#define SUFFIX i8
#include "device/kernels/number_tmpl.h"
#define SUFFIX i16
#include "device/kernels/number_tmpl.h"
#define SUFFIX i32
#include "device/kernels/number_tmpl.h"
#define SUFFIX i64
#include "device/kernels/number_tmpl.h"
#define SUFFIX u8
#include "device/kernels/number_tmpl.h"
#define SUFFIX u16
#include "device/kernels/number_tmpl.h"
#define SUFFIX u32
#include "device/kernels/number_tmpl.h"
#define SUFFIX u64
#include "device/kernels/number_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) f
#define SUFFIX f32
#include "device/kernels/number_tmpl.h"
#define SUFFIX f64
#include "device/kernels/number_tmpl.h"

#undef COLUMN
#define COLUMN(b, i, f, c) c
#define SUFFIX c64
#define PART f32
#include "device/kernels/number_tmpl.h"
#define SUFFIX c128
#define PART f64
#include "device/kernels/number_tmpl.h"

#define RETURN_FOR_LOOP(name, ...)                                                                 \
    do {                                                                                           \
        switch (tow_choice(TOW_CHOSEN_LOOP)) {                                                     \
        case TOW_BOOL: return name##_truth(__VA_ARGS__);                                           \
        case TOW_I8: return name##_i8(__VA_ARGS__);                                                \
        case TOW_I16: return name##_i16(__VA_ARGS__);                                              \
        case TOW_I32: return name##_i32(__VA_ARGS__);                                              \
        case TOW_I64: return name##_i64(__VA_ARGS__);                                              \
        case TOW_U8: return name##_u8(__VA_ARGS__);                                                \
        case TOW_U16: return name##_u16(__VA_ARGS__);                                              \
        case TOW_U32: return name##_u32(__VA_ARGS__);                                              \
        case TOW_U64: return name##_u64(__VA_ARGS__);                                              \
        case TOW_F32: return name##_f32(__VA_ARGS__);                                              \
        case TOW_F64: return name##_f64(__VA_ARGS__);                                              \
        case TOW_C64: return name##_c64(__VA_ARGS__);                                              \
        default: return name##_c128(__VA_ARGS__);                                                  \
        }                                                                                          \
    } while (0)

TOW_ROUTINE tow_number tow_number_apply(tow_number a, tow_number b, tow_number c) {
    RETURN_FOR_LOOP(apply, a, b, c);
}

TOW_ROUTINE tow_number tow_number_combine(tow_number a, tow_number b) {
    RETURN_FOR_LOOP(combine, a, b);
}
