#include "ops/filter.h"

#include <string.h>

#include "kernels/kernels.h"

typedef struct filter_job {
    const uint8_t *marks;
    int64_t *starts; /* For each piece, and the end of the last. */
    int64_t *rows;
} filter_job;

static tow_status count_piece(void *context, tow_piece piece) {
    const filter_job *const job = context;
    job->starts[piece.index] =
        tow_kernels()->select->count_marked(job->marks + piece.begin, piece.end - piece.begin);
    return TOW_OK;
}

static tow_status list_piece(void *context, tow_piece piece) {
    const filter_job *const job = context;
    const tow_select_kernels *const select = tow_kernels()->select;
    int64_t at = job->starts[piece.index];
    const int64_t end = job->starts[piece.index + 1];
    for (int64_t row = piece.begin; row < piece.end && at < end; row += TOW_BLOCK) {
        /* The kernel overruns its result, which near the end would reach the next piece's. */
        int64_t spare[TOW_BLOCK + TOW_SELECT_SLACK];
        int64_t *const out = at + TOW_BLOCK + TOW_SELECT_SLACK <= end ? job->rows + at : spare;
        const int64_t found = tow_min(
            select->marked(out, job->marks + row, tow_block_rows(piece, row), row), end - at);
        /* NOLINTNEXTLINE(clang-analyzer-unix.cstring.UninitializedRead): the kernel wrote them. */
        if (out == spare) memcpy(job->rows + at, spare, (size_t)found * sizeof *spare);
        at += found;
    }
    return at == end ? TOW_OK : TOW_DECLINED;
}

tow_status tow_marked_rows(tow_call *call, const uint8_t *marks, int64_t length, int64_t **rows,
                           int64_t *count) {
    const int64_t pieces = tow_divide_up(length, call->step);
    filter_job job = {.marks = marks};
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces + 1));
    TOW_TRY(tow_for_rows(call, length, count_piece, &job));
    *count = job.starts[pieces] = tow_prefix_sum(job.starts, pieces);
    TOW_TRY(TOW_ALLOCATE(call, job.rows, *count));
    *rows = job.rows;
    const tow_status status = tow_for_rows(call, length, list_piece, &job);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}
