#include "base/dtype.h"

#include "base/integer.h"

const char *tow_dtype_name(tow_dtype dtype) {
    static const char *const names[TOW_DTYPES] = {
        [TOW_I8] = "int8",         [TOW_I16] = "int16",     [TOW_I32] = "int32",
        [TOW_I64] = "int64",       [TOW_U8] = "uint8",      [TOW_U16] = "uint16",
        [TOW_U32] = "uint32",      [TOW_U64] = "uint64",    [TOW_F32] = "float32",
        [TOW_F64] = "float64",     [TOW_TEXT] = "text",     [TOW_BOOL] = "bool",
        [TOW_F16] = "float16",     [TOW_BF16] = "bfloat16", [TOW_C64] = "complex64",
        [TOW_C128] = "complex128",
    };
    return names[dtype];
}

tow_dtype tow_dtype_find(int kind, int64_t width) {
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128; dtype++)
        if (tow_dtype_width(dtype) == width && (int)tow_dtype_kind(dtype) == kind &&
            dtype != TOW_TEXT)
            return dtype;
    return TOW_ANY_DTYPE;
}

/* The width of the narrowest IEEE float that holds the type's numbers, or their parts. */
static int64_t float_width(tow_dtype dtype) {
    if (dtype == TOW_BF16) return 4;
    const int64_t part = tow_dtype_alignment(dtype);
    return tow_dtype_is_integer(dtype) ? tow_min(2 * part, 8) : part;
}

/* Beside a signed type, an unsigned one needs twice its width. */
static tow_dtype promote_integers(tow_dtype a, tow_dtype b) {
    const bool has_sign = tow_dtype_is_signed(a) || tow_dtype_is_signed(b);
    const int64_t width = tow_max(tow_dtype_width(a) << (has_sign && !tow_dtype_is_signed(a)),
                                  tow_dtype_width(b) << (has_sign && !tow_dtype_is_signed(b)));
    if (width > 8) return TOW_F64;
    return tow_dtype_find(has_sign ? TOW_KIND_SIGNED : TOW_KIND_UNSIGNED, width);
}

tow_dtype tow_dtype_promote(tow_dtype a, tow_dtype b) {
    if (a == b || b == TOW_BOOL) return a;
    if (a == TOW_BOOL) return b;
    if (tow_dtype_is_integer(a) && tow_dtype_is_integer(b)) return promote_integers(a, b);
    const int64_t width = tow_max(float_width(a), float_width(b));
    if (tow_dtype_kind(a) == TOW_KIND_COMPLEX || tow_dtype_kind(b) == TOW_KIND_COMPLEX)
        return tow_dtype_find(TOW_KIND_COMPLEX, 2 * width);
    return tow_dtype_find(TOW_KIND_FLOAT, width);
}
