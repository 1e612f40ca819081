#include "compute/backend.h"

#include "array/walk.h"
#include "device/work.h"
#include "ops/copy.h"
#include "ops/fold.h"
#include "ops/map.h"

static tow_status allocate_on_host(tow_call *call, const tow_array *description, tow_array **out) {
    return tow_array_new(description->dtype, description->ndim, description->shape, out,
                         &call->error);
}

static tow_status copy_on_host(tow_call *call, const tow_array *to, const tow_array *from) {
    return tow_copy_into(call, to, from, false);
}

static const tow_backend host = {
    tow_array_may_overlap, allocate_on_host, copy_on_host, tow_map, tow_fold, tow_scan};

/* `first` is one of the arrays, and is not on the host. */
static tow_status find_card(tow_call *call, const tow_array *first, const tow_array *const *arrays,
                            int count, tow_site *out) {
    if (!tow_device_is_gpu(first->device))
        return TOW_REFUSE(&call->error,
                          "towpath cannot compute on the device '%s': move the array to the CPU in "
                          "its own library first",
                          tow_device_name(first->device).text);
    const tow_card *card;
    TOW_TRY(tow_card_open(first->device, &card, &call->error));
    for (int i = 0; i < count; i++) {
        const tow_array *const array = arrays[i];
        if (!array || (tow_device_is_host(array->device) && array->ndim == 0)) continue;
        if (!tow_device_is_gpu(array->device) || tow_card_find(array->device) != card)
            return tow_refuse_mixed_devices(first->device, array->device, &call->error);
    }
    *out = (tow_site){card->device, &tow_card_backend};
    return TOW_OK;
}

tow_status tow_site_of(tow_call *call, const tow_array *const *arrays, int count, tow_site *out) {
    for (int i = 0; i < count; i++)
        if (arrays[i] && !tow_device_is_host(arrays[i]->device))
            return find_card(call, arrays[i], arrays, count, out);
    *out = (tow_site){TOW_CPU, &host};
    return TOW_OK;
}

tow_status tow_site_for_writing(tow_call *call, const tow_array *const *arrays, int count,
                                tow_site *out) {
    TOW_TRY(tow_site_of(call, arrays, count, out));
    if (out->backend != &host && tow_device_is_host(arrays[0]->device))
        return tow_refuse_mixed_devices(arrays[0]->device, out->device, &call->error);
    return arrays[0]->readonly ? TOW_REFUSE(&call->error, "the array to write to is read-only")
                               : TOW_OK;
}
