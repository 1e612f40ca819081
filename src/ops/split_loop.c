/* Each piece is a call of the same loop, with the same strides, on a run of the items. */
#include "ops/split_loop.h"

#include <fenv.h>
#include <stdatomic.h>

enum { PIECES_FOR_A_THREAD = 4 };

int64_t tow_loop_step(const tow_call *call, const tow_inner_loop *loop, int64_t count) {
    /* By default the longest is a huge page of doubles, which one thread alone then faults in. */
    const int64_t share = count / call->caller.threads / PIECES_FOR_A_THREAD;
    const int64_t step = tow_max(loop->grain, tow_min(share, 4 * call->step));
    return tow_max(step / TOW_LOOP_UNIT, 1) * TOW_LOOP_UNIT;
}

typedef struct float_job {
    tow_piece_fn *run;
    void *job;
    fenv_t environment;
    _Atomic int flags;
} float_job;

static tow_status float_piece(void *context, tow_piece piece) {
    float_job *const shared = context;
    fenv_t own;
    fegetenv(&own);
    fesetenv(&shared->environment);
    const tow_status status = shared->run(shared->job, piece);
    atomic_fetch_or_explicit(&shared->flags, fetestexcept(FE_ALL_EXCEPT), memory_order_relaxed);
    fesetenv(&own);
    return status;
}

tow_status tow_for_floats(tow_call *call, int64_t count, int64_t step, tow_piece_fn *run,
                          void *job) {
    float_job shared = {.run = run, .job = job};
    fegetenv(&shared.environment);
    TOW_TRY(tow_parallel_for(&call->caller, count, step, float_piece, &shared));
    /* Every piece began with the caller's flags, which some loops clear. */
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(shared.flags);
    return TOW_OK;
}

typedef struct split_job {
    const tow_inner_loop *loop;
    char *const *operands;
    const intptr_t *strides;
    int64_t count;
} split_job;

static tow_status split_piece(void *context, tow_piece units) {
    const split_job *const job = context;
    const tow_piece items = tow_items_of_units(units, job->count);
    const intptr_t count = items.end - items.begin;
    char *operands[TOW_MOST_OPERANDS];
    for (int i = 0; i < job->loop->operand_count; i++)
        operands[i] = job->operands[i] + items.begin * job->strides[i];
    job->loop->run(operands, &count, job->strides, job->loop->data);
    return TOW_OK;
}

typedef struct span {
    uintptr_t begin, end;
} span;

static span span_of(const split_job *job, int operand) {
    const uintptr_t first = (uintptr_t)job->operands[operand];
    const uintptr_t last = first + (uintptr_t)(job->strides[operand] * (job->count - 1));
    const uintptr_t width = (uintptr_t)job->loop->widths[operand];
    return first < last ? (span){first, last + width} : (span){last, first + width};
}

static bool lie_apart(const split_job *job, int one, int other) {
    const span a = span_of(job, one), b = span_of(job, other);
    return a.end <= b.begin || b.end <= a.begin;
}

/* Whether no item of the operand shares a byte with another of its own. */
static bool has_distinct_items(const split_job *job, int operand) {
    const int64_t stride = job->strides[operand];
    return tow_max(stride, -stride) >= job->loop->widths[operand];
}

static bool are_independent(const split_job *job) {
    for (int out = job->loop->input_count; out < job->loop->operand_count; out++) {
        if (!has_distinct_items(job, out)) return false;
        for (int other = 0; other < out; other++) {
            const bool is_in_place = job->operands[other] == job->operands[out] &&
                                     job->strides[other] == job->strides[out] &&
                                     has_distinct_items(job, other);
            if (!is_in_place && !lie_apart(job, out, other)) return false;
        }
    }
    return true;
}

static bool is_reduction(const split_job *job) {
    return job->loop->merging != TOW_MERGE_NEVER && job->operands[0] == job->operands[2] &&
           job->strides[0] == 0 && job->strides[2] == 0 && lie_apart(job, 1, 2);
}

tow_status tow_split_loop(tow_call *call, const tow_inner_loop *loop, char *const *operands,
                          const intptr_t *strides, int64_t count) {
    if (count == 0) return TOW_OK;
    split_job job = {loop, operands, strides, count};
    if (is_reduction(&job))
        return tow_split_reduction(call, loop, operands[0], operands[1], strides[1], count);
    if (!are_independent(&job)) return TOW_DECLINED;
    return tow_for_floats(call, tow_units_of(count),
                          tow_loop_step(call, loop, count) / TOW_LOOP_UNIT, split_piece, &job);
}
