/* Pivots from a sample cut the numbers into a part for each thread. All threads count and then copy
 * their pieces into those parts of the result, and each sorts one part where it lies.
 *
 * A vector sort takes only a few nanoseconds for a number, so anything finer costs more than it
 * saves. Until then a block stays in the cache, where it is halved until its runs are the parts'.
 */
#include "ops/sort_values.h"

#include <string.h>

#include "array/run.h"
#include "kernels/kernels.h"

enum { MOST_PARTS = 32, SAMPLES = 2 * TOW_BLOCK };

typedef struct sort_job {
    tow_run values;
    int64_t length, width;
    tow_sort_fn *sort;
    const tow_pivot_loops *loops;
    int part_count;
    uint64_t pivots[MOST_PARTS]; /* The lowest number of each part but the first, as bytes. */
    /* Where each piece's numbers start in each part, and in one more row, where the parts end. */
    int64_t (*places)[MOST_PARTS];
    int64_t piece_count;
    char *out;
} sort_job;

/* Leaves out a pivot that would make a short part, as one that repeats or is NaN would. */
static tow_status choose_pivots(sort_job *job, int wanted) {
    job->part_count = 1;
    if (wanted == 1) return TOW_OK;
    uint64_t storage[SAMPLES];
    char *const sample = (char *)storage;
    const int64_t count = tow_min(SAMPLES, job->length), gap = job->length / count;
    for (int64_t i = 0; i < count; i++) {
        /* Uneven steps, so that no period in the numbers matches them. */
        const int64_t row = i * gap + i * i * 7919 % gap;
        memcpy(sample + i * job->width, tow_run_from(job->values, row).first, (size_t)job->width);
    }
    if (job->sort(sample, count, NULL) < 0) return TOW_NO_MEMORY;
    for (int64_t i = 1, begin = 0; i < wanted; i++) {
        const char *const pivot = sample + i * count / wanted * job->width;
        const int64_t below = job->loops->count_below(sample, count, pivot);
        if (below - begin <= count / wanted / 2) continue;
        memcpy(&job->pivots[job->part_count++], pivot, (size_t)job->width);
        begin = below;
    }
    return TOW_OK;
}

static const char *read_block(const sort_job *job, int64_t row, int64_t count, tow_block *scratch) {
    const tow_run block = tow_run_from(job->values, row);
    if (block.stride == job->width) return block.first;
    tow_run_copy(tow_run_of(scratch, block.dtype), block, count);
    return (const char *)scratch;
}

static tow_status count_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    int64_t below[MOST_PARTS + 1] = {0};
    below[job->part_count] = piece.end - piece.begin;
    for (int64_t row = piece.begin; job->part_count > 1 && row < piece.end; row += TOW_BLOCK) {
        tow_block scratch;
        const int64_t count = tow_block_rows(piece, row);
        const char *const numbers = read_block(job, row, count, &scratch);
        for (int part = 1; part < job->part_count; part++)
            below[part] += job->loops->count_below(numbers, count, &job->pivots[part]);
    }
    for (int part = 0; part < job->part_count; part++) {
        job->places[piece.index][part] = below[part + 1] - below[part];
        if (below[part + 1] < below[part]) return TOW_DECLINED;
    }
    return TOW_OK;
}

static void counts_to_places(const sort_job *job) {
    int64_t place = 0;
    for (int part = 0; part < job->part_count; part++) {
        for (int64_t piece = 0; piece < job->piece_count; piece++) {
            const int64_t count = job->places[piece][part];
            job->places[piece][part] = place;
            place += count;
        }
        job->places[job->piece_count][part] = place;
    }
}

typedef struct dealer {
    const sort_job *job;
    int64_t next[MOST_PARTS];
    const int64_t *ends;
} dealer;

/* Deals numbers that belong to the parts from `first` up to `end`. They may lie in `spare`, but not
 * in `room`. False if a part gets more than were counted. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the parts. */
static bool deal(dealer *self, const char *numbers, int64_t count, int first, int end, char *room,
                 char *spare) {
    const sort_job *const job = self->job;
    if (end - first == 1) {
        if (count > self->ends[first] - self->next[first]) return false;
        memcpy(job->out + self->next[first] * job->width, numbers, (size_t)(count * job->width));
        self->next[first] += count;
        return true;
    }
    const int middle = (first + end) / 2;
    const int64_t below = job->loops->divide(room, numbers, count, &job->pivots[middle]);
    const int64_t offset = below * job->width;
    return deal(self, room, below, first, middle, spare, room) &&
           deal(self, room + offset, count - below, middle, end, spare + offset, room + offset);
}

static tow_status deal_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    dealer self = {job, .ends = job->places[piece.index + 1]};
    memcpy(self.next, job->places[piece.index], (size_t)job->part_count * sizeof *self.next);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        tow_block room, spare;
        const int64_t count = tow_block_rows(piece, row);
        if (!deal(&self, read_block(job, row, count, &spare), count, 0, job->part_count,
                  (char *)&room, (char *)&spare))
            return TOW_DECLINED;
    }
    return TOW_OK;
}

static tow_status sort_part(void *context, tow_piece part) {
    const sort_job *const job = context;
    const int64_t begin = job->places[0][part.index];
    const int64_t count = job->places[job->piece_count][part.index] - begin;
    const bool failed = count > 1 && job->sort(job->out + begin * job->width, count, NULL) < 0;
    return failed ? TOW_NO_MEMORY : TOW_OK;
}

tow_status tow_sort_values(tow_call *call, tow_chunk values, tow_sort_fn *sort, char *out) {
    if (values.dtype > TOW_F64) return tow_decline_as(call, TOW_FOR_DTYPE, "values of this dtype");
    if (values.length == 0) return TOW_OK;
    sort_job job = {
        .values = {(char *)values.values, values.stride, values.dtype, false},
        .length = values.length,
        .width = tow_dtype_width(values.dtype),
        .sort = sort,
        .loops = tow_kernels()->pivot->of[values.dtype],
        .piece_count = tow_divide_up(values.length, call->step),
        .out = out,
    };
    const int64_t most_parts = tow_min(job.piece_count, tow_min(tow_streams(call), MOST_PARTS));
    TOW_TRY(choose_pivots(&job, (int)tow_min(call->caller.threads, most_parts)));
    TOW_TRY(TOW_ALLOCATE(call, job.places, job.piece_count + 1));
    tow_status status = tow_for_rows(call, values.length, count_piece, &job);
    if (status == TOW_OK) {
        counts_to_places(&job);
        status = tow_for_rows(call, values.length, deal_piece, &job);
    }
    TOW_TRY(status == TOW_DECLINED ? tow_decline_changed(call) : status);
    TOW_TRY(tow_parallel_for(&call->caller, job.part_count, 1, sort_part, &job));
    tow_free(call, job.places);
    return TOW_OK;
}
