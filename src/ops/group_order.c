/* Both ops first lay each group's values side by side, and then share out the groups. */
#include "ops/group_order.h"

#include <math.h>

#include "kernels/kernels.h"
#include "ops/layout.h"
#include "ops/sort.h"
#include "ops/take.h"

typedef struct rank_job {
    const tow_codes *groups;
    tow_column values;
    tow_group_ranking ranking;
    const uint32_t *starts;       /* Of the groups, in `rows`. */
    const uint32_t *valid_starts; /* The same, had the null rows been left out. */
    int64_t *rows;                /* By group and then by value, with nulls last. */
    uint64_t *keys;
    double *out;
} rank_job;

static tow_status read_keys(void *context, tow_piece piece) {
    const rank_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch;
        const uint64_t *const keys = tow_column_read(job->values, row, count, TOW_AS_KEY, &scratch);
        for (int64_t i = 0; i < count; i++) {
            job->keys[row + i] = keys[i];
            job->out[row + i] = (double)NAN;
        }
    }
    return TOW_OK;
}

/* Of the row at `place`, which ties with those in [begin, end). */
static int64_t twice_the_rank(tow_group_ties ties, int64_t begin, int64_t end, int64_t place,
                              int64_t distinct) {
    switch (ties) {
    case TOW_GROUP_TIES_AVERAGE: return begin + 1 + end;
    case TOW_GROUP_TIES_LOWEST: return 2 * (begin + 1);
    case TOW_GROUP_TIES_HIGHEST: return 2 * end;
    case TOW_GROUP_TIES_IN_ORDER: return 2 * (place + 1);
    default: return 2 * distinct;
    }
}

static void rank_group(const rank_job *job, const int64_t *rows, int64_t count) {
    enum { AHEAD = 16 };
    const int64_t *const last_row = job->rows + job->groups->length - 1;
    const tow_group_ties ties = job->ranking.ties;
    int64_t distinct = 0;
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
        const uint64_t key = job->keys[rows[begin]];
        do {
            const int64_t coming = rows[tow_min(end + AHEAD, last_row - rows)];
            __builtin_prefetch(&job->keys[coming]);
            __builtin_prefetch(&job->out[coming], 1);
            end++;
        } while (end < count && job->keys[rows[end]] == key);
        distinct++;
        for (int64_t place = begin; place < end; place++)
            job->out[rows[place]] = (double)twice_the_rank(ties, begin, end, place, distinct) / 2;
    }
    if (!job->ranking.as_share) return;
    const double whole = (double)(ties == TOW_GROUP_TIES_DENSE ? distinct : count);
    for (int64_t place = 0; place < count; place++) job->out[rows[place]] /= whole;
}

static tow_status rank_piece(void *context, tow_piece piece) {
    const rank_job *const job = context;
    const uint32_t *start = tow_start_from(job->starts, job->groups->size, piece.begin);
    for (; *start < piece.end; start++) {
        const uint32_t *const valid = job->valid_starts + (start - job->starts);
        rank_group(job, job->rows + *start, tow_min(valid[1] - valid[0], start[1] - start[0]));
    }
    return TOW_OK;
}

static tow_status rank_groups(tow_call *call, rank_job *job) {
    return tow_for_rows(call, job->starts[job->groups->size], rank_piece, job);
}

/* Moves items of eight bytes: `out[i]` becomes `items[rows[i]]`. */
static tow_status permute(tow_call *call, const void *items, const int64_t *rows, int64_t count,
                          void *out) {
    const tow_fixed_take take = {.first_column = {items, 8, 8}, .column_count = 1, .out = out};
    return tow_take(call, (tow_table_take){count, &take, 1, NULL, 0},
                    (tow_rows){rows, count, TOW_NEGATIVES_DECLINE});
}

static tow_status number_rows(void *context, tow_piece piece) {
    const rank_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        job->rows[row] = row;
        job->out[row] = (double)NAN;
    }
    return TOW_OK;
}

/* Ranking jumps about the keys and the result. If they outgrow the room, it works on a sorted copy.
 * The sort and the takes that make and undo that copy keep within the room by themselves. */
static tow_status rank_sorted_copy(tow_call *call, const rank_job *job) {
    const int64_t count = job->groups->length;
    rank_job copy = *job;
    TOW_TRY(TOW_ALLOCATE(call, copy.keys, count));
    TOW_TRY(permute(call, job->keys, job->rows, count, copy.keys));
    tow_free(call, job->keys);

    const tow_chunk rows = tow_codes_chunk(&(tow_codes){job->rows, TOW_I64, count, count});
    int64_t *places;
    TOW_TRY(TOW_ALLOCATE(call, places, count));
    TOW_TRY(tow_sort_rows(call, &(tow_sort_key){.column = {&rows, 1}}, 1, places, NULL));

    TOW_TRY(TOW_ALLOCATE(call, copy.out, count));
    TOW_TRY(tow_for_rows(call, count, number_rows, &copy));
    TOW_TRY(rank_groups(call, &copy));
    return permute(call, copy.out, places, count, job->out);
}

tow_status tow_group_rank(tow_call *call, const tow_codes *groups, tow_column values,
                          tow_group_ranking ranking, double *out) {
    const tow_chunk codes = tow_codes_chunk(groups);
    const tow_sort_key keys[] = {{.column = {&codes, 1}},
                                 {.column = values, .descending = ranking.descending}};
    rank_job job = {.groups = groups, .values = values, .ranking = ranking, .out = out};
    TOW_TRY(tow_group_starts(call, groups, NULL, &job.starts));
    TOW_TRY(tow_group_starts(call, groups, &values, &job.valid_starts));
    TOW_TRY(TOW_ALLOCATE(call, job.rows, groups->length));
    const bool is_whole = groups->size == 1 && job.starts[1] == groups->length;
    TOW_TRY(tow_sort_rows(call, keys + is_whole, 2 - is_whole, job.rows, NULL));
    TOW_TRY(TOW_ALLOCATE(call, job.keys, groups->length));
    TOW_TRY(tow_for_rows(call, groups->length, read_keys, &job));
    const bool fits = groups->length <= call->room / (int64_t)(sizeof *job.keys + sizeof *out);
    return fits ? rank_groups(call, &job) : rank_sorted_copy(call, &job);
}

static double quantile_of(double *values, int64_t count, tow_quantile_rule rule) {
    if (count == 0) return (double)NAN;
    const tow_quantile_place place = tow_quantile_locate(rule, count);
    tow_kernels()->select->settle(values, count, place.rank);
    if (place.fraction == 0) return values[place.rank];
    const double next = tow_least_of(values + place.rank + 1, count - place.rank - 1);
    return tow_quantile_between(rule, place, values[place.rank], next);
}

typedef struct quantile_job {
    tow_grouped_values grouped;
    const double *shares;
    int64_t share_count;
    tow_between between;
    double *out;
} quantile_job;

static tow_status quantile_piece(void *context, tow_piece piece) {
    const quantile_job *const job = context;
    const uint32_t *const starts = job->grouped.starts;
    for (int64_t group = piece.begin; group < piece.end; group++) {
        for (int64_t i = 0; i < job->share_count; i++)
            job->out[group * job->share_count + i] =
                quantile_of(job->grouped.values + starts[group], starts[group + 1] - starts[group],
                            (tow_quantile_rule){job->shares[i], job->between});
    }
    return TOW_OK;
}

tow_status tow_group_quantiles(tow_call *call, const tow_codes *groups, tow_column values,
                               const double *shares, int64_t share_count, tow_between between,
                               double *out) {
    quantile_job job = {
        .shares = shares, .share_count = share_count, .between = between, .out = out};
    TOW_TRY(tow_group_values(call, groups, values, &job.grouped));
    const int64_t step = tow_max(1, call->step * groups->size / tow_max(groups->length, 1));
    return tow_parallel_for(&call->caller, groups->size, step, quantile_piece, &job);
}
