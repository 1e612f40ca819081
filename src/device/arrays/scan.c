/* Plans a scan: a thread for each line, or blocks that share a long one in tiles. */
#include "device/arrays.h"

#include <stdlib.h>

#include "device/arrays/describing.h"
#include "device/kernels/scan.h"

enum {
    ENOUGH_LINES = 1 << 13,       /* So many keep a card busy with a thread each. */
    SHORTEST_TILE = 4 * TOW_WARP, /* Fewer items do not repay a block. */
};

static void find_axes(tow_scan_arguments *plan, const tow_array *input, int axis,
                      const tow_array *out) {
    int64_t shape[TOW_MAX_DIMENSIONS];
    for (int i = 0; i < input->ndim; i++) shape[i] = i == axis ? 1 : input->shape[i];
    tow_array firsts = *input;
    firsts.shape = shape;
    tow_walk others;
    tow_walk_init(&others, (const tow_array *[]){&firsts, out}, 2, 2);
    plan->lines = tow_walk_size(&others);
    plan->axis_count = tow_axes_of(&others, plan->axes);
    plan->along = tow_axis_of(
        (tow_walk_axis){input->shape[axis], {input->strides[axis], out->strides[axis]}});
}

/* A thread for each line is best where lines are short, or lie side by side in great numbers. */
static bool suits_tiles(const tow_scan_arguments *plan) {
    const bool is_along_fastest =
        llabs(plan->along.strides[TOW_SCAN_OUT]) <= llabs(plan->axes[0].strides[TOW_SCAN_OUT]);
    return plan->along.length >= SHORTEST_TILE && (is_along_fastest || plan->lines < ENOUGH_LINES);
}

static tow_status cut_into_tiles(tow_work *work, tow_dtype loop, tow_scan_arguments *plan,
                                 tow_launch *launch) {
    const int64_t batches = tow_divide_up(plan->along.length, tow_scan_batch(loop));
    launch->kernel = &tow_kernel_scan_tiles;
    launch->threads = tow_threads_for(batches);
    plan->tiles = tow_divide_up(batches, launch->threads);
    launch->blocks = plan->lines * plan->tiles;
    if (plan->tiles == 1) return TOW_OK;

    const int64_t words = 1 + 2 * launch->blocks * tow_scan_record_words(loop);
    const int64_t size = words * (int64_t)sizeof(uint64_t);
    void *scratch;
    TOW_TRY(tow_work_scratch(work, size, &scratch));
    plan->started = scratch;
    plan->records = plan->started + 1;
    return tow_work_fill(work, scratch, 0, size);
}

tow_status tow_work_scan(tow_work *work, const tow_operation *operation, const tow_array *input,
                         int axis, const tow_array *out) {
    if (tow_array_size(input) == 0) return TOW_OK;
    tow_scan_arguments plan = {.tiles = 1};
    find_axes(&plan, input, axis, out);
    tow_launch launch = tow_work_spread(work, &tow_kernel_scan_lines, &plan, plan.lines);
    int32_t *const forms = launch.choices + TOW_SCAN_FORMS;
    launch.choices[TOW_CHOSEN_FUNCTION] = (int32_t)operation->function;
    launch.choices[TOW_CHOSEN_LOOP] = operation->loop_operand;
    TOW_TRY(tow_work_describe(work, input, &plan.input, &forms[TOW_SCAN_INPUT]));
    TOW_TRY(tow_work_describe(work, out, &plan.out, &forms[TOW_SCAN_OUT]));
    if (tow_function_regroups(operation->function) && suits_tiles(&plan))
        TOW_TRY(cut_into_tiles(work, operation->loop_operand, &plan, &launch));
    return tow_work_launch(work, &launch);
}
