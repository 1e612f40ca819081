#include "text/format_integer.h"

#define E8 UINT64_C(100000000)

uint64_t tow_ten_to_the(int exponent) {
    static const uint64_t ones[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    static const uint64_t eights[] = {1, E8, E8 * E8};
    return ones[exponent % 8] * eights[exponent / 8];
}

static char *put_leading(char *out, uint64_t value) {
    const uint64_t digits = tow_spread_digits(value);
    const uint64_t last_digit = UINT64_C(1) << 56; /* Zero has one too. */
    return tow_put_digits(out, digits, 8 - __builtin_ctzll(digits | last_digit) / 8);
}

static char *put_last(char *out, uint64_t value, int count) {
    return tow_put_digits(out, tow_spread_digits(value % E8), count);
}

char *tow_format_unsigned(char *out, uint64_t value) {
    if (value < E8) return put_leading(out, value);
    out = value < E8 * E8 ? put_leading(out, value / E8)
                          : put_last(put_leading(out, value / (E8 * E8)), value / E8, 8);
    return put_last(out, value, 8);
}

char *tow_format_signed(char *out, int64_t value) {
    *out = '-';
    return tow_format_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *tow_format_padded(char *out, uint64_t value, int count) {
    if (count > 16) out = put_last(out, value / (E8 * E8), count - 16);
    if (count > 8) out = put_last(out, value / E8, count > 16 ? 8 : count - 8);
    return put_last(out, value, count > 8 ? 8 : count);
}
