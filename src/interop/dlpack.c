/* Arrays to and from DLPack's tensors. */
#include <inttypes.h>
#include <stdlib.h>

#include "array/array.h"
#include "base/integer.h"

static DLDataType type_of(tow_dtype dtype) {
    static const uint8_t codes[] = {
        [TOW_KIND_BOOL] = kDLBool,   [TOW_KIND_SIGNED] = kDLInt,      [TOW_KIND_UNSIGNED] = kDLUInt,
        [TOW_KIND_FLOAT] = kDLFloat, [TOW_KIND_COMPLEX] = kDLComplex,
    };
    const uint8_t code = dtype == TOW_BF16 ? kDLBfloat : codes[tow_dtype_kind(dtype)];
    return (DLDataType){code, (uint8_t)(8 * tow_dtype_width(dtype)), 1};
}

static tow_status find_dtype(DLDataType type, tow_dtype *out, tow_error *error) {
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128 && type.lanes == 1; dtype++) {
        if (dtype == TOW_TEXT || type_of(dtype).bits != type.bits ||
            type_of(dtype).code != type.code)
            continue;
        *out = dtype;
        return TOW_OK;
    }
    if (type.code >= kDLFloat8_e3m4 && type.code <= kDLFloat4_e2m1fn)
        return TOW_REFUSE(error, "the dtype is a float of 8 bits or fewer: cast to a wider one");
    return TOW_REFUSE(error, "unknown DLPack dtype: code %d, with %d bits and %d lanes", type.code,
                      type.bits, type.lanes);
}

/* On other devices `data` may be a handle, to which no offset can be added. */
static bool has_addresses(DLDevice device) {
    return tow_device_is_host(device) || tow_device_is_gpu(device) ||
           device.device_type == kDLROCM || device.device_type == kDLOneAPI;
}

static tow_status find_first_item(const DLTensor *tensor, void **first, tow_error *error) {
    *first = tensor->data;
    if (!tensor->data || tensor->byte_offset == 0) return TOW_OK;
    if (!has_addresses(tensor->device))
        return TOW_REFUSE(error, "towpath cannot apply a byte_offset on DLPack device type %d",
                          (int)tensor->device.device_type);
    if (tensor->byte_offset > INT64_MAX || tensor->byte_offset > UINTPTR_MAX - (uintptr_t)*first)
        return TOW_REFUSE(error, "the tensor's byte_offset overflows the address space");
    *first = (char *)tensor->data + tensor->byte_offset;
    return TOW_OK;
}

static tow_status view_tensor(const DLTensor *tensor, bool readonly, tow_buffer *owner,
                              tow_array **out, tow_error *error) {
    int64_t strides[TOW_MAX_DIMENSIONS];
    tow_array array = {.shape = tensor->shape,
                       .strides = tensor->strides ? strides : NULL,
                       .ndim = tensor->ndim,
                       .device = tensor->device.device_type == kDLCPU ? TOW_CPU : tensor->device,
                       .readonly = readonly,
                       .owner = owner};
    if ((int)array.device.device_type < kDLCPU || array.device.device_id < 0)
        return TOW_REFUSE(error, "unknown DLPack device: type %d, number %" PRId32,
                          (int)array.device.device_type, array.device.device_id);
    TOW_TRY(tow_array_check_ndim(tensor->ndim, error));
    TOW_TRY(find_dtype(tensor->dtype, &array.dtype, error));
    TOW_TRY(find_first_item(tensor, &array.data, error));
    for (int axis = 0; tensor->strides && axis < tensor->ndim; axis++)
        if (!tow_multiply(tensor->strides[axis], tow_dtype_width(array.dtype), &strides[axis]))
            return TOW_REFUSE(error, "the array's strides overflow the address space");
    return tow_array_view(&array, out, error);
}

static void delete_versioned(void *context) {
    struct DLManagedTensorVersioned *const tensor = context;
    if (tensor->deleter) tensor->deleter(tensor);
}

static void delete_legacy(void *context) {
    DLManagedTensor *const tensor = context;
    if (tensor->deleter) tensor->deleter(tensor);
}

tow_status tow_array_from_dlpack(struct DLManagedTensorVersioned *tensor, tow_array **out,
                                 tow_error *error) {
    tow_buffer *const owner = tow_buffer_guard(delete_versioned, tensor);
    if (!owner) return TOW_LACK_MEMORY(error);
    const DLPackVersion version = tensor->version;
    const bool readonly = tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY;
    const tow_status status =
        version.major == DLPACK_MAJOR_VERSION
            ? view_tensor(&tensor->dl_tensor, readonly, owner, out, error)
            : TOW_REFUSE(error,
                         "unknown DLPack version %" PRIu32 ".%" PRIu32 ": towpath reads %d.x",
                         version.major, version.minor, DLPACK_MAJOR_VERSION);
    tow_buffer_release(owner);
    return status;
}

tow_status tow_array_from_legacy_dlpack(DLManagedTensor *tensor, tow_array **out,
                                        tow_error *error) {
    tow_buffer *const owner = tow_buffer_guard(delete_legacy, tensor);
    if (!owner) return TOW_LACK_MEMORY(error);
    const tow_status status = view_tensor(&tensor->dl_tensor, false, owner, out, error);
    tow_buffer_release(owner);
    return status;
}

/* One allocation holds an exported tensor and all that it points to. */
typedef struct export {
    union {
        struct DLManagedTensorVersioned versioned;
        DLManagedTensor legacy;
    };
    int64_t extents[];
} export;

static void free_versioned(struct DLManagedTensorVersioned *tensor) {
    tow_buffer_release(tensor->manager_ctx);
    free(tensor);
}

static void free_legacy(DLManagedTensor *tensor) {
    tow_buffer_release(tensor->manager_ctx);
    free(tensor);
}

static tow_status new_export(const tow_array *array, export **out, DLTensor *tensor,
                             tow_error *error) {
    const unsigned traits = tow_array_traits(array);
    if (!(traits & TOW_WHOLE_STEPS))
        return TOW_REFUSE(error, "DLPack cannot describe strides that are not whole items");
    export *const self = malloc(sizeof *self + 2 * (size_t)array->ndim * sizeof *self->extents);
    if (!self) return TOW_LACK_MEMORY(error);

    /* Consumers check, and may abort on, even the stride of an axis of one item. So it gets the one
     * that C order would give it. */
    int64_t *const shape = self->extents, *const strides = shape + array->ndim, step = 1;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        shape[axis] = array->shape[axis];
        strides[axis] =
            shape[axis] > 1 ? array->strides[axis] / tow_dtype_width(array->dtype) : step;
        step *= tow_max(shape[axis], 1);
    }
    *tensor = (DLTensor){.data = tow_array_size(array) ? array->data : NULL,
                         .device = array->device,
                         .ndim = array->ndim,
                         .dtype = type_of(array->dtype),
                         .shape = shape,
                         .strides = strides};
    *out = self;
    return TOW_OK;
}

tow_status tow_array_to_dlpack(const tow_array *array, struct DLManagedTensorVersioned **out,
                               tow_error *error) {
    export *self;
    DLTensor tensor;
    TOW_TRY(new_export(array, &self, &tensor, error));
    self->versioned = (struct DLManagedTensorVersioned){
        .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        .manager_ctx = tow_buffer_retain(array->owner),
        .deleter = free_versioned,
        .flags = array->readonly ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
        .dl_tensor = tensor,
    };
    *out = &self->versioned;
    return TOW_OK;
}

tow_status tow_array_to_legacy_dlpack(const tow_array *array, DLManagedTensor **out,
                                      tow_error *error) {
    if (array->readonly)
        return TOW_REFUSE(error, "the array is read-only, which legacy DLPack cannot say: ask for "
                                 "version 1 or for a copy, or use towpath.convert");
    export *self;
    DLTensor tensor;
    TOW_TRY(new_export(array, &self, &tensor, error));
    self->legacy = (DLManagedTensor){tensor, tow_buffer_retain(array->owner), free_legacy};
    *out = &self->legacy;
    return TOW_OK;
}
