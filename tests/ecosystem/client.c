/* An extension module that knows nothing of towpath. */
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#pragma GCC diagnostic ignored "-Wpedantic" /* NumPy's table holds functions as data pointers. */
#include <numpy/arrayobject.h>

/* NumPy lends a contiguous copy of a strided array, and writes it back. */
static PyObject *double_in_place(PyObject *Py_UNUSED(module), PyObject *given) {
    PyArrayObject *const array =
        (PyArrayObject *)PyArray_FROM_OTF(given, NPY_DOUBLE, NPY_ARRAY_INOUT_ARRAY2);
    if (!array) return NULL;
    double *const values = PyArray_DATA(array);
    for (npy_intp i = 0; i < PyArray_SIZE(array); i++) values[i] *= 2;
    const int status = PyArray_ResolveWritebackIfCopy(array);
    Py_DECREF(array);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}

/* A sorted copy, which zeros then fill out to a length. */
static PyObject *sort_and_pad(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given;
    npy_intp length;
    if (!PyArg_ParseTuple(args, "On", &given, &length)) return NULL;
    PyArrayObject *array = (PyArrayObject *)PyArray_FROM_OTF(
        given, NPY_DOUBLE, NPY_ARRAY_DEFAULT | NPY_ARRAY_ENSURECOPY | NPY_ARRAY_ENSUREARRAY);
    if (!array) return NULL;
    PyObject *const none = PyArray_Sort(array, 0, NPY_QUICKSORT) < 0
                               ? NULL
                               : PyArray_Resize(array, &(PyArray_Dims){&length, 1}, 0, NPY_CORDER);
    if (!none) Py_CLEAR(array);
    Py_XDECREF(none);
    return (PyObject *)array;
}

/* Reverses a buffer's 8-byte words, and returns their sum. */
static PyObject *reverse(PyObject *Py_UNUSED(module), PyObject *given) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(given, &buffer, PyBUF_WRITABLE | PyBUF_C_CONTIGUOUS) < 0) return NULL;
    uint64_t *const words = buffer.buf;
    const size_t count = (size_t)buffer.len / sizeof *words;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += words[i];
    for (size_t i = 0; i < count / 2; i++) {
        const uint64_t word = words[i];
        words[i] = words[count - 1 - i];
        words[count - 1 - i] = word;
    }
    PyBuffer_Release(&buffer);
    return PyLong_FromUnsignedLongLong(total);
}

static PyMethodDef functions[] = {
    {"double_in_place", double_in_place, METH_O, NULL},
    {"sort_and_pad", sort_and_pad, METH_VARARGS, NULL},
    {"reverse", reverse, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "client", .m_size = -1, .m_methods = functions};

/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
PyMODINIT_FUNC PyInit_client(void);

PyMODINIT_FUNC PyInit_client(void) {
    return PyArray_ImportNumPyAPI() < 0 ? NULL : PyModule_Create(&definition);
}
