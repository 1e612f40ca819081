/* Four steps, all parallel: give each key a slot, find each slot's first row, rank the slots by
 * that row or by key, and write each row's rank. */
#include "ops/factorize.h"

#include "kernels/kernels.h"
#include "ops/dictionary.h"
#include "ops/factorize_buckets.h"
#include "ops/factorize_parts.h"
#include "ops/factorize_runs.h"
#include "ops/key_order.h"
#include "ops/row_set.h"
#include "runtime/relay.h"

typedef struct factorize_job {
    tow_dictionary dictionary;
    /* For each slot, its first row, which ranking replaces by its code. TOW_NO_ROW in a slot that
     * gets no code then reads as -1. */
    uint32_t *by_slot;
    int64_t scanned; /* Every first row is below this. */
    _Atomic int64_t found;
    tow_row_set first_rows;
    const uint32_t *sorted_slots;
    tow_relay relay;
    tow_factors *factors;
} factorize_job;

static tow_status scan_piece(void *context, tow_piece piece) {
    factorize_job *const job = context;
    int64_t found = 0;
    for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
        const int64_t row = job->scanned + at, count = tow_block_rows(piece, at);
        uint32_t scratch[TOW_BLOCK];
        const uint32_t *const slots = tow_dictionary_slots(&job->dictionary, row, count, scratch);
        found += tow_kernels()->slots->note_first_rows((_Atomic uint32_t *)job->by_slot, slots,
                                                       count, (uint32_t)row);
    }
    atomic_fetch_add(&job->found, found);
    return TOW_OK;
}

/* Scans in growing rounds, since every key has usually appeared long before the end. */
static tow_status find_first_rows(tow_call *call, factorize_job *job, int64_t rows) {
    const int64_t slot_count = job->dictionary.slot_count;
    TOW_TRY(TOW_ALLOCATE(call, job->by_slot, slot_count));
    TOW_TRY(tow_fill(call, job->by_slot, slot_count * (int64_t)sizeof *job->by_slot, 0xff));
    while (job->scanned < rows && job->found < job->dictionary.most_in_use) {
        const int64_t count = tow_min(tow_max(call->step / 8, job->scanned), rows - job->scanned);
        TOW_TRY(tow_for_rows(call, count, scan_piece, job));
        job->scanned += count;
    }
    return TOW_OK;
}

static inline void give_code(const factorize_job *job, int64_t slot, int64_t code) {
    job->factors->first_rows[code] = job->by_slot[slot];
    job->by_slot[slot] = (uint32_t)code;
}

static tow_status mark_piece(void *context, tow_piece piece) {
    const factorize_job *const job = context;
    tow_row_adder adder = {.set = &job->first_rows};
    for (int64_t slot = piece.begin; slot < piece.end; slot++) {
        const uint32_t row = job->by_slot[slot];
        if (row != TOW_NO_ROW) tow_row_adder_offer(&adder, row, true);
    }
    tow_row_adder_flush(&adder);
    return TOW_OK;
}

static tow_status rank_piece(void *context, tow_piece piece) {
    const factorize_job *const job = context;
    for (int64_t slot = piece.begin; slot < piece.end; slot++) {
        const uint32_t row = job->by_slot[slot];
        if (row != TOW_NO_ROW) give_code(job, slot, tow_row_set_rank(&job->first_rows, row));
    }
    return TOW_OK;
}

/* A slot's code is the number of first rows before its own. */
static tow_status rank_by_appearance(tow_call *call, factorize_job *job) {
    TOW_TRY(tow_row_set_init(call, &job->first_rows, job->scanned));
    TOW_TRY(tow_for_rows(call, job->dictionary.slot_count, mark_piece, job));
    tow_row_set_seal(&job->first_rows);
    TOW_TRY(tow_for_rows(call, job->dictionary.slot_count, rank_piece, job));
    tow_row_set_clear(call, &job->first_rows);
    return TOW_OK;
}

static tow_status rank_ordered_piece(void *context, tow_piece piece) {
    factorize_job *const job = context;
    const int64_t begin = TOW_SLOT_FIRST + piece.begin, end = TOW_SLOT_FIRST + piece.end;
    int64_t used = 0;
    for (int64_t slot = begin; slot < end; slot++) used += job->by_slot[slot] != TOW_NO_ROW;
    int64_t code = tow_relay_pass(&job->relay, piece.index, used);
    for (int64_t slot = begin; slot < end; slot++)
        if (job->by_slot[slot] != TOW_NO_ROW) give_code(job, slot, code++);
    return TOW_OK;
}

static tow_status rank_listed_piece(void *context, tow_piece piece) {
    const factorize_job *const job = context;
    for (int64_t code = piece.begin; code < piece.end; code++)
        give_code(job, job->sorted_slots[code], code);
    return TOW_OK;
}

static tow_status rank_by_key(tow_call *call, factorize_job *job) {
    int64_t count = job->factors->codes.size;
    if (job->by_slot[TOW_SLOT_NULL] != TOW_NO_ROW) give_code(job, TOW_SLOT_NULL, --count);
    if (!tow_dictionary_is_hashed(&job->dictionary))
        return tow_for_rows(call, job->dictionary.slot_count - TOW_SLOT_FIRST, rank_ordered_piece,
                            job);

    uint32_t *slots;
    TOW_TRY(TOW_ALLOCATE(call, slots, count));
    TOW_TRY(tow_order_keys(call, &job->dictionary, count, slots));
    job->sorted_slots = slots;
    TOW_TRY(tow_for_rows(call, count, rank_listed_piece, job));
    tow_free(call, slots);
    return TOW_OK;
}

static tow_status write_piece(void *context, tow_piece piece) {
    const factorize_job *const job = context;
    const tow_codes *const codes = &job->factors->codes;
    const tow_code_kernels *const kernels = tow_kernels()->slots->codes[codes->dtype];
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t scratch[TOW_BLOCK];
        const uint32_t *const slots = tow_dictionary_slots(&job->dictionary, row, count, scratch);
        kernels->remap(tow_codes_at(codes, row), job->by_slot, slots, count);
    }
    return TOW_OK;
}

/* Another thread may write to the column while it is read. Every slot must still have a code. */
static tow_status check_unchanged(tow_call *call, const factorize_job *job) {
    const bool all_found = job->found == job->dictionary.most_in_use;
    if (tow_dictionary_is_hashed(&job->dictionary) ? all_found
                                                   : job->by_slot[TOW_SLOT_ABSENT] == TOW_NO_ROW)
        return TOW_OK;
    return tow_decline_changed(call);
}

tow_status tow_factorize(tow_call *call, tow_column column, tow_factorize_options options,
                         tow_factors *factors) {
    const int64_t rows = tow_column_length(column);
    tow_trend trend;
    bool has_ties;
    TOW_TRY(tow_measure_trend(call, column, &trend, &has_ties));
    if (trend != TOW_UNORDERED) return tow_factorize_runs(call, column, trend, options, factors);
    bool done;
    TOW_TRY(tow_factorize_in_buckets(call, column, options, factors, &done));
    if (done) return TOW_OK;

    factorize_job job = {.factors = factors};
    TOW_TRY(tow_dictionary_init(call, &job.dictionary, column, 0));
    if (job.dictionary.outgrown) return tow_factorize_in_parts(call, column, options, factors);
    if (!options.sorted) tow_dictionary_drop_table(call, &job.dictionary);
    TOW_TRY(find_first_rows(call, &job, rows));
    TOW_TRY(check_unchanged(call, &job));

    int64_t size = job.found;
    if (!options.keep_nulls && job.by_slot[TOW_SLOT_NULL] != TOW_NO_ROW) {
        job.by_slot[TOW_SLOT_NULL] = TOW_NO_ROW;
        size--;
    }
    factors->codes = (tow_codes){options.into, TOW_I64, rows, size};
    TOW_TRY(TOW_ALLOCATE(call, factors->first_rows, size));
    TOW_TRY(options.sorted ? rank_by_key(call, &job) : rank_by_appearance(call, &job));
    tow_dictionary_drop_table(call, &job.dictionary);

    if (!options.no_codes) {
        if (!options.into) TOW_TRY(tow_codes_allocate(call, rows, size, &factors->codes));
        TOW_TRY(tow_for_rows(call, rows, write_piece, &job));
    }
    tow_free(call, job.by_slot);
    tow_dictionary_clear(call, &job.dictionary);
    return TOW_OK;
}
