#include "ops/take.h"

#include "kernels/kernels.h"

bool tow_rows_read(tow_rows rows, int64_t at, int64_t count, int64_t length, tow_row_block *block) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const int64_t *const given = rows.values + at;
    block->rows = given;
    block->has_missing = false;
    if (gather->all_within(given, count, 0, length)) return true;

    switch (rows.negatives) {
    case TOW_NEGATIVES_FILL:
        block->has_missing = true;
        return gather->all_within(given, count, -1, length);
    case TOW_NEGATIVES_WRAP:
        for (int64_t i = 0; i < count; i++)
            block->scratch.i64[i] = given[i] + (length & (given[i] >> 63));
        block->rows = block->scratch.i64;
        return gather->all_within(block->rows, count, 0, length);
    case TOW_NEGATIVES_DECLINE: break;
    }
    return false;
}

typedef struct take_job {
    tow_take_source source;
    tow_rows rows;
    char *out;
} take_job;

/* One column at a time through a whole piece, whose rows stay in the cache for the next. */
static tow_status take_piece(void *context, tow_piece piece) {
    const take_job *const job = context;
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    tow_items items = job->source.first_column;
    for (int64_t column = 0; column < job->source.column_count; column++) {
        char *const out = job->out + column * job->rows.count * items.width;
        items.first = job->source.first_column.first + column * job->source.column_stride;
        for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
            const int64_t count = tow_block_rows(piece, at);
            tow_row_block block;
            if (!tow_rows_read(job->rows, at, count, job->source.length, &block))
                return TOW_DECLINED;
            gather->take(out + at * items.width, items, block.rows, count,
                         block.has_missing ? job->source.fill : NULL);
        }
    }
    return TOW_OK;
}

tow_status tow_take(tow_call *call, tow_take_source source, tow_rows rows, char *out) {
    if (source.length == 0 && rows.count > 0) return tow_decline(call, TOW_EMPTY_SOURCE);
    take_job job = {source, rows, out};
    /* Wide rows make short pieces, so that a piece is never much work. */
    const int64_t row_bytes = tow_max(source.column_count * source.first_column.width, 32);
    const int64_t step = tow_max(call->step / 32, call->step * 16 / row_bytes) + 1;
    const tow_status status = tow_parallel_for(&call->caller, rows.count, step, take_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, TOW_OUT_OF_RANGE) : status;
}

typedef struct range_job {
    uint64_t start;
    uint64_t step;
    int64_t length;
    tow_rows rows;
    int64_t *out;
} range_job;

static tow_status range_piece(void *context, tow_piece piece) {
    const range_job job = *(const range_job *)context;
    for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, at);
        tow_row_block block;
        if (!tow_rows_read(job.rows, at, count, job.length, &block)) return TOW_DECLINED;
        for (int64_t i = 0; i < count && job.out; i++)
            job.out[at + i] = (int64_t)(job.start + (uint64_t)block.rows[i] * job.step);
    }
    return TOW_OK;
}

tow_status tow_take_range(tow_call *call, int64_t start, int64_t step, int64_t length,
                          tow_rows rows, int64_t *out) {
    range_job job = {(uint64_t)start, (uint64_t)step, length, rows, out};
    const tow_status status = tow_for_rows(call, rows.count, range_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, TOW_OUT_OF_RANGE) : status;
}
