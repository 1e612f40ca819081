/* Reads decimal numbers from text, with the bits that pandas' CSV reader gives them. */
#ifndef TOW_TEXT_PARSE_NUMBER_H
#define TOW_TEXT_PARSE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/hash.h"
#include "base/integer.h"

/* How many bytes past the text must be readable. Their values do not matter. */
enum { TOW_PARSE_SLACK = 8 };

enum { TOW_LOWEST_POWER = -326, TOW_HIGHEST_POWER = 308 };

/* The powers of ten that a double holds exactly. */
enum { TOW_EXACT_POWER = 22 };
extern const double tow_exact_tens[TOW_EXACT_POWER + 1];

/* Unlike isdigit, it takes any char, and makes no call. */
static inline bool tow_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* How digits become a double. All agree on up to 15 digits, scaled by up to 22 places. */
typedef enum tow_rounding {
    TOW_ROUND_NEAREST,
    /* The first 17 significant digits are rounded, then scaled by a rounded power of ten. */
    TOW_ROUND_TWICE,
    /* The same, but leading zeros count as digits, and every digit that is added rounds. */
    TOW_ROUND_EACH_DIGIT,
} tow_rounding;

typedef struct tow_number_syntax {
    char decimal;
    char thousands; /* 0 for none. */
    tow_rounding rounding;
    /* The leading 64 bits of each power of ten, at most two units too low. */
    uint64_t powers[TOW_HIGHEST_POWER - TOW_LOWEST_POWER + 1];
} tow_number_syntax;

typedef enum tow_number_kind {
    TOW_NUMBER_NONE,
    TOW_NUMBER_INTEGER, /* Both `integer` and `real` are set. */
    TOW_NUMBER_REAL,
    /* An integer beyond int64_t, or a spelling such as "1e 5" on which readers disagree. */
    TOW_NUMBER_DOUBTFUL,
} tow_number_kind;

typedef struct tow_parsed_number {
    int64_t integer;
    double real;
} tow_parsed_number;

void tow_number_syntax_init(tow_number_syntax *syntax, char decimal, char thousands,
                            tow_rounding rounding);

/* Spaces may surround a number, but not "inf" or "infinity", which have any sign and case. */
tow_number_kind tow_parse_number(const tow_number_syntax *syntax, const char *text, int64_t size,
                                 tow_parsed_number *number);

/* Whether the text is `word`, a word of small ASCII letters, in any case. */
static inline bool tow_spells(const char *text, int64_t size, const char *word) {
    if (size != (int64_t)strlen(word)) return false;
    for (int64_t i = 0; i < size; i++)
        if ((text[i] | ' ') != word[i]) return false;
    return true;
}

/* ---- Shortcuts for the commonest numbers, which take eight digits at a time with no branch. */

/* The values of `count` digits, from 0 to 8, after as many zeros as fill a word. */
static inline uint64_t tow_digits_load(const char *text, int64_t count) {
    return (tow_load_word(text) ^ 0x3030303030303030U) << (32 - 4 * count) << (32 - 4 * count);
}

/* The top bit of each byte that is no digit. Those after one outside ASCII may be wrong. */
static inline uint64_t tow_digits_strays(uint64_t digits) {
    return ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
}

static inline uint64_t tow_digits_value(uint64_t digits) {
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffU;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffU;
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* Appends up to 24 digits to `value`, which may wrap. False if any is not a digit. */
static inline bool tow_digits_append(uint64_t *value, const char *text, int64_t size) {
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t strays = 0;
    for (int i = 0; i < 3; i++) {
        const int64_t count = tow_min(size, 8);
        const uint64_t digits = tow_digits_load(text, count);
        strays |= tow_digits_strays(digits);
        *value = *value * scales[count] + tow_digits_value(digits);
        text += count;
        size -= count;
    }
    return !strays;
}

/* False says nothing: ask tow_parse_number. */
static inline bool tow_parse_plain_integer(const char *text, int64_t size, int64_t *integer) {
    const bool negative = *text == '-';
    const int64_t count = size - negative;
    uint64_t value = 0;
    if (count < 1 || count > 18) return false;
    if (count <= 8) {
        const uint64_t digits = tow_digits_load(text + negative, count);
        if (tow_digits_strays(digits)) return false;
        value = tow_digits_value(digits);
    } else if (!tow_digits_append(&value, text + negative, count)) {
        return false;
    }
    *integer = (int64_t)((value ^ -(uint64_t)negative) + negative);
    return true;
}

/* For up to eight characters after a minus. TOW_NUMBER_NONE says nothing, as above. */
static inline tow_number_kind tow_parse_short_number(char decimal, const char *text, int64_t size,
                                                     tow_parsed_number *number) {
    static const double scales[2][8] = {{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                                        {-1e0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}};
    const bool negative = *text == '-';
    const int64_t count = size - negative;
    if (count < 1 || count > 8) return TOW_NUMBER_NONE;
    uint64_t digits = tow_digits_load(text + negative, count);
    const uint64_t point = tow_digits_strays(digits) >> 7;
    digits ^= point * (uint8_t)(decimal ^ '0');
    if ((point & (point - 1)) | (digits & point * 0xff) | (count == (point != 0)))
        return TOW_NUMBER_NONE;
    const uint64_t whole = digits & (point - (point != 0));
    const int64_t value = (int64_t)tow_digits_value((digits ^ whole) | whole << 8);
    const int places = 7 - __builtin_ctzll(point | UINT64_C(1) << 63) / 8;
    number->integer = negative ? -value : value;
    number->real = (double)value / scales[negative][places];
    return point ? TOW_NUMBER_REAL : TOW_NUMBER_INTEGER;
}

#endif
