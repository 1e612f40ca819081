#include "devices.h"

#include "device/card.h"
#include "device/cuda/driver.h"
#include "device/emulator/emulator.h"
#include "errors.h"

static bool is_chosen;
static DLDevice chosen;

PyObject *tow_py_device_name(DLDevice device) {
    static PyObject *cpu;
    if (device.device_type != kDLCPU) return PyUnicode_FromString(tow_device_name(device).text);
    if (!cpu) cpu = PyUnicode_InternFromString("cpu");
    return Py_XNewRef(cpu);
}

bool tow_py_device_parse(PyObject *name, DLDevice *device) {
    if (!PyUnicode_Check(name)) {
        PyErr_Format(PyExc_TypeError, "a device is a name such as 'cpu' or 'cuda:0', not %R", name);
        return false;
    }
    Py_ssize_t size;
    const char *const text = PyUnicode_AsUTF8AndSize(name, &size);
    if (!text) return false;
    if (strlen(text) == (size_t)size && tow_device_parse(text, device)) return true;
    PyErr_Format(PyExc_ValueError, "unknown device %R: use a name such as 'cpu' or 'cuda:0'", name);
    return false;
}

/* `source` is where the name came from. The device is opened, so that a missing one fails now. */
static bool parse_default(const char *source, const char *name, DLDevice *device) {
    const bool is_known = tow_device_parse(name, device);
    if (is_known && device->device_type == kDLCPU) return true;
    if (!is_known || !tow_device_is_gpu(*device) || tow_device_space(*device) != TOW_SPACE_DEVICE) {
        PyErr_Format(PyExc_ValueError, "%s must be cpu, cuda, cuda:N or emulated, not '%s'", source,
                     name);
        return false;
    }
    const tow_card *card;
    tow_error error;
    if (tow_card_open(*device, &card, &error) == TOW_OK) return true;
    PyErr_Format(tow_py_device_error, "cannot use the device '%s': %s", name, error.message);
    return false;
}

static bool read_variable(DLDevice *device) {
    const char *const name = getenv("TOWPATH_DEVICE");
    *device = TOW_CPU;
    return !name || !*name || parse_default("TOWPATH_DEVICE", name, device);
}

bool tow_py_device_default(DLDevice *device) {
    *device = chosen;
    return is_chosen || read_variable(device);
}

int tow_py_parse_offload(PyObject *pair, void *offload) {
    tow_offload *const to = offload;
    PyObject *name;
    DLDevice device;
    tow_error error;
    return PyArg_Parse(pair, "(Ol)", &name, &to->least) && tow_py_device_parse(name, &device) &&
           tow_py_succeeded(tow_card_open(device, &to->card, &error), &error);
}

static PyObject *default_device(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    DLDevice device;
    return tow_py_device_default(&device) ? tow_py_device_name(device) : NULL;
}

static PyObject *check_default_device(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *source, *name;
    DLDevice device;
    if (!PyArg_ParseTuple(args, "sz", &source, &name)) return NULL;
    const bool is_usable = name ? parse_default(source, name, &device) : read_variable(&device);
    return is_usable ? tow_py_device_name(device) : NULL;
}

static PyObject *set_default_device(PyObject *Py_UNUSED(module), PyObject *name) {
    if (name != Py_None && !tow_py_device_parse(name, &chosen)) return NULL;
    is_chosen = name != Py_None;
    Py_RETURN_NONE;
}

static PyObject *list_cards(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    const int real = tow_cuda_count();
    PyObject *names = PyTuple_New(real + TOW_EMULATED_CARDS);
    for (int i = 0; names && i < real + TOW_EMULATED_CARDS; i++) {
        PyObject *const name = tow_py_device_name(
            i < real ? (DLDevice){kDLCUDA, i} : tow_device_emulated(TOW_SPACE_DEVICE, i - real));
        if (name)
            PyTuple_SET_ITEM(names, i, name);
        else
            Py_CLEAR(names);
    }
    return names;
}

int tow_py_add_devices(PyObject *module) {
    static PyMethodDef functions[] = {
        {"default_device", default_device, METH_NOARGS, NULL},
        {"list_cards", list_cards, METH_NOARGS, NULL},
        {"check_default_device", check_default_device, METH_VARARGS, NULL},
        {"set_default_device", set_default_device, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
