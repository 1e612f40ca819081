#include "array/array.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integer.h"

typedef struct storage {
    tow_array array;
    int64_t extents[]; /* The shape, and then the strides. */
} storage;

tow_status tow_array_check_dtype(tow_dtype dtype, tow_error *error) {
    if (tow_dtype_is_number(dtype)) return TOW_OK;
    return TOW_REFUSE(error, "%d is not a dtype that an array can have", (int)dtype);
}

tow_status tow_array_check_ndim(int64_t ndim, tow_error *error) {
    if (ndim >= 0 && ndim <= TOW_MAX_DIMENSIONS) return TOW_OK;
    return TOW_REFUSE(error, "an array has from 0 to %d dimensions, not %" PRId64,
                      TOW_MAX_DIMENSIONS, ndim);
}

/* An axis of no items does not excuse the others from fitting, since they still give strides. */
tow_status tow_array_measure(const tow_array *array, int64_t *bytes, tow_error *error) {
    TOW_TRY(tow_array_check_dtype(array->dtype, error));
    TOW_TRY(tow_array_check_ndim(array->ndim, error));
    if (array->ndim > 0 && !array->shape) return TOW_REFUSE(error, "the array's shape is NULL");
    int64_t product = tow_dtype_width(array->dtype);
    bool empty = false;
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t length = array->shape[axis];
        if (length < 0)
            return TOW_REFUSE(error, "the array's shape is negative: %" PRId64 " along axis %d",
                              length, axis);
        if (!tow_multiply(product, tow_max(length, 1), &product))
            return TOW_REFUSE(error, "the array's shape is too large: its size overflows 64 bits");
        empty |= length == 0;
    }
    *bytes = empty ? 0 : product;
    return TOW_OK;
}

/* For an array with items. Whether all of their bytes have addresses. */
static bool is_addressable(const tow_array *array) {
    int64_t below = 0, above = tow_dtype_width(array->dtype), span = 0;
    for (int axis = 0; axis < array->ndim; axis++) {
        int64_t reach;
        if (!tow_multiply(array->strides[axis], array->shape[axis] - 1, &reach)) return false;
        int64_t *const side = reach < 0 ? &below : &above;
        if (!tow_add(*side, reach, side)) return false;
    }
    const uintptr_t first = (uintptr_t)array->data;
    return !__builtin_sub_overflow(above, below, &span) && first >= (uintptr_t)-below &&
           first <= UINTPTR_MAX - (uintptr_t)above;
}

static tow_status check_memory(const tow_array *array, int64_t bytes, tow_error *error) {
    if (bytes == 0) return TOW_OK;
    if (!array->data) return TOW_REFUSE(error, "the array has items, but its data pointer is NULL");
    if (is_addressable(array)) return TOW_OK;
    return TOW_REFUSE(error, "the array's strides overflow the address space");
}

tow_status tow_array_view(const tow_array *description, tow_array **out, tow_error *error) {
    int64_t bytes;
    TOW_TRY(tow_array_measure(description, &bytes, error));
    const int ndim = description->ndim;
    storage *const self = malloc(sizeof *self + 2 * (size_t)ndim * sizeof *self->extents);
    if (!self) return TOW_LACK_MEMORY(error);

    /* An empty array's strides lead nowhere, so nothing would bound them. */
    const int64_t *const given = bytes ? description->strides : NULL;
    int64_t *const shape = self->extents, *const strides = shape + ndim;
    int64_t step = tow_dtype_width(description->dtype);
    for (int axis = ndim - 1; axis >= 0; axis--) {
        shape[axis] = description->shape[axis];
        strides[axis] = given ? given[axis] : step;
        step *= tow_max(shape[axis], 1);
    }
    self->array = *description;
    self->array.shape = shape;
    self->array.strides = strides;

    const tow_status status = check_memory(&self->array, bytes, error);
    if (status != TOW_OK) {
        free(self);
        return status;
    }
    if (description->owner) tow_buffer_retain(description->owner);
    *out = &self->array;
    return TOW_OK;
}

/* Takes over the reference to `owner`, which is NULL if there was no memory for it. */
static tow_status view_of(tow_array description, tow_buffer *owner, tow_array **out,
                          tow_error *error) {
    if (!owner) return TOW_LACK_MEMORY(error);
    description.owner = NULL;
    const tow_status status = tow_array_view(&description, out, error);
    if (status == TOW_OK)
        (*out)->owner = owner;
    else
        tow_buffer_release(owner);
    return status;
}

tow_status tow_array_new(tow_dtype dtype, int32_t ndim, const int64_t *shape, tow_array **out,
                         tow_error *error) {
    tow_array description = {.shape = shape, .ndim = ndim, .dtype = dtype, .device = TOW_CPU};
    int64_t bytes;
    TOW_TRY(tow_array_measure(&description, &bytes, error));
    tow_buffer *const owner = tow_buffer_new(bytes);
    if (!owner) {
        tow_error_set(error, "no memory for an array of %" PRId64 " bytes", bytes);
        return TOW_NO_MEMORY;
    }
    description.data = owner->data;
    return view_of(description, owner, out, error);
}

tow_status tow_array_wrap(const tow_array *description, tow_release_fn *release, void *context,
                          tow_array **out, tow_error *error) {
    return view_of(*description, tow_buffer_guard(release, context), out, error);
}

void tow_array_free(tow_array *array) {
    if (array) tow_buffer_release(array->owner);
    free(array);
}

int64_t tow_array_size(const tow_array *array) {
    int64_t size = 1;
    for (int axis = 0; axis < array->ndim; axis++) size *= array->shape[axis];
    return size;
}

/* Whether the items lie side by side, with the axes from `first` by `direction` ever slower. */
static bool is_in_order(const tow_array *array, int first, int direction) {
    int64_t step = tow_dtype_width(array->dtype);
    for (int axis = first; axis >= 0 && axis < array->ndim; axis += direction) {
        if (array->shape[axis] > 1 && array->strides[axis] != step) return false;
        step *= array->shape[axis];
    }
    return true;
}

/* Follows the axes from the fastest, each of which starts where those before it end. */
static bool is_dense(const tow_array *array, int64_t size) {
    const int64_t width = tow_dtype_width(array->dtype);
    for (int64_t covered = 1; covered < size;) {
        int axis = 0;
        while (axis < array->ndim &&
               (array->shape[axis] == 1 || array->strides[axis] != covered * width))
            axis++;
        if (axis == array->ndim) return false;
        covered *= array->shape[axis];
    }
    return true;
}

unsigned tow_array_traits(const tow_array *array) {
    const int64_t size = tow_array_size(array), width = tow_dtype_width(array->dtype);
    const uintptr_t address = size ? (uintptr_t)array->data : 0;
    unsigned traits = TOW_FORWARD | TOW_WHOLE_STEPS;
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] <= 1) continue;
        if (array->strides[axis] < 0) traits &= ~(unsigned)TOW_FORWARD;
        if (array->strides[axis] & (width - 1)) traits &= ~(unsigned)TOW_WHOLE_STEPS;
    }
    if (size == 0 || is_in_order(array, array->ndim - 1, -1)) traits |= TOW_C_ORDER;
    if (size == 0 || is_in_order(array, 0, 1)) traits |= TOW_FORTRAN_ORDER;
    if (is_dense(array, size)) traits |= TOW_DENSE;
    if ((address & (uintptr_t)(width - 1)) == 0) traits |= TOW_ALIGNED;
    if (address % TOW_BUFFER_ALIGNMENT == 0) traits |= TOW_LINE_ALIGNED;
    if (!array->readonly) traits |= TOW_WRITABLE;
    if (tow_device_is_host(array->device)) traits |= TOW_ON_HOST;
    return traits;
}
