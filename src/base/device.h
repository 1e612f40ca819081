/* Where memory is. */
#ifndef TOW_BASE_DEVICE_H
#define TOW_BASE_DEVICE_H

#include <stdbool.h>

#include "towpath/dlpack.h"

#define TOW_CPU ((DLDevice){kDLCPU, 0})

/* Whether the CPU may read it at any time, as it may pinned memory. Managed memory is left out,
 * because a kernel may still be writing to it. */
static inline bool tow_device_is_host(DLDevice device) {
    const DLDeviceType type = device.device_type;
    return type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost;
}

static inline bool tow_device_is_cuda(DLDevice device) {
    return device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged;
}

static inline bool tow_device_equal(DLDevice a, DLDevice b) {
    return a.device_type == b.device_type && a.device_id == b.device_id;
}

#endif
