/* The backend of every GPU. Each function is one use of the card of the array that it writes. */
#include "compute/backend.h"

#include <fenv.h>

#include "array/walk.h"
#include "device/allocation.h"
#include "device/arrays.h"

/* Exported memory that has come back has its address, and its owner's other views have handles. */
static bool may_overlap(const tow_array *a, const tow_array *b) {
    if (tow_is_handle(a->data) == tow_is_handle(b->data)) return tow_array_may_overlap(a, b);
    const tow_array *const own = tow_is_handle(a->data) ? a : b, *const other = own == a ? b : a;
    if (tow_device_is_host(other->device) || tow_array_size(own) == 0) return false;
    tow_array real = *own;
    if (tow_allocation_pin(own->data, TOW_PIN_FOR_WORK, &real.data, NULL) != TOW_OK) return true;
    tow_allocation_unpin(own->data);
    return tow_array_may_overlap(&real, other);
}

static tow_status allocate(tow_call *call, const tow_array *description, tow_array **out) {
    return tow_array_new_on(description->device, description->dtype, description->ndim,
                            description->shape, out, &call->error);
}

static tow_status copy(tow_call *call, const tow_array *to, const tow_array *from) {
    tow_work work;
    TOW_TRY(tow_work_begin(&work, to->device, &call->error));
    return tow_work_end(&work, tow_work_cast(&work, to, from));
}

static tow_status map(tow_call *call, const tow_operation *operation,
                      const tow_array *const *inputs, const tow_array *mask, const tow_array *out) {
    tow_work work;
    bool invalid;
    TOW_TRY(tow_work_begin(&work, out->device, &call->error));
    TOW_TRY(tow_work_end(&work, tow_work_map(&work, operation, inputs, mask, out, &invalid)));
    if (invalid) call->float_flags |= FE_INVALID;
    return TOW_OK;
}

/* Only a map can flag a negative power of an integer, so one runs over the powers first. */
static tow_status flag_powers(tow_call *call, const tow_operation *operation,
                              const tow_array *powers, DLDevice device) {
    if (operation->function != TOW_FN_POW || !tow_dtype_is_signed(operation->loop_operand) ||
        tow_array_size(powers) == 0)
        return TOW_OK;
    tow_array *unused;
    TOW_TRY(tow_array_new_on(device, operation->result, powers->ndim, powers->shape, &unused,
                             &call->error));
    const tow_status status =
        map(call, operation, (const tow_array *[]){powers, powers}, NULL, unused);
    tow_array_free(unused);
    return status;
}

static tow_status fold(tow_call *call, const tow_operation *operation, const tow_array *input,
                       const tow_array *totals) {
    TOW_TRY(flag_powers(call, operation, input, totals->device));
    tow_work work;
    TOW_TRY(tow_work_begin(&work, totals->device, &call->error));
    return tow_work_end(&work, tow_work_fold(&work, operation, input, totals));
}

static tow_status scan(tow_call *call, const tow_operation *operation, const tow_array *input,
                       int axis, const tow_array *out) {
    if (input->shape[axis] > 1) {
        tow_array rest = *input;
        int64_t lengths[TOW_MAX_DIMENSIONS];
        for (int i = 0; i < input->ndim; i++) lengths[i] = input->shape[i] - (i == axis);
        rest.shape = lengths;
        rest.data = (char *)input->data + input->strides[axis];
        TOW_TRY(flag_powers(call, operation, &rest, out->device));
    }
    tow_work work;
    TOW_TRY(tow_work_begin(&work, out->device, &call->error));
    return tow_work_end(&work, tow_work_scan(&work, operation, input, axis, out));
}

const tow_backend tow_card_backend = {may_overlap, allocate, copy, map, fold, scan};
