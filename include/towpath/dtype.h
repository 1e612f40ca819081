/* The types of the values that towpath reads. All are in the machine's byte order. */
#ifndef TOWPATH_DTYPE_H
#define TOWPATH_DTYPE_H

typedef enum tow_dtype {
    TOW_ANY_DTYPE = -1, /* As an argument: whichever type the values already have. */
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
    TOW_TEXT, /* UTF-8. A table's column may have this type, but an array may not. */
    TOW_BOOL, /* One byte, which is true unless it is 0. */
    TOW_F16,
    TOW_BF16,
    TOW_C64, /* Two floats, the real part first. */
    TOW_C128,
} tow_dtype;

#endif
