#include "view.h"

#include "devices.h"
#include "errors.h"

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
    return PyLong_FromVoidPtr(tow_py_array_of(self)->data);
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
    if (tow_device_is_host(tow_py_array_of(self)->device)) return true;
    PyObject *const name = tow_py_view_get_device(self, NULL);
    if (name)
        PyErr_Format(tow_py_exchange_error,
                     "the memory is on the device %R, which the CPU cannot read: move it to the "
                     "CPU in its own library first",
                     name);
    Py_XDECREF(name);
    return false;
}
