#include "ops/lookup.h"

#include "kernels/kernels.h"
#include "ops/join_parts.h"
#include "ops/measure.h"

typedef struct build_job {
    tow_lookup *lookup;
    _Atomic int64_t used_slots;
} build_job;

static tow_status store_piece(void *context, tow_piece piece) {
    const tow_lookup *const lookup = ((const build_job *)context)->lookup;
    _Atomic uint32_t *const row_of = (_Atomic uint32_t *)lookup->row_of;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t scratch[TOW_BLOCK];
        const uint32_t *const slots =
            tow_dictionary_slots(&lookup->dictionary, row, count, scratch);
        for (int64_t i = 0; i < count; i++) __builtin_prefetch(&lookup->row_of[slots[i]], 1);
        /* Only an empty slot is written, or threads would fight over the lines of common keys. */
        for (int64_t i = 0; i < count; i++)
            if (atomic_load_explicit(&row_of[slots[i]], memory_order_relaxed) == TOW_NO_ROW)
                atomic_store_explicit(&row_of[slots[i]], (uint32_t)(row + i), memory_order_relaxed);
    }
    return TOW_OK;
}

static tow_status count_piece(void *context, tow_piece piece) {
    build_job *const job = context;
    const uint32_t *const row_of = job->lookup->row_of;
    uint32_t used = 0;
    for (int64_t slot = piece.begin; slot < piece.end; slot++) used += row_of[slot] != TOW_NO_ROW;
    atomic_fetch_add(&job->used_slots, used);
    return TOW_OK;
}

tow_status tow_lookup_init(tow_call *call, tow_lookup *lookup, tow_column column, int64_t sought) {
    TOW_TRY(tow_dictionary_init(call, &lookup->dictionary, column, sought));
    if (lookup->dictionary.outgrown) return TOW_OK;
    const int64_t rows = tow_column_length(column), slot_count = lookup->dictionary.slot_count;
    build_job job = {.lookup = lookup};
    TOW_TRY(TOW_ALLOCATE(call, lookup->row_of, slot_count));
    TOW_TRY(tow_fill(call, lookup->row_of, slot_count * (int64_t)sizeof *lookup->row_of, 0xff));
    TOW_TRY(tow_for_rows(call, rows, store_piece, &job));
    TOW_TRY(tow_for_rows(call, slot_count, count_piece, &job));
    lookup->key_count = job.used_slots;
    lookup->unique = lookup->key_count == rows;
    return TOW_OK;
}

void tow_lookup_clear(tow_call *call, tow_lookup *lookup) {
    tow_free(call, lookup->row_of);
    tow_dictionary_clear(call, &lookup->dictionary);
}

void tow_lookup_rows(const tow_lookup *lookup, tow_column column, int64_t row, int64_t count,
                     uint32_t *rows) {
    uint32_t slots[TOW_BLOCK];
    tow_dictionary_find(&lookup->dictionary, column, row, count, slots);
    tow_kernels()->slots->codes[TOW_I32]->remap(rows, lookup->row_of, slots, count);
}

typedef struct member_job {
    tow_lookup members;
    tow_column column;
    uint8_t *marks;
} member_job;

static tow_status member_piece(void *context, tow_piece piece) {
    const member_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint8_t *const marks = job->marks + row;
        uint32_t rows[TOW_BLOCK];
        tow_lookup_rows(&job->members, job->column, row, count, rows);
        for (int64_t i = 0; i < count; i++) marks[i] = rows[i] != TOW_NO_ROW;
    }
    return TOW_OK;
}

static tow_status compare_piece(void *context, tow_piece piece) {
    const member_job *const job = context;
    const tow_column members = job->members.dictionary.column;
    const int64_t member_count = tow_column_length(members);
    tow_block member_block, block;
    const uint64_t *const wanted =
        tow_column_read(members, 0, member_count, TOW_AS_KEY, &member_block);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint8_t *const marks = job->marks + row, nulls[TOW_BLOCK];
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        tow_kernels()->select->mark_equal(marks, keys, count, wanted, member_count);
        if (tow_column_read_nulls(job->column, row, count, nulls))
            for (int64_t i = 0; i < count; i++) marks[i] &= !nulls[i];
    }
    return TOW_OK;
}

/* Integers that lie close enough get a bit each, which stays in the cache where a table would not.
 */
typedef struct bits_job {
    tow_column column;
    tow_extent extent;
    _Atomic uint64_t *words; /* With a clear bit after the span, for every key outside it. */
    uint8_t *marks;
} bits_job;

static tow_status set_bits_piece(void *context, tow_piece piece) {
    const bits_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < count; i++) {
            const uint64_t at = keys[i] - job->extent.lowest, bit = UINT64_C(1) << at % 64;
            if (at > job->extent.span) return TOW_DECLINED;
            if (!(atomic_load_explicit(&job->words[at / 64], memory_order_relaxed) & bit))
                atomic_fetch_or_explicit(&job->words[at / 64], bit, memory_order_relaxed);
        }
    }
    return TOW_OK;
}

static tow_status test_bits_piece(void *context, tow_piece piece) {
    const bits_job job = *(const bits_job *)context;
    const uint64_t *const words = (const uint64_t *)job.words, outside = job.extent.span + 1;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        uint8_t *const marks = job.marks + row, nulls[TOW_BLOCK];
        const uint64_t *const keys = tow_column_read(job.column, row, count, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < count; i++) {
            const uint64_t distance = keys[i] - job.extent.lowest;
            const uint64_t at = distance < outside ? distance : outside;
            marks[i] = words[at / 64] >> at % 64 & 1;
        }
        if (tow_column_read_nulls(job.column, row, count, nulls))
            for (int64_t i = 0; i < count; i++) marks[i] &= !nulls[i];
    }
    return TOW_OK;
}

static tow_status mark_by_bits(tow_call *call, tow_column column, bits_job job) {
    const int64_t words = (int64_t)(job.extent.span + 1) / 64 + 1;
    TOW_TRY(TOW_ALLOCATE(call, job.words, words));
    TOW_TRY(tow_fill(call, (void *)job.words, words * 8, 0));
    const tow_status status =
        tow_for_rows(call, tow_column_length(job.column), set_bits_piece, &job);
    if (status != TOW_OK) return status == TOW_DECLINED ? tow_decline_changed(call) : status;
    job.column = column;
    return tow_for_rows(call, tow_column_length(column), test_bits_piece, &job);
}

tow_status tow_mark_members(tow_call *call, tow_column column, tow_column members, uint8_t *marks) {
    enum { FEW = 16, BYTES_FOR_A_ROW = 4 };
    if (tow_dtype_is_integer(tow_column_dtype(members)) && tow_column_length(members) > FEW) {
        const uint64_t widest =
            8 * (uint64_t)tow_min(BYTES_FOR_A_ROW * tow_column_length(column), call->room);
        bits_job job = {members, .marks = marks};
        TOW_TRY(tow_measure_extent(call, members, widest, &job.extent));
        if (job.extent.span <= widest && !job.extent.has_nulls)
            return mark_by_bits(call, column, job);
    }
    member_job job = {.column = column, .marks = marks};
    TOW_TRY(tow_lookup_init(call, &job.members, members, tow_column_length(column)));
    if (job.members.dictionary.outgrown)
        return tow_mark_members_in_parts(call, column, members, marks);
    /* Comparing a number with each of a few others is quicker than hashing it. */
    const int64_t count = tow_column_length(members);
    const bool compares = tow_dictionary_is_hashed(&job.members.dictionary) &&
                          tow_column_dtype(members) != TOW_TEXT && count > 0 && count <= FEW &&
                          job.members.row_of[TOW_SLOT_NULL] == TOW_NO_ROW;
    return tow_for_rows(call, tow_column_length(column), compares ? compare_piece : member_piece,
                        &job);
}
