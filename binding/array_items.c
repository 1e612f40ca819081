/* An Array's items as Python numbers. */
#include "array.h"

#include "array/run.h"
#include "base/integer.h"
#include "transfer.h"

enum { BATCH = 256 };

/* Items in the widest type of their kind. */
typedef union batch {
    int64_t with_sign[BATCH];
    uint64_t without_sign[BATCH];
    double reals[BATCH];
    Py_complex parts[BATCH];
} batch;

static void widen(batch *wide, tow_run items, int64_t count) {
    const tow_kind kind = tow_dtype_kind(items.dtype);
    tow_dtype widest = kind == TOW_KIND_UNSIGNED ? TOW_U64 : TOW_I64;
    if (kind == TOW_KIND_FLOAT) widest = TOW_F64;
    if (kind == TOW_KIND_COMPLEX) widest = TOW_C128;
    tow_run_copy(tow_run_of(wide, widest), items, count);
}

static PyObject *number_in(const batch *wide, int64_t index, tow_kind kind) {
    switch (kind) {
    case TOW_KIND_BOOL: return PyBool_FromLong(wide->with_sign[index]);
    case TOW_KIND_SIGNED: return PyLong_FromLongLong(wide->with_sign[index]);
    case TOW_KIND_UNSIGNED: return PyLong_FromUnsignedLongLong(wide->without_sign[index]);
    case TOW_KIND_FLOAT: return PyFloat_FromDouble(wide->reals[index]);
    default: return PyComplex_FromCComplex(wide->parts[index]);
    }
}

static PyObject *only_number(const tow_array *array) {
    batch wide;
    widen(&wide, tow_run_of(array->data, array->dtype), 1);
    return number_in(&wide, 0, tow_dtype_kind(array->dtype));
}

static PyObject *list_of_numbers(tow_run items, int64_t count) {
    const tow_kind kind = tow_dtype_kind(items.dtype);
    batch wide;
    PyObject *list = PyList_New(count);
    for (int64_t i = 0; list && i < count; i++) {
        if (i % BATCH == 0) widen(&wide, tow_run_from(items, i), tow_min(BATCH, count - i));
        PyObject *const number = number_in(&wide, i % BATCH, kind);
        if (number)
            PyList_SET_ITEM(list, i, number);
        else
            Py_CLEAR(list);
    }
    return list;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the array has axes. */
static PyObject *list_from(const tow_array *array, int axis, int64_t offset) {
    const int64_t length = array->shape[axis], stride = array->strides[axis];
    if (PyErr_CheckSignals() < 0) return NULL;
    if (axis == array->ndim - 1 && length > 0)
        return list_of_numbers((tow_run){(char *)array->data + offset, stride, array->dtype, false},
                               length);
    PyObject *list = PyList_New(length);
    for (int64_t i = 0; list && i < length; i++) {
        PyObject *const row = list_from(array, axis + 1, offset + i * stride);
        if (row)
            PyList_SET_ITEM(list, i, row);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyObject *tow_py_array_tolist(PyObject *self, PyObject *Py_UNUSED(none)) {
    if (tow_py_array_of(self)->ndim == 0) return tow_py_array_item(self, NULL);
    PyObject *result = tow_py_array_on_host(self);
    if (result) Py_SETREF(result, list_from(tow_py_array_of(result), 0, 0));
    return result;
}

PyObject *tow_py_array_item(PyObject *self, PyObject *Py_UNUSED(none)) {
    const tow_array *const array = tow_py_array_of(self);
    if (tow_array_size(array) != 1)
        return PyErr_Format(PyExc_ValueError, "an Array of %lld items is not one number",
                            (long long)tow_array_size(array));
    PyObject *result = tow_py_array_on_host(self);
    if (result) Py_SETREF(result, only_number(tow_py_array_of(result)));
    return result;
}
