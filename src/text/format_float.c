/* The shortest digits come from Giulietti's "The Schubfach way to render doubles".
 *
 * The reals that round to a float form an interval. Scaled by the power of ten that makes its width
 * at least 1 and under 10, it holds at most one multiple of ten, which is then the answer, and at
 * least one of the two integers around the float. Rounding the scaled values to odd keeps every
 * comparison with those candidates exact. */
#include "text/format_float.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/integer.h"

typedef unsigned __int128 wide;

/* significand * 2**exponent */
typedef struct binary {
    uint64_t significand;
    int exponent;
    bool starts_binade; /* The float below is then half as far away as the one above. */
} binary;

/* digits * 10**exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

enum { LOWEST_POWER = -292, HIGHEST_POWER = 324, LIMBS = 16, MOST_DIGITS = 17 };

/* The first 128 bits of each power of ten, rounded up. They are those of the power of five. */
static wide powers[HIGHEST_POWER - LOWEST_POWER + 1];

/* Of a number whose lowest two limbs are not its highest. */
static wide first_bits(const uint64_t *limbs) {
    int top = LIMBS - 1;
    while (!limbs[top]) top--;
    const int shift = __builtin_clzll(limbs[top]);
    return ((wide)limbs[top] << 64 | limbs[top - 1]) << shift | (wide)limbs[top - 2] << shift >> 64;
}

static void compute_powers(void) {
    enum { LAST_EXACT = 55 }; /* The last power of five that fits in 128 bits. */
    uint64_t rising[LIMBS] = {[2] = 1}, falling[LIMBS] = {[LIMBS - 1] = 1};
    for (int power = 0; power <= HIGHEST_POWER; power++) {
        powers[power - LOWEST_POWER] = first_bits(rising) + (power > LAST_EXACT);
        wide carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= 64) {
            carry += (wide)rising[i] * 5;
            rising[i] = (uint64_t)carry;
        }
    }
    for (int power = -1; power >= LOWEST_POWER; power--) {
        wide rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--, rest %= 5) {
            rest = rest << 64 | falling[i];
            falling[i] = (uint64_t)(rest / 5);
        }
        powers[power - LOWEST_POWER] = first_bits(falling) + 1;
    }
}

void tow_format_float_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_powers);
}

/* `bits` has no sign. */
static inline binary unpack(uint64_t bits, int fraction_bits, int bias) {
    const uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
    const int biased = (int)(bits >> fraction_bits);
    if (biased == 0) return (binary){fraction, 1 - bias - fraction_bits, false};
    return (binary){one | fraction, biased - bias - fraction_bits, fraction == 0 && biased > 1};
}

static inline binary unpack_f64(double magnitude) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return unpack(bits, 52, 1023);
}

/* power * value / 2**128, rounded to odd. The power's own excess stays below the bits tested. */
static inline uint64_t scale(wide power, uint64_t value) {
    const wide product = (power >> 64) * value + ((wide)(uint64_t)power * value >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

static inline decimal shortest(binary value) {
    /* The constants are log10(2), log10(4/3) and log2(10) in fixed point. */
    const int exponent = (value.exponent * 1262611 - (value.starts_binade ? 524031 : 0)) >> 22;
    const int shift = value.exponent + (-exponent * 1741647 >> 19) + 1;
    const wide power = powers[-exponent - LOWEST_POWER];

    /* In quarters. The ends of the interval round to the float only if it is even. */
    const uint64_t quarters = 4 * value.significand, is_odd = value.significand & 1;
    const uint64_t lowest = scale(power, (quarters - 2 + value.starts_binade) << shift) + is_odd;
    const uint64_t middle = scale(power, quarters << shift);
    const uint64_t highest = scale(power, (quarters + 2) << shift) - is_odd;

    const uint64_t below = middle / 4, ten_below = below / 10 * 10;
    const bool has_ten_below = lowest <= 4 * ten_below;
    const bool has_ten_above = 4 * (ten_below + 10) <= highest;
    const bool has_below = lowest <= 4 * below, has_above = 4 * (below + 1) <= highest;
    const bool above_is_closer = middle % 4 + below % 2 > 2;
    const uint64_t nearest = below + (has_below == has_above ? above_is_closer : has_above);
    const uint64_t round = ten_below + (has_ten_above ? 10 : 0);
    return (decimal){has_ten_below != has_ten_above && below >= 10 ? round : nearest, exponent};
}

/* Writes MOST_DIGITS digits, of which the first is not 0. Counts them without the last zeros. */
static inline int put_significand(char *out, uint64_t digits) {
    const uint64_t eight = 100000000, head = digits / eight;
    const uint64_t second = tow_spread_digits(head % eight);
    const uint64_t third = tow_spread_digits(digits % eight);
    *out = (char)('0' + head / eight);
    tow_put_digits(tow_put_digits(out + 1, second, 8), third, 8);
    return third ? 9 + (tow_bit_width(third) + 7) / 8 : 1 + (tow_bit_width(second) + 7) / 8;
}

static inline char *put_decimal(char *out, decimal value, bool is_tiny, int whole_digits,
                                char point) {
    int count = tow_bit_width(value.digits) * 1233 >> 12; /* log10(2) again. */
    count += value.digits >= tow_ten_to_the(count);
    char digits[2 * MOST_DIGITS] = {0};
    const int length = put_significand(digits, value.digits * tow_ten_to_the(MOST_DIGITS - count));
    const int whole = count + value.exponent;

    if (is_tiny || whole > whole_digits) {
        out[0] = digits[0];
        out[1] = point;
        memcpy(out + 2, digits + 1, MOST_DIGITS - 1);
        out += length + (length > 1);
        *out++ = 'e';
        *out++ = is_tiny ? '-' : '+';
        const uint64_t exponent = (uint64_t)(is_tiny ? 1 - whole : whole - 1);
        return tow_format_padded(out, exponent, exponent < 100 ? 2 : 3);
    }
    if (whole <= 0) {
        memset(out, '0', 8);
        out[1] = point;
        memcpy(out + 2 - whole, digits, MOST_DIGITS);
        return out + 2 - whole + length;
    }
    memcpy(out, digits, MOST_DIGITS - 1);
    out[whole] = point;
    memcpy(out + whole + 1, digits + whole, MOST_DIGITS - 1);
    return out + 1 + tow_max(length, whole + 1);
}

static inline char *put_sign(char *out, double value) {
    *out = '-';
    return out + (signbit(value) && !isnan(value));
}

/* Zero, infinity or NaN. */
static char *put_special(char *out, double value, char point) {
    const char zero[] = {'0', point, '0'}, *const word = isnan(value) ? "nan" : "inf";
    memcpy(out, value == 0 ? zero : word, sizeof zero);
    return out + sizeof zero;
}

char *tow_format_f64(char *out, double value, int whole_digits, char point) {
    out = put_sign(out, value);
    if (value == 0 || !isfinite(value)) return put_special(out, value, point);
    const double magnitude = fabs(value);
    return put_decimal(out, shortest(unpack_f64(magnitude)), magnitude < 1e-4, whole_digits, point);
}

char *tow_format_f32(char *out, float value, int whole_digits, char point) {
    out = put_sign(out, value);
    if (value == 0 || !isfinite(value)) return put_special(out, value, point);
    const float magnitude = fabsf(value);
    uint32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return put_decimal(out, shortest(unpack(bits, 23, 127)), magnitude < 1e-4, whole_digits, point);
}

char *tow_format_fixed(char *out, double value, int places, char point) {
    out = put_sign(out, value);
    if (!isfinite(value)) return put_special(out, value, point);
    if (fabs(value) >= 0x1p63) return NULL;

    /* The fraction times the unit has at most 117 bits, so it is rounded once, ties to even. */
    uint64_t whole = (uint64_t)(int64_t)fabs(value);
    const binary fraction = unpack_f64(fabs(value) - (double)(int64_t)whole);
    const int shift = (int)tow_min(-fraction.exponent, 127);
    const uint64_t unit = tow_ten_to_the(places);
    const wide scaled = (wide)fraction.significand * unit;
    const uint64_t is_odd = (places ? (uint64_t)(scaled >> shift) : whole) & 1;
    uint64_t digits = (uint64_t)((scaled + ((wide)1 << (shift - 1)) - 1 + is_odd) >> shift);
    if (digits == unit) {
        digits = 0;
        whole++;
    }

    out = tow_format_unsigned(out, whole);
    *out = point;
    return places ? tow_format_padded(out + 1, digits, places) : out;
}
