/* The functions of one type of complex number. The includer defines T, SUFFIX and PART, the type of
 * each part. Whatever rounds more than once is worked out in double precision. */

TOW_SCALAR T FN(tow_join)(PART re, PART im) {
    const T z = {re, im};
    return z;
}

TOW_SCALAR tow_c128 FN(tow_widen)(T a) {
    return tow_z(a.re, a.im);
}

TOW_SCALAR T FN(tow_narrow)(tow_c128 z) {
    return FN(tow_join)((PART)z.re, (PART)z.im);
}

/* clang-format off */
TOW_SCALAR T FN(tow_acos)(T a) { return FN(tow_narrow)(tow_z_acos(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_acosh)(T a) { return FN(tow_narrow)(tow_z_acosh(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_asin)(T a) { return FN(tow_narrow)(tow_z_asin(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_asinh)(T a) { return FN(tow_narrow)(tow_z_asinh(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_atan)(T a) { return FN(tow_narrow)(tow_z_atan(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_atanh)(T a) { return FN(tow_narrow)(tow_z_atanh(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_cos)(T a) { return FN(tow_narrow)(tow_z_cos(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_cosh)(T a) { return FN(tow_narrow)(tow_z_cosh(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_exp)(T a) { return FN(tow_narrow)(tow_z_exp(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_exp2)(T a) { return FN(tow_narrow)(tow_z_exp2(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_expm1)(T a) { return FN(tow_narrow)(tow_z_expm1(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_log)(T a) { return FN(tow_narrow)(tow_z_log(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_log10)(T a) { return FN(tow_narrow)(tow_z_log10(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_log1p)(T a) { return FN(tow_narrow)(tow_z_log1p(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_log2)(T a) { return FN(tow_narrow)(tow_z_log2(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_sign)(T a) { return FN(tow_narrow)(tow_z_sign(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_sin)(T a) { return FN(tow_narrow)(tow_z_sin(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_sinh)(T a) { return FN(tow_narrow)(tow_z_sinh(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_sqrt)(T a) { return FN(tow_narrow)(tow_z_sqrt(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_tan)(T a) { return FN(tow_narrow)(tow_z_tan(FN(tow_widen)(a))); }
TOW_SCALAR T FN(tow_tanh)(T a) { return FN(tow_narrow)(tow_z_tanh(FN(tow_widen)(a))); }
/* clang-format on */

TOW_SCALAR T FN(tow_multiply)(T a, T b) {
    return FN(tow_narrow)(tow_z_multiply(FN(tow_widen)(a), FN(tow_widen)(b)));
}

TOW_SCALAR T FN(tow_divide)(T a, T b) {
    return FN(tow_narrow)(tow_z_divide(FN(tow_widen)(a), FN(tow_widen)(b)));
}

TOW_SCALAR T FN(tow_pow)(T a, T b) {
    return FN(tow_narrow)(tow_z_pow(FN(tow_widen)(a), FN(tow_widen)(b)));
}

TOW_SCALAR T FN(tow_positive)(T a) {
    return a;
}

TOW_SCALAR T FN(tow_negative)(T a) {
    return FN(tow_join)(-a.re, -a.im);
}

TOW_SCALAR T FN(tow_conj)(T a) {
    return FN(tow_join)(a.re, -a.im);
}

TOW_SCALAR T FN(tow_square)(T a) {
    return FN(tow_multiply)(a, a);
}

TOW_SCALAR T FN(tow_reciprocal)(T a) {
    return FN(tow_divide)(FN(tow_join)(1, 0), a);
}

TOW_SCALAR T FN(tow_rint)(T a) {
    return FN(tow_join)((PART)rint((double)a.re), (PART)rint((double)a.im));
}

TOW_SCALAR PART FN(tow_abs)(T a) {
    return (PART)hypot((double)a.re, (double)a.im);
}

TOW_SCALAR T FN(tow_add)(T a, T b) {
    return FN(tow_join)(a.re + b.re, a.im + b.im);
}

TOW_SCALAR T FN(tow_subtract)(T a, T b) {
    return FN(tow_join)(a.re - b.re, a.im - b.im);
}

TOW_SCALAR tow_truth FN(tow_isnan)(T a) {
    return tow_isnan_f64(a.re) | tow_isnan_f64(a.im);
}

TOW_SCALAR tow_truth FN(tow_isinf)(T a) {
    return tow_isinf_f64(a.re) | tow_isinf_f64(a.im);
}

TOW_SCALAR tow_truth FN(tow_equal)(T a, T b) {
    return (a.re == b.re) & (a.im == b.im);
}

TOW_SCALAR tow_truth FN(tow_not_equal)(T a, T b) {
    return !FN(tow_equal)(a, b);
}

/* NumPy's order: by the real parts, and then by the imaginary ones. NaN in either has no place. */
TOW_SCALAR tow_truth FN(tow_less)(T a, T b) {
    if (FN(tow_isnan)(a) || FN(tow_isnan)(b)) return false;
    return a.re < b.re || (a.re == b.re && a.im < b.im);
}

TOW_SCALAR tow_truth FN(tow_less_equal)(T a, T b) {
    return FN(tow_less)(a, b) | FN(tow_equal)(a, b);
}

#undef PART
#include "kernels/scalar_extremes_tmpl.h"
