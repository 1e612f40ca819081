#include "ops/running.h"

#include <math.h>

#include "kernels/variant.h"

typedef struct code_block {
    int64_t row;
    int64_t count;
    /* From the range's first. Any outside it, even -1, is above them all. */
    const uint32_t *groups;
} code_block;

typedef struct pass pass;
struct pass {
    const tow_codes *groups;
    void (*visit)(const pass *job, code_block block);
    const void *options;
    int64_t state_size;             /* For one group. */
    void (*start)(const pass *job); /* Sets the states. NULL zeroes them. */
    bool backward;
    /* The range of groups in hand. The first also writes every other row, as one in no group. */
    int64_t first;
    int64_t size;
    void *states;
    tow_piece round; /* Counted from the end if `backward`. */
};

static tow_status run_round(void *context, tow_piece whole) {
    (void)whole;
    const pass *const job = context;
    const tow_chunk chunk = tow_codes_chunk(job->groups);
    for (int64_t done = job->round.begin; done < job->round.end; done += TOW_BLOCK) {
        const int64_t count = tow_block_rows(job->round, done);
        const int64_t row = job->backward ? chunk.length - done - count : done;
        tow_block scratch;
        const uint32_t *groups =
            tow_column_read((tow_column){&chunk, 1}, row, count, TOW_AS_I32, &scratch);
        if (job->first) {
            uint32_t *const rebased = (uint32_t *)scratch.i32;
            for (int64_t i = 0; i < count; i++) rebased[i] = groups[i] - (uint32_t)job->first;
            groups = rebased;
        }
        job->visit(job, (code_block){row, count, groups});
    }
    return TOW_OK;
}

/* Rounds bound the time for which an interruption goes unheard. */
static tow_status run_range(tow_call *call, pass job) {
    if (job.start) {
        job.start(&job);
    } else {
        TOW_TRY(tow_fill(call, job.states, job.size * job.state_size, 0));
    }
    while (job.round.end < job.groups->length) {
        job.round.begin = job.round.end;
        job.round.end = tow_min(job.groups->length, job.round.begin + call->step);
        TOW_TRY(tow_parallel_for(&call->caller, 1, 1, run_round, &job));
    }
    return TOW_OK;
}

static tow_status run_pass(tow_call *call, pass job) {
    const int64_t size = job.groups->size;
    TOW_TRY(tow_check_groups(call, job.groups));
    const int64_t most = tow_min(size, tow_max(call->room / tow_max(job.state_size, 1), 1));
    job.states = tow_arena_allocate(&call->arena, most, job.state_size);
    if (!job.states) return TOW_NO_MEMORY;
    call->splits += most < size;
    do {
        job.size = tow_min(most, size - job.first);
        TOW_TRY(run_range(call, job));
        job.first += job.size;
    } while (job.first < size);
    tow_free(call, job.states);
    return TOW_OK;
}

#define T int64_t
#define WRAPPING uint64_t
#define MISSING 0
#define LEAST INT64_MIN
#define GREATEST INT64_MAX
#define SUFFIX i64
#include "ops/running_tmpl.h"

#define T float
#define MISSING NAN
#define LEAST (-INFINITY)
#define GREATEST INFINITY
#define SUFFIX f32
#include "ops/running_tmpl.h"

#define T double
#define MISSING ((double)NAN)
#define LEAST (-(double)INFINITY)
#define GREATEST ((double)INFINITY)
#define SUFFIX f64
#include "ops/running_tmpl.h"

tow_status tow_group_running(tow_call *call, const tow_codes *groups, tow_running running) {
    if (running.form == TOW_AS_I64) return run_i64(call, groups, &running);
    return (running.form == TOW_AS_F32 ? run_f32 : run_f64)(call, groups, &running);
}

/* The states of a shift or a fill are `width` words for each group. They hold rows plus one, so
 * that zeroed memory stands for no row. */
static tow_status run_from_zero(tow_call *call, pass job, int64_t width) {
    job.state_size = width * (int64_t)sizeof(uint32_t);
    return run_pass(call, job);
}

typedef struct shift {
    int64_t distance;
    int64_t *sources;
} shift;

/* A group's state is a cursor, and then a ring of its latest rows. */
static void shift_block(const pass *job, code_block block) {
    const shift options = *(const shift *)job->options;
    const int64_t size = job->size, step = job->backward ? -1 : 1;
    uint32_t *const states = job->states;
    int64_t i = job->backward ? block.count - 1 : 0;
    for (int64_t left = block.count; left > 0; left--, i += step) {
        int64_t source = -1;
        if (block.groups[i] < size) {
            uint32_t *const state = states + block.groups[i] * (options.distance + 1);
            const uint32_t slot = *state + 1;
            *state = slot == options.distance ? 0 : slot;
            source += state[slot];
            state[slot] = (uint32_t)(block.row + i + 1);
        } else if (job->first) {
            continue;
        }
        options.sources[block.row + i] = source;
    }
}

tow_status tow_group_shift(tow_call *call, const tow_codes *groups, int32_t periods,
                           int64_t *sources) {
    const shift options = {tow_max(periods, -(int64_t)periods), sources};
    if (groups->size > (8 * groups->length + TOW_DEFAULT_STEP) / options.distance)
        return tow_decline_as(call, TOW_FOR_ARGUMENT, "a shift far longer than its groups");
    const pass job = {
        .groups = groups, .visit = shift_block, .options = &options, .backward = periods < 0};
    return run_from_zero(call, job, options.distance + 1);
}

typedef struct fill {
    tow_column values;
    uint32_t limit;
    int64_t *sources;
} fill;

/* A group's state is its latest row with a value, and how many of its rows have come since. */
static void fill_block(const pass *job, code_block block) {
    const fill options = *(const fill *)job->options;
    const int64_t size = job->size, step = job->backward ? -1 : 1;
    uint32_t (*const states)[2] = job->states;
    uint8_t nulls[TOW_BLOCK];
    const bool any_null = tow_column_read_nulls(options.values, block.row, block.count, nulls);
    int64_t i = job->backward ? block.count - 1 : 0;
    for (int64_t left = block.count; left > 0; left--, i += step) {
        int64_t source = -1;
        if (block.groups[i] < size) {
            uint32_t *const state = states[block.groups[i]];
            /* A mask, since nulls fall where no branch can predict. */
            const uint32_t null = any_null ? 0U - nulls[i] : 0;
            state[0] = (state[0] & null) | ((uint32_t)(block.row + i + 1) & ~null);
            state[1] = (state[1] + 1) & null;
            source += state[1] <= options.limit ? state[0] : 0;
        } else if (job->first) {
            continue;
        }
        options.sources[block.row + i] = source;
    }
}

tow_status tow_group_fill(tow_call *call, const tow_codes *groups, tow_column values, bool backward,
                          uint32_t limit, int64_t *sources) {
    const fill options = {values, limit, sources};
    const pass job = {
        .groups = groups, .visit = fill_block, .options = &options, .backward = backward};
    return run_from_zero(call, job, 2);
}
