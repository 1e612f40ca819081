/* Where memory is. */
#ifndef TOW_BASE_DEVICE_H
#define TOW_BASE_DEVICE_H

#include <stdbool.h>

#include "towpath/dlpack.h"

#define TOW_CPU ((DLDevice){kDLCPU, 0})

/* The kinds of memory that a GPU's driver hands out. */
typedef enum tow_space { TOW_SPACE_DEVICE, TOW_SPACE_PINNED, TOW_SPACE_MANAGED } tow_space;

/* To other libraries the emulator is VPI, DLPack's type for a hardware simulator, since the Array
 * API does not allow the type for extensions. Its numbers are ones that no real simulator is likely
 * to have. They start with "tow" in ASCII, and go on with the space and the ordinal. */
enum { TOW_SPACES = 3, TOW_EMULATED_FIRST = 0x746f7700, TOW_EMULATED_ORDINALS = 16 };

static inline DLDevice tow_device_emulated(tow_space space, int ordinal) {
    return (DLDevice){kDLVPI, TOW_EMULATED_FIRST + (int)space * TOW_EMULATED_ORDINALS + ordinal};
}

/* In any space. */
static inline bool tow_device_is_emulated(DLDevice device) {
    return device.device_type == kDLVPI && device.device_id >= TOW_EMULATED_FIRST &&
           device.device_id < TOW_EMULATED_FIRST + TOW_SPACES * TOW_EMULATED_ORDINALS;
}

static inline int tow_device_ordinal(DLDevice device) {
    return tow_device_is_emulated(device) ? device.device_id % TOW_EMULATED_ORDINALS
                                          : device.device_id;
}

static inline tow_space tow_device_space(DLDevice device) {
    if (tow_device_is_emulated(device))
        return (tow_space)((device.device_id - TOW_EMULATED_FIRST) / TOW_EMULATED_ORDINALS);
    if (device.device_type == kDLCUDAHost) return TOW_SPACE_PINNED;
    return device.device_type == kDLCUDAManaged ? TOW_SPACE_MANAGED : TOW_SPACE_DEVICE;
}

/* Whether the CPU may read it at any time, as it may pinned memory. Managed memory is left out,
 * because a kernel may still be writing to it. */
static inline bool tow_device_is_host(DLDevice device) {
    const DLDeviceType type = device.device_type;
    return type == kDLCPU || type == kDLROCMHost || tow_device_space(device) == TOW_SPACE_PINNED;
}

static inline bool tow_device_is_cuda(DLDevice device) {
    return device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged;
}

/* Whether towpath's kernels can compute on it. */
static inline bool tow_device_is_gpu(DLDevice device) {
    return tow_device_is_cuda(device) ||
           (tow_device_is_emulated(device) && !tow_device_is_host(device));
}

/* What other libraries are told. The emulator's pinned memory is ordinary memory to them. */
static inline DLDevice tow_device_shown(DLDevice device) {
    return tow_device_is_emulated(device) && tow_device_is_host(device) ? TOW_CPU : device;
}

static inline bool tow_device_equal(DLDevice a, DLDevice b) {
    return a.device_type == b.device_type && a.device_id == b.device_id;
}

typedef struct tow_device_text {
    char text[32];
} tow_device_text;

/* "cpu", "cuda", "cuda:1", "emulated" and so on. The first of a kind has no number. */
tow_device_text tow_device_name(DLDevice device);

/* False if `name` is no device's. */
bool tow_device_parse(const char *name, DLDevice *device);

#endif
