#include "ops/text_search.h"

#include <string.h>

typedef struct search_job {
    tow_column text;
    tow_row_text pattern;
    tow_text_place place;
    bool if_null;
    void *out;
} search_job;

/* The pattern is not empty. Its two ends turn most places down without a call. */
static inline bool stands_at(const uint8_t *bytes, tow_row_text pattern) {
    const int64_t last = pattern.size - 1;
    if ((bytes[0] ^ pattern.bytes[0]) | (bytes[last] ^ pattern.bytes[last])) return false;
    return last < 2 || memcmp(bytes + 1, pattern.bytes + 1, (size_t)last - 1) == 0;
}

static inline uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Tries the pattern's two ends at eight places at once, as far as memory may be read. */
static inline bool contains(tow_row_text string, tow_row_text pattern, const uint8_t *limit) {
    const uint64_t ones = 0x0101010101010101U;
    const int64_t last = pattern.size - 1, places = string.size - last;
    const uint64_t firsts = ones * pattern.bytes[0], lasts = ones * pattern.bytes[last];
    int64_t at = 0;
    for (; at < places && at + last + 8 <= limit - string.bytes; at += 8) {
        const uint8_t *const bytes = string.bytes + at;
        const uint64_t misses = (word_at(bytes) ^ firsts) | (word_at(bytes + last) ^ lasts);
        /* Marks each byte that is zero, and perhaps some after it. */
        for (uint64_t hits = (misses - ones) & ~misses & ones << 7; hits; hits &= hits - 1) {
            const int hit = __builtin_ctzll(hits) / 8;
            if (at + hit < places && stands_at(bytes + hit, pattern)) return true;
        }
    }
    for (; at < places; at++)
        if (stands_at(string.bytes + at, pattern)) return true;
    return false;
}

static inline bool has(const search_job *job, tow_row_text string, const uint8_t *limit) {
    const tow_row_text pattern = job->pattern;
    const int64_t spare = string.size - pattern.size;
    if (spare < 0 || (spare > 0 && job->place == TOW_TEXT_WHOLE)) return false;
    if (pattern.size == 0) return true;
    if (job->place == TOW_TEXT_ANYWHERE) return contains(string, pattern, limit);
    return stands_at(string.bytes + (job->place == TOW_TEXT_END ? spare : 0), pattern);
}

static tow_status search_piece(void *context, tow_piece piece) {
    const search_job job = *(const search_job *)context;
    uint8_t *const out = job.out;
    tow_text_rows rows = tow_text_rows_at(job.text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_row_text string = tow_text_rows_next(&rows);
        out[row] = string.size < 0 ? job.if_null : has(&job, string, rows.limit);
    }
    return TOW_OK;
}

tow_status tow_text_has(tow_call *call, tow_column text, tow_row_text pattern, tow_text_place place,
                        bool if_null, uint8_t *out) {
    search_job job = {.text = text, .pattern = pattern, .place = place, .if_null = if_null};
    job.out = out;
    return tow_for_rows(call, tow_column_length(text), search_piece, &job);
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const search_job *const job = context;
    int64_t *const out = job->out;
    const bool is_ascii = tow_text_is_ascii(job->text, piece.begin, piece.end);
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_row_text string = tow_text_rows_next(&rows);
        out[row] = is_ascii || string.size < 0 ? string.size : tow_text_characters(string);
    }
    return TOW_OK;
}

tow_status tow_text_lengths(tow_call *call, tow_column text, int64_t *out) {
    search_job job = {.text = text};
    job.out = out;
    return tow_for_rows(call, tow_column_length(text), measure_piece, &job);
}
