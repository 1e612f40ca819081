/* Threads share out the lines. Each line is made contiguous, and given whole to the sorter. */
#include "ops/sort_values.h"

#include "array/run.h"

typedef struct lines_job {
    tow_line_sorter sorter;
    tow_lines lines, out;
    int64_t apart; /* From one thread's scratch to the next one's. */
    int64_t *items;
    intptr_t *rows;
} lines_job;

static tow_run line_of(tow_lines lines, int64_t line) {
    return (tow_run){(char *)lines.first + line * lines.apart, lines.stride, lines.dtype, false};
}

/* `rows` is NULL where the items themselves are wanted. */
static int sort_line(const lines_job *job, void *items, intptr_t *rows) {
    const int64_t length = job->lines.length;
    if (!rows) return job->sorter.sort(items, length, NULL);
    for (int64_t row = 0; row < length; row++) rows[row] = row;
    return job->sorter.order(items, rows, length, NULL);
}

static tow_status lines_piece(void *context, tow_piece piece) {
    const lines_job *const job = context;
    void *const items = job->items + piece.thread * job->apart;
    intptr_t *const rows = job->rows ? job->rows + piece.thread * job->apart : NULL;
    const tow_run results = tow_run_of(rows ? rows : items, job->out.dtype);
    for (int64_t line = piece.begin; line < piece.end; line++) {
        tow_run_copy(tow_run_of(items, job->lines.dtype), line_of(job->lines, line),
                     job->lines.length);
        if (sort_line(job, items, rows) < 0) return TOW_NO_MEMORY;
        tow_run_copy(line_of(job->out, line), results, job->lines.length);
    }
    return TOW_OK;
}

tow_status tow_sort_lines(tow_call *call, tow_line_sorter sorter, tow_lines lines, tow_lines out) {
    enum { SPARE = 16 }; /* Keeps one thread's scratch out of another's cache lines. */
    if (lines.length == 0) return TOW_OK;
    lines_job job = {sorter, lines, out, .apart = lines.length + SPARE};
    const int64_t step = tow_max(call->step / 4 / lines.length, 1);
    const int64_t threads = tow_min(call->caller.threads, tow_divide_up(lines.count, step));
    TOW_TRY(TOW_ALLOCATE(call, job.items, threads * job.apart));
    if (!sorter.sort) TOW_TRY(TOW_ALLOCATE(call, job.rows, threads * job.apart));
    return tow_parallel_for(&call->caller, lines.count, step, lines_piece, &job);
}
