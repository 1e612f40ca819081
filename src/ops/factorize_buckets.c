/* Each piece of the rows sorts its own keys into buckets by their hashes. A bucket then has few
 * enough keys for a table in one thread's cache, which needs no atomic step. It visits the pieces
 * in order, and notes the first row of each key that it meets again. A row's code is the number of
 * first rows before that of its key. */
#include "ops/factorize_buckets.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "kernels/kernels.h"
#include "ops/measure.h"
#include "ops/row_set.h"

enum {
    FEWEST_STEPS = 2, /* With fewer rows, the shared table is as quick. */
    FEWEST_ROWS = 64, /* As the sample needs. */
    BUCKETS_PER_PIECE = 8,
    FEWEST_IN_SEGMENT = 32, /* The rows that a piece should have for each bucket. */
    SPARSENESS = 8,         /* A table's entries, for each row of an average bucket. */
};

/* An open-addressed set of keys that only one thread uses. */
typedef struct table {
    uint32_t *places; /* Of each entry's key in `keys`. 0 is empty. */
    uint64_t *keys;   /* In the order of their insertion, from 1. */
    uint32_t *rows;
    int64_t capacity;
    int64_t size;
} table;

static int64_t most_keys(const table *set) {
    return set->capacity / 2;
}

static tow_status table_init(tow_call *call, table *set, int64_t capacity) {
    *set = (table){.capacity = capacity};
    TOW_TRY(TOW_ALLOCATE(call, set->places, capacity));
    TOW_TRY(TOW_ALLOCATE(call, set->keys, most_keys(set) + 1));
    return TOW_ALLOCATE(call, set->rows, most_keys(set) + 1);
}

static void table_empty(table *set) {
    memset(set->places, 0, (size_t)set->capacity * sizeof *set->places);
    set->size = 0;
}

/* The row that had the key first, which is `row` if it is new. There must be room for it. */
static inline uint32_t table_add(table *set, uint64_t key, uint32_t hash, uint32_t row) {
    int64_t at = tow_hash_scale(hash, set->capacity);
    for (; set->places[at]; at = at + 1 == set->capacity ? 0 : at + 1)
        if (set->keys[set->places[at]] == key) return set->rows[set->places[at]];
    set->places[at] = (uint32_t)++set->size;
    set->keys[set->size] = key;
    return set->rows[set->size] = row;
}

/* Samples 8 * sqrt(n) of the n rows. If each key has k rows, about 32 * (k - 1) of the sample
 * repeat an earlier one, so `seldom` means fewer than four rows to a key. The sample is read in
 * short runs, so that keys which repeat side by side show too. */
static tow_status sample_repeats(tow_call *call, tow_column column, bool *seldom) {
    enum { RUN = 8, MOST_REPEATS = 96 };
    const int64_t rows = tow_column_length(column), runs = (int64_t)sqrt((double)rows);
    const int64_t mark = tow_mark(call), gap = rows / runs;
    table set;
    TOW_TRY(table_init(call, &set, 2 * runs * RUN));
    table_empty(&set);
    int64_t repeats = 0;
    for (int64_t run = 0; run < runs && repeats < MOST_REPEATS; run++) {
        const int64_t first =
            run * gap + tow_hash_scale(tow_hash_word((uint64_t)run), gap - RUN + 1);
        tow_block block;
        const uint64_t *const keys = tow_column_read(column, first, RUN, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < RUN; i++)
            repeats += table_add(&set, keys[i], tow_hash_word(keys[i]), (uint32_t)(first + i)) !=
                       first + i;
    }
    tow_free_since(call, mark);
    *seldom = repeats < MOST_REPEATS;
    return TOW_OK;
}

/* Integers with two rows or more to each possible value are quicker to index directly. */
static tow_status check_suits(tow_call *call, tow_column column, bool *suits) {
    TOW_TRY(sample_repeats(call, column, suits));
    if (!*suits || tow_dtype_is_float(tow_column_dtype(column))) return TOW_OK;
    const uint64_t widest = (uint64_t)tow_column_length(column) / 2;
    tow_extent extent;
    TOW_TRY(tow_measure_extent(call, column, widest, &extent));
    *suits = extent.span > widest;
    return TOW_OK;
}

/* A piece's keys in row order, and their buckets. */
typedef struct staging {
    uint64_t *keys;
    uint16_t *buckets;
} staging;

typedef struct buckets_job {
    tow_column column;
    int64_t piece_count;
    int64_t bucket_count; /* One more holds the nulls. */
    staging *stagings;    /* These two have one for each thread. */
    table *tables;
    uint64_t *keys; /* Each piece sorts its own range of these, and of their rows. */
    uint32_t *rows;
    uint32_t *bounds; /* For each piece, where each bucket begins, and where the last one ends. */
    uint32_t *first_row; /* Of each row's key, or TOW_NO_ROW for null. */
    uint32_t first_null; /* Or TOW_NO_ROW. */
    tow_row_set first_rows;
    tow_codes codes;
} buckets_job;

/* One for the nulls' bucket, one for its end, and one because counts lie two places on. */
enum { EXTRA_BOUNDS = 3 };

static uint32_t *bounds_of(const buckets_job *job, int64_t piece) {
    return job->bounds + piece * (job->bucket_count + EXTRA_BOUNDS);
}

static void stage_block(const buckets_job *job, int64_t row, int64_t count, uint64_t *restrict keys,
                        uint16_t *restrict buckets) {
    const int64_t bucket_count = job->bucket_count;
    uint32_t *restrict const first_row = job->first_row + row;
    tow_block block;
    memcpy(keys, tow_column_read(job->column, row, count, TOW_AS_KEY, &block),
           (size_t)count * sizeof *keys);
    for (int64_t i = 0; i < count; i++) {
        buckets[i] = (uint16_t)tow_hash_scale(tow_hash_word(keys[i]), bucket_count);
        first_row[i] = (uint32_t)(row + i);
    }
    uint8_t nulls[TOW_BLOCK];
    if (!tow_column_read_nulls(job->column, row, count, nulls)) return;
    tow_kernels()->convert->cover_words(first_row, nulls, count, TOW_NO_ROW);
    for (int64_t i = 0; i < count; i++) buckets[i] = nulls[i] ? (uint16_t)bucket_count : buckets[i];
}

static tow_status sort_piece(void *context, tow_piece piece) {
    const buckets_job job = *(const buckets_job *)context;
    const staging staged = job.stagings[piece.thread];
    const int64_t size = piece.end - piece.begin;
    for (int64_t at = 0; at < size; at += TOW_BLOCK)
        stage_block(&job, piece.begin + at, tow_min(size - at, TOW_BLOCK), staged.keys + at,
                    staged.buckets + at);

    /* A bucket is counted two places on. Summing leaves its start one place on, and placing its
     * rows moves that to its end. */
    uint32_t *const bounds = bounds_of(&job, piece.index);
    memset(bounds, 0, (size_t)(job.bucket_count + EXTRA_BOUNDS) * sizeof *bounds);
    for (int64_t i = 0; i < size; i++) bounds[staged.buckets[i] + 2]++;
    bounds[0] = (uint32_t)piece.begin;
    for (int64_t i = 0; i <= job.bucket_count; i++) bounds[i + 1] += bounds[i];

    /* Clearing brings the lines into the cache in order, which is quicker than at random. */
    memset(job.rows + piece.begin, 0, (size_t)size * sizeof *job.rows);
    for (int64_t i = 0; i < size; i++)
        job.rows[bounds[staged.buckets[i] + 1]++] = (uint32_t)(piece.begin + i);
    for (int64_t at = piece.begin; at < piece.end; at++)
        job.keys[at] = staged.keys[job.rows[at] - piece.begin];
    return TOW_OK;
}

static void fetch_segment(const buckets_job *job, int64_t piece, int64_t bucket) {
    const uint32_t *const bounds = bounds_of(job, piece) + bucket;
    const int64_t count = (int64_t)bounds[1] - bounds[0];
    tow_fetch_all((tow_wanted){(uintptr_t)(job->keys + bounds[0]), count * 8 + TOW_LINE});
    tow_fetch_all((tow_wanted){(uintptr_t)(job->rows + bounds[0]), count * 4 + TOW_LINE});
}

/* Declines a bucket with many times its share of the keys, which only a weak hash can give. */
static tow_status find_repeats(void *context, tow_piece one) {
    enum { AHEAD = 2 };
    const buckets_job job = *(const buckets_job *)context;
    table set = job.tables[one.thread];
    table_empty(&set);
    for (int64_t piece = 0; piece < job.piece_count; piece++) {
        if (piece + AHEAD < job.piece_count) fetch_segment(&job, piece + AHEAD, one.index);
        const uint32_t *const bounds = bounds_of(&job, piece) + one.index;
        for (int64_t at = bounds[0], end = bounds[1]; at < end; at++) {
            if (set.size == most_keys(&set)) return TOW_DECLINED;
            /* What is left of the hash once the bucket is taken from its top. */
            const uint32_t hash = tow_hash_word(job.keys[at]) * (uint32_t)job.bucket_count;
            const uint32_t row = job.rows[at], first = table_add(&set, job.keys[at], hash, row);
            if (first != row) job.first_row[row] = first;
        }
    }
    return TOW_OK;
}

static tow_status find_first_rows(tow_call *call, buckets_job *job) {
    const int64_t rows = tow_column_length(job->column), mark = tow_mark(call);
    const int64_t threads = call->caller.threads;
    TOW_TRY(TOW_ALLOCATE(call, job->keys, rows));
    TOW_TRY(TOW_ALLOCATE(call, job->rows, rows));
    TOW_TRY(TOW_ALLOCATE(call, job->bounds, job->piece_count * (job->bucket_count + EXTRA_BOUNDS)));
    TOW_TRY(TOW_ALLOCATE(call, job->stagings, threads));
    TOW_TRY(TOW_ALLOCATE(call, job->tables, threads));
    for (int64_t i = 0; i < threads; i++) {
        TOW_TRY(TOW_ALLOCATE(call, job->stagings[i].keys, call->step));
        TOW_TRY(TOW_ALLOCATE(call, job->stagings[i].buckets, call->step));
        TOW_TRY(table_init(call, &job->tables[i], SPARSENESS * (rows / job->bucket_count + 1)));
    }
    TOW_TRY(tow_for_rows(call, rows, sort_piece, job));
    for (int64_t piece = 0; piece < job->piece_count && job->first_null == TOW_NO_ROW; piece++) {
        const uint32_t *const nulls = bounds_of(job, piece) + job->bucket_count;
        if (nulls[0] < nulls[1]) job->first_null = job->rows[nulls[0]];
    }
    const tow_status status =
        tow_parallel_for(&call->caller, job->bucket_count, 1, find_repeats, job);
    tow_free_since(call, mark);
    return status;
}

static tow_status mark_piece(void *context, tow_piece piece) {
    const buckets_job *const job = context;
    tow_row_adder adder = {.set = &job->first_rows};
    for (int64_t row = piece.begin; row < piece.end; row++)
        tow_row_adder_offer(&adder, (uint32_t)row, job->first_row[row] == row);
    tow_row_adder_flush(&adder);
    return TOW_OK;
}

static tow_status write_piece(void *context, tow_piece piece) {
    const buckets_job job = *(const buckets_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        for (int64_t i = 0; i < count; i++) {
            const uint32_t own = job.first_row[row + i],
                           first = own == TOW_NO_ROW ? job.first_null : own;
            block.i64[i] = first == TOW_NO_ROW ? -1 : tow_row_set_rank(&job.first_rows, first);
        }
        tow_kernels()->slots->codes[job.codes.dtype]->narrow(tow_codes_at(&job.codes, row),
                                                             block.i64, count);
    }
    return TOW_OK;
}

static tow_status number_keys(tow_call *call, buckets_job *job, tow_factorize_options options,
                              tow_factors *factors) {
    const int64_t rows = tow_column_length(job->column);
    if (!options.keep_nulls) job->first_null = TOW_NO_ROW;
    if (job->first_null != TOW_NO_ROW) job->first_row[job->first_null] = job->first_null;
    TOW_TRY(tow_row_set_init(call, &job->first_rows, rows));
    TOW_TRY(tow_for_rows(call, rows, mark_piece, job));
    const int64_t size = tow_row_set_seal(&job->first_rows);
    TOW_TRY(TOW_ALLOCATE(call, factors->first_rows, size));
    TOW_TRY(tow_row_set_list(call, &job->first_rows, factors->first_rows));

    job->codes = (tow_codes){options.into, TOW_I64, rows, size};
    if (!options.no_codes) {
        if (!options.into) TOW_TRY(tow_codes_allocate(call, rows, size, &job->codes));
        TOW_TRY(tow_for_rows(call, rows, write_piece, job));
    }
    factors->codes = job->codes;
    tow_row_set_clear(call, &job->first_rows);
    return TOW_OK;
}

tow_status tow_factorize_in_buckets(tow_call *call, tow_column column,
                                    tow_factorize_options options, tow_factors *factors,
                                    bool *done) {
    const int64_t rows = tow_column_length(column), pieces = tow_divide_up(rows, call->step);
    *done = false;
    if (options.sorted || tow_column_dtype(column) == TOW_TEXT || call->room != INT64_MAX ||
        rows < tow_max(FEWEST_STEPS * call->step, FEWEST_ROWS) || rows > TOW_MAX_ROWS)
        return TOW_OK;
    TOW_TRY(check_suits(call, column, done));
    if (!*done) return TOW_OK;

    const int64_t most_buckets = tow_min(call->step / FEWEST_IN_SEGMENT + 2, UINT16_MAX);
    buckets_job job = {.column = column,
                       .first_null = TOW_NO_ROW,
                       .piece_count = pieces,
                       .bucket_count = tow_min(pieces * BUCKETS_PER_PIECE, most_buckets)};
    TOW_TRY(TOW_ALLOCATE(call, job.first_row, rows));
    const tow_status status = find_first_rows(call, &job);
    *done = status != TOW_DECLINED;
    if (*done) {
        TOW_TRY(status);
        TOW_TRY(number_keys(call, &job, options, factors));
    }
    tow_free(call, job.first_row);
    return TOW_OK;
}
