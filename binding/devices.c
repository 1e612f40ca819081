#include "devices.h"

static const char *const names[] = {
    [kDLCPU] = "cpu",          [kDLCUDA] = "cuda",           [kDLCUDAHost] = "pinned",
    [kDLOpenCL] = "opencl",    [kDLVulkan] = "vulkan",       [kDLMetal] = "metal",
    [kDLVPI] = "vpi",          [kDLROCM] = "rocm",           [kDLROCMHost] = "rocm_pinned",
    [kDLExtDev] = "extension", [kDLCUDAManaged] = "managed", [kDLOneAPI] = "oneapi",
    [kDLWebGPU] = "webgpu",    [kDLHexagon] = "hexagon",     [kDLMAIA] = "maia",
    [kDLTrn] = "trainium",
};

enum { TYPE_COUNT = sizeof names / sizeof *names };

PyObject *tow_py_device_name(DLDevice device) {
    const unsigned type = device.device_type;
    if (type >= TYPE_COUNT || !names[type])
        return PyUnicode_FromFormat("unknown%d:%d", (int)type, device.device_id);
    if (device.device_id == 0) return PyUnicode_FromString(names[type]);
    return PyUnicode_FromFormat("%s:%d", names[type], device.device_id);
}

/* What follows a device's type: nothing, or a colon and a number. -1 for anything else. */
static long parse_id(const char *text, const char *end) {
    if (text == end) return 0;
    if (text[0] != ':' || !Py_ISDIGIT(text[1])) return -1;
    char *stop;
    const long id = strtol(text + 1, &stop, 10);
    return stop == end && id <= INT32_MAX ? id : -1;
}

bool tow_py_device_parse(PyObject *name, DLDevice *device) {
    if (!PyUnicode_Check(name)) {
        PyErr_Format(PyExc_TypeError, "a device is a name such as 'cpu' or 'cuda:0', not %R", name);
        return false;
    }
    Py_ssize_t size;
    const char *const text = PyUnicode_AsUTF8AndSize(name, &size);
    if (!text) return false;
    const size_t length = strcspn(text, ":");
    const long id = parse_id(text + length, text + size);
    for (int type = 0; type < TYPE_COUNT && id >= 0; type++) {
        if (!names[type] || strlen(names[type]) != length || memcmp(names[type], text, length) != 0)
            continue;
        if (type == kDLCPU && id != 0) break;
        *device = (DLDevice){(DLDeviceType)type, (int32_t)id};
        return true;
    }
    PyErr_Format(PyExc_ValueError, "unknown device %R: use a name such as 'cpu' or 'cuda:0'", name);
    return false;
}
