/* The functions of towpath/compute.h: each checks its name and axes, and makes a call of its own.
 */
#include "towpath/compute.h"

#include "compute/compute.h"

static tow_status find_function(const char *name, tow_function *function, tow_error *error) {
    if (!name) return TOW_REFUSE(error, "the function's name is NULL");
    *function = tow_function_find(name);
    if (*function < TOW_FUNCTIONS) return TOW_OK;
    return TOW_REFUSE(error, "there is no element-wise function named '%s'", name);
}

static tow_status plan_fold(const char *name, const tow_array *input, tow_operation *operation,
                            tow_error *error) {
    tow_function function;
    TOW_TRY(find_function(name, &function, error));
    return tow_operation_plan_fold(function, input->dtype, TOW_ANY_DTYPE, operation, error);
}

static tow_status find_axis(const tow_array *input, int32_t given, int *axis, tow_error *error) {
    if (given < -input->ndim || given >= input->ndim)
        return TOW_REFUSE(error, "an array of %d dimensions has no axis %d", input->ndim, given);
    *axis = given < 0 ? given + input->ndim : given;
    return TOW_OK;
}

tow_status tow_array_map(const char *function, const tow_array *const *inputs, int32_t input_count,
                         tow_array **out, tow_error *error) {
    tow_function found;
    TOW_TRY(find_function(function, &found, error));
    if (input_count != tow_function_arity(found))
        return TOW_REFUSE(error, "%s takes %d inputs, not %d", function, tow_function_arity(found),
                          input_count);
    const int conditions = tow_functions[found].form == TOW_CHOICE;
    tow_dtype dtypes[TOW_MOST_INPUTS];
    for (int i = conditions; i < input_count; i++) dtypes[i - conditions] = inputs[i]->dtype;
    tow_operation operation;
    TOW_TRY(tow_operation_plan(found, dtypes, input_count - conditions, &operation, error));
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_compute_map(&call, &operation, inputs, NULL, out), error);
}

tow_status tow_array_reduce(const char *function, const tow_array *input, const int32_t *axes,
                            int32_t axis_count, tow_array **out, tow_error *error) {
    tow_operation operation;
    TOW_TRY(plan_fold(function, input, &operation, error));
    tow_reducing how = {0};
    for (int32_t i = 0; i < (axes ? axis_count : input->ndim); i++) {
        int axis;
        TOW_TRY(find_axis(input, axes ? axes[i] : i, &axis, error));
        if (how.axes >> axis & 1) return TOW_REFUSE(error, "axis %d is named twice", axis);
        how.axes |= UINT64_C(1) << axis;
    }
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_compute_reduce(&call, &operation, input, how, out), error);
}

tow_status tow_array_scan(const char *function, const tow_array *input, int32_t axis,
                          tow_array **out, tow_error *error) {
    tow_operation operation;
    int found;
    TOW_TRY(plan_fold(function, input, &operation, error));
    TOW_TRY(find_axis(input, axis, &found, error));
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_compute_scan(&call, &operation, input, found, out), error);
}
