/* Complex functions in double precision, since a device has no <complex.h>. Branch cuts, signed
 * zeros and infinities are those of the Array API standard, which follows C's Annex G. The inverse
 * functions and tanh use Kahan's formulas, which keep their digits near the cuts. Only scalar.h
 * includes this. */

#define TOW_Z_VAST 1e150    /* Past this a square may overflow, and 1 is lost beside it. */
#define TOW_Z_EXP_LIMIT 709 /* Past this, exp overflows. */

TOW_SCALAR tow_c128 tow_z(double re, double im) {
    const tow_c128 z = {re, im};
    return z;
}

/* Mirrors in the diagonal, which turns an odd hyperbolic function into the circular one. */
TOW_SCALAR tow_c128 tow_z_swap(tow_c128 z) {
    return tow_z(z.im, z.re);
}

TOW_SCALAR bool tow_z_is_vast(tow_c128 z) {
    return fmax(fabs(z.re), fabs(z.im)) > TOW_Z_VAST;
}

TOW_SCALAR tow_c128 tow_z_multiply(tow_c128 a, tow_c128 b) {
    return tow_z(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's method, which squares nothing. */
TOW_SCALAR tow_c128 tow_z_divide(tow_c128 a, tow_c128 b) {
    if (b.re == 0 && b.im == 0) return tow_z(a.re / fabs(b.re), a.im / fabs(b.im));
    if (fabs(b.re) >= fabs(b.im)) {
        const double ratio = b.im / b.re, size = b.re + b.im * ratio;
        return tow_z((a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size);
    }
    const double ratio = b.re / b.im, size = b.im + b.re * ratio;
    return tow_z((a.re * ratio + a.im) / size, (a.im * ratio - a.re) / size);
}

TOW_SCALAR tow_c128 tow_z_sign(tow_c128 z) {
    if (tow_isnan_f64(z.re) || tow_isnan_f64(z.im)) return tow_z(NAN, NAN);
    if (z.re == 0 && z.im == 0) return tow_z(0, 0);
    if (tow_isinf_f64(z.re) != tow_isinf_f64(z.im))
        return tow_isinf_f64(z.re) ? tow_z(copysign(1.0, z.re), 0) : tow_z(0, copysign(1.0, z.im));
    if (tow_z_is_vast(z)) z = tow_z(z.re / 2, z.im / 2);
    const double size = hypot(z.re, z.im);
    return tow_z(z.re / size, z.im / size);
}

TOW_SCALAR tow_c128 tow_z_sqrt(tow_c128 z) {
    if (tow_isinf_f64(z.im)) return tow_z(INFINITY, z.im);
    if (z.re == 0 && z.im == 0) return tow_z(0, z.im);
    const double largest = fmax(fabs(z.re), fabs(z.im));
    double scale = 1; /* Of the root. */
    if (largest > TOW_Z_VAST) scale = 0.5;
    if (largest < 1 / TOW_Z_VAST) scale = 0x1p30;
    const double re = z.re * scale * scale, im = z.im * scale * scale;
    const double greater = sqrt((fabs(re) + hypot(re, im)) / 2) / scale;
    const double lesser = fabs(z.im) / (2 * greater);
    return re < 0 ? tow_z(lesser, copysign(greater, im)) : tow_z(greater, copysign(lesser, im));
}

/* exp(size) * (cosine + i sine), which may be finite even if exp(size) is not. */
TOW_SCALAR tow_c128 tow_z_grow(double size, double cosine, double sine) {
    if (!(size > TOW_Z_EXP_LIMIT)) return tow_z(exp(size) * cosine, exp(size) * sine);
    const double half = exp(size / 2);
    return tow_z(half * cosine * half, half * sine * half);
}

TOW_SCALAR tow_c128 tow_z_exp(tow_c128 z) {
    if (z.im == 0) return tow_z(exp(z.re), z.im);
    if (tow_isinf_f64(z.re) && !tow_isfinite_f64(z.im))
        return z.re < 0 ? tow_z(0, copysign(0.0, z.im)) : tow_z(z.re, NAN);
    return tow_z_grow(z.re, cos(z.im), sin(z.im));
}

TOW_SCALAR tow_c128 tow_z_exp2(tow_c128 z) {
    return tow_z_exp(tow_z(z.re * TOW_LN2, z.im * TOW_LN2));
}

TOW_SCALAR tow_c128 tow_z_expm1(tow_c128 z) {
    if (z.im == 0) return tow_z(expm1(z.re) + 0, z.im);
    if (z.re == -INFINITY) return tow_z(-1, copysign(0.0, z.im));
    const tow_c128 whole = tow_z_exp(z);
    if (!(fabs(z.re) < 1)) return tow_z(whole.re - 1, whole.im);
    const double sine = sin(z.im / 2);
    return tow_z(expm1(z.re) * cos(z.im) - 2 * sine * sine, whole.im);
}

TOW_SCALAR tow_c128 tow_z_log(tow_c128 z) {
    const double angle = atan2(z.im, z.re);
    if (tow_z_is_vast(z)) return tow_z(log(hypot(z.re / 2, z.im / 2)) + TOW_LN2, angle);
    const double size = hypot(z.re, z.im);
    if (!(size > 0.7 && size < 1.4)) return tow_z(log(size), angle);
    const double greater = fmax(fabs(z.re), fabs(z.im)), lesser = fmin(fabs(z.re), fabs(z.im));
    return tow_z(log1p((greater - 1) * (greater + 1) + lesser * lesser) / 2, angle);
}

TOW_SCALAR tow_c128 tow_z_log1p(tow_c128 z) {
    if (!(fabs(z.re) < 0.5 && fabs(z.im) < 0.5)) return tow_z_log(tow_z(1 + z.re, z.im));
    return tow_z(log1p(z.re * (2 + z.re) + z.im * z.im) / 2, atan2(z.im, 1 + z.re));
}

TOW_SCALAR tow_c128 tow_z_log2(tow_c128 z) {
    const tow_c128 natural = tow_z_log(z);
    return tow_z(natural.re / TOW_LN2, natural.im / TOW_LN2);
}

TOW_SCALAR tow_c128 tow_z_log10(tow_c128 z) {
    const tow_c128 natural = tow_z_log(z);
    return tow_z(natural.re / TOW_LN10, natural.im / TOW_LN10);
}

/* Small whole powers are products, so that 1j ** 2 is exactly -1. */
TOW_SCALAR tow_c128 tow_z_pow(tow_c128 a, tow_c128 b) {
    if (b.re == 0 && b.im == 0) return tow_z(1, 0);
    if (a.re == 0 && a.im == 0) return b.re > 0 ? tow_z(0, 0) : tow_z(NAN, NAN);
    if (b.im != 0 || !(fabs(b.re) < 100) || b.re != trunc(b.re))
        return tow_z_exp(tow_z_multiply(b, tow_z_log(a)));
    tow_c128 power = a;
    for (int bits = (int)fabs(b.re) - 1; bits; bits >>= 1) {
        if (bits & 1) power = tow_z_multiply(power, a);
        if (bits > 1) a = tow_z_multiply(a, a);
    }
    return b.re < 0 ? tow_z_divide(tow_z(1, 0), power) : power;
}

TOW_SCALAR tow_c128 tow_z_sinh(tow_c128 z) {
    if (z.im == 0) return tow_z(sinh(z.re), z.im);
    if (!tow_isfinite_f64(z.im) && (z.re == 0 || tow_isinf_f64(z.re))) return tow_z(z.re, NAN);
    if (fabs(z.re) > TOW_Z_EXP_LIMIT)
        return tow_z_grow(fabs(z.re), copysign(0.5, z.re) * cos(z.im), sin(z.im) / 2);
    return tow_z(sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im));
}

TOW_SCALAR tow_c128 tow_z_cosh(tow_c128 z) {
    if (z.im == 0) return tow_z(cosh(z.re), copysign(0.0, z.re) * z.im);
    if (!tow_isfinite_f64(z.im) && z.re == 0) return tow_z(NAN, z.re);
    if (!tow_isfinite_f64(z.im) && tow_isinf_f64(z.re)) return tow_z(INFINITY, NAN);
    if (fabs(z.re) > TOW_Z_EXP_LIMIT)
        return tow_z_grow(fabs(z.re), cos(z.im) / 2, copysign(0.5, z.re) * sin(z.im));
    return tow_z(cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im));
}

TOW_SCALAR tow_c128 tow_z_tanh(tow_c128 z) {
    if (z.im == 0) return tow_z(tanh(z.re), z.im);
    if (tow_isinf_f64(z.re)) return tow_z(copysign(1.0, z.re), copysign(0.0, z.im));
    if (!tow_isfinite_f64(z.im)) return tow_z(z.re == 0 ? z.re : NAN, NAN);
    if (fabs(z.re) > 22) /* The real part is then 1, to the last bit. */
        return tow_z(copysign(1.0, z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re)));
    const double tangent = tan(z.im), secant2 = 1 + tangent * tangent, sine = sinh(z.re);
    const double below = 1 + secant2 * sine * sine;
    return tow_z(secant2 * sqrt(1 + sine * sine) * sine / below, tangent / below);
}

TOW_SCALAR tow_c128 tow_z_sin(tow_c128 z) {
    return tow_z_swap(tow_z_sinh(tow_z_swap(z)));
}

TOW_SCALAR tow_c128 tow_z_cos(tow_c128 z) {
    return tow_z_cosh(tow_z(-z.im, z.re));
}

TOW_SCALAR tow_c128 tow_z_tan(tow_c128 z) {
    return tow_z_swap(tow_z_tanh(tow_z_swap(z)));
}

TOW_SCALAR tow_c128 tow_z_asin(tow_c128 z) {
    if (tow_z_is_vast(z))
        return tow_z(atan2(z.re, fabs(z.im)), copysign(tow_z_log(z).re + TOW_LN2, z.im));
    if (z.re == 0) return tow_z(z.re, asinh(z.im));
    const tow_c128 below = tow_z_sqrt(tow_z(1 - z.re, -z.im));
    const tow_c128 above = tow_z_sqrt(tow_z(1 + z.re, z.im));
    return tow_z(atan2(z.re, below.re * above.re - below.im * above.im),
                 asinh(below.re * above.im - below.im * above.re));
}

TOW_SCALAR tow_c128 tow_z_acos(tow_c128 z) {
    const double im = -tow_z_asin(z).im;
    if (tow_z_is_vast(z)) return tow_z(atan2(fabs(z.im), z.re), im);
    if (z.re == 0) return tow_z(TOW_PI / 2, im);
    const tow_c128 below = tow_z_sqrt(tow_z(1 - z.re, -z.im));
    const tow_c128 above = tow_z_sqrt(tow_z(1 + z.re, z.im));
    return tow_z(2 * atan2(below.re, above.re), im);
}

TOW_SCALAR tow_c128 tow_z_asinh(tow_c128 z) {
    return tow_z_swap(tow_z_asin(tow_z_swap(z)));
}

TOW_SCALAR tow_c128 tow_z_acosh(tow_c128 z) {
    const tow_c128 circular = tow_z_acos(z);
    return tow_z(fabs(circular.im), copysign(circular.re, z.im));
}

/* In the first quadrant. */
TOW_SCALAR tow_c128 tow_z_atanh_of_sizes(double x, double y) {
    if (tow_z_is_vast(tow_z(x, y))) {
        const double size = hypot(x / 2, y / 2);
        return tow_z(tow_isinf_f64(size) ? 0 : x / 4 / size / size,
                     tow_isnan_f64(y) || tow_isnan_f64(size) ? NAN : TOW_PI / 2);
    }
    if (x == 0) return tow_z(0, atan(y));
    const double angle = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    if (x == 1 && y < 1 / TOW_Z_VAST) return tow_z((TOW_LN2 - log(y)) / 2, angle);
    return tow_z(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, angle);
}

TOW_SCALAR tow_c128 tow_z_atanh(tow_c128 z) {
    const tow_c128 sizes = tow_z_atanh_of_sizes(fabs(z.re), fabs(z.im));
    return tow_z(copysign(sizes.re, z.re), copysign(sizes.im, z.im));
}

TOW_SCALAR tow_c128 tow_z_atan(tow_c128 z) {
    return tow_z_swap(tow_z_atanh(tow_z_swap(z)));
}
