#include "ops/bins.h"

#include <math.h>

#include "kernels/kernels.h"

typedef struct bins_job {
    tow_column column;
    const double *edges;
    int64_t edge_count;
    int64_t *out;
} bins_job;

static tow_status bins_piece(void *context, tow_piece piece) {
    const bins_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch;
        const double *const values = tow_column_read(job->column, row, count, TOW_AS_F64, &scratch);
        tow_kernels()->select->count_edges(job->out + row, values, count, job->edges,
                                           job->edge_count);
    }
    return TOW_OK;
}

tow_status tow_count_edges(tow_call *call, tow_column column, const double *edges,
                           int64_t edge_count, int64_t *out) {
    bins_job job = {column, edges, edge_count, .out = out};
    return tow_for_rows(call, tow_column_length(column), bins_piece, &job);
}

typedef struct count_job {
    tow_column column;
    const double *edges;
    int64_t bin_count;
    double scale; /* Bins for a unit, if they are of about one width. Otherwise 0. */
    int64_t apart;
    int64_t *counts; /* For each thread. */
} count_job;

/* 0 unless it gives each edge its own number to within one. */
static double even_scale(const double *edges, int64_t bin_count) {
    const double scale = (double)bin_count / (edges[bin_count] - edges[0]);
    if (!isnormal(scale) || bin_count > INT32_MAX) return 0;
    for (int64_t i = 0; i < bin_count; i++)
        if (fabs((edges[i] - edges[0]) * scale - (double)i) > 1) return 0;
    return scale;
}

static void count_by_guess(const count_job *job, const double *values, int64_t count,
                           int64_t *restrict counts) {
    const double *const edges = job->edges;
    const int64_t last = job->bin_count - 1;
    int32_t guesses[TOW_BLOCK];
    tow_kernels()->select->bucket(guesses, values, count, edges[0], job->scale,
                                  (int32_t)job->bin_count);
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        int64_t bin = tow_min(guesses[i], last);
        const bool is_inside = (value >= edges[0]) & (value <= edges[last + 1]);
        while (is_inside & (value < edges[bin])) bin--;
        while ((bin < last) & (value >= edges[bin + 1])) bin++;
        counts[bin] += is_inside;
    }
}

static void count_by_search(const count_job *job, const double *values, int64_t count,
                            int64_t *restrict counts) {
    const double lowest = job->edges[0], highest = job->edges[job->bin_count];
    int64_t passed[TOW_BLOCK];
    tow_kernels()->select->count_edges(passed, values, count, job->edges, job->bin_count);
    for (int64_t i = 0; i < count; i++)
        counts[tow_max(passed[i] - 1, 0)] += (values[i] >= lowest) & (values[i] <= highest);
}

static tow_status count_piece(void *context, tow_piece piece) {
    const count_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch;
        (job->scale > 0 ? count_by_guess : count_by_search)(
            job, tow_column_read(job->column, row, count, TOW_AS_F64, &scratch), count,
            job->counts + piece.thread * job->apart);
    }
    return TOW_OK;
}

tow_status tow_count_bins(tow_call *call, tow_column column, const double *edges, int64_t bin_count,
                          int64_t *counts) {
    enum { SPARE = 16 }; /* Keeps one thread's counts out of another's cache lines. */
    count_job job = {column, edges, bin_count, even_scale(edges, bin_count),
                     .apart = bin_count + SPARE};
    const int64_t size = call->caller.threads * job.apart;
    TOW_TRY(TOW_ALLOCATE(call, job.counts, size));
    TOW_TRY(tow_fill(call, job.counts, size * (int64_t)sizeof *counts, 0));
    TOW_TRY(tow_for_rows(call, tow_column_length(column), count_piece, &job));
    for (int64_t bin = 0; bin < bin_count; bin++) {
        counts[bin] = 0;
        for (int64_t at = bin; at < size; at += job.apart) counts[bin] += job.counts[at];
    }
    tow_free(call, job.counts);
    return TOW_OK;
}
