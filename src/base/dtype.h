/* Facts about the types of values. In a column, booleans are TOW_U8 and times are TOW_I64. */
#ifndef TOW_BASE_DTYPE_H
#define TOW_BASE_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "towpath/dtype.h"

enum {
    TOW_SIGNED_DTYPES = TOW_I64 + 1,
    TOW_NUMBER_DTYPES = TOW_F64 + 1, /* Those that a column may have, besides text. */
    TOW_DTYPES = TOW_C128 + 1,
    TOW_WIDEST_ITEM = 16,
};

/* The letters are NumPy's. */
typedef enum tow_kind {
    TOW_KIND_BOOL = 'b',
    TOW_KIND_SIGNED = 'i',
    TOW_KIND_UNSIGNED = 'u',
    TOW_KIND_FLOAT = 'f',
    TOW_KIND_COMPLEX = 'c',
    TOW_KIND_TEXT = 'T',
} tow_kind;

static inline tow_kind tow_dtype_kind(tow_dtype dtype) {
    if (dtype <= TOW_I64) return TOW_KIND_SIGNED;
    if (dtype <= TOW_U64) return TOW_KIND_UNSIGNED;
    if (dtype == TOW_TEXT) return TOW_KIND_TEXT;
    if (dtype == TOW_BOOL) return TOW_KIND_BOOL;
    return dtype >= TOW_C64 ? TOW_KIND_COMPLEX : TOW_KIND_FLOAT;
}

static inline bool tow_dtype_is_signed(tow_dtype dtype) {
    return dtype <= TOW_I64;
}

static inline bool tow_dtype_is_integer(tow_dtype dtype) {
    return dtype <= TOW_U64;
}

static inline bool tow_dtype_is_float(tow_dtype dtype) {
    return tow_dtype_kind(dtype) == TOW_KIND_FLOAT;
}

/* Whether an array may have it. Any number may be asked about. */
static inline bool tow_dtype_is_number(tow_dtype dtype) {
    return dtype >= TOW_I8 && dtype <= TOW_C128 && dtype != TOW_TEXT;
}

/* The bytes in one number. */
static inline int64_t tow_dtype_width(tow_dtype dtype) {
    static const uint8_t widths[TOW_DTYPES] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 0, 1, 2, 2, 8, 16};
    return widths[dtype];
}

static inline int64_t tow_dtype_alignment(tow_dtype dtype) {
    return tow_dtype_width(dtype) / (tow_dtype_kind(dtype) == TOW_KIND_COMPLEX ? 2 : 1);
}

/* As NumPy spells it. */
const char *tow_dtype_name(tow_dtype dtype);

/* The number of that kind and width, never TOW_BF16. TOW_ANY_DTYPE if there is none, as for a
 * letter that is no kind's. */
tow_dtype tow_dtype_find(int kind, int64_t width);

/* The type that NumPy gives to numbers of both types together. It holds every value of each, except
 * that 64-bit integers may get 64-bit floats. */
tow_dtype tow_dtype_promote(tow_dtype a, tow_dtype b);

#endif
