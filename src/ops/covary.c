/* A pair's sums depend on the order of its rows, so only the pairs are shared out. A task lays a
 * panel of columns side by side, a block at a time, and runs a few other columns past it. All tasks
 * finish one stretch of rows before the next, which keeps it in the cache. */
#include "ops/covary.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"

enum { TASK_COLUMNS = 4, PANEL_ROWS = 128 };

typedef struct covary_job {
    const tow_column *columns;
    int64_t count;
    int64_t panels;
    tow_panel_sums *sums; /* For each panel, and each column from its first on. */
    int64_t begin, end;   /* The stretch. */
} covary_job;

static void read_panel(const tow_column *columns, int64_t width, int64_t row, int64_t count,
                       tow_panel_row *panel) {
    for (int64_t lane = 0; lane < width; lane++) {
        tow_block scratch;
        const double *const y = tow_column_read(columns[lane], row, count, TOW_AS_F64, &scratch);
        for (int64_t i = 0; i < count; i++) {
            const bool is_there = isfinite(y[i]);
            panel[i].values[lane] = is_there ? y[i] : 0;
            panel[i].weights[lane] = is_there;
        }
    }
}

static tow_status covary_task(void *context, tow_piece task) {
    const covary_job *const job = context;
    const int64_t number = task.index % job->panels, first_y = number * TOW_PANEL;
    const int64_t first_x = task.index / job->panels * TASK_COLUMNS;
    const int64_t end_x = tow_min(first_x + TASK_COLUMNS, job->count);
    if (first_y >= end_x) return TOW_OK;
    tow_panel_row panel[PANEL_ROWS] = {0};
    for (int64_t row = job->begin; row < job->end; row += PANEL_ROWS) {
        const int64_t count = tow_min(PANEL_ROWS, job->end - row);
        read_panel(job->columns + first_y, tow_min(TOW_PANEL, end_x - first_y), row, count, panel);
        tow_block scratch[TASK_COLUMNS];
        const double *x[TASK_COLUMNS];
        for (int64_t i = 0; i < end_x - first_x; i++)
            x[i] = tow_column_read(job->columns[first_x + i], row, count, TOW_AS_F64, &scratch[i]);
        tow_kernels()->summary->add_pairs(&job->sums[number * job->count + first_x], x,
                                          end_x - first_x, panel, count);
    }
    return TOW_OK;
}

tow_status tow_covary(tow_call *call, const tow_column *columns, int64_t count,
                      tow_covariation *out) {
    covary_job job = {columns, count, .panels = tow_divide_up(count, TOW_PANEL)};
    TOW_TRY(TOW_ALLOCATE(call, job.sums, count * job.panels));
    memset(job.sums, 0, (size_t)(count * job.panels) * sizeof *job.sums);
    const int64_t rows = tow_column_length(columns[0]);
    const int64_t tasks = tow_divide_up(count, TASK_COLUMNS) * job.panels;
    for (; job.begin < rows; job.begin = job.end) {
        job.end = tow_min(job.begin + call->step, rows);
        TOW_TRY(tow_parallel_for(&call->caller, tasks, 1, covary_task, &job));
    }
    for (int64_t x = 0; x < count; x++) {
        for (int64_t y = 0; y <= x; y++) {
            const tow_panel_sums *const sums = &job.sums[y / TOW_PANEL * count + x];
            const int64_t i = y % TOW_PANEL;
            out[x * count + y] = out[y * count + x] =
                (tow_covariation){sums->rows[i], sums->xy[i], sums->xx[i], sums->yy[i]};
        }
    }
    return TOW_OK;
}
