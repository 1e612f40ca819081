/* The types of the values that the engine reads. Booleans are TOW_U8, and times are TOW_I64. */
#ifndef TOW_BASE_DTYPE_H
#define TOW_BASE_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum tow_dtype {
    TOW_I8,
    TOW_I16,
    TOW_I32,
    TOW_I64,
    TOW_U8,
    TOW_U16,
    TOW_U32,
    TOW_U64,
    TOW_F32,
    TOW_F64,
    TOW_TEXT, /* UTF-8, laid out as Arrow's large_string. */
} tow_dtype;

enum { TOW_SIGNED_DTYPES = TOW_I64 + 1, TOW_NUMBER_DTYPES = TOW_F64 + 1 };

static inline bool tow_dtype_is_signed(tow_dtype dtype) {
    return dtype <= TOW_I64;
}

static inline bool tow_dtype_is_float(tow_dtype dtype) {
    return dtype == TOW_F32 || dtype == TOW_F64;
}

/* The bytes in one number. */
static inline int64_t tow_dtype_width(tow_dtype dtype) {
    static const uint8_t widths[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 0};
    return widths[dtype];
}

#endif
