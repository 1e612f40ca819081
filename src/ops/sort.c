/* Each key becomes a field of as few bits as its range needs, with direction and nulls folded in,
 * and the fields are packed into as few words as hold them. Text is first replaced by its ranks. */
#include "ops/sort.h"

#include <string.h>

#include "kernels/kernels.h"
#include "ops/factorize.h"
#include "ops/measure.h"
#include "ops/radix.h"
#include "ops/sort_parts.h"

typedef struct field {
    tow_sort_key key;
    tow_chunk ranks; /* What `key.column` points at, if it was ranked. */
    tow_extent extent;
    int bits;
    int64_t word;
} field;

typedef struct sort_job {
    field *fields;
    int64_t field_count;
    int64_t row_count;
    int64_t word_count;
    tow_sort_item *items;
    uint64_t *later_words; /* Word 1 of every row, then word 2, and so on. */
    int64_t *rows;
    bool check_ties;
    _Atomic bool has_ties;
} sort_job;

static tow_status replace_by_ranks(tow_call *call, field *f) {
    tow_factors factors;
    TOW_TRY(tow_factorize(call, f->key.column, (tow_factorize_options){.sorted = true}, &factors));
    tow_free(call, factors.first_rows);
    f->ranks = tow_codes_chunk(&factors.codes);
    f->key.column = (tow_column){&f->ranks, 1};
    return tow_measure_extent(call, f->key.column, UINT64_MAX, &f->extent);
}

static tow_status plan_field(tow_call *call, field *f) {
    const bool is_text = tow_column_dtype(f->key.column) == TOW_TEXT;
    if (!is_text) TOW_TRY(tow_measure_extent(call, f->key.column, UINT64_MAX, &f->extent));
    /* Integers that use all 64 bits leave no value for their nulls. */
    if (is_text || (f->extent.has_nulls && f->extent.span == UINT64_MAX))
        TOW_TRY(replace_by_ranks(call, f));
    f->bits = tow_bit_width(f->extent.span + f->extent.has_nulls);
    return TOW_OK;
}

static uint64_t null_value(const field *f) {
    return f->key.nulls_first ? 0 : f->extent.span + 1;
}

/* Shifts the field in at the bottom of each word. */
static void append_field(const field *f, int64_t row, int64_t count, uint64_t *restrict words) {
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
        tow_kernels()->convert->cover_keys(block.keys, nulls, count, null_value(f));
    /* A field of 64 bits has its word to itself, so that word is still 0. */
    const int shift = f->bits % 64;
    for (int64_t i = 0; i < count; i++) words[i] = words[i] << shift | block.keys[i];
}

static tow_status pack_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    const field *const end = job->fields + job->field_count;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        const field *f = job->fields;
        uint64_t first[TOW_BLOCK];
        for (int64_t word = 0; word < job->word_count; word++) {
            uint64_t *const words =
                word ? job->later_words + (word - 1) * job->row_count + row : first;
            memset(words, 0, (size_t)count * sizeof *words);
            for (; f < end && f->word == word; f++) append_field(f, row, count, words);
        }
        for (int64_t i = 0; i < count; i++)
            job->items[row + i] = (tow_sort_item){first[i], (uint32_t)(row + i)};
    }
    return TOW_OK;
}

static bool refill(const void *source, tow_sort_item *items, int64_t count, int64_t depth) {
    const sort_job *const job = source;
    if (depth == job->word_count) return false;
    const uint64_t *const words = job->later_words + (depth - 1) * job->row_count;
    for (int64_t i = 0; i < count; i++) items[i].key = words[items[i].row];
    return true;
}

static tow_status report_piece(void *context, tow_piece piece) {
    sort_job *const job = context;
    const tow_sort_item *const items = job->items;
    for (int64_t i = piece.begin; i < piece.end; i++) job->rows[i] = items[i].row;
    if (!job->check_ties) return TOW_OK;

    const bool has_nulls = job->fields->extent.has_nulls;
    const uint64_t null = null_value(job->fields);
    for (int64_t i = tow_max(piece.begin, 1); i < piece.end; i++) {
        if (items[i].key == items[i - 1].key && !(has_nulls && items[i].key == null)) {
            atomic_store(&job->has_ties, true);
            break;
        }
    }
    return TOW_OK;
}

typedef struct count_job {
    int64_t *rows;
    int64_t first;
    int64_t step;
} count_job;

static tow_status count_piece(void *context, tow_piece piece) {
    const count_job job = *(const count_job *)context;
    for (int64_t i = piece.begin; i < piece.end; i++) job.rows[i] = job.first + i * job.step;
    return TOW_OK;
}

/* Handles one key that is in order already, or in reverse with no ties to keep in place. */
static tow_status try_presorted(tow_call *call, tow_sort_key key, int64_t *rows, bool *has_ties) {
    const int64_t count = tow_column_length(key.column);
    tow_trend trend;
    bool tied;
    TOW_TRY(tow_measure_trend(call, key.column, &trend, &tied));
    const bool in_order = trend == (key.descending ? TOW_FALLING : TOW_RISING);
    if (trend == TOW_UNORDERED || (!in_order && tied)) return TOW_DECLINED;
    if (has_ties) *has_ties = tied;
    count_job job = {rows, in_order ? 0 : count - 1, in_order ? 1 : -1};
    return tow_for_rows(call, count, count_piece, &job);
}

/* The radix sort scatters items between two arrays, and looks up the later keys' words. */
static bool outgrows_room(const tow_call *call, int64_t row_count, int64_t key_count) {
    const int64_t row_size =
        2 * (int64_t)sizeof(tow_sort_item) + (key_count - 1) * (int64_t)sizeof(uint64_t);
    return row_count > 1 && row_count > call->room / row_size;
}

tow_status tow_sort_rows(tow_call *call, const tow_sort_key *keys, int64_t key_count, int64_t *rows,
                         bool *has_ties) {
    const tow_status status =
        key_count == 1 ? try_presorted(call, *keys, rows, has_ties) : TOW_DECLINED;
    if (status != TOW_DECLINED) return status;
    if (outgrows_room(call, tow_column_length(keys->column), key_count))
        return tow_sort_in_parts(call, keys, key_count, rows, has_ties);

    sort_job job = {.field_count = key_count,
                    .row_count = tow_column_length(keys->column),
                    .word_count = 1,
                    .rows = rows,
                    .check_ties = has_ties != NULL};
    TOW_TRY(tow_check_rows(call, job.row_count));
    TOW_TRY(TOW_ALLOCATE(call, job.fields, key_count));
    int used_bits = 0;
    for (int64_t i = 0; i < key_count; i++) {
        field *const f = &job.fields[i];
        *f = (field){.key = keys[i]};
        TOW_TRY(plan_field(call, f));
        if (used_bits + f->bits > 64) {
            job.word_count++;
            used_bits = 0;
        }
        used_bits += f->bits;
        f->word = job.word_count - 1;
    }

    TOW_TRY(TOW_ALLOCATE(call, job.items, job.row_count));
    TOW_TRY(TOW_ALLOCATE(call, job.later_words, (job.word_count - 1) * job.row_count));
    TOW_TRY(tow_for_rows(call, job.row_count, pack_piece, &job));
    TOW_TRY(tow_radix_sort(call, job.items, job.row_count,
                           (tow_sort_words){job.word_count > 1 ? refill : NULL, &job}));
    TOW_TRY(tow_for_rows(call, job.row_count, report_piece, &job));
    if (has_ties) *has_ties = job.has_ties;
    return TOW_OK;
}
