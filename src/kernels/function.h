/* What the rows of function_table.h mean. This is plain enough for a device's compiler. */
#ifndef TOW_KERNELS_FUNCTION_H
#define TOW_KERNELS_FUNCTION_H

typedef enum tow_function {
#define ROW(name, NAME, ...) TOW_FN_##NAME,
#include "kernels/function_table.h"
    TOW_FUNCTIONS,
} tow_function;

/* What a function takes and gives, for numbers of type T. */
typedef enum tow_function_form {
    TOW_UNARY,      /* T -> T */
    TOW_TEST,       /* T -> bool */
    TOW_MEASURE,    /* T -> the type of T's real part */
    TOW_BINARY,     /* T, T -> T */
    TOW_FOLDING,    /* The same, and the order of the steps matters to nothing but rounding. */
    TOW_COMPARISON, /* T, T -> bool */
    TOW_TERNARY,    /* T, T, T -> T */
    TOW_CHOICE,     /* bool, T, T -> T */
} tow_function_form;

enum { TOW_MOST_INPUTS = 3 };

enum {
    TOW_RAISES = 1 << 0,  /* The floating-point flags that it raises are meant. */
    TOW_LOGICAL = 1 << 1, /* It takes any number as a boolean. */
    TOW_NO_BOOL = 1 << 2, /* It refuses booleans, where another would take them as integers. */
    TOW_WIDENS = 1 << 3,  /* Its reductions of integers run in 64 bits. */
    TOW_SELECTS = 1 << 4, /* It gives one of its inputs, so a reduction may meet an item twice. */
    /* Its identity, where it has one. */
    TOW_FROM_ZERO = 1 << 5,
    TOW_FROM_ONE = 1 << 6,
    TOW_FROM_ONES = 1 << 7, /* Every bit is set. */
    TOW_FROM_LOWEST = 1 << 8,
    TOW_HAS_IDENTITY = TOW_FROM_ZERO | TOW_FROM_ONE | TOW_FROM_ONES | TOW_FROM_LOWEST,
};

/* TOW_IF_DEFINED(column, ...) keeps the rest unless the table's column says N. */
#define TOW_IF_DEFINED(column, ...) TOW_IF_##column(__VA_ARGS__)
#define TOW_IF_N(...)
#define TOW_IF_E(...) __VA_ARGS__
#define TOW_IF_R(...) __VA_ARGS__
#define TOW_IF_O(...) __VA_ARGS__

#endif
