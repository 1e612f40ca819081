/* Short lines are shared out, and each is copied and then settled by quickselect. A long one is
 * first narrowed down by all threads: one pass counts its numbers into buckets of equal width, and
 * a second copies only the buckets that hold a wanted rank. */
#include "ops/neighbours.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/kernels.h"
#include "ops/quantile_rule.h"

enum { BUCKETS = 2048, SAMPLE = 256 };

typedef struct buckets {
    int64_t counts[BUCKETS + 1]; /* The last is for NaN. */
} buckets;

typedef struct search {
    tow_lines lines;
    const double *shares;
    int64_t share_count;
    tow_neighbours *out;
    double *copies;
    int64_t *ranks; /* For each share, in `copies`. */

    double lowest, scale;
    buckets *by_thread;
    uint8_t is_wanted[BUCKETS + 1];
    int64_t wanted;
    atomic_int_least64_t copied;
} search;

static inline double number_at(const tow_lines *lines, int64_t line, int64_t row) {
    return *(const double *)(lines->first + line * lines->apart + row * lines->stride);
}

/* For rising ranks in `values`, of which those before `begin` and from `end` are settled apart. */
/* NOLINTNEXTLINE(misc-no-recursion): each call halves the ranks. */
static void settle_ranks(double *values, int64_t begin, int64_t end, const int64_t *ranks,
                         int64_t wanted) {
    if (wanted == 0) return;
    const int64_t half = wanted / 2, rank = ranks[half];
    if (rank >= begin && rank < end)
        tow_kernels()->select->settle(values + begin, end - begin, rank - begin);
    settle_ranks(values, begin, rank, ranks, half);
    settle_ranks(values, rank + 1, end, ranks + half + 1, wanted - half - 1);
}

static void read_neighbours(double *values, int64_t count, const int64_t *ranks, int64_t rank_count,
                            tow_neighbours *out) {
    if (count) settle_ranks(values, 0, count, ranks, rank_count);
    for (int64_t i = rank_count - 1, end = count; i >= 0; i--) {
        if (i + 1 < rank_count && ranks[i + 1] > ranks[i]) end = ranks[i + 1] + 1;
        out[i].low = out[i].high = count ? values[ranks[i]] : (double)NAN;
        if (ranks[i] + 1 < count)
            out[i].high = tow_least_of(values + ranks[i] + 1, end - ranks[i] - 1);
    }
}

static void place_shares(const search *job, int64_t count, int64_t *ranks, tow_neighbours *out) {
    for (int64_t i = 0; i < job->share_count; i++) {
        out[i].count = count;
        out[i].place = job->shares[i] * (double)tow_max(count - 1, 0);
        ranks[i] = (int64_t)out[i].place;
    }
}

static tow_status short_lines_piece(void *context, tow_piece piece) {
    const search *const job = context;
    double *const values = job->copies + piece.thread * (job->lines.length + TOW_BLOCK);
    int64_t *const ranks = job->ranks + piece.thread * (job->share_count + TOW_BLOCK);
    for (int64_t line = piece.begin; line < piece.end; line++) {
        int64_t count = 0;
        for (int64_t row = 0; row < job->lines.length; row++) {
            const double value = number_at(&job->lines, line, row);
            values[count] = value;
            count += !isnan(value);
        }
        tow_neighbours *const out = job->out + line * job->share_count;
        place_shares(job, count, ranks, out);
        read_neighbours(values, count, ranks, job->share_count, out);
    }
    return TOW_OK;
}

/* Spreads the buckets over all but the tails of a sample. A poor choice only costs time. */
static void choose_buckets(search *job) {
    double sample[SAMPLE];
    int64_t count = 0;
    for (int64_t i = 0; i < SAMPLE; i++) {
        sample[count] = number_at(&job->lines, 0, job->lines.length * i / SAMPLE);
        count += isfinite(sample[count]) != 0;
    }
    job->lowest = 0;
    job->scale = 1;
    if (count == 0) return;
    const int64_t ends[] = {count / 64, count - 1 - count / 64};
    settle_ranks(sample, 0, count, ends, 2);
    const double scale = (BUCKETS - 1) / (sample[ends[1]] - sample[ends[0]]);
    job->lowest = sample[ends[0]];
    if (isnormal(scale)) job->scale = scale;
}

static const double *read_buckets(const search *job, int64_t row, int64_t count, tow_block *scratch,
                                  int32_t *numbers) {
    const tow_chunk chunk = {.length = job->lines.length,
                             .dtype = TOW_F64,
                             .values = job->lines.first,
                             .stride = job->lines.stride};
    const double *const values =
        tow_column_read((tow_column){&chunk, 1}, row, count, TOW_AS_F64, scratch);
    tow_kernels()->select->bucket(numbers, values, count, job->lowest, job->scale, BUCKETS);
    return values;
}

static tow_status count_piece(void *context, tow_piece piece) {
    const search *const job = context;
    int64_t *const counts = job->by_thread[piece.thread].counts;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch, numbers;
        read_buckets(job, row, count, &scratch, numbers.i32);
        for (int64_t i = 0; i < count; i++) counts[numbers.i32[i]]++;
    }
    return TOW_OK;
}

static tow_status copy_piece(void *context, tow_piece piece) {
    search *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch, numbers, kept;
        const double *const values = read_buckets(job, row, count, &scratch, numbers.i32);
        int64_t found = 0;
        for (int64_t i = 0; i < count; i++) {
            kept.f64[found] = values[i];
            found += job->is_wanted[numbers.i32[i]];
        }
        if (found == 0) continue;
        const int64_t at = atomic_fetch_add_explicit(&job->copied, found, memory_order_relaxed);
        if (at + found > job->wanted) return TOW_DECLINED;
        memcpy(job->copies + at, kept.f64, (size_t)found * sizeof(double));
    }
    return TOW_OK;
}

/* Marks the buckets that hold a rank or the one after it, and counts the ranks within those. */
static void choose_wanted(search *job, const int64_t *counts) {
    int64_t passed = 0, share = 0, last_wanted = -1;
    job->wanted = 0;
    for (int64_t bucket = 0; bucket < BUCKETS; bucket++) {
        for (; share < job->share_count && job->ranks[share] < passed + counts[bucket]; share++) {
            last_wanted = job->ranks[share] + 1;
            job->ranks[share] -= passed - job->wanted;
        }
        job->is_wanted[bucket] = last_wanted >= passed;
        job->wanted += job->is_wanted[bucket] ? counts[bucket] : 0;
        passed += counts[bucket];
    }
}

static tow_status search_long_line(tow_call *call, search *job) {
    choose_buckets(job);
    memset(job->by_thread, 0, (size_t)call->caller.threads * sizeof *job->by_thread);
    TOW_TRY(tow_for_rows(call, job->lines.length, count_piece, job));
    int64_t *const counts = job->by_thread[0].counts;
    for (int thread = 1; thread < call->caller.threads; thread++)
        for (int64_t i = 0; i <= BUCKETS; i++) counts[i] += job->by_thread[thread].counts[i];
    place_shares(job, job->lines.length - counts[BUCKETS], job->ranks, job->out);
    choose_wanted(job, counts);

    TOW_TRY(TOW_ALLOCATE(call, job->copies, job->wanted));
    job->copied = 0;
    const tow_status status = tow_for_rows(call, job->lines.length, copy_piece, job);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    if (job->copied != job->wanted) return tow_decline_changed(call);
    read_neighbours(job->copies, job->wanted, job->ranks, job->share_count, job->out);
    tow_free(call, job->copies);
    return TOW_OK;
}

tow_status tow_find_neighbours(tow_call *call, tow_lines lines, const double *shares,
                               int64_t share_count, tow_neighbours *out) {
    search job = {lines, shares, share_count, .out = out};
    const int64_t threads = call->caller.threads;
    /* The spare block keeps one thread's scratch out of another's cache lines. */
    TOW_TRY(TOW_ALLOCATE(call, job.ranks, threads * (share_count + TOW_BLOCK)));
    if (lines.length <= call->step / 2) {
        TOW_TRY(TOW_ALLOCATE(call, job.copies, threads * (lines.length + TOW_BLOCK)));
        const int64_t step = call->step / tow_max(lines.length, 1);
        return tow_parallel_for(&call->caller, lines.count, step, short_lines_piece, &job);
    }
    TOW_TRY(TOW_ALLOCATE(call, job.by_thread, threads));
    for (int64_t line = 0; line < lines.count; line++) {
        job.lines.first = lines.first + line * lines.apart;
        job.out = out + line * share_count;
        TOW_TRY(search_long_line(call, &job));
    }
    return TOW_OK;
}
