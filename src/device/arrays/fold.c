/* Lines that are too few to fill a card are cut into parts, and another launch folds the parts'
 * results. Nothing here asks how large the card is, so every card groups a sum alike. */
#include "device/arrays.h"

#include <string.h>

#include "device/arrays/describing.h"
#include "device/kernels/fold.h"

enum {
    ENOUGH_BLOCKS = 2048,
    THREAD_ITEMS = 4 * TOW_FOLD_BATCH, /* So many repay a thread's share of its team's tree. */
};

typedef struct folding {
    tow_work *work;
    bool regroups;
    bool is_along_fastest;
    tow_fold_arguments arguments;
    tow_launch launch;
} folding;

/* The first power of two that reaches `wanted`, or else `most`, which is one. */
static int32_t power_for(int64_t wanted, int32_t most) {
    return (int32_t)1 << tow_bit_width((uint64_t)tow_min(wanted, most) - 1);
}

static void form_teams(folding *self) {
    tow_fold_arguments *const plan = &self->arguments;
    plan->apart = self->is_along_fastest ? 1 : power_for(plan->lines, TOW_WARP);
    int64_t wanted = tow_divide_up(plan->length, THREAD_ITEMS);
    /* Up to a warp, more members make the loads contiguous. */
    if (self->is_along_fastest)
        wanted = tow_max(wanted, tow_min(tow_divide_up(plan->length, TOW_FOLD_BATCH), TOW_WARP));
    plan->team = self->regroups ? power_for(wanted, TOW_MOST_THREADS / plan->apart) : 1;

    const int32_t seats = power_for(plan->lines, TOW_MOST_THREADS / plan->team);
    self->launch.threads = tow_threads_for((int64_t)seats * plan->team);
    const int64_t groups = tow_divide_up(plan->lines, self->launch.threads / plan->team);
    const int64_t turns = tow_divide_up(plan->length, plan->team);
    const int64_t parts =
        self->regroups ? tow_min(ENOUGH_BLOCKS / groups, turns / THREAD_ITEMS) : 1;
    plan->share = tow_divide_up(turns, tow_max(parts, 1)) * plan->team;
    plan->parts = (int32_t)tow_divide_up(plan->length, plan->share);
    self->launch.blocks = groups * plan->parts;
}

/* Makes the parts' results the input. */
static void take_partials(folding *self, int64_t width) {
    tow_fold_arguments *const plan = &self->arguments;
    tow_axis *const kept = plan->axes + 1;
    memmove(kept, plan->axes + plan->folded_axes, (size_t)plan->kept_axes * sizeof *kept);
    int64_t stride = width;
    for (int i = 0; i < plan->kept_axes; stride *= kept[i++].length)
        kept[i].strides[TOW_FOLD_INPUT] = stride;
    plan->axes[0] = tow_axis_of((tow_walk_axis){plan->parts, {[TOW_FOLD_INPUT] = stride}});
    plan->folded_axes = 1;
    plan->input = plan->partials;
    plan->length = plan->parts;
    self->is_along_fastest = plan->lines == 1;

    int32_t *const choices = self->launch.choices;
    choices[TOW_FOLD_FORM] = choices[TOW_CHOSEN_LOOP];
    if (choices[TOW_FOLD_GOAL] == TOW_FOLD_PLACE) choices[TOW_FOLD_GOAL] = TOW_FOLD_CANDIDATES;
}

static void split_axes(folding *self, const tow_array *input, const tow_array *results) {
    tow_fold_arguments *const plan = &self->arguments;
    tow_walk kept, folded = {.ndim = 0};
    tow_walk_init(&kept, (const tow_array *[]){input, results}, 2, 1);
    self->is_along_fastest = kept.ndim == 0 || kept.axes[0].strides[TOW_FOLD_RESULTS] == 0;
    for (int axis = 0; axis < kept.ndim;) {
        if (kept.axes[axis].strides[TOW_FOLD_RESULTS] == 0)
            folded.axes[folded.ndim++] = tow_walk_remove(&kept, axis);
        else
            axis++;
    }
    plan->length = tow_walk_size(&folded);
    plan->lines = tow_walk_size(&kept);
    plan->folded_axes = tow_axes_of(&folded, plan->axes);
    plan->kept_axes = tow_axes_of(&kept, plan->axes + plan->folded_axes);
}

static tow_status fold(tow_work *work, tow_function function, tow_dtype loop, tow_fold_goal goal,
                       const tow_array *input, const tow_array *results) {
    if (tow_array_size(input) == 0) return TOW_OK;
    folding self = {work, tow_function_regroups(function),
                    .launch = {.kernel = &tow_kernel_fold, .arguments = &self.arguments}};
    tow_fold_arguments *const plan = &self.arguments;
    int32_t *const choices = self.launch.choices;
    choices[TOW_CHOSEN_FUNCTION] = (int32_t)function;
    choices[TOW_CHOSEN_LOOP] = loop;
    choices[TOW_FOLD_GOAL] = (int32_t)goal;
    TOW_TRY(tow_work_describe(work, input, &plan->input, &choices[TOW_FOLD_FORM]));
    TOW_TRY(tow_work_describe(work, results, &plan->results, &(int32_t){0}));
    split_axes(&self, input, results);

    for (const int64_t width = tow_dtype_width(loop);; take_partials(&self, width)) {
        form_teams(&self);
        void *partials = NULL;
        if (plan->parts > 1)
            TOW_TRY(tow_work_scratch(work, plan->parts * plan->lines * width, &partials));
        plan->partials = partials;
        choices[TOW_FOLD_AXES] = tow_axes_choose(plan->folded_axes);
        TOW_TRY(tow_work_launch(work, &self.launch));
        if (!partials) return TOW_OK;
    }
}

tow_status tow_work_fold(tow_work *work, const tow_operation *operation, const tow_array *input,
                         const tow_array *totals) {
    return fold(work, operation->function, operation->loop_operand, TOW_FOLD_TOTAL, input, totals);
}

tow_status tow_work_find_extreme(tow_work *work, tow_function function, const tow_array *input,
                                 int axis, tow_array **out) {
    int64_t shape[TOW_MAX_DIMENSIONS];
    for (int i = 0; i < input->ndim; i++) shape[i] = i == axis ? 1 : input->shape[i];
    tow_array *places;
    TOW_TRY(tow_array_new_on(work->device, TOW_I64, input->ndim, shape, &places, work->error));
    return tow_array_deliver(fold(work, function, TOW_C128, TOW_FOLD_PLACE, input, places), places,
                             out);
}
