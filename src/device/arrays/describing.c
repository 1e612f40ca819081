#include "device/arrays/describing.h"

#include <string.h>

_Static_assert((int)TOW_AXIS_ARRAYS == (int)TOW_WALK_ARRAYS, "a walk's axes become a kernel's");
_Static_assert(TOW_DTYPES - 1 <= TOW_FORM_DTYPE, "a form holds any dtype");

tow_status tow_work_describe(tow_work *work, const tow_array *array, char **address,
                             int32_t *form) {
    void *first;
    TOW_TRY(tow_work_use(work, array, &first));
    uint64_t bits = (uintptr_t)first;
    for (int axis = 0; axis < array->ndim; axis++)
        if (array->shape[axis] > 1) bits |= (uint64_t)array->strides[axis];
    const bool is_aligned = bits % (uint64_t)tow_dtype_width(array->dtype) == 0;
    *address = first;
    *form = (int32_t)array->dtype | (is_aligned ? 0 : TOW_FORM_UNALIGNED);
    return TOW_OK;
}

int32_t tow_form_of_bits(int32_t form) {
    const tow_dtype dtype = tow_form_dtype(form);
    if (dtype == TOW_C128) return form;
    return (form & ~TOW_FORM_DTYPE) | tow_dtype_find(TOW_KIND_UNSIGNED, tow_dtype_width(dtype));
}

tow_axis tow_axis_of(tow_walk_axis axis) {
    const uint64_t length = (uint64_t)axis.length;
    const unsigned __int128 power = (unsigned __int128)1 << (64 + tow_bit_width(length - 1));
    tow_axis made = {.length = axis.length, .inverse = (uint64_t)(power / length + 1)};
    memcpy(made.strides, axis.strides, sizeof made.strides);
    return made;
}

int32_t tow_axes_of(const tow_walk *walk, tow_axis *axes) {
    if (walk->ndim == 0) axes[0] = tow_axis_of((tow_walk_axis){.length = 1});
    for (int i = 0; i < walk->ndim; i++) axes[i] = tow_axis_of(walk->axes[i]);
    return walk->ndim ? walk->ndim : 1;
}
