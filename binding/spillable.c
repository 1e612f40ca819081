/* A SpillableBuffer is a Buffer with three more members. It keeps no state of its own: whether its
 * bytes can spill, and whether they have, follow from their address. */
#include "buffer.h"

#include "base/integer.h"
#include "errors.h"
#include "memory/spill.h"
#include "view.h"

/* What `pinned()` returns. Those that are entered form a list, which the GIL guards. */
typedef struct pin {
    PyObject_HEAD
    PyObject *buffer;
    struct pin *next;
    int64_t depth;
} pin;

static pin *entered;
static PyTypeObject pin_type;

typedef struct bytes {
    const char *start; /* NULL unless they can spill. */
    int64_t size;
} bytes;

static bytes spillable_bytes(PyObject *buffer) {
    const tow_array *const array = tow_py_array_of(buffer);
    const int64_t size = tow_array_bytes(array);
    const bool can = tow_device_is_host(array->device) && tow_spill_holds(array->data, size);
    return (bytes){can ? array->data : NULL, size};
}

static bool is_pinned(bytes own) {
    for (const pin *each = entered; each; each = each->next) {
        const bytes other = spillable_bytes(each->buffer);
        if (other.start && other.start < own.start + own.size &&
            own.start < other.start + other.size)
            return true;
    }
    return false;
}

static PyObject *spill_to_host(const void *handle) {
    tow_error error;
    PyThreadState *const suspended = PyEval_SaveThread();
    const tow_status status = tow_allocation_spill(handle, &error);
    PyEval_RestoreThread(suspended);
    return tow_py_succeeded(status, &error) ? PyBool_FromLong(tow_allocation_is_spilled(handle))
                                            : NULL;
}

static PyObject *spill(PyObject *self, PyObject *Py_UNUSED(none)) {
    if (tow_py_view_has_handle(self)) return spill_to_host(tow_py_array_of(self)->data);
    const bytes own = spillable_bytes(self);
    if (!own.start || is_pinned(own)) Py_RETURN_FALSE;
    PyThreadState *const suspended = PyEval_SaveThread();
    const bool is_done = tow_spill_evict(own.start, own.size);
    PyEval_RestoreThread(suspended);
    return PyBool_FromLong(is_done);
}

static PyObject *get_is_spilled(PyObject *self, void *Py_UNUSED(closure)) {
    if (tow_py_view_has_handle(self))
        return PyBool_FromLong(tow_allocation_is_spilled(tow_py_array_of(self)->data));
    const bytes own = spillable_bytes(self);
    return PyBool_FromLong(own.start && tow_spill_is_out(own.start, own.size));
}

static PyObject *pinned(PyObject *self, PyObject *Py_UNUSED(none)) {
    pin *const block = (pin *)pin_type.tp_alloc(&pin_type, 0);
    if (block) block->buffer = Py_NewRef(self);
    return (PyObject *)block;
}

static PyObject *pin_enter(PyObject *object, PyObject *Py_UNUSED(none)) {
    pin *const self = (pin *)object;
    if (tow_py_view_has_handle(self->buffer)) {
        void *address;
        if (!tow_py_view_pin(self->buffer, TOW_PIN_FOR_WORK, &address)) return NULL;
        if (self->depth++ > 0) tow_allocation_unpin(tow_py_array_of(self->buffer)->data);
    }
    const bytes own = spillable_bytes(self->buffer);
    if (own.start && self->depth++ == 0) {
        self->next = entered;
        entered = self;
        PyThreadState *const suspended = PyEval_SaveThread();
        tow_spill_pin(own.start, own.size);
        PyEval_RestoreThread(suspended);
    }
    return Py_NewRef(self->buffer);
}

static void unpin(pin *self) {
    const tow_array *const array = tow_py_array_of(self->buffer);
    if (tow_py_view_has_handle(self->buffer)) {
        tow_allocation_unpin(array->data);
        return;
    }
    pin **link = &entered;
    while (*link != self) link = &(*link)->next;
    *link = self->next;
    tow_spill_unpin(array->data, tow_array_bytes(array));
}

static PyObject *pin_exit(PyObject *object, PyObject *Py_UNUSED(args)) {
    pin *const self = (pin *)object;
    if (self->depth == 1) unpin(self);
    if (self->depth > 0) self->depth--;
    Py_RETURN_NONE;
}

static void pin_dealloc(PyObject *object) {
    pin *const self = (pin *)object;
    if (self->depth > 0) unpin(self);
    Py_DECREF(self->buffer);
    Py_TYPE(object)->tp_free(object);
}

static PyTypeObject pin_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Pin",
    /* clang-format on */
    .tp_basicsize = sizeof(pin),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = pin_dealloc,
    .tp_methods = (PyMethodDef[]){{"__enter__", pin_enter, METH_NOARGS, NULL},
                                  {"__exit__", pin_exit, METH_VARARGS, NULL},
                                  {0}},
};

static PyMethodDef methods[] = {
    {"spill", spill, METH_NOARGS,
     "spill($self, /)\n--\n\n"
     "Sends the bytes to disk now, or from a device to the host, and returns whether they went.\n"
     "Pointers to them stay valid."},
    {"pinned", pinned, METH_NOARGS,
     "pinned($self, /)\n--\n\nA `with` block in which the bytes stay in memory."},
    {0},
};

PyTypeObject tow_py_spillable_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.SpillableBuffer",
    /* clang-format on */
    .tp_doc =
        "What as_buffer returns under a memory limit, and to_device for a GPU. Any use of its "
        "bytes brings them back.",
    .tp_base = &tow_py_buffer_type,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = methods,
    .tp_getset =
        (PyGetSetDef[]){{"is_spilled", get_is_spilled, NULL,
                         "Whether the bytes are on disk alone, or have left their device.", NULL},
                        {0}},
};

tow_buffer *tow_py_copy_to_spill(const char *from, int64_t size) {
    PyThreadState *const suspended = PyEval_SaveThread();
    tow_buffer *const copy = tow_buffer_new_spillable(size);
    for (int64_t at = 0; copy && at < size; at += TOW_CHUNK) {
        tow_spill_pace();
        memcpy((char *)copy->data + at, from + at, (size_t)tow_min(size - at, TOW_CHUNK));
    }
    PyEval_RestoreThread(suspended);
    if (!copy) PyErr_Format(PyExc_MemoryError, "no room for %zd bytes in the spill file", size);
    return copy;
}

int tow_py_add_spillable(PyObject *module) {
    return PyType_Ready(&pin_type) < 0 ? -1 : PyModule_AddType(module, &tow_py_spillable_type);
}
