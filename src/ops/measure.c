#include "ops/measure.h"

#include "kernels/kernels.h"

typedef struct finding {
    tow_key_range range;
    bool has_nulls;
} finding;

typedef struct extent_job {
    tow_column column;
    uint64_t widest;
    finding *findings; /* One for each thread. */
} extent_job;

static uint64_t span_of(tow_key_range range) {
    return range.lowest <= range.highest ? range.highest - range.lowest : 0;
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const extent_job *const job = context;
    finding found = job->findings[piece.thread];
    bool narrow = true;
    for (int64_t row = piece.begin; row < piece.end && narrow; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_key_range_widen(&found.range,
                            tow_column_read_range(job->column, row, count, &found.has_nulls));
        narrow = span_of(found.range) <= job->widest;
    }
    job->findings[piece.thread] = found;
    return narrow ? TOW_OK : TOW_DECLINED;
}

tow_status tow_measure_extent(tow_call *call, tow_column column, uint64_t widest,
                              tow_extent *extent) {
    extent_job job = {column, widest, NULL};
    finding all = {TOW_NO_KEYS, false};
    TOW_TRY(TOW_ALLOCATE(call, job.findings, call->caller.threads));
    for (int i = 0; i < call->caller.threads; i++) job.findings[i] = all;

    const tow_status status = tow_for_rows(call, tow_column_length(column), measure_piece, &job);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    for (int i = 0; i < call->caller.threads; i++) {
        tow_key_range_widen(&all.range, job.findings[i].range);
        all.has_nulls |= job.findings[i].has_nulls;
    }
    tow_free(call, job.findings);
    const uint64_t lowest = all.range.lowest <= all.range.highest ? all.range.lowest : 0;
    *extent = (tow_extent){lowest, span_of(all.range), all.has_nulls};
    return TOW_OK;
}

enum { RISES = 1, FALLS = 2, TIES = 4 };

typedef struct trend_job {
    tow_column column;
    _Atomic unsigned seen;
} trend_job;

static tow_status trend_piece(void *context, tow_piece piece) {
    trend_job *const job = context;
    unsigned seen = atomic_load(&job->seen);
    /* Each block begins with the last row of the one before. */
    for (int64_t row = tow_max(piece.begin - 1, 0); row < piece.end; row += TOW_BLOCK - 1) {
        const int64_t count = tow_block_rows(piece, row);
        uint8_t nulls[TOW_BLOCK];
        if (tow_column_read_nulls(job->column, row, count, nulls)) return TOW_DECLINED;
        tow_block block;
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        const tow_steps steps = tow_kernels()->convert->count_steps(keys, count);
        seen |= (steps.up ? RISES : 0) | (steps.down ? FALLS : 0) |
                (steps.up + steps.down < count - 1 ? TIES : 0);
        if (seen & RISES && seen & FALLS) return TOW_DECLINED;
    }
    atomic_fetch_or(&job->seen, seen);
    return TOW_OK;
}

tow_status tow_measure_trend(tow_call *call, tow_column column, tow_trend *trend, bool *has_ties) {
    trend_job job = {.column = column};
    const tow_status status =
        tow_column_dtype(column) == TOW_TEXT
            ? TOW_DECLINED
            : tow_for_rows(call, tow_column_length(column), trend_piece, &job);
    const unsigned seen = job.seen;
    *has_ties = seen & TIES;
    *trend = seen & FALLS ? TOW_FALLING : TOW_RISING;
    if (status == TOW_DECLINED || (seen & RISES && seen & FALLS)) *trend = TOW_UNORDERED;
    return status == TOW_DECLINED ? TOW_OK : status;
}
