/* One axis is cut into runs, and the threads share out the runs at every place along the others. A
 * kernel works where the items are if it can. Otherwise they are gathered and cast on a stage, so
 * only the casts multiply by type, and a repeated item is staged once. */
#include "ops/map.h"

#include <assert.h>

#include <string.h>

#include "ops/staging.h"

enum {
    OUT = 0,        /* The walk's arrays are the result, the inputs, and then any mask. */
    SHORT_RUN = 16, /* Shorter runs cost more to start than to do. */
};

typedef struct map_job {
    tow_call *call;
    const tow_operation *operation;
    tow_map_fn *kernel;
    int arity;
    bool masked;
    const tow_array *arrays[TOW_WALK_ARRAYS];
    tow_dtype dtypes[TOW_WALK_ARRAYS]; /* As the kernel wants them. */
    tow_walk_axis along;
    int64_t span; /* The items in a whole run. */
    int64_t runs; /* Along that axis. */
    /* Where runs cross short rows, all of those that cross the same rows come together. */
    tow_walk_axis row;
    tow_walk others;
} map_job;

typedef struct stages {
    tow_stage of[TOW_WALK_ARRAYS];
    const char *repeated[TOW_WALK_ARRAYS]; /* The item that fills each, if one does. */
} stages;

static const void *load(const map_job *job, stages *staged, int array, tow_run run, int64_t count) {
    tow_stage *const stage = &staged->of[array];
    if (run.stride != 0) return tow_stage_load(stage, run, job->dtypes[array], count);
    if (staged->repeated[array] == run.first) return stage;
    staged->repeated[array] = run.first;
    const tow_run filled = tow_run_of(stage, job->dtypes[array]);
    tow_run_copy(filled, run, 1);
    const int64_t bytes = job->span * filled.stride;
    for (int64_t done = filled.stride; done < bytes; done *= 2)
        memcpy(stage->bytes + done, stage, (size_t)tow_min(done, bytes - done));
    return stage;
}

static void call_kernel(const map_job *job, void *out, const void *const *inputs, int64_t count) {
    const tow_operation *const operation = job->operation;
    if (!operation->foreign) {
        job->kernel(out, inputs, count);
        return;
    }
    char *operands[TOW_MOST_INPUTS + 1];
    intptr_t strides[TOW_MOST_INPUTS + 1];
    for (int i = 0; i <= job->arity; i++) {
        operands[i] = i < job->arity ? (char *)inputs[i] : out;
        strides[i] = tow_dtype_width(job->dtypes[i < job->arity ? i + 1 : OUT]);
    }
    operation->foreign(operands, &count, strides, operation->foreign_data);
}

static void map_run(const map_job *job, stages *staged, const tow_run *runs, int64_t first,
                    int64_t count) {
    const void *inputs[TOW_MOST_INPUTS];
    for (int i = 1; i <= job->arity; i++)
        inputs[i - 1] = load(job, staged, i, tow_run_from(runs[i], first), count);
    const tow_run out = tow_run_from(runs[OUT], first);
    if (tow_run_is_plain(out, job->dtypes[OUT])) {
        call_kernel(job, out.first, inputs, count);
    } else {
        call_kernel(job, &staged->of[OUT], inputs, count);
        tow_run_copy(out, tow_run_of(&staged->of[OUT], job->dtypes[OUT]), count);
    }
}

/* Items that are masked out must raise no flag, so each stretch between them is a run. */
static void map_masked_run(const map_job *job, stages *staged, const tow_run *runs, int64_t count) {
    const tow_run mask = runs[job->arity + 1];
    assert(mask.first);
    for (int64_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && *tow_run_from(mask, end).first) end++;
        if (end > first) map_run(job, staged, runs, first, end - first);
    }
}

static tow_status map_piece(void *context, tow_piece piece) {
    const map_job *const job = context;
    stages staged;
    memset((void *)staged.repeated, 0, sizeof staged.repeated);
    tow_flags_begin();
    for (int64_t index = piece.begin; index < piece.end; index++) {
        const int64_t in_row = index % job->row.length, rest = index / job->row.length;
        const int64_t first = rest % job->runs * job->span;
        const int64_t count = tow_min(job->span, job->along.length - first);
        int64_t offsets[TOW_WALK_ARRAYS] = {0};
        tow_walk_locate(&job->others, rest / job->runs, offsets);
        tow_run runs[TOW_WALK_ARRAYS] = {0};
        for (int i = 0; i < job->others.count; i++) {
            offsets[i] += first * job->along.strides[i] + in_row * job->row.strides[i];
            runs[i] = (tow_run){(char *)job->arrays[i]->data + offsets[i], job->along.strides[i],
                                job->arrays[i]->dtype, false};
        }
        if (job->masked)
            map_masked_run(job, &staged, runs, count);
        else
            map_run(job, &staged, runs, 0, count);
    }
    tow_flags_end(job->call);
    return TOW_OK;
}

/* Whether no run of that array will need a stage. */
static bool is_plain(const map_job *job, int i) {
    const tow_array *const array = job->arrays[i];
    int64_t offsets = job->row.strides[i];
    for (int axis = 0; axis < job->others.ndim; axis++)
        offsets |= job->others.axes[axis].strides[i];
    const tow_run first = {array->data, job->along.strides[i], array->dtype, false};
    return tow_run_is_plain(first, job->dtypes[i]) &&
           (offsets & (tow_dtype_alignment(array->dtype) - 1)) == 0;
}

static void cut_runs(map_job *job) {
    tow_walk *const walk = &job->others;
    const bool has_short_rows = walk->ndim > 1 && walk->axes[0].length < SHORT_RUN &&
                                walk->axes[1].length > walk->axes[0].length;
    job->row = has_short_rows ? tow_walk_remove(walk, 0) : (tow_walk_axis){.length = 1};
    job->along = tow_walk_remove(walk, 0);
    job->span = tow_min(job->along.length, job->call->step);
    for (int i = 0; i <= job->arity; i++)
        if (!is_plain(job, i)) job->span = tow_min(job->span, tow_stage_items(job->dtypes[i]));
    job->runs = tow_divide_up(job->along.length, job->span);
}

tow_status tow_map(tow_call *call, const tow_operation *operation, const tow_array *const *inputs,
                   const tow_array *mask, const tow_array *out) {
    if (tow_array_size(out) == 0) return TOW_OK;
    map_job job; /* Large, and set a field at a time for the sake of small arrays. */
    job.call = call;
    job.operation = operation;
    job.kernel = tow_loops_of(operation)->map;
    job.arity = tow_function_arity(operation->function);
    job.masked = mask != NULL;
    job.arrays[OUT] = out;
    job.dtypes[OUT] = operation->loop_result;
    for (int i = 0; i < job.arity; i++) {
        job.arrays[i + 1] = inputs[i];
        job.dtypes[i + 1] = tow_operation_input(operation, i);
    }
    job.arrays[job.arity + 1] = mask;
    tow_walk_init(&job.others, job.arrays, job.arity + 1 + job.masked, job.arity + 1);
    cut_runs(&job);
    return tow_parallel_for(&call->caller, job.row.length * job.runs * tow_walk_size(&job.others),
                            tow_divide_up(call->step, job.span), map_piece, &job);
}
