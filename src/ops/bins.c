#include "ops/bins.h"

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
