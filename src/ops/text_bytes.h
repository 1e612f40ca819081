/* Searches and copies within one string of UTF-8. Where there is a `limit`, memory may be read up
 * to it, which lets a short string be taken in whole words. */
#ifndef TOW_OPS_TEXT_BYTES_H
#define TOW_OPS_TEXT_BYTES_H

#include <string.h>

#include "ops/text_rows.h"

enum { TOW_SHORT_TEXT = 32 }; /* Strings up to this size are copied without a call. */

static inline tow_span tow_text_from(tow_span string, int64_t at) {
    return (tow_span){string.bytes + at, string.size - at};
}

/* The pattern is not empty. Its two ends turn most places down without a call. */
static inline bool tow_text_stands_at(const uint8_t *bytes, tow_span pattern) {
    const int64_t last = pattern.size - 1;
    if ((bytes[0] ^ pattern.bytes[0]) | (bytes[last] ^ pattern.bytes[last])) return false;
    return last < 2 || memcmp(bytes + 1, pattern.bytes + 1, (size_t)last - 1) == 0;
}

/* Where the pattern first stands, or -1. Tries its two ends at eight places at once. */
static inline int64_t tow_text_find(tow_span string, tow_span pattern, const uint8_t *limit) {
    const uint64_t ones = TOW_BYTES_OF_ONE;
    const int64_t last = pattern.size - 1, places = string.size - last;
    const uint64_t firsts = ones * pattern.bytes[0], lasts = ones * pattern.bytes[last];
    int64_t at = 0;
    for (; at < places && at + last + 8 <= limit - string.bytes; at += 8) {
        const char *const bytes = (const char *)string.bytes + at;
        const uint64_t misses =
            (tow_load_word(bytes) ^ firsts) | (tow_load_word(bytes + last) ^ lasts);
        /* Marks each byte that is zero, and perhaps some after it. */
        for (uint64_t hits = (misses - ones) & ~misses & ones << 7; hits; hits &= hits - 1) {
            const int64_t hit = at + __builtin_ctzll(hits) / 8;
            if (hit < places && tow_text_stands_at(string.bytes + hit, pattern)) return hit;
        }
    }
    for (; at < places; at++)
        if (tow_text_stands_at(string.bytes + at, pattern)) return at;
    return -1;
}

/* The bytes in the first character if Python and Arrow count it as white space, or else 0. */
static inline int64_t tow_text_space(tow_span string) {
    const uint64_t ascii_spaces = UINT64_C(0x1F) << '\t' | UINT64_C(0x1F) << 0x1C;
    if (string.size < 1) return 0;
    const uint8_t *const bytes = string.bytes;
    if (bytes[0] < 0xC2) return bytes[0] <= ' ' && ascii_spaces >> bytes[0] & 1;
    if (bytes[0] == 0xC2) return string.size > 1 && (bytes[1] == 0x85 || bytes[1] == 0xA0) ? 2 : 0;
    if (bytes[0] < 0xE1 || bytes[0] > 0xE3 || string.size < 3) return 0;
    const unsigned point = (bytes[0] & 15U) << 12 | (bytes[1] & 63U) << 6 | (bytes[2] & 63U);
    const bool is_space = point == 0x1680 || (point >= 0x2000 && point <= 0x200A) ||
                          point == 0x2028 || point == 0x2029 || point == 0x202F ||
                          point == 0x205F || point == 0x3000;
    return is_space ? 3 : 0;
}

/* These three count bytes. */

static inline int64_t tow_text_leading_spaces(tow_span string) {
    int64_t at = 0;
    for (int64_t size = 1; size; at += size) size = tow_text_space(tow_text_from(string, at));
    return at;
}

static inline int64_t tow_text_trailing_spaces(tow_span string) {
    int64_t end = string.size;
    while (end > 0) {
        int64_t last = end - 1;
        while (last > 0 && !tow_text_starts_character(string.bytes[last])) last--;
        if (!tow_text_space((tow_span){string.bytes + last, end - last})) break;
        end = last;
    }
    return string.size - end;
}

static inline int64_t tow_text_before_space(tow_span string, const uint8_t *limit) {
    int64_t at = 0;
    while (at < string.size) {
        if (at + 8 <= limit - string.bytes) { /* Skips ASCII above the space. */
            const uint64_t word = tow_load_word((const char *)string.bytes + at);
            const uint64_t stops = ((word - TOW_BYTES_OF_ONE * '!') | word) & TOW_BYTES_OF_ONE << 7;
            at += stops ? __builtin_ctzll(stops) / 8 : 8;
            if (!stops || at >= string.size) continue;
        }
        if (tow_text_space(tow_text_from(string, at))) return at;
        at++;
    }
    return string.size;
}

/* Where text is written. With no `bytes`, it is only measured. Nothing is written past `end`. */
typedef struct tow_text_writer {
    uint8_t *bytes;
    int64_t at, end;
} tow_text_writer;

static inline void tow_text_put(tow_text_writer *to, tow_span string, const uint8_t *limit) {
    const int64_t room = to->end - to->at;
    if (to->bytes && string.size <= TOW_SHORT_TEXT && room >= TOW_SHORT_TEXT &&
        limit - string.bytes >= TOW_SHORT_TEXT)
        memcpy(to->bytes + to->at, string.bytes, TOW_SHORT_TEXT);
    else if (to->bytes && string.size <= room)
        memcpy(to->bytes + to->at, string.bytes, (size_t)string.size);
    to->at += string.size;
}

static inline void tow_text_repeat(tow_text_writer *to, uint8_t byte, int64_t count) {
    const int64_t room = to->end - to->at;
    if (to->bytes && count <= TOW_SHORT_TEXT && room >= TOW_SHORT_TEXT)
        memset(to->bytes + to->at, byte, TOW_SHORT_TEXT);
    else if (to->bytes && count <= room)
        memset(to->bytes + to->at, byte, (size_t)count);
    to->at += count;
}

#endif
