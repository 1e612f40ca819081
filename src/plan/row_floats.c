/* Arithmetic on floats, as Python and NumPy's scalars do it, and the functions of `math`.
 *
 * The two give the same numbers, and differ in what they complain of. For the basic operations, the
 * option asks for NumPy's way: a fault wherever an infinity or a NaN arises. */
#include <math.h>

#include "plan/row_step.h"
#include "text/parse_number.h"

static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline bool is_quiet(double nan) {
    return bits_of(nan) >> 51 & 1;
}

/* For a result that is not finite. Which of two NaNs survives depends on the compiler. */
static bool is_unremarkable(double result, double a, double b, bool is_strict) {
    if (isnan(a) && isnan(b) && bits_of(a) != bits_of(b)) return false;
    if (isnan(a) || isnan(b)) return is_quiet(isnan(a) ? a : b);
    return !is_strict || (isinf(result) && (isinf(a) || isinf(b)));
}

static inline bool give(const tow_row_step *s, int64_t i, double result, bool is_strict) {
    s->out->f[i] = result;
    return isfinite(result) || is_unremarkable(result, s->a->f[i], s->b->f[i], is_strict);
}

static inline bool add(const tow_row_step *s, int64_t i) {
    return give(s, i, s->a->f[i] + s->b->f[i], s->option);
}
TOW_ON_EVERY_ROW(add)

static inline bool subtract(const tow_row_step *s, int64_t i) {
    return give(s, i, s->a->f[i] - s->b->f[i], s->option);
}
TOW_ON_EVERY_ROW(subtract)

static inline bool multiply(const tow_row_step *s, int64_t i) {
    return give(s, i, s->a->f[i] * s->b->f[i], s->option);
}
TOW_ON_EVERY_ROW(multiply)

static inline bool divide(const tow_row_step *s, int64_t i) {
    return give(s, i, s->a->f[i] / s->b->f[i], s->option) && (s->option || s->b->f[i] != 0);
}
TOW_ON_EVERY_ROW(divide)

static inline bool modulo(const tow_row_step *s, int64_t i) {
    const double b = s->b->f[i], rest = fmod(s->a->f[i], b);
    if (rest == 0) return give(s, i, copysign(0, b), true);
    return b != 0 && give(s, i, (rest < 0) == (b < 0) ? rest : rest + b, s->option);
}
TOW_ON_ACTIVE_ROWS(modulo)

/* What is left without the remainder divides evenly, but for a rounding that is then undone. */
static inline bool floor_divide(const tow_row_step *s, int64_t i) {
    const double a = s->a->f[i], b = s->b->f[i], rest = fmod(a, b);
    const double near = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (near == 0) return give(s, i, copysign(0, a / b), true);
    const double below = floor(near);
    return b != 0 && give(s, i, near - below > 0.5 ? below + 1 : below, s->option);
}
TOW_ON_ACTIVE_ROWS(floor_divide)

/* Python answers for a NaN by itself, and the C library may give it another sign. */
static inline bool has_plain_nans(const tow_row_step *s, int64_t i) {
    return (!isnan(s->a->f[i]) || bits_of(s->a->f[i]) == bits_of(NAN)) &&
           (!isnan(s->b->f[i]) || bits_of(s->b->f[i]) == bits_of(NAN));
}

/* `x * x - square`, exactly, where `square` is close to it. */
static inline double square_error(double x, double square) {
    const double scaled = x * 0x8000001p0, high = scaled - (scaled - x), low = x - high;
    return high * high - square + 2 * high * low + low * low;
}

/* pow is slow, and off by up to 0.54 of a unit in glibc and musl. So it gives the nearest double
 * wherever that is within 0.44 of a unit of the truth. This gives a NaN where that is in doubt. */
static inline double if_nearest(double x, double near, double error) {
    const bool is_sure = (fabs(x) > 0x1p-400) & (fabs(x) < 0x1p400) & (near + error * 1.14 == near);
    return is_sure ? near : NAN;
}

static inline bool guess_square(const tow_row_step *s, int64_t i) {
    const double x = s->a->f[i];
    s->out->f[i] = if_nearest(x, x * x, square_error(x, x * x));
    return true;
}

static inline bool guess_root(const tow_row_step *s, int64_t i) {
    const double x = s->a->f[i], root = sqrt(x);
    s->out->f[i] = if_nearest(x, root, square_error(root, x) / (-2 * root));
    return true;
}

static inline bool settle_guess(const tow_row_step *s, int64_t i) {
    return !isnan(s->out->f[i]) || give(s, i, pow(s->a->f[i], s->b->f[i]), true);
}

static inline bool power(const tow_row_step *s, int64_t i) {
    return give(s, i, pow(s->a->f[i], s->b->f[i]), true) && has_plain_nans(s, i);
}

static tow_status power_rows(const tow_row_step *s) {
    const double exponent = s->b->f[0];
    bool is_simple = exponent == 2 || exponent == 0.5;
    for (int64_t i = 0; is_simple && i < s->count; i++) is_simple = s->b->f[i] == exponent;
    if (!is_simple) return tow_row_loop(*s, power, true);
    TOW_TRY(exponent == 2 ? tow_row_loop(*s, guess_square, false)
                          : tow_row_loop(*s, guess_root, false));
    return tow_row_loop(*s, settle_guess, true);
}

static inline bool angle(const tow_row_step *s, int64_t i) {
    return give(s, i, atan2(s->a->f[i], s->b->f[i]), true) && has_plain_nans(s, i);
}
TOW_ON_ACTIVE_ROWS(angle)

static inline bool copy_sign(const tow_row_step *s, int64_t i) {
    s->out->f[i] = copysign(s->a->f[i], s->b->f[i]);
    return true;
}
TOW_ON_EVERY_ROW(copy_sign)

static inline bool negate(const tow_row_step *s, int64_t i) {
    s->out->f[i] = -s->a->f[i];
    return true;
}
TOW_ON_EVERY_ROW(negate)

/* The nearest double to the decimal with as many places as the option says, from 0 to 22. */
static inline bool round_to(const tow_row_step *s, int64_t i) {
    if (s->option < 0 || s->option > TOW_EXACT_POWER) return false;
    const double x = s->a->f[i], scale = tow_exact_tens[s->option], scaled = x * scale;
    double whole = rint(scaled);
    if (fabs(scaled - whole) == 0.5) { /* The product's own rounding may have made the tie. */
        const double error = fma(x, scale, -scaled);
        if (error != 0) whole = copysign(scaled + copysign(0.5, error), x);
    }
    s->out->f[i] = fabs(scaled) <= 0x1p53 ? whole / scale : x;
    return true;
}
TOW_ON_EVERY_ROW(round_to)

static inline bool to_int(const tow_row_step *s, int64_t i) {
    const bool fits = s->a->f[i] >= -0x1p63 && s->a->f[i] < 0x1p63;
    s->out->i[i] = fits ? (int64_t)s->a->f[i] : 0;
    return fits;
}
TOW_ON_EVERY_ROW(to_int)

static inline bool less(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->f[i] < s->b->f[i];
    return true;
}
TOW_ON_EVERY_ROW(less)

static inline bool at_most(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->f[i] <= s->b->f[i];
    return true;
}
TOW_ON_EVERY_ROW(at_most)

static inline bool equal(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->f[i] == s->b->f[i];
    return true;
}
TOW_ON_EVERY_ROW(equal)

static inline bool give_function(const tow_row_step *s, int64_t i, double result) {
    s->out->f[i] = result;
    return isfinite(result) || is_unremarkable(result, s->a->f[i], s->a->f[i], true);
}

static inline bool check_function(const tow_row_step *s, int64_t i) {
    return give_function(s, i, s->out->f[i]);
}

static tow_status run_ufunc(const tow_row_step *s) {
    const tow_row_ufunc ufunc = s->instruction->ufunc;
    double inputs[TOW_BLOCK]; /* The other rows may hold values on which the loop is slow. */
    for (int64_t i = 0; i < s->count; i++) inputs[i] = s->active[i] ? s->a->f[i] : 1;
    char *operands[] = {(char *)inputs, (char *)s->out->f};
    const intptr_t count = s->count, strides[] = {sizeof(double), sizeof(double)};
    ufunc.loop(operands, &count, strides, ufunc.data);
    return tow_row_loop(*s, check_function, false);
}

/* Defines `function`_of_rows. `on` says which rows it is worth computing. */
#define FROM_LIBRARY(function, on)                                                                 \
    static inline bool function##_of(const tow_row_step *s, int64_t i) {                           \
        return give_function(s, i, function(s->a->f[i]));                                          \
    }                                                                                              \
    TOW_ON_##on(function##_of)

FROM_LIBRARY(sqrt, EVERY_ROW)
FROM_LIBRARY(rint, EVERY_ROW)
FROM_LIBRARY(floor, EVERY_ROW)
FROM_LIBRARY(ceil, EVERY_ROW)
FROM_LIBRARY(exp, ACTIVE_ROWS)
FROM_LIBRARY(expm1, ACTIVE_ROWS)
FROM_LIBRARY(log, ACTIVE_ROWS)
FROM_LIBRARY(log1p, ACTIVE_ROWS)
FROM_LIBRARY(log2, ACTIVE_ROWS)
FROM_LIBRARY(log10, ACTIVE_ROWS)
FROM_LIBRARY(sin, ACTIVE_ROWS)
FROM_LIBRARY(cos, ACTIVE_ROWS)
FROM_LIBRARY(tan, ACTIVE_ROWS)
FROM_LIBRARY(asin, ACTIVE_ROWS)
FROM_LIBRARY(acos, ACTIVE_ROWS)
FROM_LIBRARY(atan, ACTIVE_ROWS)
FROM_LIBRARY(sinh, ACTIVE_ROWS)
FROM_LIBRARY(cosh, ACTIVE_ROWS)
FROM_LIBRARY(tanh, ACTIVE_ROWS)
FROM_LIBRARY(erf, ACTIVE_ROWS)

const tow_row_operation tow_row_floats[] = {
    {"add_f", "fff", .run = add_rows},
    {"subtract_f", "fff", .run = subtract_rows},
    {"multiply_f", "fff", .run = multiply_rows},
    {"divide_f", "fff", .run = divide_rows},
    {"floor_divide_f", "fff", .run = floor_divide_rows},
    {"modulo_f", "fff", .run = modulo_rows},
    {"power_f", "fff", .run = power_rows},
    {"atan2", "fff", .run = angle_rows},
    {"copysign", "fff", .run = copy_sign_rows},
    {"negate", "ff", .run = negate_rows},
    {"round", "ff", .run = round_to_rows},
    {"f_to_i", "if", .run = to_int_rows},
    {"less_f", "bff", .run = less_rows},
    {"at_most_f", "bff", .run = at_most_rows},
    {"equal_f", "bff", .run = equal_rows},
    {"ufunc", "ff", .run = run_ufunc, .has_ufunc = true},
    {"sqrt", "ff", .run = sqrt_of_rows},
    {"rint", "ff", .run = rint_of_rows},
    {"floor", "ff", .run = floor_of_rows},
    {"ceil", "ff", .run = ceil_of_rows},
    {"exp", "ff", .run = exp_of_rows},
    {"expm1", "ff", .run = expm1_of_rows},
    {"log", "ff", .run = log_of_rows},
    {"log1p", "ff", .run = log1p_of_rows},
    {"log2", "ff", .run = log2_of_rows},
    {"log10", "ff", .run = log10_of_rows},
    {"sin", "ff", .run = sin_of_rows},
    {"cos", "ff", .run = cos_of_rows},
    {"tan", "ff", .run = tan_of_rows},
    {"asin", "ff", .run = asin_of_rows},
    {"acos", "ff", .run = acos_of_rows},
    {"atan", "ff", .run = atan_of_rows},
    {"sinh", "ff", .run = sinh_of_rows},
    {"cosh", "ff", .run = cosh_of_rows},
    {"tanh", "ff", .run = tanh_of_rows},
    {"erf", "ff", .run = erf_of_rows},
    {0},
};
