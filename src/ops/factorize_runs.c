#include "ops/factorize_runs.h"

#include "kernels/kernels.h"

typedef struct runs_job {
    tow_column column;
    int64_t *starts; /* The runs that begin before each piece, and in all. */
    bool reversed;   /* The last run has code 0. */
    tow_factors *factors;
} runs_job;

/* The key before the piece. The first piece gets one that differs from its own first key. */
static uint64_t key_before(const runs_job *job, tow_piece piece) {
    tow_block block;
    const uint64_t *const key =
        tow_column_read(job->column, tow_max(piece.begin - 1, 0), 1, TOW_AS_KEY, &block);
    return piece.begin ? *key : ~*key;
}

static tow_status count_piece(void *context, tow_piece piece) {
    const runs_job *const job = context;
    uint64_t previous = key_before(job, piece);
    int64_t runs = 0;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        const tow_steps steps = tow_kernels()->convert->count_steps(keys, count);
        runs += (keys[0] != previous) + steps.up + steps.down;
        previous = keys[count - 1];
    }
    job->starts[piece.index] = runs;
    return TOW_OK;
}

static tow_status number_piece(void *context, tow_piece piece) {
    const runs_job *const job = context;
    const tow_codes *const codes = &job->factors->codes;
    const int64_t origin = job->reversed ? codes->size - 1 : 0, step = job->reversed ? -1 : 1;
    uint64_t previous = key_before(job, piece);
    int64_t runs = job->starts[piece.index];
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block, numbers;
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        int64_t first_rows[TOW_BLOCK], found = 0;
        for (int64_t i = 0; i < count; i++) {
            const uint64_t key = keys[i];
            first_rows[found] = row + i;
            found += key != previous;
            previous = key;
            numbers.i64[i] = origin + step * (runs + found - 1);
        }
        if (runs + found > job->starts[piece.index + 1]) return TOW_DECLINED;
        for (int64_t i = 0; i < found; i++)
            job->factors->first_rows[origin + step * runs++] = first_rows[i];
        if (codes->values)
            tow_kernels()->slots->codes[codes->dtype]->narrow(tow_codes_at(codes, row), numbers.i64,
                                                              count);
    }
    return runs == job->starts[piece.index + 1] ? TOW_OK : TOW_DECLINED;
}

tow_status tow_factorize_runs(tow_call *call, tow_column column, tow_trend trend,
                              tow_factorize_options options, tow_factors *factors) {
    const int64_t rows = tow_column_length(column), pieces = tow_divide_up(rows, call->step);
    runs_job job = {column, NULL, options.sorted && trend == TOW_FALLING, factors};
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces + 1));
    TOW_TRY(tow_for_rows(call, rows, count_piece, &job));
    const int64_t size = job.starts[pieces] = tow_prefix_sum(job.starts, pieces);

    factors->codes = (tow_codes){options.into, TOW_I64, rows, size};
    if (!options.no_codes && !options.into)
        TOW_TRY(tow_codes_allocate(call, rows, size, &factors->codes));
    TOW_TRY(TOW_ALLOCATE(call, factors->first_rows, size));
    const tow_status status = tow_for_rows(call, rows, number_piece, &job);
    tow_free(call, job.starts);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}
