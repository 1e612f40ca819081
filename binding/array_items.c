/* An Array's items as Python numbers. */
#include "array.h"

#include "array/run.h"
#include "transfer.h"

static PyObject *number_at(const char *item, tow_dtype dtype) {
    union {
        int64_t with_sign;
        uint64_t without_sign;
        Py_complex parts;
    } wide = {0};
    const tow_kind kind = tow_dtype_kind(dtype);
    const bool is_integer = kind != TOW_KIND_FLOAT && kind != TOW_KIND_COMPLEX;
    tow_run_copy(tow_run_of(&wide, is_integer ? TOW_U64 : TOW_C128), tow_run_of(item, dtype), 1);
    switch (kind) {
    case TOW_KIND_BOOL: return PyBool_FromLong(wide.with_sign);
    case TOW_KIND_SIGNED: return PyLong_FromLongLong(wide.with_sign);
    case TOW_KIND_UNSIGNED: return PyLong_FromUnsignedLongLong(wide.without_sign);
    case TOW_KIND_FLOAT: return PyFloat_FromDouble(wide.parts.real);
    default: return PyComplex_FromCComplex(wide.parts);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the array has axes. */
static PyObject *list_from(const tow_array *array, int axis, int64_t offset) {
    if (axis == array->ndim) return number_at((const char *)array->data + offset, array->dtype);
    PyObject *list = PyErr_CheckSignals() < 0 ? NULL : PyList_New(array->shape[axis]);
    for (int64_t i = 0; list && i < array->shape[axis]; i++) {
        PyObject *const item = list_from(array, axis + 1, offset + i * array->strides[axis]);
        if (item)
            PyList_SET_ITEM(list, i, item);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyObject *tow_py_array_tolist(PyObject *self, PyObject *Py_UNUSED(none)) {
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
    if (result) Py_SETREF(result, number_at(tow_py_array_of(result)->data, array->dtype));
    return result;
}
