/* A sample sort. All threads deal the numbers into parts, between splitters from a sample. One
 * thread then deals a part into bins of equal width, which hold about as many as a vector sort
 * orders in its registers, and sorts each bin.
 *
 * Numbers are placed by their value as doubles, which never reverses an order, and are moved as
 * bytes. A poor sample only makes some bins long. */
#include "ops/sort_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"
#include "kernels/variant.h"
#include "ops/partition.h"

enum { SAMPLES_FOR_A_PART = 32, NUMBERS_FOR_A_BIN = 96, MOST_BINS = 8192 };

typedef struct sort_job {
    tow_chunk values;
    tow_sort_fn *sort;
    /* Part i lies between bounds i and i + 1. Only the first and the last may reach past them. */
    double bounds[TOW_MOST_STREAMS + 1];
    tow_partition partition;
    char *dealt;
    char *out;
} sort_job;

static int rising_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void choose_bounds(sort_job *job, int64_t part_count) {
    double sample[TOW_MOST_STREAMS * SAMPLES_FOR_A_PART];
    const int64_t wanted = part_count * SAMPLES_FOR_A_PART, gap = job->values.length / wanted;
    int64_t count = 0;
    for (int64_t i = 0; i < wanted; i++) {
        /* Uneven steps, so that no period in the numbers matches them. */
        const int64_t row = i * job->values.length / wanted + i * i * 7919 % tow_max(gap, 1);
        tow_block scratch;
        sample[count] = *(const double *)tow_column_read((tow_column){&job->values, 1}, row, 1,
                                                         TOW_AS_F64, &scratch);
        count += isfinite(sample[count]) != 0;
    }
    qsort(sample, (size_t)count, sizeof *sample, rising_doubles);
    for (int64_t i = 0; i <= part_count; i++)
        job->bounds[i] = count ? sample[i * (count - 1) / part_count] : 0;
}

static void find_parts(const void *rule, int64_t row, int64_t count, uint8_t *restrict parts) {
    const sort_job *const job = rule;
    tow_block scratch, found;
    const double *const values =
        tow_column_read((tow_column){&job->values, 1}, row, count, TOW_AS_F64, &scratch);
    const int64_t last = job->partition.part_count - 1;
    tow_kernels()->select->count_edges(found.i64, values, count, job->bounds + 1, last);
    for (int64_t i = 0; i < count; i++)
        parts[i] = (uint8_t)(isnan(values[i]) ? last : found.i64[i]);
}

SPECIALISED void move_by_width(char *restrict out, const uint32_t *places, const char *items,
                               int64_t stride, int64_t count, size_t width) {
    for (int64_t i = 0; i < count; i++) memcpy(out + places[i] * width, items + i * stride, width);
}

/* Copies a block of the chunk's numbers, each to its place. */
static void move(char *out, const uint32_t *places, const tow_chunk *from, int64_t row,
                 int64_t count) {
    const char *const items = from->values + row * from->stride;
    switch (tow_dtype_width(from->dtype)) {
    case 1: move_by_width(out, places, items, from->stride, count, 1); break;
    case 2: move_by_width(out, places, items, from->stride, count, 2); break;
    case 4: move_by_width(out, places, items, from->stride, count, 4); break;
    default: move_by_width(out, places, items, from->stride, count, 8);
    }
}

static tow_status deal_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    tow_cursors cursors = tow_cursors_of(&job->partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t places[TOW_BLOCK];
        for (int64_t i = 0; i < count; i++) places[i] = tow_next_place(&cursors, row + i);
        move(job->dealt, places, &job->values, row, count);
    }
    return TOW_OK;
}

typedef struct binning {
    tow_chunk part;
    double lowest, scale;
    int32_t size; /* NaN has one more bin, after these. */
} binning;

static binning plan_bins(const sort_job *job, int64_t part) {
    const int64_t width = tow_dtype_width(job->values.dtype);
    const tow_chunk dealt = {.length = tow_part_length(&job->partition, part),
                             .dtype = job->values.dtype,
                             .values = job->dealt + job->partition.starts[part] * width,
                             .stride = width};
    const int32_t size = (int32_t)tow_min(1 + dealt.length / NUMBERS_FOR_A_BIN, MOST_BINS);
    const double scale = size / (job->bounds[part + 1] - job->bounds[part]);
    return (binning){dealt, job->bounds[part], isnormal(scale) ? scale : 1, size};
}

static int64_t find_bins(const binning *by, int64_t row, int32_t *bins) {
    const int64_t count = tow_min(TOW_BLOCK, by->part.length - row);
    tow_block scratch;
    const double *const values =
        tow_column_read((tow_column){&by->part, 1}, row, count, TOW_AS_F64, &scratch);
    tow_kernels()->select->bucket(bins, values, count, by->lowest, by->scale, by->size);
    return count;
}

/* Leaves each cursor at the end of its bin. */
static void deal_into_bins(const binning *by, uint32_t *cursors, char *out) {
    int32_t bins[TOW_BLOCK];
    memset(cursors, 0, (size_t)(by->size + 2) * sizeof *cursors);
    for (int64_t row = 0; row < by->part.length; row += TOW_BLOCK)
        for (int64_t count = find_bins(by, row, bins), i = 0; i < count; i++)
            cursors[bins[i] + 1]++;
    for (int64_t bin = 0; bin < by->size; bin++) cursors[bin + 1] += cursors[bin];
    for (int64_t row = 0; row < by->part.length; row += TOW_BLOCK) {
        const int64_t count = find_bins(by, row, bins);
        uint32_t places[TOW_BLOCK];
        for (int64_t i = 0; i < count; i++) places[i] = cursors[bins[i]]++;
        move(out, places, &by->part, row, count);
    }
}

static tow_status sort_part(void *context, tow_piece piece) {
    const sort_job *const job = context;
    const binning by = plan_bins(job, piece.index);
    const int64_t width = by.part.stride;
    char *const out = job->out + job->partition.starts[piece.index] * width;
    uint32_t ends[MOST_BINS + 2];
    deal_into_bins(&by, ends, out);
    for (int64_t bin = 0, begin = 0; bin < by.size; begin = ends[bin++]) {
        char *const first = out + begin * width;
        const int64_t count = ends[bin] - begin;
        const bool differ =
            count > 1 && memcmp(first, first + width, (size_t)((count - 1) * width));
        if (differ && job->sort(first, count, NULL) < 0) return TOW_NO_MEMORY;
    }
    return TOW_OK;
}

tow_status tow_sort_values(tow_call *call, tow_chunk values, tow_sort_fn *sort, char *out) {
    if (values.length == 0) return TOW_OK;
    sort_job job = {values, sort, .out = out};
    const int64_t part_count = tow_min(2 + values.length / (call->step / 8), tow_streams(call));
    choose_bounds(&job, part_count);
    TOW_TRY(TOW_ALLOCATE(call, job.dealt, values.length * tow_dtype_width(values.dtype)));
    TOW_TRY(tow_partition_init(call, &job.partition, values.length, part_count, find_parts, &job));
    TOW_TRY(tow_for_rows(call, values.length, deal_piece, &job));
    TOW_TRY(tow_parallel_for(&call->caller, part_count, 1, sort_part, &job));
    tow_partition_clear(call, &job.partition);
    tow_free(call, job.dealt);
    return TOW_OK;
}
