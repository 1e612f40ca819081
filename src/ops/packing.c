#include "ops/packing.h"

#include <string.h>

#include "kernels/kernels.h"
#include "ops/factorize.h"

static tow_status replace_by_ranks(tow_call *call, tow_field *f) {
    tow_factors factors;
    TOW_TRY(tow_factorize(call, f->key.column, (tow_factorize_options){.sorted = true}, &factors));
    tow_free(call, factors.first_rows);
    f->ranks = tow_codes_chunk(&factors.codes);
    f->key.column = (tow_column){&f->ranks, 1};
    return tow_measure_extent(call, f->key.column, UINT64_MAX, &f->extent);
}

static tow_status plan_field(tow_call *call, tow_field *f) {
    const bool is_text = tow_column_dtype(f->key.column) == TOW_TEXT;
    if (!is_text) TOW_TRY(tow_measure_extent(call, f->key.column, UINT64_MAX, &f->extent));
    /* Integers that use all 64 bits leave no value for their nulls. */
    if (is_text || (f->extent.has_nulls && f->extent.span == UINT64_MAX))
        TOW_TRY(replace_by_ranks(call, f));
    f->bits = tow_bit_width(f->extent.span + f->extent.has_nulls);
    return TOW_OK;
}

tow_status tow_packing_plan(tow_call *call, const tow_sort_key *keys, int64_t key_count,
                            tow_packing *packing) {
    *packing = (tow_packing){NULL, key_count, 1, tow_column_length(keys->column)};
    TOW_TRY(tow_check_rows(call, packing->row_count));
    TOW_TRY(TOW_ALLOCATE(call, packing->fields, key_count));
    int used_bits = 0;
    for (int64_t i = 0; i < key_count; i++) {
        tow_field *const f = &packing->fields[i];
        *f = (tow_field){.key = keys[i]};
        TOW_TRY(plan_field(call, f));
        if (used_bits + f->bits > 64) {
            packing->word_count++;
            used_bits = 0;
        }
        used_bits += f->bits;
        f->word = packing->word_count - 1;
    }
    return TOW_OK;
}

int tow_packing_bits(const tow_packing *packing, int64_t word) {
    int bits = 0;
    for (int64_t i = 0; i < packing->field_count; i++)
        if (packing->fields[i].word == word) bits += packing->fields[i].bits;
    return bits;
}

/* Shifts the field in at the bottom of each word. */
static void append_field(const tow_field *f, int64_t row, int64_t count, uint64_t *restrict words) {
    if (f->bits == 0) return;
    /* Descending, a value is `highest - key`, which is `~key - ~highest`. */
    const uint64_t flip = f->key.descending ? UINT64_MAX : 0;
    const uint64_t start =
        f->key.descending ? ~(f->extent.lowest + f->extent.span) : f->extent.lowest;
    const uint64_t base = start - (f->extent.has_nulls && f->key.nulls_first);
    tow_block block;
    const uint64_t *const keys = tow_column_read(f->key.column, row, count, TOW_AS_KEY, &block);
    for (int64_t i = 0; i < count; i++) block.keys[i] = (keys[i] ^ flip) - base;

    uint8_t nulls[TOW_BLOCK];
    if (f->extent.has_nulls && tow_column_read_nulls(f->key.column, row, count, nulls))
        tow_kernels()->convert->cover_keys(block.keys, nulls, count, tow_field_null(f));
    /* A field of 64 bits has its word to itself, so that word is still 0. */
    const int shift = f->bits % 64;
    for (int64_t i = 0; i < count; i++) words[i] = words[i] << shift | block.keys[i];
}

void tow_packing_read(const tow_packing *packing, int64_t word, int64_t row, int64_t count,
                      uint64_t *words) {
    memset(words, 0, (size_t)count * sizeof *words);
    /* Each earlier word has a field at least. */
    for (int64_t i = word; i < packing->field_count && packing->fields[i].word <= word; i++)
        if (packing->fields[i].word == word) append_field(&packing->fields[i], row, count, words);
}
