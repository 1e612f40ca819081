/* What Python asks of the cards themselves: their state, and for tests their drivers. */
#include "binding.h"

#include "array.h"
#include "device/cuda/compiler.h"
#include "device/cuda/embedded.h"
#include "device/emulator/emulator.h"
#include "device/work.h"
#include "devices.h"
#include "errors.h"
#include "invocation.h"

/* Converters for PyArg_ParseTuple. */

static int parse_card(PyObject *name, void *card) {
    DLDevice device;
    tow_error error;
    return tow_py_device_parse(name, &device) &&
           tow_py_succeeded(tow_card_open(device, card, &error), &error);
}

static int parse_address(PyObject *number, void *address) {
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *none_if(bool succeeded) {
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static PyObject *describe_device(PyObject *Py_UNUSED(module), PyObject *name) {
    const tow_card *card;
    return parse_card(name, &card) ? PyUnicode_FromFormat("%s", card->facts.description) : NULL;
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_card *card;
    tow_stream stream = TOW_NO_STREAM;
    tow_invocation invocation;
    if (!PyArg_ParseTuple(args, "O&|k", parse_card, &card, &stream)) return NULL;
    tow_py_begin(&invocation);
    return none_if(tow_py_end(&invocation, tow_card_wait(card, stream, &invocation.call.error)));
}

static PyObject *device_usage(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyObject *all = PyDict_New();
    for (int index = 0; all && tow_card_at(index); index++) {
        const tow_card *const card = tow_card_at(index);
        const tow_card_usage usage = tow_allocation_usage(card);
        PyObject *const bytes =
            Py_BuildValue("llll", usage.resident, usage.pinned, usage.spilled, usage.pooled);
        if (!bytes || PyDict_SetItemString(all, tow_device_name(card->device).text, bytes) < 0)
            Py_CLEAR(all);
        Py_XDECREF(bytes);
    }
    return all;
}

static PyObject *device_traffic(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    const tow_traffic up = tow_card_traffic(TOW_TO_DEVICE), down = tow_card_traffic(TOW_TO_HOST);
    return Py_BuildValue("(ll)(ll)", up.count, up.bytes, down.count, down.bytes);
}

static PyObject *trim_device(PyObject *Py_UNUSED(module), PyObject *name) {
    const tow_card *card;
    tow_card_memory memory;
    tow_error error;
    if (!parse_card(name, &card) || !tow_py_succeeded(tow_allocation_trim(card, &error), &error) ||
        !tow_py_succeeded(card->driver->measure(card->ordinal, &memory, &error), &error))
        return NULL;
    return Py_BuildValue("ll", memory.free, memory.total);
}

static PyObject *empty_bytes(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_card *card;
    int64_t size;
    tow_array *array;
    tow_error error;
    if (!PyArg_ParseTuple(args, "O&l", parse_card, &card, &size) ||
        !tow_py_succeeded(tow_array_new_on(card->device, TOW_U8, 1, &size, &array, &error), &error))
        return NULL;
    return tow_py_array_new(array, NULL);
}

static PyObject *add_stream(PyObject *Py_UNUSED(module), PyObject *name) {
    const tow_card *card;
    tow_stream stream;
    tow_error error;
    if (!parse_card(name, &card) ||
        !tow_py_succeeded(card->driver->add_stream(card->ordinal, &stream, &error), &error))
        return NULL;
    return PyLong_FromSize_t(stream);
}

static PyObject *queue_copy(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_card *card;
    tow_stream stream;
    void *to, *from;
    Py_ssize_t size;
    tow_error error;
    return none_if(PyArg_ParseTuple(args, "O&kO&O&n", parse_card, &card, &stream, parse_address,
                                    &to, parse_address, &from, &size) &&
                   tow_py_require(size > 0, "some bytes to copy") &&
                   tow_py_succeeded(
                       card->driver->copy(card->ordinal, stream, to, from, size, &error), &error));
}

static PyObject *record_event(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_card *card;
    tow_stream stream;
    tow_event *event;
    tow_error error;
    if (!PyArg_ParseTuple(args, "O&k", parse_card, &card, &stream) ||
        !tow_py_succeeded(card->driver->record(card->ordinal, stream, &event, &error), &error))
        return NULL;
    return PyLong_FromVoidPtr(event);
}

static PyObject *follow_event(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_card *card;
    tow_stream stream;
    void *event;
    tow_error error;
    return none_if(
        PyArg_ParseTuple(args, "O&kO&", parse_card, &card, &stream, parse_address, &event) &&
        tow_py_succeeded(card->driver->follow(card->ordinal, stream, event, &error), &error));
}

static PyObject *set_emulated_capacity(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(args, "n", &bytes) ||
        !tow_py_require(bytes >= 0, "a capacity that is not negative"))
        return NULL;
    return PyLong_FromLongLong(tow_emulator_set_capacity(bytes));
}

static PyObject *fail_emulated_after(PyObject *Py_UNUSED(module), PyObject *args) {
    long long count;
    return PyArg_ParseTuple(args, "L", &count) ? PyLong_FromLongLong(tow_emulator_fail_after(count))
                                               : NULL;
}

static PyObject *device_kernels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyObject *names = PyList_New(0);
    for (const tow_embedded_kernel *each = tow_embedded_kernels; names && each->kernel; each++) {
        PyObject *const name = PyUnicode_FromString(each->kernel->name);
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static bool parse_choices(PyObject *given, int *chosen) {
    bool sound = tow_py_require(PyTuple_Check(given) && PyTuple_GET_SIZE(given) <= TOW_CHOICES,
                                "a tuple of a kernel's choices");
    for (Py_ssize_t i = 0; sound && i < PyTuple_GET_SIZE(given); i++)
        sound = PyArg_Parse(PyTuple_GET_ITEM(given, i), "i", &chosen[i]);
    return sound;
}

static PyObject *compile_kernel(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name;
    int architecture, chosen[TOW_CHOICES] = {0};
    PyObject *given;
    if (!PyArg_ParseTuple(args, "siO", &name, &architecture, &given) ||
        (given != Py_None && !parse_choices(given, chosen)))
        return NULL;
    const tow_embedded_kernel *found = tow_embedded_kernels;
    while (found->kernel && strcmp(found->kernel->name, name) != 0) found++;
    if (!tow_py_require(found->kernel, "the name of a kernel")) return NULL;

    tow_invocation invocation;
    tow_image image = {.bytes = NULL};
    tow_py_begin(&invocation);
    tow_status status = tow_compiler_open(TOW_NEWEST_CUDA, &invocation.call.error);
    if (status == TOW_OK)
        status = tow_compile(found->kernel, given == Py_None ? NULL : chosen, architecture, &image,
                             &invocation.call.error);
    if (!tow_py_end(&invocation, status)) return NULL;
    PyObject *const bytes = PyBytes_FromStringAndSize(image.bytes, image.size);
    free(image.bytes);
    return bytes;
}

/* Only whole paths, so that no library is loaded from whatever folder the program is in. */
static void tell_sites(void) {
    PyObject *const path = PySys_GetObject("path");
    for (Py_ssize_t i = 0; path && PyList_Check(path) && i < PyList_GET_SIZE(path); i++) {
        PyObject *const folder = PyList_GET_ITEM(path, i);
        PyObject *const bytes = PyUnicode_Check(folder) ? PyUnicode_EncodeFSDefault(folder) : NULL;
        if (bytes && PyBytes_AS_STRING(bytes)[0] == '/')
            tow_compiler_add_site(PyBytes_AS_STRING(bytes));
        Py_XDECREF(bytes);
        PyErr_Clear();
    }
}

int tow_py_add_cards(PyObject *module) {
    static PyMethodDef functions[] = {
        {"describe_device", describe_device, METH_O, NULL},
        {"synchronize", synchronize, METH_VARARGS, NULL},
        {"device_usage", device_usage, METH_NOARGS, NULL},
        {"device_traffic", device_traffic, METH_NOARGS, NULL},
        {"trim_device", trim_device, METH_O, NULL},
        {"empty_bytes", empty_bytes, METH_VARARGS, NULL},
        {"add_stream", add_stream, METH_O, NULL},
        {"queue_copy", queue_copy, METH_VARARGS, NULL},
        {"record_event", record_event, METH_VARARGS, NULL},
        {"follow_event", follow_event, METH_VARARGS, NULL},
        {"set_emulated_capacity", set_emulated_capacity, METH_VARARGS, NULL},
        {"fail_emulated_after", fail_emulated_after, METH_VARARGS, NULL},
        {"device_kernels", device_kernels, METH_NOARGS, NULL},
        {"compile_kernel", compile_kernel, METH_VARARGS, NULL},
        {0},
    };
    tell_sites();
    return PyModule_AddFunctions(module, functions);
}
