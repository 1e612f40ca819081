/* Both sides are sorted as one table, as kernels/join.h explains. Pairs are counted, and then
 * written a batch at a time, so the result need not fit on the card. */
#include "device/kernels/join.h"

#include "device/offload/trip.h"

typedef struct join_job {
    tow_join_arguments join;
    bool sorted;
    tow_pairs *pairs;
} join_job;

/* What follows the offsets on the card. */
typedef struct findings {
    int64_t pair_count;
    int64_t right_keys_repeat;
} findings;

static tow_status count_pairs(tow_work *work, join_job *job, findings *found) {
    tow_join_arguments *const join = &job->join;
    join->source_count = job->sorted ? join->row_count : join->left_count;
    TOW_TRY(TOW_SCRATCH(work, join->splits, join->runs.count));
    TOW_TRY(TOW_SCRATCH(work, join->offsets, join->source_count + 2));
    if (!job->sorted) TOW_TRY(TOW_SCRATCH(work, join->places, join->source_count));
    join->repeats = join->offsets + join->source_count + 1;

    TOW_TRY(tow_work_fill(work, join->repeats, 0, sizeof *join->repeats));
    TOW_TRY(tow_work_each(work, &tow_kernel_split_runs, join, join->runs.count, 0));
    TOW_TRY(tow_work_each(work, &tow_kernel_count_pairs, join, join->row_count, 0));
    TOW_TRY(tow_work_prefix_sum(work, join->offsets, sizeof *join->offsets, join->source_count));
    return tow_work_download(work, found, join->offsets + join->source_count, sizeof *found);
}

static tow_status write_pairs(tow_trip *trip, tow_join_arguments *join, const tow_pairs *pairs) {
    const int64_t batch = tow_min(trip->batch, pairs->count);
    TOW_TRY(TOW_SCRATCH(&trip->work, join->left, batch));
    TOW_TRY(TOW_SCRATCH(&trip->work, join->right, batch));
    for (int64_t first = 0; first < pairs->count; first += batch) {
        const int64_t count = tow_min(batch, pairs->count - first);
        join->first_pair = first;
        join->pair_count = count;
        TOW_TRY(tow_work_each(&trip->work, &tow_kernel_write_pairs, join, count, 0));
        TOW_TRY(tow_trip_download_rows(trip, join->right, count, pairs->right + first));
        if (pairs->left)
            TOW_TRY(tow_trip_download_rows(trip, join->left, count, pairs->left + first));
    }
    return TOW_OK;
}

static tow_status join_on_card(tow_trip *trip, void *context) {
    join_job *const job = context;
    findings found;
    TOW_TRY(tow_work_find_runs(&trip->work, &trip->keys, &job->join.runs));
    TOW_TRY(count_pairs(&trip->work, job, &found));
    const bool lists_left =
        job->sorted || found.right_keys_repeat || found.pair_count != job->join.left_count;
    TOW_TRY(tow_pairs_allocate(trip->call, &found.pair_count, 1, lists_left, job->pairs));
    return write_pairs(trip, &job->join, job->pairs);
}

tow_status tow_offload_join(tow_call *call, tow_offload to, tow_join_keys keys, tow_join_kind kind,
                            bool sorted, tow_pairs *pairs) {
    const int64_t left = tow_column_length(*keys.left), right = tow_column_length(*keys.right);
    sorted |= kind == TOW_JOIN_OUTER;
    /* In left order, the CPU makes a table of the right side alone. */
    if (left == 0 || right == 0 || (!sorted && right < to.least))
        return tow_decline_as(call, TOW_FOR_SIZE, "a join to a small table");
    tow_sort_key *both;
    TOW_TRY(TOW_ALLOCATE(call, both, keys.count));
    for (int64_t i = 0; i < keys.count; i++) {
        both[i] = (tow_sort_key){0};
        TOW_TRY(tow_trip_require_numbers(call, keys.left[i]));
        TOW_TRY(tow_join_stack(call, keys.left[i], keys.right[i], &both[i].column));
    }
    tow_trip trip;
    TOW_TRY(tow_trip_plan(&trip, call, to, both, keys.count));
    join_job job = {.join = {.row_count = left + right,
                             .left_count = (uint32_t)left,
                             .keeps_left = kind != TOW_JOIN_INNER,
                             .keeps_right = kind == TOW_JOIN_OUTER},
                    .sorted = sorted,
                    .pairs = pairs};
    return tow_trip_make(&trip, join_on_card, &job);
}
