/* The work is split in one of two ways.
 *
 * By rows: each thread keeps a state for every group, and they are merged. That needs a reduction
 * whose result does not depend on the split, and few enough groups.
 *
 * By groups: each thread owns a range of groups, scans all the codes, and folds in only its own
 * rows. Every group then sees its rows in order, as float results require. The scan is cheap, since
 * codes are narrow and are tested eight at a time. If the states outgrow the room, the threads
 * share out one range of groups after another. */
#include "ops/aggregate.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"

/* A lane is one thread's states: for `size` groups from `first`. */
typedef struct lane {
    int64_t first;
    int64_t size;
    char *states;
    uint64_t magnitude; /* A bound on the values that TOW_MEAN_INT has added. */
} lane;

typedef struct aggregate_job {
    const tow_codes *groups;
    tow_aggregation aggregation;
    const tow_reducer *reducer;
    lane *lanes;
    int64_t lane_count;
    tow_piece range; /* The groups that the lanes have between them. */
    tow_piece round; /* By groups: the rows that every lane is working through. */
} aggregate_job;

static void fold_rows(const aggregate_job *job, lane *into, tow_piece rows) {
    const tow_aggregation *const aggregation = &job->aggregation;
    const tow_reducer *const reducer = job->reducer;
    const tow_column *const nullable = aggregation->input_count ? aggregation->inputs : NULL;
    uint64_t magnitude = 0;
    for (int64_t row = rows.begin; row < rows.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(rows, row);
        tow_selection room;
        tow_batch batch = {
            tow_codes_select(job->groups, nullable, row, count, into->first, into->size, &room),
            .first_row = row};
        if (batch.chosen.count == 0) continue;

        batch.ahead = tow_codes_lookahead(job->groups, nullable, row + TOW_BLOCK);
        tow_block blocks[2];
        for (int i = 0; i < reducer->input_count; i++)
            batch.inputs[i] =
                tow_column_read(aggregation->inputs[i], row, count, reducer->form, &blocks[i]);
        if (aggregation->reduction == TOW_MEAN_INT)
            magnitude |= tow_kernels()->convert->magnitude(batch.inputs[0], count);
        reducer->update(into->states, &batch);
    }
    into->magnitude |= magnitude;
}

static void finish_groups(const aggregate_job *job, const lane *from, int64_t begin, int64_t end) {
    const tow_aggregation *const aggregation = &job->aggregation;
    job->reducer->finish(aggregation->out + (from->first + begin) * aggregation->out_stride,
                         aggregation->out_stride, from->states + begin * job->reducer->state_size,
                         end - begin, aggregation->option);
}

/* With padding, so that each lane starts on a pair of cache lines of its own. */
static int64_t lane_bytes(const aggregate_job *job, int64_t index) {
    enum { APART = 128 };
    return (tow_divide_up(job->lanes[index].size * job->reducer->state_size, APART) + 1) * APART;
}

static tow_status allocate_states(tow_call *call, const aggregate_job *job) {
    int64_t size = 0;
    for (int64_t i = 0; i < job->lane_count; i++) size += lane_bytes(job, i);
    char *states;
    TOW_TRY(TOW_ALLOCATE(call, states, size));
    TOW_TRY(tow_fill(call, states, size, 0));
    for (int64_t i = 0; i < job->lane_count; i++) {
        job->lanes[i].states = states;
        states += lane_bytes(job, i);
    }
    return TOW_OK;
}

static tow_status fold_piece(void *context, tow_piece piece) {
    const aggregate_job *const job = context;
    fold_rows(job, &job->lanes[piece.thread], piece);
    return TOW_OK;
}

static tow_status merge_piece(void *context, tow_piece piece) {
    const aggregate_job *const job = context;
    const int64_t offset = piece.begin * job->reducer->state_size;
    for (int64_t i = 1; i < job->lane_count; i++)
        job->reducer->merge(job->lanes->states + offset, job->lanes[i].states + offset,
                            piece.end - piece.begin);
    finish_groups(job, job->lanes, piece.begin, piece.end);
    return TOW_OK;
}

static tow_status split_by_rows(tow_call *call, aggregate_job *job) {
    for (int64_t i = 0; i < job->lane_count; i++) job->lanes[i] = (lane){.size = job->groups->size};
    TOW_TRY(allocate_states(call, job));
    TOW_TRY(tow_for_rows(call, job->groups->length, fold_piece, job));
    return tow_for_rows(call, job->groups->size, merge_piece, job);
}

static int compare_codes(const void *a, const void *b) {
    const int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

/* Cuts the range at the quantiles of a sample of rows, so that skewed keys share the work. */
static void cut_groups(aggregate_job *job) {
    enum { SAMPLES = 512 };
    const tow_codes *const groups = job->groups;
    const tow_chunk chunk = tow_codes_chunk(groups);
    int32_t sample[SAMPLES];
    int64_t sampled = 0;
    for (int64_t i = 0; i < SAMPLES && job->lane_count > 1; i++) {
        tow_block block;
        const int64_t row = groups->length * i / SAMPLES;
        sample[sampled] =
            *(const int32_t *)tow_column_read((tow_column){&chunk, 1}, row, 1, TOW_AS_I32, &block);
        sampled += sample[sampled] >= job->range.begin && sample[sampled] < job->range.end;
    }
    qsort(sample, (size_t)sampled, sizeof *sample, compare_codes);

    int64_t first = job->range.begin, count = 0;
    for (int64_t i = 1; i < job->lane_count && sampled; i++) {
        const int64_t quantile = sample[sampled * i / job->lane_count];
        /* A group that alone is more than a share gets a lane to itself. */
        const int64_t end = tow_max(quantile, first + 1);
        if (end >= job->range.end) break;
        job->lanes[count++] = (lane){.first = first, .size = end - first};
        first = end;
    }
    job->lanes[count++] = (lane){.first = first, .size = job->range.end - first};
    job->lane_count = count;
}

static tow_status fold_lane(void *context, tow_piece piece) {
    const aggregate_job *const job = context;
    lane *const own = &job->lanes[piece.index];
    fold_rows(job, own, job->round);
    if (job->round.end == job->groups->length) finish_groups(job, own, 0, own->size);
    return TOW_OK;
}

static tow_status split_by_groups(tow_call *call, aggregate_job *job) {
    const int64_t rows = job->groups->length;
    job->lane_count = tow_min(call->caller.threads, tow_max(1, rows / call->step));
    job->round.end = 0;
    cut_groups(job);
    TOW_TRY(allocate_states(call, job));
    /* Rounds bound the time for which an interruption goes unheard. */
    do {
        job->round.begin = job->round.end;
        job->round.end = tow_min(rows, job->round.begin + 256 * call->step);
        TOW_TRY(tow_parallel_for(&call->caller, job->lane_count, 1, fold_lane, job));
    } while (job->round.end < rows);
    return TOW_OK;
}

static const tow_reducer *choose_reducer(const tow_aggregation *aggregation) {
    const tow_reduce_kernels *const kernels = tow_kernels()->reduce;
    const tow_reduction reduction = aggregation->reduction;
    if (reduction == TOW_LOWEST_ROW || reduction == TOW_HIGHEST_ROW) {
        const tow_column values = aggregation->inputs[0];
        const tow_dtype dtype = tow_column_dtype(values);
        if (values.chunk_count == 1 && (dtype == TOW_I32 || tow_dtype_width(dtype) < 4))
            return reduction == TOW_LOWEST_ROW ? kernels->lowest_narrow : kernels->highest_narrow;
    }
    return kernels->reducers[reduction];
}

/* NOLINTNEXTLINE(misc-no-recursion): once at most, for a mean that integers cannot hold. */
tow_status tow_aggregate(tow_call *call, const tow_codes *groups, tow_aggregation aggregation) {
    TOW_TRY(tow_check_groups(call, groups));
    aggregate_job job = {.groups = groups,
                         .aggregation = aggregation,
                         .reducer = choose_reducer(&aggregation),
                         .lane_count = call->caller.threads};
    TOW_TRY(TOW_ALLOCATE(call, job.lanes, job.lane_count));
    const int64_t most_states = tow_max(call->room / job.reducer->state_size, 1);
    const bool by_rows = job.reducer->merge &&
                         groups->size * job.lane_count <= tow_min(groups->length / 4, most_states);
    const int64_t ranges = tow_max(tow_divide_up(groups->size, most_states), 1);
    call->splits += ranges > 1;

    uint64_t magnitude = 0;
    for (int64_t range = 1; range <= ranges; range++) {
        job.range = (tow_piece){.begin = job.range.end, .end = groups->size * range / ranges};
        TOW_TRY(by_rows ? split_by_rows(call, &job) : split_by_groups(call, &job));
        for (int64_t i = 0; i < job.lane_count; i++) magnitude |= job.lanes[i].magnitude;
        tow_free(call, job.lanes->states);
    }
    tow_free(call, job.lanes);
    if (aggregation.reduction != TOW_MEAN_INT) return TOW_OK;

    /* Below 2**53 a float sum of integers has no error to correct, and equals the integer sum. */
    const bool sign_is_lost = tow_column_dtype(*aggregation.inputs) == TOW_U64;
    if (!sign_is_lost && magnitude <= (UINT64_C(1) << 53) / (uint64_t)tow_max(groups->length, 1))
        return TOW_OK;
    aggregation.reduction = TOW_MEAN_F64;
    return tow_aggregate(call, groups, aggregation);
}
