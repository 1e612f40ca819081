#include "ops/bitmap.h"

#include <string.h>

#include "kernels/kernels.h"

typedef struct bitmap_job {
    tow_column column;
    uint8_t flip;
    uint8_t *bits;
    _Atomic int64_t null_count;
} bitmap_job;

static tow_status pack_piece(void *context, tow_piece piece) {
    bitmap_job *const job = context;
    const bool scans_values = job->column.chunks->nulls == TOW_NULLS_VALUE;
    int64_t null_count = 0;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row), bytes = tow_divide_up(count, 8);
        uint8_t nulls[TOW_BLOCK], *const bits = job->bits + row / 8;
        if (scans_values)
            tow_fetch_all(tow_column_lookahead(job->column, row + TOW_BLOCK).wanted[0]);
        if (tow_column_read_nulls(job->column, row, count, nulls)) {
            memset(nulls + count, 0, (size_t)(bytes * 8 - count));
            null_count += tow_kernels()->cast->pack_bits(bits, nulls, count, job->flip);
        } else {
            memset(bits, job->flip, (size_t)bytes);
        }
    }
    job->null_count += null_count;
    return TOW_OK;
}

tow_status tow_bitmap_of_nulls(tow_call *call, tow_column column, bool null_bit,
                               tow_bitmap *bitmap) {
    const int64_t rows = tow_column_length(column);
    bitmap_job job = {.column = column, .flip = null_bit ? 0 : 0xff};
    TOW_TRY(TOW_ALLOCATE(call, job.bits, tow_divide_up(rows, 8)));
    TOW_TRY(tow_for_rows(call, rows, pack_piece, &job));
    if (rows % 8) job.bits[rows / 8] &= (uint8_t)((1U << (rows % 8)) - 1);
    *bitmap = (tow_bitmap){job.bits, job.null_count};
    return TOW_OK;
}
