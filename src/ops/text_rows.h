/* Walks a column of text a row at a time, across its chunks. */
#ifndef TOW_OPS_TEXT_ROWS_H
#define TOW_OPS_TEXT_ROWS_H

#include <stddef.h>

#include "base/hash.h"
#include "base/integer.h"
#include "column/column.h"
#include "ops/call.h"

#define TOW_BYTES_OF_ONE UINT64_C(0x0101010101010101)

/* The rows in a piece of an op that writes text. A row costs it several times what a number would,
 * so shorter pieces repay their overhead, and keep more threads busy. */
static inline int64_t tow_text_step(const tow_call *call) {
    return tow_divide_up(call->step / TOW_STEP_UNIT, 8) * TOW_STEP_UNIT;
}

typedef struct tow_text_rows {
    const tow_chunk *next_chunk;
    const uint8_t *bytes, *limit; /* What may be read around the latest string. */
    const int64_t *offsets, *last_offset;
    const uint8_t *validity;
    int64_t bit;
} tow_text_rows;

static inline tow_text_rows tow_text_rows_in(const tow_chunk *chunk, int64_t skipped) {
    return (tow_text_rows){
        .next_chunk = chunk + 1,
        .bytes = (const uint8_t *)chunk->values,
        .limit = (const uint8_t *)chunk->values + chunk->size,
        .offsets = chunk->offsets + skipped,
        .last_offset = chunk->offsets + chunk->length,
        .validity = chunk->nulls == TOW_NULLS_VALIDITY ? chunk->marks : NULL,
        .bit = chunk->first_bit + skipped,
    };
}

static inline tow_text_rows tow_text_rows_at(tow_column column, int64_t row) {
    const tow_chunk *const chunk = tow_column_chunk(column, row);
    return tow_text_rows_in(chunk, row - chunk->start);
}

/* The column must have another row. A null has a size of -1. */
static inline tow_span tow_text_rows_next(tow_text_rows *rows) {
    while (rows->offsets == rows->last_offset) *rows = tow_text_rows_in(rows->next_chunk, 0);
    const int64_t begin = rows->offsets[0], end = rows->offsets[1], bit = rows->bit++;
    rows->offsets++;
    const bool is_null = rows->validity && !(rows->validity[bit >> 3] >> (bit & 7) & 1);
    return (tow_span){rows->bytes + begin, is_null ? -1 : end - begin};
}

/* Whether the rows from `begin` to `end`, of which there are some, hold only bytes below 128. */
static inline bool tow_text_is_ascii(tow_column column, int64_t begin, int64_t end) {
    uint8_t bits = 0;
    for (const tow_chunk *chunk = tow_column_chunk(column, begin); begin < end; chunk++) {
        const int64_t stop = tow_min(end, chunk->start + chunk->length);
        const int64_t last = chunk->offsets[stop - chunk->start];
        for (int64_t i = chunk->offsets[begin - chunk->start]; i < last; i++)
            bits |= (uint8_t)chunk->values[i];
        begin = stop;
    }
    return bits < 128;
}

static inline bool tow_text_starts_character(uint8_t byte) {
    return (byte & 0xC0) != 0x80;
}

/* How many bytes of the word start no character. */
static inline int64_t tow_text_continuations(uint64_t word) {
    return (int64_t)((word >> 7 & ~word >> 6 & TOW_BYTES_OF_ONE) * TOW_BYTES_OF_ONE >> 56);
}

static inline int64_t tow_text_characters(tow_span string) {
    const char *const bytes = (const char *)string.bytes;
    int64_t count = string.size, at = 0;
    if (string.size < 8) {
        for (; at < string.size; at++) count -= !tow_text_starts_character(string.bytes[at]);
        return count;
    }
    const int64_t last = string.size - 8;
    for (; at < last; at += 8) count -= tow_text_continuations(tow_load_word(bytes + at));
    return count - tow_text_continuations(tow_load_word(bytes + last) >> 8 * (at - last));
}

#endif
