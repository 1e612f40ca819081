#include "device/transfer.h"

#include <string.h>

#include "device/arrays.h"
#include "ops/copy.h"

tow_status tow_work_pack(tow_work *work, const tow_array *array, void **address) {
    if (tow_array_is(array, TOW_C_ORDER | TOW_ALIGNED)) return tow_work_use(work, array, address);
    tow_array *packed;
    TOW_TRY(tow_work_new_array(work, array->dtype, array->ndim, array->shape, &packed, address));
    const tow_status status = tow_work_cast(work, packed, array);
    tow_array_free(packed); /* The work still holds its memory. */
    return status;
}

/* `host` is in C order. */
static tow_status upload(tow_work *work, const tow_array *to, const tow_array *host) {
    void *address;
    TOW_TRY(tow_work_use(work, to, &address));
    return tow_work_upload(work, address, host->data, tow_array_bytes(host));
}

static tow_status download(tow_work *work, const tow_array *host, const tow_array *from) {
    void *address;
    TOW_TRY(tow_array_is(from, TOW_C_ORDER) ? tow_work_use(work, from, &address)
                                            : tow_work_pack(work, from, &address));
    return tow_work_download(work, host->data, address, tow_array_bytes(host));
}

/* Between arrays that need no stop on the way. */
static tow_status copy_directly(const tow_array *to, const tow_array *from, tow_error *error) {
    const bool to_host = tow_device_is_host(to->device),
               from_host = tow_device_is_host(from->device);
    if (tow_array_size(from) == 0) return TOW_OK;
    if (to_host && from_host) {
        memcpy(to->data, from->data, (size_t)tow_array_bytes(from));
        return TOW_OK;
    }
    tow_work work;
    TOW_TRY(tow_work_begin(&work, to_host ? from->device : to->device, error));
    if (to_host) return tow_work_end(&work, download(&work, to, from));
    return tow_work_end(&work,
                        from_host ? upload(&work, to, from) : tow_work_cast(&work, to, from));
}

static tow_status transfer_directly(const tow_array *source, DLDevice device, tow_array **out,
                                    tow_error *error) {
    tow_array *copy;
    TOW_TRY(tow_array_new_on(device, source->dtype, source->ndim, source->shape, &copy, error));
    return tow_array_deliver(copy_directly(copy, source, error), copy, out);
}

tow_status tow_transfer(tow_call *call, const tow_array *source, DLDevice device, tow_array **out) {
    tow_array *stop = NULL; /* A copy on the CPU, for what cannot go directly. */
    if (tow_device_is_host(source->device)) {
        if (device.device_type == kDLCPU) return tow_copy(call, source, false, TOW_ANY_DTYPE, out);
        if (!tow_array_is(source, TOW_C_ORDER))
            TOW_TRY(tow_copy(call, source, false, TOW_ANY_DTYPE, &stop));
    } else if (tow_device_is_gpu(device)) {
        const tow_card *card;
        TOW_TRY(tow_card_open(device, &card, &call->error));
        if (tow_card_find(source->device) != card)
            TOW_TRY(transfer_directly(source, TOW_CPU, &stop, &call->error));
    }
    const tow_status status = transfer_directly(stop ? stop : source, device, out, &call->error);
    tow_array_free(stop);
    return status;
}
