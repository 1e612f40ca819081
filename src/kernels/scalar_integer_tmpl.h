/* The functions of one type of integer. The includer defines T, SUFFIX, and U, an unsigned type
 * that is as wide as both T and int. Arithmetic runs in U, so that it wraps as NumPy's does. */

/* A comparison with 0 would be a warning for an unsigned T. */
TOW_SCALAR bool FN(tow_is_negative)(T a) {
    return (a < 1) & (a != 0);
}

TOW_SCALAR T FN(tow_positive)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_negative)(T a) {
    return (T)(0 - (U)a);
}

TOW_SCALAR T FN(tow_abs)(T a) {
    return FN(tow_is_negative)(a) ? FN(tow_negative)(a) : a;
}

TOW_SCALAR T FN(tow_sign)(T a) {
    return (T)((a > 0) - FN(tow_is_negative)(a));
}

TOW_SCALAR T FN(tow_square)(T a) {
    return (T)((U)a * (U)a);
}

TOW_SCALAR T FN(tow_conj)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_ceil)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_floor)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_trunc)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_bitwise_invert)(T a) {
    return (T) ~(U)a;
}

TOW_SCALAR T FN(tow_add)(T a, T b) {
    return (T)((U)a + (U)b);
}

TOW_SCALAR T FN(tow_subtract)(T a, T b) {
    return (T)((U)a - (U)b);
}

TOW_SCALAR T FN(tow_multiply)(T a, T b) {
    return (T)((U)a * (U)b);
}

TOW_SCALAR T FN(tow_bitwise_and)(T a, T b) {
    return (T)(a & b);
}

TOW_SCALAR T FN(tow_bitwise_or)(T a, T b) {
    return (T)(a | b);
}

TOW_SCALAR T FN(tow_bitwise_xor)(T a, T b) {
    return (T)(a ^ b);
}

/* A shift by the width or more, or by a negative count, shifts every bit out. */
TOW_SCALAR T FN(tow_bitwise_left_shift)(T a, T b) {
    return (U)b < 8 * sizeof a ? (T)((U)a << b) : (T)0;
}

TOW_SCALAR T FN(tow_bitwise_right_shift)(T a, T b) {
    return (U)b < 8 * sizeof a ? (T)(a >> b) : (T)-FN(tow_is_negative)(a);
}

/* The processor traps on the lowest number over -1, as it does on 0. */
TOW_SCALAR bool FN(tow_is_minus_one)(T a) {
    return FN(tow_is_negative)(a) && a == (T)-1;
}

TOW_SCALAR T FN(tow_fmod)(T a, T b) {
    if (b == 0) TOW_RAISE(FE_DIVBYZERO);
    return b == 0 || FN(tow_is_minus_one)(b) ? (T)0 : (T)(a % b);
}

TOW_SCALAR T FN(tow_remainder)(T a, T b) {
    const T rest = FN(tow_fmod)(a, b);
    return rest != 0 && FN(tow_is_negative)((T)(rest ^ b)) ? (T)(rest + b) : rest;
}

TOW_SCALAR T FN(tow_floor_divide)(T a, T b) {
    if (b == 0) {
        TOW_RAISE(FE_DIVBYZERO);
        return 0;
    }
    if (FN(tow_is_minus_one)(b)) {
        if (a != 0 && a == FN(tow_negative)(a)) TOW_RAISE(FE_OVERFLOW);
        return FN(tow_negative)(a);
    }
    return (T)(a / b - (a % b != 0 && FN(tow_is_negative)((T)(a ^ b))));
}

TOW_SCALAR T FN(tow_reciprocal)(T a) {
    if (a == 0) TOW_RAISE(FE_DIVBYZERO);
    return a == 1 || FN(tow_is_minus_one)(a) ? a : (T)0;
}

/* A negative power is invalid, and is cut toward zero where no flag can say so. */
TOW_SCALAR T FN(tow_pow)(T a, T b) {
    U base = (U)a, power = 1;
    if (FN(tow_is_negative)(b)) {
        TOW_RAISE(FE_INVALID);
        if (FN(tow_abs)(a) != 1) return 0;
    }
    for (U bits = (U)b; bits; bits >>= 1, base *= base)
        if (bits & 1) power *= base;
    return (T)power;
}

TOW_SCALAR tow_truth FN(tow_equal)(T a, T b) {
    return a == b;
}

TOW_SCALAR tow_truth FN(tow_not_equal)(T a, T b) {
    return a != b;
}

TOW_SCALAR tow_truth FN(tow_less)(T a, T b) {
    return a < b;
}

TOW_SCALAR tow_truth FN(tow_less_equal)(T a, T b) {
    return a <= b;
}

TOW_SCALAR tow_truth FN(tow_isnan)(T a) {
    (void)a;
    return false;
}

TOW_SCALAR tow_truth FN(tow_isinf)(T a) {
    return FN(tow_isnan)(a);
}

#include "kernels/scalar_extremes_tmpl.h"
