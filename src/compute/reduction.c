/* A reduction sets its totals to where they start, and has the backend fold the items into them. */
#include <math.h>

#include "array/walk.h"
#include "compute/compute.h"

typedef struct reduction {
    tow_call *call;
    const tow_operation *operation;
    const tow_backend *backend;
    const tow_array *input;
    tow_reducing how;
    tow_array totals; /* With an axis of one item for each that is reduced. */
    int64_t shape[TOW_MAX_DIMENSIONS];
    int64_t strides[TOW_MAX_DIMENSIONS];
} reduction;

static bool is_reduced(const reduction *self, int axis) {
    return self->how.axes >> axis & 1;
}

static tow_status allocate_totals(reduction *self, DLDevice device, tow_array **out) {
    const tow_array *const input = self->input;
    tow_array kept = {.shape = self->shape,
                      .strides = self->strides,
                      .dtype = self->operation->loop_result,
                      .device = device};
    for (int axis = 0; axis < input->ndim; axis++) {
        if (is_reduced(self, axis) && !self->how.keeps_axes) continue;
        self->shape[kept.ndim] = is_reduced(self, axis) ? 1 : input->shape[axis];
        self->strides[kept.ndim++] = input->strides[axis];
    }
    TOW_TRY(self->backend->allocate(self->call, &kept, out));
    tow_array_lay_out(*out, (const tow_array *[]){&kept}, 1);

    self->totals = **out;
    self->totals.ndim = input->ndim;
    self->totals.shape = self->shape;
    self->totals.strides = self->strides;
    for (int axis = 0, own = 0; axis < input->ndim; axis++) {
        const bool is_gone = is_reduced(self, axis) && !self->how.keeps_axes;
        self->shape[axis] = is_gone ? 1 : (*out)->shape[own];
        self->strides[axis] = is_gone ? 0 : (*out)->strides[own++];
    }
    return TOW_OK;
}

static tow_array identity_of(unsigned traits) {
    static const int8_t zero = 0, one = 1, ones = -1;
    static const double lowest = -INFINITY;
    if (traits & TOW_FROM_LOWEST) return tow_scalar_array(&lowest, TOW_F64);
    if (traits & TOW_FROM_ONES) return tow_scalar_array(&ones, TOW_I8);
    return tow_scalar_array(traits & TOW_FROM_ONE ? &one : &zero, TOW_I8);
}

/* For a function with no identity. */
static tow_status fold_from_first(const reduction *self) {
    const tow_function_facts *const facts = &tow_functions[self->operation->function];
    tow_array items = *self->input;
    for (int axis = 0; axis < items.ndim; axis++)
        if (is_reduced(self, axis) && items.shape[axis] == 0)
            return TOW_REFUSE(&self->call->error,
                              "%s has no identity, so it cannot reduce a zero-size axis",
                              facts->name);
    if (tow_array_size(&items) == 0) return TOW_OK;
    items.shape = self->totals.shape;
    TOW_TRY(self->backend->copy(self->call, &self->totals, &items));
    if (!self->how.axes) return TOW_OK;

    tow_shape rest = {items.ndim, {0}};
    for (int axis = 0; axis < items.ndim; axis++) {
        const bool skips_first = is_reduced(self, axis) && !(facts->traits & TOW_SELECTS);
        rest.lengths[axis] = self->input->shape[axis] - skips_first;
        if (skips_first && rest.lengths[axis])
            items.data = (char *)items.data + items.strides[axis];
    }
    items.shape = rest.lengths;
    return self->backend->fold(self->call, self->operation, &items, &self->totals);
}

static tow_status fold_all(const reduction *self) {
    const unsigned traits = tow_functions[self->operation->function].traits;
    if (!self->how.initial && !(traits & TOW_HAS_IDENTITY)) return fold_from_first(self);
    const tow_array start = self->how.initial ? *self->how.initial : identity_of(traits);
    TOW_TRY(self->backend->copy(self->call, &self->totals, &start));
    return self->backend->fold(self->call, self->operation, self->input, &self->totals);
}

static tow_status check_input(tow_call *call, const tow_operation *operation,
                              const tow_array *input) {
    if (tow_dtype_kind(input->dtype) != TOW_KIND_COMPLEX || operation->operand == TOW_BOOL ||
        tow_dtype_kind(operation->operand) == TOW_KIND_COMPLEX)
        return TOW_OK;
    return TOW_DECLINE(&call->error, "a total of %s would drop the imaginary parts",
                       tow_dtype_name(operation->operand));
}

tow_status tow_compute_reduce(tow_call *call, const tow_operation *operation,
                              const tow_array *input, tow_reducing how, tow_array **out) {
    const tow_function_facts *const facts = &tow_functions[operation->function];
    TOW_TRY(check_input(call, operation, input));
    if (how.axes & (how.axes - 1) && !(facts->traits & (TOW_HAS_IDENTITY | TOW_SELECTS)))
        return TOW_REFUSE(&call->error, "%s is not reorderable, so it reduces one axis at most",
                          facts->name);
    if (how.initial && how.initial->ndim > 0)
        return TOW_REFUSE(&call->error, "the initial value must be one number");
    tow_site site;
    TOW_TRY(tow_site_of(call, (const tow_array *[]){input, how.initial}, 2, &site));
    reduction self; /* Large, and set a field at a time for the sake of small arrays. */
    self.call = call;
    self.operation = operation;
    self.backend = site.backend;
    self.input = input;
    self.how = how;
    tow_array *totals;
    TOW_TRY(allocate_totals(&self, site.device, &totals));
    tow_status status = fold_all(&self);
    if (status == TOW_OK) status = tow_compute_check_flags(call, operation);
    if (status != TOW_OK || totals->dtype == operation->result)
        return tow_array_deliver(status, totals, out);
    status = tow_compute_copy(call, totals, operation->result, true, out);
    tow_array_free(totals);
    return status;
}

tow_status tow_compute_scan(tow_call *call, const tow_operation *operation, const tow_array *input,
                            int axis, tow_array **out) {
    TOW_TRY(check_input(call, operation, input));
    tow_site site;
    TOW_TRY(tow_site_of(call, &input, 1, &site));
    const tow_array description = {.shape = input->shape,
                                   .ndim = input->ndim,
                                   .dtype = operation->result,
                                   .device = site.device};
    tow_array *result;
    TOW_TRY(site.backend->allocate(call, &description, &result));
    tow_array_lay_out(result, &input, 1);
    tow_status status = site.backend->scan(call, operation, input, axis, result);
    if (status == TOW_OK) status = tow_compute_check_flags(call, operation);
    return tow_array_deliver(status, result, out);
}
