/* The functions of one type of float. The includer defines T, SUFFIX, and MATH(name), which is the
 * name that the maths library gives to a function for T. */

/* clang-format off */
TOW_SCALAR T FN(tow_acos)(T a) { return MATH(acos)(a); }
TOW_SCALAR T FN(tow_acosh)(T a) { return MATH(acosh)(a); }
TOW_SCALAR T FN(tow_asin)(T a) { return MATH(asin)(a); }
TOW_SCALAR T FN(tow_asinh)(T a) { return MATH(asinh)(a); }
TOW_SCALAR T FN(tow_atan)(T a) { return MATH(atan)(a); }
TOW_SCALAR T FN(tow_atanh)(T a) { return MATH(atanh)(a); }
TOW_SCALAR T FN(tow_cbrt)(T a) { return MATH(cbrt)(a); }
TOW_SCALAR T FN(tow_ceil)(T a) { return MATH(ceil)(a); }
TOW_SCALAR T FN(tow_cos)(T a) { return MATH(cos)(a); }
TOW_SCALAR T FN(tow_cosh)(T a) { return MATH(cosh)(a); }
TOW_SCALAR T FN(tow_exp)(T a) { return MATH(exp)(a); }
TOW_SCALAR T FN(tow_exp2)(T a) { return MATH(exp2)(a); }
TOW_SCALAR T FN(tow_expm1)(T a) { return MATH(expm1)(a); }
TOW_SCALAR T FN(tow_floor)(T a) { return MATH(floor)(a); }
TOW_SCALAR T FN(tow_log)(T a) { return MATH(log)(a); }
TOW_SCALAR T FN(tow_log10)(T a) { return MATH(log10)(a); }
TOW_SCALAR T FN(tow_log1p)(T a) { return MATH(log1p)(a); }
TOW_SCALAR T FN(tow_log2)(T a) { return MATH(log2)(a); }
TOW_SCALAR T FN(tow_rint)(T a) { return MATH(rint)(a); }
TOW_SCALAR T FN(tow_sin)(T a) { return MATH(sin)(a); }
TOW_SCALAR T FN(tow_sinh)(T a) { return MATH(sinh)(a); }
TOW_SCALAR T FN(tow_sqrt)(T a) { return MATH(sqrt)(a); }
TOW_SCALAR T FN(tow_tan)(T a) { return MATH(tan)(a); }
TOW_SCALAR T FN(tow_tanh)(T a) { return MATH(tanh)(a); }
TOW_SCALAR T FN(tow_trunc)(T a) { return MATH(trunc)(a); }
TOW_SCALAR T FN(tow_atan2)(T a, T b) { return MATH(atan2)(a, b); }
TOW_SCALAR T FN(tow_copysign)(T a, T b) { return MATH(copysign)(a, b); }
TOW_SCALAR T FN(tow_fmod)(T a, T b) { return MATH(fmod)(a, b); }
TOW_SCALAR T FN(tow_hypot)(T a, T b) { return MATH(hypot)(a, b); }
TOW_SCALAR T FN(tow_nextafter)(T a, T b) { return MATH(nextafter)(a, b); }
TOW_SCALAR T FN(tow_pow)(T a, T b) { return MATH(pow)(a, b); }
/* clang-format on */

TOW_SCALAR T FN(tow_positive)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_conj)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_negative)(T a) {
    return -a;
}

TOW_SCALAR T FN(tow_abs)(T a) {
    return MATH(fabs)(a);
}

TOW_SCALAR T FN(tow_square)(T a) {
    return a * a;
}

TOW_SCALAR T FN(tow_reciprocal)(T a) {
    return 1 / a;
}

TOW_SCALAR T FN(tow_degrees)(T a) {
    return a * (180 / (T)TOW_PI);
}

TOW_SCALAR T FN(tow_radians)(T a) {
    return a * ((T)TOW_PI / 180);
}

TOW_SCALAR T FN(tow_add)(T a, T b) {
    return a + b;
}

TOW_SCALAR T FN(tow_subtract)(T a, T b) {
    return a - b;
}

TOW_SCALAR T FN(tow_multiply)(T a, T b) {
    return a * b;
}

TOW_SCALAR T FN(tow_divide)(T a, T b) {
    return a / b;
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
    return a != a /* NOLINT(misc-redundant-expression) */;
}

TOW_SCALAR tow_truth FN(tow_isinf)(T a) {
    return MATH(fabs)(a) == (T)INFINITY;
}

TOW_SCALAR tow_truth FN(tow_signbit)(T a) {
    return MATH(copysign)(1, a) < 0;
}

TOW_SCALAR T FN(tow_sign)(T a) {
    const T sign = (T)(a > 0) - (T)(a < 0);
    return FN(tow_isnan)(a) ? a : sign;
}

/* a ** 0.5, which differs from the square root for -0.0 and minus infinity. */
TOW_SCALAR T FN(tow_half_power)(T a) {
    return MATH(sqrt)((a == -(T)INFINITY ? -a : a) + 0);
}

TOW_SCALAR T FN(tow_logaddexp)(T a, T b) {
    if (a == b) return a + (T)TOW_LN2; /* Infinities, too. */
    if (FN(tow_isnan)(a) || FN(tow_isnan)(b)) return a + b;
    return (a > b ? a : b) + MATH(log1p)(MATH(exp)(-MATH(fabs)(a - b)));
}

/* Whether the rest of a division that rounds toward zero lies on the wrong side of 0. */
TOW_SCALAR bool FN(tow_overshoots)(T rest, T b) {
    return rest != 0 && !FN(tow_isnan)(rest) && FN(tow_signbit)(rest) != FN(tow_signbit)(b);
}

TOW_SCALAR T FN(tow_remainder)(T a, T b) {
    const T rest = MATH(fmod)(a, b);
    if (rest == 0) return MATH(copysign)(0, b);
    return FN(tow_overshoots)(rest, b) ? rest + b : rest;
}

/* Python's quotient, which agrees with the remainder. With an infinity it is the standard's. */
TOW_SCALAR T FN(tow_floor_divide)(T a, T b) {
    /* NaN leaves first, since the test for an infinity may raise "invalid" on it. */
    if (FN(tow_isnan)(a) || FN(tow_isnan)(b)) return a + b;
    if (b == 0 || FN(tow_isinf)(a) || FN(tow_isinf)(b)) return a / b;
    const T rest = MATH(fmod)(a, b);
    const T nearly = (a - rest) / b - (T)FN(tow_overshoots)(rest, b);
    if (nearly == 0) return MATH(copysign)(0, a / b);
    const T whole = MATH(floor)(nearly);
    return nearly - whole > (T)0.5 ? whole + 1 : whole;
}

#undef MATH
#include "kernels/scalar_extremes_tmpl.h"
