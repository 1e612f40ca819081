/* The module, and the conversions that its parts share. */
#include "reference/reference.h"

static PyObject *malformed;

PyObject *tow_ref_malformed(const char *message) {
    PyErr_SetString(malformed, message);
    return NULL;
}

int tow_ref_parse_integers(PyObject *object, void *integers) {
    tow_ref_integers *const out = integers;
    *out = (tow_ref_integers){0};
    if (object == Py_None) return 1;
    const Py_ssize_t count = PyTuple_Size(object);
    if (count < 0) return 0;
    *out = (tow_ref_integers){tow_ref_keep((size_t)count * sizeof(int64_t)), (int)count};
    for (Py_ssize_t i = 0; i < count; i++) {
        out->items[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(object, i));
        if (PyErr_Occurred()) return 0;
    }
    return 1;
}

PyObject *tow_ref_build_integers(const int64_t *items, int64_t count) {
    if (!items) Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (int64_t i = 0; tuple && i < count; i++) {
        PyObject *const item = PyLong_FromLongLong(items[i]);
        if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *peek(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *address;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "On", &address, &size)) return NULL;
    const char *const bytes = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    if (size < 0) return tow_ref_malformed("a size is negative");
    if (size > 0 && !bytes) return tow_ref_malformed("a pointer to data is NULL");
    return PyBytes_FromStringAndSize(bytes, size);
}

static PyMethodDef functions[] = {{"peek", peek, METH_VARARGS, NULL}, {0}};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "towpath.conformance._reference",
    .m_doc = "The reference producer and consumer. Nothing here is public.",
    .m_size = -1,
    .m_methods = functions,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
PyMODINIT_FUNC PyInit__reference(void);

PyMODINIT_FUNC PyInit__reference(void) {
    static int (*const parts[])(PyObject *) = {
        tow_ref_add_arrow_consumer, tow_ref_add_arrow_producer,  tow_ref_add_block,
        tow_ref_add_buffer,         tow_ref_add_dlpack_consumer, tow_ref_add_dlpack_producer,
    };
    PyObject *module = PyModule_Create(&definition);
    if (!module) return NULL;
    malformed =
        PyErr_NewException("towpath.conformance._reference.Malformed", PyExc_AssertionError, NULL);
    if (PyModule_AddObjectRef(module, "Malformed", malformed) < 0) Py_CLEAR(module);
    for (size_t i = 0; module && i < sizeof parts / sizeof *parts; i++)
        if (parts[i](module) < 0) Py_CLEAR(module);
    return module;
}
