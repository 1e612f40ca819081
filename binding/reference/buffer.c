/* Both sides of the buffer protocol: an exporter of a block, and a request with any flags. */
#include "reference/reference.h"

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "shapes are passed on as they are");

/* ---- The producer */

typedef struct {
    PyObject_HEAD
    tow_ref_block *block;
    Py_buffer whole; /* The answer to a request for everything. */
} exporter;

static int exporter_init(PyObject *object, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    tow_ref_block *block;
    tow_ref_integers shape, strides;
    Py_buffer whole = {0};
    PyObject *address;
    const char *format;
    Py_ssize_t format_size;
    if (!PyArg_ParseTuple(args, "O&(Onnps#O&O&)", tow_ref_parse_block, &block, &address, &whole.len,
                          &whole.itemsize, &whole.readonly, &format, &format_size,
                          tow_ref_parse_integers, &shape, tow_ref_parse_integers, &strides))
        return -1;
    whole.buf = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return -1;
    whole.format = memcpy(tow_ref_keep((size_t)format_size + 1), format, (size_t)format_size);
    whole.ndim = shape.count;
    whole.shape = shape.count ? (Py_ssize_t *)shape.items : NULL;
    whole.strides = shape.count ? (Py_ssize_t *)strides.items : NULL;
    ((exporter *)object)->block = block;
    ((exporter *)object)->whole = whole;
    return 0;
}

static bool asks(int flags, int request) {
    return (flags & request) == request;
}

static bool can_answer(const Py_buffer *whole, int flags) {
    if (asks(flags, PyBUF_WRITABLE) && whole->readonly) return false;
    if (asks(flags, PyBUF_F_CONTIGUOUS)) return PyBuffer_IsContiguous(whole, 'F');
    if (asks(flags, PyBUF_ANY_CONTIGUOUS)) return PyBuffer_IsContiguous(whole, 'A');
    if (asks(flags, PyBUF_C_CONTIGUOUS) || !asks(flags, PyBUF_STRIDES))
        return PyBuffer_IsContiguous(whole, 'C');
    return true;
}

static int exporter_get(PyObject *object, Py_buffer *view, int flags) {
    const exporter *const self = (exporter *)object;
    if (!self->block || !can_answer(&self->whole, flags)) {
        view->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "the data is not laid out as the request needs");
        return -1;
    }
    *view = self->whole;
    view->obj = Py_NewRef(object);
    view->internal = tow_ref_lend(self->block);
    if (!asks(flags, PyBUF_FORMAT)) view->format = NULL;
    if (!asks(flags, PyBUF_STRIDES)) view->strides = NULL;
    if (!asks(flags, PyBUF_ND)) view->shape = NULL;
    return 0;
}

static void exporter_release(PyObject *object, Py_buffer *view) {
    /* The caller drops a reference next, which a second release does not have. */
    if (!tow_ref_return(view->internal)) Py_INCREF(object);
}

static PyTypeObject exporter_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.conformance._reference.Exporter",
    /* clang-format on */
    .tp_basicsize = sizeof(exporter),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_init = exporter_init,
    .tp_as_buffer = &(PyBufferProcs){exporter_get, exporter_release},
};

/* ---- The consumer */

static const char handle_name[] = "towpath.conformance.buffer";

static void destroy_handle(PyObject *handle) {
    PyBuffer_Release(PyCapsule_GetPointer(handle, handle_name));
}

static PyObject *describe(const Py_buffer *view) {
    if (view->ndim < 0 || view->ndim > TOW_REF_MAX_DIMS)
        return tow_ref_malformed("ndim is out of range");
    if (view->suboffsets) return tow_ref_malformed("suboffsets were not asked for");
    return Py_BuildValue("NnnNzNN", PyLong_FromVoidPtr(view->buf), view->len, view->itemsize,
                         PyBool_FromLong(view->readonly), view->format,
                         view->ndim ? tow_ref_build_integers((int64_t *)view->shape, view->ndim)
                                    : PyTuple_New(0),
                         tow_ref_build_integers((int64_t *)view->strides, view->ndim));
}

static PyObject *take_buffer(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *object;
    int flags;
    if (!PyArg_ParseTuple(args, "Oi", &object, &flags)) return NULL;
    Py_buffer *const view = tow_ref_keep(sizeof *view);
    if (PyObject_GetBuffer(object, view, flags) < 0) return NULL;
    PyObject *const handle = PyCapsule_New(view, handle_name, destroy_handle);
    if (handle) return Py_BuildValue("NN", handle, describe(view));
    PyBuffer_Release(view);
    return NULL;
}

int tow_ref_add_buffer(PyObject *module) {
    static PyMethodDef functions[] = {{"take_buffer", take_buffer, METH_VARARGS, NULL}, {0}};
    if (PyModule_AddType(module, &exporter_type) < 0) return -1;
    return PyModule_AddFunctions(module, functions);
}
