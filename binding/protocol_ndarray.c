/* NumPy's own arrays, by its C API, which is several times quicker than any protocol. */
#include "ndarray.h"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#include <numpy/arrayobject.h>

#include "errors.h"
#include "protocols.h"
#include "python_calls.h"

static PyObject *import_bfloat16(void) {
    PyObject *const module = PyImport_ImportModule("ml_dtypes");
    if (!module && PyErr_ExceptionMatches(PyExc_ImportError))
        return TOW_PY_REFUSE(
            "NumPy has no bfloat16 of its own: install ml_dtypes, or cast to float32");
    PyObject *const type = module ? PyObject_GetAttrString(module, "bfloat16") : NULL;
    PyArray_Descr *descr = NULL;
    if (type) PyArray_DescrConverter(type, &descr);
    Py_XDECREF(type);
    Py_XDECREF(module);
    return (PyObject *)descr;
}

PyObject *tow_py_numpy_dtype(tow_dtype dtype) {
    static const int numbers[TOW_DTYPES] = {
        [TOW_I8] = NPY_INT8,       [TOW_I16] = NPY_INT16,       [TOW_I32] = NPY_INT32,
        [TOW_I64] = NPY_INT64,     [TOW_U8] = NPY_UINT8,        [TOW_U16] = NPY_UINT16,
        [TOW_U32] = NPY_UINT32,    [TOW_U64] = NPY_UINT64,      [TOW_F32] = NPY_FLOAT32,
        [TOW_F64] = NPY_FLOAT64,   [TOW_BOOL] = NPY_BOOL,       [TOW_F16] = NPY_FLOAT16,
        [TOW_C64] = NPY_COMPLEX64, [TOW_C128] = NPY_COMPLEX128,
    };
    if (PyArray_ImportNumPyAPI() < 0) return NULL;
    return dtype == TOW_BF16 ? import_bfloat16()
                             : (PyObject *)PyArray_DescrFromType(numbers[dtype]);
}

bool tow_py_is_ndarray(PyObject *object) {
    if (!PyArray_API) {
        if (strcmp(Py_TYPE(object)->tp_name, "numpy.ndarray") != 0) return false;
        /* A NumPy that is too new for this build still has the protocols. */
        if (PyArray_ImportNumPyAPI() < 0) PyErr_Clear();
    }
    return PyArray_API && PyArray_CheckExact(object);
}

Py_ssize_t tow_py_ndarray_size(PyObject *object) {
    if (!tow_py_is_ndarray(object)) return -1;
    PyArrayObject *const array = (PyArrayObject *)object;
    return PyArray_NDIM(array) == 1 ? PyArray_DIM(array, 0) : PyArray_SIZE(array);
}

static tow_dtype dtype_of(PyArrayObject *array) {
    const PyArray_Descr *const descr = PyArray_DESCR(array);
    if (PyTypeNum_ISNUMBER(descr->type_num))
        return tow_dtype_find((tow_kind)descr->kind, PyArray_ITEMSIZE(array));
    const char *const name = descr->typeobj->tp_name, *const dot = strrchr(name, '.');
    return strcmp(dot ? dot + 1 : name, "bfloat16") == 0 && PyArray_ITEMSIZE(array) == 2
               ? TOW_BF16
               : TOW_ANY_DTYPE;
}

static tow_array describe(PyArrayObject *array) {
    return (tow_array){.data = PyArray_DATA(array),
                       .shape = PyArray_DIMS(array),
                       .strides = PyArray_STRIDES(array),
                       .ndim = PyArray_NDIM(array),
                       .dtype = dtype_of(array),
                       .device = TOW_CPU,
                       .readonly = !PyArray_ISWRITEABLE(array)};
}

PyObject *tow_py_read_ndarray(PyObject *object, tow_py_reading *reading) {
    if (!tow_py_is_ndarray(object)) return NULL;
    PyArrayObject *const array = (PyArrayObject *)object;
    const tow_array description = describe(array);
    reading->answered = true;
    reading->swapped = !PyArray_ISNOTSWAPPED(array);
    if (description.dtype != TOW_ANY_DTYPE) return tow_py_array_describe(&description, object);
    return PyErr_Format(PyExc_TypeError,
                        "items of dtype '%S' are not numbers that an Array can hold",
                        PyArray_DESCR(array));
}

static PyObject *is_plain(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 3 || !PyLong_Check(args[1]))
        return PyErr_Format(PyExc_TypeError, "is_plain() takes an object, traits and a flag");
    if (!tow_py_is_ndarray(args[0])) Py_RETURN_FALSE;
    PyArrayObject *const array = (PyArrayObject *)args[0];
    const tow_array found = describe(array);
    return PyBool_FromLong(found.dtype >= TOW_I8 && found.dtype <= TOW_F64 &&
                           PyArray_ISNOTSWAPPED(array) && PyArray_SIZE(array) > 0 &&
                           (args[2] != Py_True || found.ndim == 1) &&
                           tow_array_is(&found, (unsigned)PyLong_AsUnsignedLongMask(args[1])));
}

/* None for anything but an ndarray or a subclass, without asking it. */
static PyObject *array_size(PyObject *Py_UNUSED(module), PyObject *object) {
    if (!tow_py_is_ndarray(object) && !(PyArray_API && PyArray_Check(object))) Py_RETURN_NONE;
    return PyLong_FromSsize_t(PyArray_SIZE((PyArrayObject *)object));
}

PyObject *tow_py_to_ndarray(PyObject *array) {
    const tow_array *const view = tow_py_array_of(array);
    PyObject *const descr =
        tow_py_view_require_host(array) ? tow_py_numpy_dtype(view->dtype) : NULL;
    if (!descr) return NULL;
    /* For a NULL pointer NumPy would allocate. */
    static _Alignas(TOW_BUFFER_ALIGNMENT) char nothing[1];
    PyObject *result = PyArray_NewFromDescr(
        &PyArray_Type, (PyArray_Descr *)descr, view->ndim, view->shape, view->strides,
        view->data ? view->data : nothing, view->readonly ? 0 : NPY_ARRAY_WRITEABLE, NULL);
    if (result && PyArray_SetBaseObject((PyArrayObject *)result, Py_NewRef(array)) < 0)
        Py_CLEAR(result);
    return result;
}

/* The dtype may be any of NumPy's, so NumPy does the rest. */
PyObject *tow_py_export_ndarray(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *keywords) {
    static const tow_py_signature signature = {"__array__", 0, 2, {"dtype", "copy"}};
    PyObject *values[2];
    tow_copy_rule copy;
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !tow_py_copy_rule_parse(values[1], &copy))
        return NULL;
    PyObject *const shared = tow_py_to_ndarray(self);
    if (!shared || (values[0] == Py_None && copy != TOW_COPY_ALWAYS)) return shared;
    PyArray_Descr *descr = NULL;
    PyObject *result = NULL;
    if (PyArray_DescrConverter2(values[0], &descr))
        result = PyArray_FromAny(
            shared, descr, 0, 0,
            NPY_ARRAY_FORCECAST | (copy == TOW_COPY_ALWAYS ? NPY_ARRAY_ENSURECOPY : 0), NULL);
    if (result && PyArray_DATA((PyArrayObject *)result) != PyArray_DATA((PyArrayObject *)shared) &&
        !tow_py_allow_copy(copy, "the items must be cast to %S", values[0]))
        Py_CLEAR(result);
    Py_DECREF(shared);
    return result;
}

int tow_py_add_ndarray(PyObject *module) {
    static PyMethodDef functions[] = {{"is_plain", TOW_PY_METHOD(is_plain), METH_FASTCALL, NULL},
                                      {"array_size", array_size, METH_O, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions);
}
