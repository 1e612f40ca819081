/* One pass. Each piece finds its strings, learns from the piece before it where its bytes begin,
 * and copies them while they are still in the cache. The room for the bytes is a guess from a
 * sample. If it proves too small the pass still finds the true size, and runs again. */
#include <string.h>

#include "kernels/kernels.h"
#include "ops/take.h"
#include "runtime/relay.h"

enum { GUIDE_SIZE = 1024, SMALL_TEXT = 4096 };

typedef struct text_job {
    tow_column column;
    int64_t length;
    tow_rows rows;
    /* The chunk that holds row `i << guide_shift`, from which a row's own is a step or none. */
    const tow_chunk **guide;
    int guide_shift;
    int64_t step;
    tow_span *spans; /* `step` for each thread. */
    int64_t room;
    tow_relay relay;
    _Atomic int64_t null_count;
    tow_text *text;
} text_job;

static inline const tow_chunk *chunk_of(const text_job *job, int64_t row) {
    const tow_chunk *chunk = job->guide[row >> job->guide_shift];
    while (row >= chunk->start + chunk->length) chunk++;
    return chunk;
}

/* For rows that may be missing, null, or in different chunks. Writes a validity bit for each, if
 * the result has them, and returns the total length. */
static int64_t find_anywhere(text_job *job, const int64_t *rows, int64_t count, tow_span *spans,
                             uint8_t *validity) {
    const tow_chunk *chunks[TOW_BLOCK];
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = tow_max(rows[i], 0);
        chunks[i] = chunk_of(job, row);
        __builtin_prefetch(&chunks[i]->offsets[row - chunks[i]->start]);
    }
    int64_t total = 0, valid_count = 0;
    unsigned byte = 0;
    for (int64_t i = 0; i < count; i++) {
        const tow_chunk *const chunk = chunks[i];
        const int64_t offset = tow_max(rows[i], 0) - chunk->start, bit = chunk->first_bit + offset;
        unsigned valid = rows[i] >= 0;
        if (chunk->nulls == TOW_NULLS_VALIDITY) valid &= chunk->marks[bit >> 3] >> (bit & 7);
        const int64_t begin = chunk->offsets[offset];
        const int64_t length = (chunk->offsets[offset + 1] - begin) & -(int64_t)valid;
        spans[i] = tow_span_at(chunk->values, chunk->size, begin, begin + length);
        total += length;
        valid_count += valid;
        byte = (i & 7 ? byte : 0) | valid << (i & 7);
        if (validity) validity[i >> 3] = (uint8_t)byte;
    }
    if (valid_count < count) atomic_fetch_add(&job->null_count, count - valid_count);
    return total;
}

static int64_t find_block(text_job *job, const tow_row_block *block, int64_t count, tow_span *spans,
                          uint8_t *validity) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const tow_chunk *const chunk = chunk_of(job, tow_max(block->rows[0], 0));
    if (block->has_missing || chunk->nulls != TOW_NULLS_NONE ||
        (chunk->length < job->length &&
         !gather->all_within(block->rows, count, chunk->start, chunk->start + chunk->length)))
        return find_anywhere(job, block->rows, count, spans, validity);

    if (validity) memset(validity, 0xff, (size_t)tow_divide_up(count, 8));
    return gather->find_text(spans, chunk->values, chunk->size, chunk->offsets, chunk->start,
                             block->rows, count);
}

static tow_status text_piece(void *context, tow_piece piece) {
    text_job *const job = context;
    const tow_text *const text = job->text;
    tow_span *const spans = job->spans + piece.thread * job->step;
    int64_t size = 0;
    bool in_range = true;
    for (int64_t at = piece.begin; at < piece.end && in_range; at += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, at);
        tow_row_block block;
        in_range = tow_rows_read(job->rows, at, count, job->length, &block);
        if (in_range)
            size += find_block(job, &block, count, spans + (at - piece.begin),
                               text->validity ? text->validity + at / 8 : NULL);
    }
    const int64_t begin = tow_relay_pass(&job->relay, piece.index, size);
    if (!in_range) return TOW_DECLINED;
    if (begin + size <= job->room)
        tow_kernels()->gather->copy_text(text->bytes, begin, begin + size,
                                         text->offsets + piece.begin + 1, spans,
                                         piece.end - piece.begin);
    return TOW_OK;
}

static int64_t guess_room(const text_job *job) {
    const int64_t samples = tow_min(job->rows.count, 256);
    double size = 0;
    for (int64_t i = 0; i < samples; i++) {
        tow_row_block block;
        if (!tow_rows_read(job->rows, job->rows.count / samples * i, 1, job->length, &block) ||
            block.has_missing)
            continue;
        const tow_chunk *const chunk = chunk_of(job, block.rows[0]);
        const int64_t *const bounds = &chunk->offsets[block.rows[0] - chunk->start];
        size += (double)(bounds[1] - bounds[0]);
    }
    /* Pages of the excess are never touched, and go back when the buffer is cut to size. */
    const double room = 1.25 * size / (double)tow_max(samples, 1) * (double)job->rows.count;
    return room < 0x1p62 ? (int64_t)room : INT64_MAX;
}

/* In a small source most strings end too near the last byte to be overrun, so it is padded. */
static tow_status pad_if_small(tow_call *call, tow_column *column) {
    if (column->chunk_count > 1 || column->chunks->size > SMALL_TEXT) return TOW_OK;
    tow_chunk *padded;
    char *bytes;
    TOW_TRY(TOW_ALLOCATE(call, padded, 1));
    TOW_TRY(TOW_ALLOCATE(call, bytes, column->chunks->size + TOW_TEXT_OVERRUN));
    *padded = *column->chunks;
    padded->values = memcpy(bytes, padded->values, (size_t)padded->size);
    memset(bytes + padded->size, 0, TOW_TEXT_OVERRUN);
    padded->size += TOW_TEXT_OVERRUN;
    column->chunks = padded;
    return TOW_OK;
}

static tow_status prepare(tow_call *call, text_job *job) {
    TOW_TRY(pad_if_small(call, &job->column));
    job->guide_shift = tow_bit_width((uint64_t)job->length / GUIDE_SIZE);
    TOW_TRY(TOW_ALLOCATE(call, job->guide, GUIDE_SIZE));
    for (int64_t i = 0; i << job->guide_shift < job->length; i++)
        job->guide[i] = tow_column_chunk(job->column, i << job->guide_shift);

    bool nullable = job->rows.negatives == TOW_NEGATIVES_FILL;
    for (int64_t i = 0; i < job->column.chunk_count; i++)
        nullable |= job->column.chunks[i].nulls != TOW_NULLS_NONE;
    if (nullable)
        TOW_TRY(TOW_ALLOCATE(call, job->text->validity, tow_divide_up(job->rows.count, 8)));
    TOW_TRY(TOW_ALLOCATE(call, job->spans, call->caller.threads * job->step));
    TOW_TRY(TOW_ALLOCATE(call, job->text->offsets, job->rows.count + 1));
    job->text->offsets[0] = 0;
    return TOW_OK;
}

static tow_status run_pass(tow_call *call, text_job *job) {
    job->relay = (tow_relay){0};
    job->null_count = 0;
    const tow_status status =
        tow_parallel_for(&call->caller, job->rows.count, job->step, text_piece, job);
    return status == TOW_DECLINED ? tow_decline(call, TOW_OUT_OF_RANGE) : status;
}

tow_status tow_take_text(tow_call *call, tow_column column, tow_rows rows, tow_text *text) {
    *text = (tow_text){0};
    text_job job = {.column = column,
                    .length = tow_column_length(column),
                    .rows = rows,
                    .step = tow_divide_up(call->step, 64) * 8, /* Whole bytes of validity. */
                    .text = text};
    if (job.length == 0 && rows.count > 0) return tow_decline(call, TOW_EMPTY_SOURCE);
    TOW_TRY(prepare(call, &job));

    job.room = guess_room(&job);
    if (TOW_ALLOCATE(call, text->bytes, job.room) != TOW_OK) job.room = -1;
    TOW_TRY(run_pass(call, &job));
    while (job.relay.total > job.room) {
        tow_free(call, text->bytes);
        job.room = job.relay.total;
        TOW_TRY(TOW_ALLOCATE(call, text->bytes, job.room));
        TOW_TRY(run_pass(call, &job));
    }
    tow_buffer_shrink(tow_arena_buffer(&call->arena, text->bytes), job.relay.total);
    text->null_count = job.null_count;
    if (text->null_count == 0) text->validity = NULL;
    return TOW_OK;
}
