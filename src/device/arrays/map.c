/* Plans the launches of kernels/map.c, for a function of the table or for a cast alone. */
#include "device/arrays.h"

#include "device/arrays/describing.h"
#include "device/kernels/map.h"

_Static_assert((int)TOW_MAP_FORMS + TOW_MAP_ARRAYS <= TOW_CHOICES, "each array has a choice");

typedef struct mapping {
    tow_work *work;
    const tow_array *arrays[TOW_MAP_ARRAYS];
    tow_map_arguments arguments;
    tow_launch launch;
} mapping;

static int32_t *form_of(mapping *self, int array) {
    return &self->launch.choices[TOW_MAP_FORMS + array];
}

/* A number on the host is cast to `dtype` there, and travels with the launch. */
static tow_status add_array(mapping *self, int slot, const tow_array *array, tow_dtype dtype) {
    self->arrays[slot] = array;
    if (slot == TOW_MAP_OUT || array->ndim > 0 || !tow_device_is_host(array->device))
        return tow_work_describe(self->work, array, &self->arguments.arrays[slot],
                                 form_of(self, slot));
    tow_run_copy(tow_run_of(&self->arguments.constants[slot], dtype),
                 tow_run_of(array->data, array->dtype), 1);
    *form_of(self, slot) = TOW_FORM_CONSTANT;
    return TOW_OK;
}

static tow_status begin(mapping *self, tow_work *work, const tow_array *out) {
    static const tow_array missing = {.ndim = 0};
    *self = (mapping){.work = work,
                      .launch = {.kernel = &tow_kernel_map, .arguments = &self->arguments}};
    for (int i = TOW_MAP_INPUTS; i < TOW_MAP_ARRAYS; i++) {
        self->arrays[i] = &missing;
        *form_of(self, i) = TOW_FORM_CONSTANT;
    }
    *form_of(self, TOW_MAP_MASK) |= TOW_MAP_ALL;
    self->arguments.count = tow_array_size(out);
    return add_array(self, TOW_MAP_OUT, out, out->dtype);
}

/* Items are taken in the order of the result's memory. */
static void find_axes(mapping *self) {
    tow_walk walk;
    tow_walk_init(&walk, self->arrays, TOW_MAP_ARRAYS, 1);
    self->arguments.axis_count = tow_axes_of(&walk, self->arguments.axes);
}

static tow_status launch(mapping *self, tow_function function, tow_dtype loop, tow_dtype result) {
    tow_launch *const launch = &self->launch;
    launch->choices[TOW_CHOSEN_FUNCTION] = (int32_t)function;
    launch->choices[TOW_CHOSEN_LOOP] = loop;
    launch->choices[TOW_MAP_RESULT] = result;
    launch->choices[TOW_MAP_AXES] = tow_axes_choose(self->arguments.axis_count);
    const int64_t batches = tow_divide_up(self->arguments.count, TOW_MAP_BATCH);
    launch->threads = tow_threads_for(batches);
    launch->blocks = tow_divide_up(batches, launch->threads);
    return tow_work_launch(self->work, launch);
}

static bool is_contiguous(const mapping *self, int array) {
    const tow_map_arguments *const arguments = &self->arguments;
    const int64_t width = tow_dtype_width(self->arrays[array]->dtype);
    return arguments->count == 1 ||
           (arguments->axis_count == 1 && arguments->axes[0].strides[array] == width);
}

tow_status tow_work_cast(tow_work *work, const tow_array *to, const tow_array *from) {
    mapping self;
    TOW_TRY(begin(&self, work, to));
    TOW_TRY(add_array(&self, TOW_MAP_INPUTS, from, to->dtype));
    if (self.arguments.count == 0) return TOW_OK;
    find_axes(&self);

    /* The driver copies and clears contiguous memory, with nothing to compile. */
    int32_t *const source = form_of(&self, TOW_MAP_INPUTS), *const out =
                                                                form_of(&self, TOW_MAP_OUT);
    const bool is_constant = *source == TOW_FORM_CONSTANT, is_move = from->dtype == to->dtype;
    const tow_words constant = self.arguments.constants[TOW_MAP_INPUTS].words;
    char *const *const addresses = self.arguments.arrays;
    if (is_contiguous(&self, TOW_MAP_OUT)) {
        if (is_constant && !(constant.low | constant.high))
            return tow_work_fill(work, addresses[TOW_MAP_OUT], 0, tow_array_bytes(to));
        if (!is_constant && is_move && is_contiguous(&self, TOW_MAP_INPUTS))
            return tow_work_copy(work, addresses[TOW_MAP_OUT], addresses[TOW_MAP_INPUTS],
                                 tow_array_bytes(to));
    }
    if (is_constant || is_move) *out = tow_form_of_bits(*out);
    if (!is_constant && is_move) *source = tow_form_of_bits(*source);
    return launch(&self, TOW_FUNCTIONS, tow_form_dtype(*out), tow_form_dtype(*out));
}

static bool may_be_invalid(const tow_operation *operation, const tow_array *const *inputs) {
    if (operation->function != TOW_FN_POW || !tow_dtype_is_signed(operation->loop_operand))
        return false;
    const tow_array *const power = inputs[1];
    if (!tow_device_is_host(power->device)) return tow_dtype_is_signed(power->dtype);
    int64_t value = 0;
    tow_run_copy(tow_run_of(&value, TOW_I64), tow_run_of(power->data, power->dtype), 1);
    return value < 0;
}

tow_status tow_work_map(tow_work *work, const tow_operation *operation,
                        const tow_array *const *inputs, const tow_array *mask, const tow_array *out,
                        bool *invalid) {
    mapping self;
    *invalid = false;
    TOW_TRY(begin(&self, work, out));
    for (int i = 0; i < tow_function_arity(operation->function); i++)
        TOW_TRY(add_array(&self, TOW_MAP_INPUTS + i, inputs[i], tow_operation_input(operation, i)));
    if (mask) TOW_TRY(add_array(&self, TOW_MAP_MASK, mask, TOW_BOOL));
    if (self.arguments.count == 0) return TOW_OK;
    find_axes(&self);

    uint64_t found = 0;
    void *flag = NULL;
    if (may_be_invalid(operation, inputs)) {
        TOW_TRY(tow_work_scratch(work, sizeof found, &flag));
        TOW_TRY(tow_work_fill(work, flag, 0, sizeof found));
    }
    self.arguments.invalid = flag;
    TOW_TRY(launch(&self, operation->function, operation->loop_operand, operation->loop_result));
    if (flag) TOW_TRY(tow_work_download(work, &found, flag, sizeof found));
    *invalid = found != 0;
    return TOW_OK;
}
