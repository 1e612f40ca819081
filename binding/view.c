#include "view.h"

#include "devices.h"
#include "errors.h"
#include "lending.h"

/* A producer's deleter may run here. */
static void free_array(tow_array *array) {
    const tow_py_pending pending = tow_py_pending_save();
    tow_array_free(array);
    tow_py_pending_restore(pending);
}

PyObject *tow_py_view_new(PyTypeObject *type, tow_array *array, PyObject *base) {
    tow_py_view *const self = (tow_py_view *)type->tp_alloc(type, 0);
    if (!self) {
        free_array(array);
        return NULL;
    }
    self->array = array;
    self->base = Py_XNewRef(base);
    return (PyObject *)self;
}

PyObject *tow_py_view_part(PyTypeObject *type, PyObject *whole, tow_array description) {
    const tow_py_view *const parent = (tow_py_view *)whole;
    tow_array *array;
    tow_error error;
    description.owner = parent->array->owner;
    if (!tow_py_succeeded(tow_array_view(&description, &array, &error), &error)) return NULL;
    PyObject *const part = tow_py_view_new(type, array, parent->base);
    if (part) ((tow_py_view *)part)->stream = parent->stream;
    return part;
}

/* Data that goes back and forth between libraries leaves a chain of views, which the trashcan frees
 * without recursion. */
void tow_py_view_dealloc(PyObject *self) {
    tow_py_view *const view = (tow_py_view *)self;
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, tow_py_view_dealloc);
    if (view->weak_references) PyObject_ClearWeakRefs(self);
    free_array(view->array);
    Py_XDECREF(view->base);
    Py_TYPE(self)->tp_free(self);
    Py_TRASHCAN_END;
}

/* Like a tuple, a view needs no tp_clear: any cycle through it has a member that can change. */
int tow_py_view_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((tow_py_view *)self)->base);
    return 0;
}

PyObject *tow_py_view_get_pointer(PyObject *self, void *Py_UNUSED(closure)) {
    void *address;
    return tow_py_view_pin(self, TOW_PIN_FOR_LIFE, &address) ? PyLong_FromVoidPtr(address) : NULL;
}

PyObject *tow_py_view_get_bytes(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(tow_array_bytes(tow_py_array_of(self)));
}

PyObject *tow_py_view_get_device(PyObject *self, void *Py_UNUSED(closure)) {
    return tow_py_device_name(tow_py_array_of(self)->device);
}

PyObject *tow_py_view_get_readonly(PyObject *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(tow_py_array_of(self)->readonly);
}

bool tow_py_view_require_host(PyObject *self) {
    const DLDevice device = tow_py_array_of(self)->device;
    if (tow_device_is_host(device)) return true;
    PyErr_Format(tow_py_exchange_error,
                 "the memory is on the device '%s', which the CPU cannot read: move it first, %s",
                 tow_device_name(device).text,
                 tow_card_find(device) ? "by to_device('cpu')" : "in its own library");
    return false;
}

const tow_card *tow_py_card_of(const tow_array *array) {
    const tow_card *card;
    if (!tow_device_is_gpu(array->device)) return NULL;
    return tow_card_open(array->device, &card, NULL) == TOW_OK ? card : NULL;
}

static bool is_on_open_card(const tow_array *array) {
    return tow_device_is_gpu(array->device) && tow_card_find(array->device);
}

tow_stream tow_py_view_stream(PyObject *self) {
    const tow_py_view *const view = (tow_py_view *)self;
    return !view->stream && is_on_open_card(view->array) ? TOW_LEGACY_STREAM : view->stream;
}

bool tow_py_view_has_handle(PyObject *self) {
    const tow_array *const array = tow_py_array_of(self);
    return tow_is_handle(array->data) && is_on_open_card(array) && tow_array_size(array) > 0;
}

bool tow_py_view_pin(PyObject *self, tow_pin_kind kind, void **address) {
    const tow_array *const array = tow_py_array_of(self);
    if (!tow_py_view_has_handle(self)) {
        *address = is_on_open_card(array) && tow_array_size(array) == 0 ? NULL : array->data;
        return true;
    }
    tow_error error;
    PyThreadState *const suspended = PyEval_SaveThread();
    const tow_status status = tow_allocation_pin(array->data, kind, address, &error);
    PyEval_RestoreThread(suspended);
    return tow_py_succeeded(status, &error);
}

static void unpin(void *handle) {
    tow_allocation_unpin(handle);
}

/* Where a pin does not keep the memory, the loan is of the whole view, so a producer's deleter
 * always runs with the GIL, and never after the interpreter has ended. */
tow_buffer *tow_py_view_lend(PyObject *self, void **address) {
    if (!tow_py_view_pin(self, TOW_PIN_FOR_EXPORT, address)) return NULL;
    if (!tow_py_view_has_handle(self)) return tow_py_lend(self);
    tow_buffer *const loan = tow_buffer_guard(unpin, tow_py_array_of(self)->data);
    if (!loan) PyErr_NoMemory();
    return loan;
}
