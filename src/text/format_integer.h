/* Writes integers in decimal, eight digits at a time.
 *
 * Every tow_format function returns the end of its text, and may overwrite any of the
 * TOW_FORMAT_ROOM bytes from `out`, so that it can copy in whole words. */
#ifndef TOW_TEXT_FORMAT_INTEGER_H
#define TOW_TEXT_FORMAT_INTEGER_H

#include <stdint.h>
#include <string.h>

enum { TOW_FORMAT_ROOM = 48 };

#define TOW_EIGHT_ZEROS UINT64_C(0x3030303030303030)

/* `exponent` is from 0 to 19. */
uint64_t tow_ten_to_the(int exponent);

/* The digits of a value below 10**8, one in each byte, with the first in the lowest. Each step
 * halves every lane by one multiplication. */
static inline uint64_t tow_spread_digits(uint64_t value) {
    const uint64_t fours = value / 10000 | (value % 10000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fU;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
    return tens | (twos - 10 * tens) << 8;
}

/* The last `count` of eight spread digits. */
static inline char *tow_put_digits(char *out, uint64_t digits, int count) {
    const uint64_t text = (digits | TOW_EIGHT_ZEROS) >> (64 - 8 * count);
    memcpy(out, &text, sizeof text);
    return out + count;
}

char *tow_format_unsigned(char *out, uint64_t value);
char *tow_format_signed(char *out, int64_t value);

/* Exactly `count` digits, from 1 to 20, of a value that has no more. */
char *tow_format_padded(char *out, uint64_t value, int count);

#endif
