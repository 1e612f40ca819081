/* The element-wise functions. The CPU's loops, the device's kernels, the C API and `towpath.xp` are
 * all made from these rows, and from the definitions in scalar.h. The includer defines
 *
 *     ROW(name, NAME, form, booleans, integers, reals, complexes, traits)
 *
 * Names are the Array API's, or else NumPy's. function.h explains forms and traits. The four
 * columns say whether there is a definition for that kind of number, and how it rounds:
 *
 *     N  There is none.
 *     E  Exact: every implementation gives these bits.
 *     R  Rounded in its own way by each library. Python runs NumPy's loop instead, for its bits.
 *     O  Rounded, but always our own, since NumPy's loses digits or departs from the standard. */

#ifndef ROW
#define ROW(...) /* For tools that read this file alone. */
#endif

/* clang-format off */
ROW(abs,                 ABS,                 MEASURE,    E, E, E, R, 0)
ROW(acos,                ACOS,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(acosh,               ACOSH,               UNARY,      N, N, R, R, TOW_RAISES)
ROW(add,                 ADD,                 FOLDING,    E, E, E, E, TOW_RAISES | TOW_FROM_ZERO | TOW_WIDENS)
ROW(asin,                ASIN,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(asinh,               ASINH,               UNARY,      N, N, R, R, TOW_RAISES)
ROW(atan,                ATAN,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(atan2,               ATAN2,               BINARY,     N, N, R, N, TOW_RAISES)
ROW(atanh,               ATANH,               UNARY,      N, N, R, R, TOW_RAISES)
ROW(bitwise_and,         BITWISE_AND,         FOLDING,    E, E, N, N, TOW_FROM_ONES)
ROW(bitwise_invert,      BITWISE_INVERT,      UNARY,      E, E, N, N, 0)
ROW(bitwise_left_shift,  BITWISE_LEFT_SHIFT,  BINARY,     N, E, N, N, 0)
ROW(bitwise_or,          BITWISE_OR,          FOLDING,    E, E, N, N, TOW_FROM_ZERO)
ROW(bitwise_right_shift, BITWISE_RIGHT_SHIFT, BINARY,     N, E, N, N, 0)
ROW(bitwise_xor,         BITWISE_XOR,         FOLDING,    E, E, N, N, TOW_FROM_ZERO)
ROW(cbrt,                CBRT,                UNARY,      N, N, R, N, TOW_RAISES)
ROW(ceil,                CEIL,                UNARY,      E, E, E, N, 0)
ROW(clip,                CLIP,                TERNARY,    E, E, E, E, 0)
ROW(conj,                CONJ,                UNARY,      N, E, E, E, 0)
ROW(copysign,            COPYSIGN,            BINARY,     N, N, E, N, 0)
ROW(cos,                 COS,                 UNARY,      N, N, R, R, TOW_RAISES)
ROW(cosh,                COSH,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(degrees,             DEGREES,             UNARY,      N, N, E, N, TOW_RAISES)
ROW(divide,              DIVIDE,              BINARY,     N, N, E, R, TOW_RAISES)
ROW(equal,               EQUAL,               COMPARISON, E, E, E, E, 0)
ROW(exp,                 EXP,                 UNARY,      N, N, R, R, TOW_RAISES)
ROW(exp2,                EXP2,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(expm1,               EXPM1,               UNARY,      N, N, R, O, TOW_RAISES)
ROW(floor,               FLOOR,               UNARY,      E, E, E, N, 0)
ROW(floor_divide,        FLOOR_DIVIDE,        BINARY,     N, E, E, N, TOW_RAISES)
ROW(fmax,                FMAX,                FOLDING,    E, E, E, E, TOW_SELECTS)
ROW(fmin,                FMIN,                FOLDING,    E, E, E, E, TOW_SELECTS)
ROW(fmod,                FMOD,                BINARY,     N, E, E, N, TOW_RAISES)
ROW(greater,             GREATER,             COMPARISON, E, E, E, E, 0)
ROW(greater_equal,       GREATER_EQUAL,       COMPARISON, E, E, E, E, 0)
ROW(half_power,          HALF_POWER,          UNARY,      N, N, E, N, TOW_RAISES)
ROW(hypot,               HYPOT,               BINARY,     N, N, R, N, TOW_RAISES | TOW_FROM_ZERO)
ROW(isfinite,            ISFINITE,            TEST,       E, E, E, E, 0)
ROW(isinf,               ISINF,               TEST,       E, E, E, E, 0)
ROW(isnan,               ISNAN,               TEST,       E, E, E, E, 0)
ROW(less,                LESS,                COMPARISON, E, E, E, E, 0)
ROW(less_equal,          LESS_EQUAL,          COMPARISON, E, E, E, E, 0)
ROW(log,                 LOG,                 UNARY,      N, N, R, R, TOW_RAISES)
ROW(log10,               LOG10,               UNARY,      N, N, R, R, TOW_RAISES)
ROW(log1p,               LOG1P,               UNARY,      N, N, R, O, TOW_RAISES)
ROW(log2,                LOG2,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(logaddexp,           LOGADDEXP,           BINARY,     N, N, R, N, TOW_RAISES | TOW_FROM_LOWEST)
ROW(logical_and,         LOGICAL_AND,         FOLDING,    E, N, N, N, TOW_LOGICAL | TOW_FROM_ONE)
ROW(logical_not,         LOGICAL_NOT,         UNARY,      E, N, N, N, TOW_LOGICAL)
ROW(logical_or,          LOGICAL_OR,          FOLDING,    E, N, N, N, TOW_LOGICAL | TOW_FROM_ZERO)
ROW(logical_xor,         LOGICAL_XOR,         FOLDING,    E, N, N, N, TOW_LOGICAL | TOW_FROM_ZERO)
ROW(maximum,             MAXIMUM,             FOLDING,    E, E, E, E, TOW_SELECTS)
ROW(minimum,             MINIMUM,             FOLDING,    E, E, E, E, TOW_SELECTS)
ROW(multiply,            MULTIPLY,            FOLDING,    E, E, E, R, TOW_RAISES | TOW_FROM_ONE | TOW_WIDENS)
ROW(negative,            NEGATIVE,            UNARY,      N, E, E, E, TOW_NO_BOOL)
ROW(nextafter,           NEXTAFTER,           BINARY,     N, N, E, N, TOW_RAISES)
ROW(not_equal,           NOT_EQUAL,           COMPARISON, E, E, E, E, 0)
ROW(positive,            POSITIVE,            UNARY,      N, E, E, E, TOW_NO_BOOL)
ROW(pow,                 POW,                 BINARY,     N, E, R, R, TOW_RAISES)
ROW(radians,             RADIANS,             UNARY,      N, N, E, N, TOW_RAISES)
ROW(reciprocal,          RECIPROCAL,          UNARY,      N, E, E, R, TOW_RAISES)
ROW(remainder,           REMAINDER,           BINARY,     N, E, E, N, TOW_RAISES)
ROW(rint,                RINT,                UNARY,      N, N, E, E, 0)
ROW(sign,                SIGN,                UNARY,      N, E, E, O, TOW_NO_BOOL)
ROW(signbit,             SIGNBIT,             TEST,       N, N, E, N, 0)
ROW(sin,                 SIN,                 UNARY,      N, N, R, R, TOW_RAISES)
ROW(sinh,                SINH,                UNARY,      N, N, R, R, TOW_RAISES)
ROW(sqrt,                SQRT,                UNARY,      N, N, E, R, TOW_RAISES)
ROW(square,              SQUARE,              UNARY,      N, E, E, R, TOW_RAISES)
ROW(subtract,            SUBTRACT,            BINARY,     N, E, E, E, TOW_RAISES | TOW_NO_BOOL)
ROW(tan,                 TAN,                 UNARY,      N, N, R, R, TOW_RAISES)
ROW(tanh,                TANH,                UNARY,      N, N, R, O, TOW_RAISES)
ROW(trunc,               TRUNC,               UNARY,      E, E, E, N, 0)
ROW(where,               WHERE,               CHOICE,     E, E, E, E, 0)
/* clang-format on */

#undef ROW
