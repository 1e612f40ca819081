#include "base/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const type_names[] = {
    [kDLCPU] = "cpu",          [kDLCUDA] = "cuda",           [kDLCUDAHost] = "pinned",
    [kDLOpenCL] = "opencl",    [kDLVulkan] = "vulkan",       [kDLMetal] = "metal",
    [kDLVPI] = "vpi",          [kDLROCM] = "rocm",           [kDLROCMHost] = "rocm_pinned",
    [kDLExtDev] = "extension", [kDLCUDAManaged] = "managed", [kDLOneAPI] = "oneapi",
    [kDLWebGPU] = "webgpu",    [kDLHexagon] = "hexagon",     [kDLMAIA] = "maia",
    [kDLTrn] = "trainium",
};

static const char *const emulated_names[TOW_SPACES] = {"emulated", "emulated_pinned",
                                                       "emulated_managed"};

enum { TYPES = sizeof type_names / sizeof *type_names };

tow_device_text tow_device_name(DLDevice device) {
    const unsigned type = device.device_type;
    const int ordinal = tow_device_ordinal(device);
    const char *kind = type < TYPES ? type_names[type] : NULL;
    if (tow_device_is_emulated(device)) kind = emulated_names[tow_device_space(device)];
    tow_device_text name;
    if (!kind)
        snprintf(name.text, sizeof name.text, "unknown%d:%d", (int)type, ordinal);
    else if (ordinal == 0)
        snprintf(name.text, sizeof name.text, "%s", kind);
    else
        snprintf(name.text, sizeof name.text, "%s:%d", kind, ordinal);
    return name;
}

/* The ordinal in `name`, if that is `kind` alone or with a colon and a number. Otherwise -1. */
static int32_t parse_ordinal(const char *name, const char *kind) {
    if (!kind || strncmp(name, kind, strlen(kind)) != 0) return -1;
    const char *const rest = name + strlen(kind);
    if (!*rest) return 0;
    if (rest[0] != ':' || rest[1] < '0' || rest[1] > '9') return -1;
    char *stop;
    const long ordinal = strtol(rest + 1, &stop, 10);
    return !*stop && ordinal <= INT32_MAX ? (int32_t)ordinal : -1;
}

bool tow_device_parse(const char *name, DLDevice *device) {
    for (int type = 0; type < TYPES; type++) {
        const int32_t ordinal = parse_ordinal(name, type_names[type]);
        if (ordinal < 0 || (type == kDLCPU && ordinal != 0)) continue;
        *device = (DLDevice){(DLDeviceType)type, ordinal};
        return true;
    }
    for (int space = 0; space < TOW_SPACES; space++) {
        const int32_t ordinal = parse_ordinal(name, emulated_names[space]);
        if (ordinal < 0 || ordinal >= TOW_EMULATED_ORDINALS) continue;
        *device = tow_device_emulated((tow_space)space, ordinal);
        return true;
    }
    return false;
}
