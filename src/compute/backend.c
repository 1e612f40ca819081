#include "compute/backend.h"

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

static const tow_backend host = {allocate_on_host, copy_on_host, tow_map, tow_fold, tow_scan};

tow_status tow_site_of(tow_call *call, const tow_array *const *arrays, int count, tow_site *out) {
    for (int i = 0; i < count; i++)
        if (arrays[i] && !tow_device_is_host(arrays[i]->device))
            return TOW_REFUSE(&call->error, "the array is on a device that towpath cannot compute "
                                            "on: move it to the CPU in its own library first");
    *out = (tow_site){TOW_CPU, &host};
    return TOW_OK;
}
