/* A statistic either computes numbers, and a count says which of them are null, or chooses a row of
 * each group, which is then taken with its type. */
#include "interop/query_summary.h"

#include <math.h>
#include <string.h>

#include "interop/query_chunk.h"
#include "interop/query_keys.h"
#include "interop/query_take.h"
#include "ops/aggregate.h"
#include "ops/layout.h"

/* Every result here has 64 bits. `values` may be NULL. */
static tow_status reduce(tow_call *call, const tow_codes *groups, tow_reduction reduction,
                         const tow_column *values, int64_t **results) {
    enum { LOST_DEGREES = 1 }; /* Only a variance has any. */
    TOW_TRY(TOW_ALLOCATE(call, *results, groups->size));
    return tow_aggregate(call, groups,
                         (tow_aggregation){reduction, values, values != NULL, LOST_DEGREES,
                                           (char *)*results, sizeof **results});
}

static tow_draft_level draft_numbers(const tow_codes *groups, const char *format,
                                     const void *numbers) {
    return (tow_draft_level){{.format = format}, groups->size, 0, 2, {NULL, numbers}};
}

/* A column that is null where the source is, and has no values. A dictionary uses `decoded`. */
static tow_status read_nulls(tow_call *call, const tow_source *source, tow_chunk *decoded,
                             tow_column *nulls) {
    *nulls = source->entries;
    if (!source->positions) return TOW_OK;
    tow_bitmap validity;
    TOW_TRY(tow_take_validity(call, *nulls, tow_source_positions(source), &validity));
    *decoded = (tow_chunk){.length = source->length,
                           .nulls = validity.bits ? TOW_NULLS_VALIDITY : TOW_NULLS_NONE,
                           .marks = validity.bits};
    *nulls = (tow_column){decoded, 1};
    return TOW_OK;
}

static tow_status count_rows(tow_call *call, const tow_codes *groups, const tow_source *source,
                             tow_draft *draft) {
    tow_chunk decoded;
    tow_column nulls;
    int64_t *counts;
    if (source) TOW_TRY(read_nulls(call, source, &decoded, &nulls));
    TOW_TRY(reduce(call, groups, TOW_COUNT, source ? &nulls : NULL, &counts));
    draft->column = draft_numbers(groups, "l", counts);
    return TOW_OK;
}

static tow_status choose_rows(tow_call *call, const tow_codes *groups, tow_reduction reduction,
                              const tow_source *source, tow_draft *draft) {
    const tow_dtype dtype = tow_item_dtype(tow_source_type(source));
    tow_column keys;
    tow_codes ranks;
    tow_chunk chunk;
    if (reduction == TOW_FIRST_ROW || reduction == TOW_LAST_ROW) {
        TOW_TRY(read_nulls(call, source, &chunk, &keys));
    } else if (!source->positions && tow_dtype_is_number(dtype)) {
        TOW_TRY(tow_source_values(call, source, &keys));
    } else { /* The op compares only numbers. */
        TOW_TRY(tow_source_number(call, source, true, &ranks));
        chunk = tow_codes_chunk(&ranks);
        keys = (tow_column){&chunk, 1};
    }
    int64_t *rows;
    TOW_TRY(reduce(call, groups, reduction, &keys, &rows));
    return tow_source_take(call, source, (tow_rows){rows, groups->size, TOW_NEGATIVES_FILL}, draft);
}

/* Each row's number. A dictionary is decoded into `decoded`. */
static tow_status read_numbers(tow_call *call, const tow_source *source, tow_chunk *decoded,
                               tow_column *numbers) {
    TOW_TRY(tow_source_values(call, source, numbers));
    if (!source->positions) return TOW_OK;
    const tow_column entries = *numbers;
    void *items;
    TOW_TRY(read_nulls(call, source, decoded, numbers));
    decoded->dtype = tow_column_dtype(entries);
    decoded->stride = entries.chunks->stride;
    TOW_TRY(
        tow_take_items(call, entries, decoded->stride, tow_source_positions(source), NULL, &items));
    decoded->values = items;
    return TOW_OK;
}

typedef struct blank_job {
    tow_column numbers;
    double *blanked;
} blank_job;

static tow_status blank_piece(void *context, tow_piece piece) {
    const blank_job job = *(const blank_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        uint8_t nulls[TOW_BLOCK];
        const double *const numbers = tow_column_read(job.numbers, row, count, TOW_AS_F64, &block);
        const bool any_null = tow_column_read_nulls(job.numbers, row, count, nulls);
        for (int64_t i = 0; i < count; i++)
            job.blanked[row + i] = any_null && nulls[i] ? (double)NAN : numbers[i];
    }
    return TOW_OK;
}

/* The op cannot order a NaN. So it passes over them as it does nulls, and a group that thereby
 * falls short of its count had one. */
static tow_status find_medians(tow_call *call, const tow_codes *groups, tow_column numbers,
                               const int64_t *counts, double *medians) {
    if (!tow_dtype_is_float(tow_column_dtype(numbers)))
        return tow_group_median(call, groups, numbers, (char *)medians, sizeof *medians);
    blank_job job = {numbers, NULL};
    TOW_TRY(TOW_ALLOCATE(call, job.blanked, groups->length));
    TOW_TRY(tow_for_rows(call, groups->length, blank_piece, &job));
    const tow_chunk chunk = {.length = groups->length,
                             .dtype = TOW_F64,
                             .nulls = TOW_NULLS_VALUE,
                             .values = (const char *)job.blanked,
                             .stride = sizeof(double)};
    const tow_column blanked = {&chunk, 1};
    int64_t *ordered;
    TOW_TRY(tow_group_median(call, groups, blanked, (char *)medians, sizeof *medians));
    TOW_TRY(reduce(call, groups, TOW_COUNT, &blanked, &ordered));
    for (int64_t group = 0; group < groups->size; group++)
        if (ordered[group] < counts[group]) medians[group] = NAN;
    return TOW_OK;
}

static tow_reduction reduction_for(tow_statistic statistic, tow_dtype dtype) {
    if (statistic == TOW_STAT_VARIANCE) return TOW_VARIANCE_F64;
    if (tow_dtype_is_float(dtype)) return statistic == TOW_STAT_SUM ? TOW_SUM_F64 : TOW_MEAN_F64;
    return statistic == TOW_STAT_SUM ? TOW_SUM_INT : TOW_MEAN_INT;
}

/* NULL if the source has no such statistic. */
static const char *result_format(tow_statistic statistic, const tow_source *source) {
    const char *const format = tow_source_type(source)->format;
    const tow_dtype dtype = source->format.dtype;
    if (dtype == TOW_ANY_DTYPE)
        return statistic == TOW_STAT_SUM && strncmp(format, "tD", 2) == 0 ? format : NULL;
    if (statistic != TOW_STAT_SUM || tow_dtype_is_float(dtype)) return "g";
    return tow_dtype_is_signed(dtype) ? "l" : "L";
}

static tow_status compute(tow_call *call, const tow_codes *groups, tow_statistic statistic,
                          const tow_source *source, tow_draft *draft) {
    const char *const format = result_format(statistic, source);
    if (!format)
        return tow_source_decline(call, source,
                                  "and this statistic needs integers, floats or bools");
    tow_chunk decoded;
    tow_column numbers;
    TOW_TRY(read_numbers(call, source, &decoded, &numbers));

    /* Every group has a row, so most columns need no counting. */
    const bool needs_counts = statistic == TOW_STAT_MEDIAN || statistic == TOW_STAT_VARIANCE ||
                              tow_may_have_nulls(numbers);
    int64_t *counts = NULL, *results;
    if (needs_counts) TOW_TRY(reduce(call, groups, TOW_COUNT, &numbers, &counts));
    if (statistic == TOW_STAT_MEDIAN) {
        TOW_TRY(TOW_ALLOCATE(call, results, groups->size));
        TOW_TRY(find_medians(call, groups, numbers, counts, (double *)results));
    } else {
        const tow_reduction reduction = reduction_for(statistic, tow_column_dtype(numbers));
        TOW_TRY(reduce(call, groups, reduction, &numbers, &results));
    }
    draft->column = draft_numbers(groups, format, results);
    if (!counts) return TOW_OK;

    const tow_chunk enough = {.length = groups->size,
                              .dtype = TOW_I64,
                              .nulls = TOW_NULLS_VALUE,
                              .values = (const char *)counts,
                              .stride = sizeof *counts,
                              .floor = statistic == TOW_STAT_VARIANCE ? 2 : 1};
    tow_bitmap validity;
    TOW_TRY(tow_bitmap_of_nulls(call, (tow_column){&enough, 1}, false, &validity));
    draft->column.null_count = validity.null_count;
    if (validity.null_count) draft->column.buffers[0] = validity.bits;
    return TOW_OK;
}

tow_status tow_summarise(tow_call *call, const tow_codes *groups, tow_statistic statistic,
                         const tow_source *source, tow_draft *draft) {
    switch (statistic) {
    case TOW_STAT_SIZE: return count_rows(call, groups, NULL, draft);
    case TOW_STAT_COUNT: return count_rows(call, groups, source, draft);
    case TOW_STAT_MIN: return choose_rows(call, groups, TOW_LOWEST_ROW, source, draft);
    case TOW_STAT_MAX: return choose_rows(call, groups, TOW_HIGHEST_ROW, source, draft);
    case TOW_STAT_FIRST: return choose_rows(call, groups, TOW_FIRST_ROW, source, draft);
    case TOW_STAT_LAST: return choose_rows(call, groups, TOW_LAST_ROW, source, draft);
    default: return compute(call, groups, statistic, source, draft);
    }
}
