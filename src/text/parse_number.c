/* A short number is one exact division or product. A long one is multiplied by the leading bits of
 * its power of ten, and goes to strtod only if that lands too near a tie to decide. */
#include "text/parse_number.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 15,
    ROUNDED_DIGITS = 17,
    WORD_DIGITS = 19,
    LONGEST_SHORTCUT = 24,
    EXPONENT_DIGITS = 4,
    DECIDING_DIGITS = 800, /* No tie between two doubles has as many. */
};

const double tow_exact_tens[TOW_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

/* A number as it is written. */
typedef struct numeral {
    const char *begin, *end; /* The digits, and the separators among them. */
    int64_t count;           /* Of digits. */
    int64_t power;           /* Of ten, for the last digit. */
    uint64_t value;          /* Of the digits, if there are at most WORD_DIGITS. */
} numeral;

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

void tow_number_syntax_init(tow_number_syntax *syntax, char decimal, char thousands,
                            tow_rounding rounding) {
    syntax->decimal = decimal;
    syntax->thousands = thousands;
    syntax->rounding = rounding;
    /* Each step truncates 124 bits, so all the errors together stay far below the 64 kept. */
    uint64_t *const powers = syntax->powers - TOW_LOWEST_POWER;
    tow_uint128 bits = (tow_uint128)1 << 123;
    for (int power = 0; power <= TOW_HIGHEST_POWER; power++) {
        powers[power] = (uint64_t)(bits >> 60);
        for (bits *= 10; bits >> 124;) bits >>= 1;
    }
    bits = (tow_uint128)1 << 123;
    for (int power = -1; power >= TOW_LOWEST_POWER; power--) {
        for (bits = (bits << 4) / 10; bits >> 124;) bits >>= 1;
        powers[power] = (uint64_t)(bits >> 60);
    }
}

/* Keeps `limit` digits: the first, or those from the first that is not 0. */
static numeral shorten(numeral whole, int64_t limit, bool significant) {
    numeral part = {whole.begin, whole.end, 0, whole.power + whole.count, 0};
    for (const char *at = whole.begin; at < whole.end && part.count < limit; at++) {
        if (!tow_is_digit(*at)) continue;
        part.value = part.value * 10 + (uint64_t)(*at - '0');
        part.count += part.value || !significant;
        part.power--;
    }
    return part;
}

/* The digits are written again without a point, which strtod would read by the locale. */
static double round_slowly(numeral number) {
    char text[DECIDING_DIGITS + 32];
    int64_t count = 0, power = number.power;
    bool more = false;
    for (const char *at = number.begin; at < number.end; at++) {
        if (!tow_is_digit(*at) || (*at == '0' && !count)) continue;
        if (count < DECIDING_DIGITS) {
            text[count++] = *at;
        } else {
            more |= *at != '0';
            power++;
        }
    }
    (void)snprintf(text + count, 32, "%de%lld", more, (long long)power - 1);
    const int saved = errno; /* pandas' own parser trusts that it is not ERANGE. */
    const double result = strtod(text, NULL);
    errno = saved;
    return result;
}

static double round_to_nearest(const tow_number_syntax *syntax, numeral number) {
    const bool cut = number.count > WORD_DIGITS;
    const numeral part = cut ? shorten(number, WORD_DIGITS, true) : number;
    if (!part.value) return 0;
    if (part.power < TOW_LOWEST_POWER || part.power > TOW_HIGHEST_POWER)
        return round_slowly(number);
    const int zeros = __builtin_clzll(part.value);
    const tow_uint128 product =
        (tow_uint128)(part.value << zeros) * syntax->powers[part.power - TOW_LOWEST_POWER];
    const int low = !(product >> 127);
    const uint64_t top = (uint64_t)(product << low >> 64);
    /* The true value is less than `error` units above `top`, of whose bits 11 are rounded off. */
    const uint64_t error = cut ? 32 : 8, tie = 1 << 10;
    /* 217706 / 2**16 is log2(10), closely enough to give the floor for these powers. */
    const int64_t exponent = (part.power * 217706 >> 16) + 1023 + 64 - zeros - low;
    if (tie - (top & (2 * tie - 1)) < error || exponent < 1 || exponent > 2046)
        return round_slowly(number);
    const uint64_t bits = ((uint64_t)(exponent - 1) << 52) + (((top >> 10) + 1) >> 1);
    double result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

static inline double scale(const tow_number_syntax *syntax, double value, int64_t power) {
    static const char one[] = "1";
    const int64_t places = llabs(power);
    const double factor = places <= TOW_EXACT_POWER
                              ? tow_exact_tens[places]
                              : round_to_nearest(syntax, (numeral){one, &one[1], 1, places, 1});
    return power > 0 ? value * factor : value / factor;
}

/* NaN beyond the powers of ten that a double holds, where pandas has further rules. */
static double round_long(const tow_number_syntax *syntax, numeral number) {
    if (syntax->rounding == TOW_ROUND_NEAREST) return round_to_nearest(syntax, number);
    if (number.count > ROUNDED_DIGITS)
        number = shorten(number, ROUNDED_DIGITS, syntax->rounding == TOW_ROUND_TWICE);
    if (llabs(number.power) > TOW_HIGHEST_POWER) return NAN;
    double value = (double)number.value;
    if (syntax->rounding == TOW_ROUND_EACH_DIGIT) {
        /* The steps before the last two are exact. */
        const uint64_t head = number.value / 100, tens = number.value / 10 % 10;
        value = ((double)head * 10 + (double)tens) * 10 + (double)(number.value % 10);
    }
    return scale(syntax, value, number.power);
}

static inline double round_numeral(const tow_number_syntax *syntax, numeral number) {
    if (number.count > EXACT_DIGITS || llabs(number.power) > TOW_EXACT_POWER)
        return round_long(syntax, number);
    return scale(syntax, (double)(int64_t)number.value, number.power);
}

/* Appends a run of digits to `value`, which may wrap. Returns where the run ends. */
static const char *read_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t sum = *value;
    for (; at < end && tow_is_digit(*at); at++) sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

/* Returns where the digits end, and sets `is_integer` if they hold no point. */
static const char *read_numeral(const tow_number_syntax *syntax, const char *text, const char *end,
                                numeral *number, bool *is_integer) {
    *number = (numeral){.begin = text};
    const char *at = read_digits(text, end, &number->value);
    number->count = at - text;
    while (syntax->thousands && number->count && end - at > 1 && *at == syntax->thousands &&
           tow_is_digit(at[1])) {
        const char *const group = at + 1;
        at = read_digits(group, end, &number->value);
        number->count += at - group;
    }
    *is_integer = at == end || *at != syntax->decimal;
    if (!*is_integer) {
        const char *const fraction = at + 1;
        at = read_digits(fraction, end, &number->value);
        number->count += at - fraction;
        number->power = fraction - at;
    }
    return number->end = at;
}

/* Reads what follows the digits: an exponent, which makes the number real, and spaces. */
static tow_number_kind read_tail(const tow_number_syntax *syntax, const char *at, const char *end,
                                 numeral *number, tow_number_kind kind) {
    if (syntax->thousands && (*at == syntax->thousands || number->count > WORD_DIGITS))
        return TOW_NUMBER_DOUBTFUL;
    if ((*at | ' ') == 'e' && end - at > 1) {
        if (is_space(at[1])) return TOW_NUMBER_DOUBTFUL;
        const bool negative = at[1] == '-';
        const char *const digits = at + 1 + (negative || at[1] == '+');
        uint64_t exponent = 0;
        at = read_digits(digits, end, &exponent);
        if (at == digits) return TOW_NUMBER_NONE;
        kind = at - digits > EXPONENT_DIGITS ? TOW_NUMBER_DOUBTFUL : TOW_NUMBER_REAL;
        if (kind == TOW_NUMBER_REAL) number->power += (negative ? -1 : 1) * (int64_t)exponent;
    }
    while (at < end && is_space(*at)) at++;
    return at == end ? kind : TOW_NUMBER_NONE;
}

static __attribute__((noinline)) tow_number_kind parse_any(const tow_number_syntax *syntax,
                                                           const char *text, int64_t size,
                                                           tow_parsed_number *number) {
    const char *at = text, *const end = text + size;
    while (at < end && is_space(*at)) at++;
    if (at == end) return TOW_NUMBER_NONE;
    const bool indented = at != text, negative = *at == '-', positive = *at == '+';
    numeral digits;
    bool is_integer;
    at = read_numeral(syntax, at + (negative | positive), end, &digits, &is_integer);
    if (!digits.count) {
        number->real = negative ? -INFINITY : INFINITY;
        const bool infinite = tow_spells(digits.begin, end - digits.begin, "inf") ||
                              tow_spells(digits.begin, end - digits.begin, "infinity");
        return infinite && !indented ? TOW_NUMBER_REAL : TOW_NUMBER_NONE;
    }
    tow_number_kind kind = is_integer ? TOW_NUMBER_INTEGER : TOW_NUMBER_REAL;
    if (at != end) kind = read_tail(syntax, at, end, &digits, kind);
    if (kind == TOW_NUMBER_NONE || kind == TOW_NUMBER_DOUBTFUL) return kind;

    const double real = round_numeral(syntax, digits);
    /* pandas rounds by another method when a plus sign and a space come together. */
    if (isnan(real) || (positive && (indented || is_space(end[-1]))) ||
        (kind == TOW_NUMBER_INTEGER && (digits.count > WORD_DIGITS || digits.value >> 63)))
        return TOW_NUMBER_DOUBTFUL;
    number->integer = (int64_t)(negative ? -digits.value : digits.value);
    number->real = copysign(real, 0.5 - negative);
    return kind;
}

/* Up to seven digits, a point, and more digits, as most programs write a double. */
tow_number_kind tow_parse_number(const tow_number_syntax *syntax, const char *text, int64_t size,
                                 tow_parsed_number *number) {
    const bool negative = *text == '-';
    const char *const begin = text + negative;
    const int64_t count = size - negative - 1;
    if (count < 1 || count > LONGEST_SHORTCUT) return parse_any(syntax, text, size, number);
    const uint64_t strays = tow_digits_strays(tow_digits_load(begin, 8));
    const int64_t whole = __builtin_ctzll(strays | UINT64_C(1) << 63) / 8;
    uint64_t value = tow_digits_value(tow_digits_load(begin, whole));
    if (whole > count || begin[whole] != syntax->decimal ||
        !tow_digits_append(&value, begin + whole + 1, count - whole))
        return parse_any(syntax, text, size, number);
    const numeral digits = {begin, text + size, count, whole - count, value};
    number->real = copysign(round_numeral(syntax, digits), 0.5 - negative);
    return TOW_NUMBER_REAL;
}
