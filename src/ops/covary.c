/* A pair's sums depend on the order of its rows, so only the pairs are shared out. A task lays two
 * panels of columns side by side, a few rows at a time, and pairs each column of one with each of
 * the other. All tasks finish one stretch of rows before the next, which keeps it in the cache. */
#include "ops/covary.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"

enum { PANEL_ROWS = 128 };

typedef struct panel_pair {
    tow_panel_sums sums[TOW_PANEL];
    bool has_missing;
} panel_pair;

typedef struct covary_job {
    const tow_column *columns;
    int64_t count;
    int64_t panels;
    panel_pair *pairs;  /* A square, of which only the lower half is used. */
    int64_t begin, end; /* The stretch. */
} covary_job;

/* True if any number is missing. */
static bool read_panel(const covary_job *job, int64_t number, int64_t row, int64_t count,
                       tow_panel_row *panel) {
    const tow_column *const columns = job->columns + number * TOW_PANEL;
    bool has_missing = false;
    for (int64_t lane = 0; lane < tow_min(TOW_PANEL, job->count - number * TOW_PANEL); lane++) {
        tow_block scratch;
        const double *const y = tow_column_read(columns[lane], row, count, TOW_AS_F64, &scratch);
        for (int64_t i = 0; i < count; i++) {
            panel[i].values[lane] = y[i];
            panel[i].weights[lane] = 1;
            if (isfinite(y[i])) continue;
            panel[i].values[lane] = panel[i].weights[lane] = 0;
            has_missing = true;
        }
    }
    return has_missing;
}

static tow_status covary_task(void *context, tow_piece task) {
    const covary_job *const job = context;
    const tow_summary_kernels *const kernels = tow_kernels()->summary;
    const int64_t of_x = task.index / job->panels, of_y = task.index % job->panels;
    if (of_y > of_x) return TOW_OK;
    panel_pair *const pair = &job->pairs[task.index];
    tow_panel_row x[PANEL_ROWS] = {0}, y[PANEL_ROWS] = {0};
    for (int64_t row = job->begin; row < job->end; row += PANEL_ROWS) {
        const int64_t count = tow_min(PANEL_ROWS, job->end - row);
        if (read_panel(job, of_x, row, count, x)) pair->has_missing = true;
        if (of_y != of_x && read_panel(job, of_y, row, count, y)) pair->has_missing = true;
        (pair->has_missing ? kernels->add_pairs
                           : kernels->add_whole_pairs)(pair->sums, x, of_y == of_x ? x : y, count);
    }
    return TOW_OK;
}

tow_status tow_covary(tow_call *call, const tow_column *columns, int64_t count,
                      tow_covariation *out) {
    covary_job job = {columns, count, .panels = tow_divide_up(count, TOW_PANEL)};
    const int64_t rows = tow_column_length(columns[0]), tasks = job.panels * job.panels;
    TOW_TRY(TOW_ALLOCATE(call, job.pairs, tasks));
    memset(job.pairs, 0, (size_t)tasks * sizeof *job.pairs);
    for (; job.begin < rows; job.begin = job.end) {
        job.end = tow_min(job.begin + call->step, rows);
        TOW_TRY(tow_parallel_for(&call->caller, tasks, 1, covary_task, &job));
    }
    for (int64_t x = 0; x < count; x++) {
        for (int64_t y = 0; y <= x; y++) {
            const tow_panel_sums *const sums =
                &job.pairs[x / TOW_PANEL * job.panels + y / TOW_PANEL].sums[x % TOW_PANEL];
            const int64_t i = y % TOW_PANEL;
            out[x * count + y] = out[y * count + x] =
                (tow_covariation){sums->rows[i], sums->xy[i], sums->xx[i], sums->yy[i]};
        }
    }
    return TOW_OK;
}
