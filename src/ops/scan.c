/* Along the fastest axis, threads share out whole lines. One long line of exact numbers is folded
 * in pieces first, so that each piece knows its start. Along any other axis a run of totals moves
 * from row to row, and threads share out the runs. */
#include "ops/fold.h"

#include <stdlib.h>

#include "ops/line.h"

enum { INPUT, OUT, ARRAYS };

typedef struct scan_job {
    tow_folder folder;
    const tow_array *arrays[ARRAYS];
    tow_walk others;
    tow_walk_axis along;
    tow_walk_axis across; /* The fastest of the others, if totals go by runs. */
    int64_t span;         /* The totals in a whole run. */
    tow_item *starts;     /* For the pieces of one long line. */
} scan_job;

static tow_run run_at(const scan_job *job, int array, int64_t offset, const tow_walk_axis *axis) {
    return (tow_run){(char *)job->arrays[array]->data + offset, axis->strides[array],
                     job->arrays[array]->dtype, false};
}

static tow_status scan_rows(void *context, tow_piece piece) {
    const scan_job *const job = context;
    const tow_dtype dtype = job->folder.dtype;
    const int64_t runs = tow_divide_up(job->across.length, job->span);
    tow_stage totals, values;
    tow_flags_begin();
    for (int64_t index = piece.begin; index < piece.end; index++) {
        const int64_t first = index % runs * job->span;
        const int64_t count = tow_min(job->span, job->across.length - first);
        int64_t at[ARRAYS] = {first * job->across.strides[INPUT], first * job->across.strides[OUT]};
        tow_walk_locate(&job->others, index / runs, at);
        for (int64_t i = 0; i < job->along.length; i++) {
            const tow_run row =
                run_at(job, INPUT, at[INPUT] + i * job->along.strides[INPUT], &job->across);
            if (i == 0)
                tow_run_copy(tow_run_of(&totals, dtype), row, count);
            else
                tow_folder_step(&job->folder, &totals, tow_stage_load(&values, row, dtype, count),
                                count);
            tow_run_copy(run_at(job, OUT, at[OUT] + i * job->along.strides[OUT], &job->across),
                         tow_run_of(&totals, dtype), count);
        }
    }
    tow_flags_end(job->folder.call);
    return TOW_OK;
}

static void scan_line(const scan_job *job, const int64_t *offsets, int64_t count) {
    const tow_run line = run_at(job, INPUT, offsets[INPUT], &job->along);
    const tow_run out = run_at(job, OUT, offsets[OUT], &job->along);
    tow_item total = {0};
    tow_run_copy(tow_run_of(&total, job->folder.dtype), line, 1);
    tow_run_copy(out, tow_run_of(&total, job->folder.dtype), 1);
    if (count == 1) return;
    const tow_run rest = tow_run_from(out, 1);
    tow_line_scan(&job->folder, &total, tow_run_from(line, 1), count - 1, &rest);
}

static tow_status scan_lines(void *context, tow_piece piece) {
    const scan_job *const job = context;
    tow_flags_begin();
    for (int64_t index = piece.begin; index < piece.end; index++) {
        int64_t offsets[ARRAYS] = {0};
        tow_walk_locate(&job->others, index, offsets);
        scan_line(job, offsets, job->along.length);
    }
    tow_flags_end(job->folder.call);
    return TOW_OK;
}

static tow_status fold_piece(void *context, tow_piece piece) {
    const scan_job *const job = context;
    const tow_run line = tow_run_from(run_at(job, INPUT, 0, &job->along), piece.begin);
    job->starts[piece.index] = tow_line_fold(&job->folder, line, piece.end - piece.begin);
    return TOW_OK;
}

static tow_status scan_piece(void *context, tow_piece piece) {
    const scan_job *const job = context;
    if (piece.index == 0) {
        scan_line(job, (int64_t[ARRAYS]){0}, piece.end);
        return TOW_OK;
    }
    const tow_run line = tow_run_from(run_at(job, INPUT, 0, &job->along), piece.begin);
    const tow_run out = tow_run_from(run_at(job, OUT, 0, &job->along), piece.begin);
    tow_item total = job->starts[piece.index - 1];
    tow_line_scan(&job->folder, &total, line, piece.end - piece.begin, &out);
    return TOW_OK;
}

static tow_status scan_long_line(scan_job *job) {
    tow_call *const call = job->folder.call;
    const int64_t pieces = tow_divide_up(job->along.length, call->step);
    TOW_TRY(TOW_ALLOCATE(call, job->starts, pieces));
    TOW_TRY(tow_for_rows(call, job->along.length, fold_piece, job));
    for (int64_t i = 1; i < pieces; i++)
        tow_folder_step(&job->folder, &job->starts[i], &job->starts[i - 1], 1);
    return tow_for_rows(call, job->along.length, scan_piece, job);
}

/* Walks every axis but one. */
static void walk_others(scan_job *job, int axis) {
    int64_t shape[TOW_MAX_DIMENSIONS];
    tow_array first = *job->arrays[INPUT];
    for (int i = 0; i < first.ndim; i++) shape[i] = i == axis ? 1 : first.shape[i];
    first.shape = shape;
    tow_walk_init(&job->others, (const tow_array *[]){&first, job->arrays[OUT]}, ARRAYS, ARRAYS);
}

tow_status tow_scan(tow_call *call, const tow_operation *operation, const tow_array *input,
                    int axis, const tow_array *out) {
    if (tow_array_size(input) == 0) return TOW_OK;
    scan_job job; /* Large, and set a field at a time for the sake of small arrays. */
    job.folder = tow_folder_for(call, operation);
    job.arrays[INPUT] = input;
    job.arrays[OUT] = out;
    job.along = (tow_walk_axis){input->shape[axis], {input->strides[axis], out->strides[axis]}};
    walk_others(&job, axis);

    const bool is_exact = tow_dtype_is_integer(job.folder.dtype) || job.folder.dtype == TOW_BOOL;
    if (job.others.ndim == 0 && is_exact && job.folder.regroups && call->caller.threads > 1 &&
        job.along.length > call->step)
        return scan_long_line(&job);

    if (job.others.ndim == 0 ||
        llabs(job.along.strides[INPUT]) <= llabs(job.others.axes[0].strides[INPUT]))
        return tow_parallel_for(&call->caller, tow_walk_size(&job.others),
                                tow_divide_up(call->step, job.along.length), scan_lines, &job);

    job.across = tow_walk_remove(&job.others, 0);
    job.span = tow_min(job.across.length, tow_min(call->step, tow_stage_items(job.folder.dtype)));
    const int64_t runs = tow_divide_up(job.across.length, job.span) * tow_walk_size(&job.others);
    return tow_parallel_for(&call->caller, runs,
                            tow_divide_up(call->step, job.span * job.along.length), scan_rows,
                            &job);
}
