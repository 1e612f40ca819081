/* Each thread takes whole segments, in pieces that hold about a step of values. */
#include "ops/segment.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "kernels/pairwise.h"

static int64_t segments_in_piece(const tow_call *call, const tow_segments *segments) {
    return tow_divide_up(call->step, 1 + segments->total / tow_max(segments->count, 1));
}

static tow_status for_segments(tow_call *call, const tow_segments *segments, tow_piece_fn *run,
                               void *job) {
    return tow_parallel_for(&call->caller, segments->count, segments_in_piece(call, segments), run,
                            job);
}

static inline int64_t length_of(const tow_segments *segments, int64_t segment) {
    return segments->ends[segment] - segments->begins[segment];
}

typedef struct fold_job {
    const tow_segments *segments;
    tow_folding folding;
    bool accumulates;
} fold_job;

#define T double
#define WRAPPING double
#define LEAST (-(double)INFINITY)
#define GREATEST ((double)INFINITY)
#define SUFFIX f64
#define SUM tow_pairwise_sum_f64
#include "ops/segment_tmpl.h"

#define T int64_t
#define WRAPPING uint64_t
#define LEAST INT64_MIN
#define GREATEST INT64_MAX
#define SUFFIX i64
#include "ops/segment_tmpl.h"

static tow_status fold_piece(void *context, tow_piece piece) {
    const fold_job *const job = context;
    const tow_folding *const folding = &job->folding;
    feclearexcept(FE_OVERFLOW | FE_INVALID);
    (folding->of_floats ? fold_piece_f64 : fold_piece_i64)(job, piece);
    const bool rounds = folding->fold == TOW_FOLD_SUM || folding->fold == TOW_FOLD_PRODUCT;
    const bool warns = rounds && fetestexcept(FE_OVERFLOW | FE_INVALID);
    return warns && folding->must_not_warn ? TOW_DECLINED : TOW_OK;
}

static tow_status run_fold(tow_call *call, fold_job job) {
    const tow_status status = for_segments(call, job.segments, fold_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, "arithmetic of which NumPy warns") : status;
}

tow_status tow_segments_reduce(tow_call *call, const tow_segments *segments, tow_folding folding) {
    return run_fold(call, (fold_job){segments, folding, false});
}

tow_status tow_segments_accumulate(tow_call *call, const tow_segments *segments,
                                   tow_folding folding) {
    return run_fold(call, (fold_job){segments, folding, true});
}

typedef struct count_job {
    const tow_segments *segments;
    const uint8_t *marks;
    int64_t *counts;
} count_job;

static tow_status count_piece(void *context, tow_piece piece) {
    const count_job *const job = context;
    const tow_select_kernels *const select = tow_kernels()->select;
    for (int64_t i = piece.begin; i < piece.end; i++)
        job->counts[i] = select->count_marked(job->marks + job->segments->begins[i],
                                              length_of(job->segments, i));
    return TOW_OK;
}

tow_status tow_segments_count(tow_call *call, const tow_segments *segments, const uint8_t *marks,
                              int64_t *counts) {
    return for_segments(call, segments, count_piece, &(count_job){segments, marks, counts});
}

typedef struct select_job {
    const tow_segments *segments;
    const double *values;
    const int64_t *ranks;
    double (*pairs)[2];
    double *scratch; /* For each thread, or else for each piece if those are fewer. */
    bool scratch_by_thread;
    int64_t capacity; /* Of one share of the scratch. */
} select_job;

static tow_status select_piece(void *context, tow_piece piece) {
    const select_job *const job = context;
    const tow_select_kernels *const select = tow_kernels()->select;
    const int64_t owner = job->scratch_by_thread ? piece.thread : piece.index;
    double *const kept = job->scratch + job->capacity * owner;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        int64_t count = 0;
        for (int64_t at = job->segments->begins[i]; at < job->segments->ends[i]; at++) {
            kept[count] = job->values[at];
            count += !isnan(kept[count]);
        }
        const int64_t rank = job->ranks[i];
        double *const pair = job->pairs[i];
        pair[0] = pair[1] = (double)NAN;
        if (rank < 0 || rank >= count) continue;
        select->settle(kept, count, rank);
        double previous = kept[0];
        for (int64_t at = 1; at < rank; at++) previous = kept[at] > previous ? kept[at] : previous;
        pair[0] = previous;
        pair[1] = kept[rank];
    }
    return TOW_OK;
}

tow_status tow_segments_select(tow_call *call, const tow_segments *segments, const double *values,
                               const int64_t *ranks, double (*pairs)[2]) {
    const int64_t pieces = tow_divide_up(segments->count, segments_in_piece(call, segments));
    const int64_t owners = tow_min(pieces, call->caller.threads);
    /* The slack keeps the threads off each other's cache lines. */
    select_job job = {segments,
                      values,
                      ranks,
                      pairs,
                      .scratch_by_thread = owners < pieces,
                      .capacity = segments->longest + 8};
    TOW_TRY(TOW_ALLOCATE(call, job.scratch, job.capacity * owners));
    return for_segments(call, segments, select_piece, &job);
}

typedef struct pack_job {
    const tow_segments *segments;
    const char *items;
    int64_t width;
    char *out;
    int64_t *starts; /* Of each piece, in `out`. */
} pack_job;

static tow_status measure_piece(void *context, tow_piece piece) {
    const pack_job *const job = context;
    int64_t total = 0;
    for (int64_t i = piece.begin; i < piece.end; i++) total += length_of(job->segments, i);
    job->starts[piece.index] = total;
    return TOW_OK;
}

static tow_status pack_piece(void *context, tow_piece piece) {
    const pack_job *const job = context;
    char *out = job->out + job->starts[piece.index] * job->width;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        const int64_t size = length_of(job->segments, i) * job->width;
        memcpy(out, job->items + job->segments->begins[i] * job->width, (size_t)size);
        out += size;
    }
    return TOW_OK;
}

tow_status tow_segments_pack(tow_call *call, const tow_segments *segments, const void *items,
                             int64_t width, void *out) {
    const int64_t pieces = tow_divide_up(segments->count, segments_in_piece(call, segments));
    pack_job job = {segments, items, width, out, NULL};
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces));
    TOW_TRY(for_segments(call, segments, measure_piece, &job));
    tow_prefix_sum(job.starts, pieces);
    return for_segments(call, segments, pack_piece, &job);
}
