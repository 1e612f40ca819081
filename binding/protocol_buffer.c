/* The buffer protocol. */
#include "protocols.h"

#include "errors.h"

PyObject *tow_py_describe_items(tow_array description, tow_item_type type, const char *spelling,
                                PyObject *base, tow_py_reading *reading) {
    description.dtype = type.dtype;
    reading->swapped = type.swapped && !reading->as_bytes;
    if (type.has_objects || (type.dtype == TOW_ANY_DTYPE && !reading->as_bytes))
        return PyErr_Format(PyExc_TypeError, "items of type '%s' are not %s", spelling,
                            reading->as_bytes ? "plain bytes" : "numbers that an Array can hold");
    if (type.dtype != TOW_ANY_DTYPE) return tow_py_array_describe(&description, base);

    /* An item's bytes lie along one more axis. */
    const int ndim = description.ndim;
    int64_t shape[TOW_MAX_DIMENSIONS + 1], strides[TOW_MAX_DIMENSIONS + 1];
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = description.shape[axis];
        strides[axis] = description.strides ? description.strides[axis] : 0;
    }
    shape[ndim] = type.width;
    strides[ndim] = 1;
    const tow_array bytes = {description.data,
                             shape,
                             description.strides ? strides : NULL,
                             ndim + 1,
                             TOW_U8,
                             description.device,
                             description.readonly,
                             NULL};
    return tow_py_array_describe(&bytes, base);
}

static PyObject *describe_view(PyObject *memory, tow_py_reading *reading) {
    const Py_buffer *const view = PyMemoryView_GET_BUFFER(memory);
    for (int axis = 0; view->suboffsets && axis < view->ndim; axis++)
        if (view->suboffsets[axis] >= 0)
            return TOW_PY_REFUSE("the buffer is an array of pointers, which has no strides");
    const tow_array description = {view->buf,     view->shape, view->strides,  view->ndim,
                                   TOW_ANY_DTYPE, TOW_CPU,     view->readonly, NULL};
    return tow_py_describe_items(description, tow_py_format_parse(view->format, view->itemsize),
                                 view->format, memory, reading);
}

/* A memoryview of our own holds the export, so that a bytearray cannot grow or a map be closed. */
PyObject *tow_py_read_buffer(PyObject *object, tow_py_reading *reading) {
    PyObject *const memory = PyObject_CheckBuffer(object) ? PyMemoryView_FromObject(object) : NULL;
    if (!memory) return NULL;
    reading->answered = true;
    PyObject *const array = describe_view(memory, reading);
    Py_DECREF(memory);
    return array;
}

/* What a consumer with these flags takes for granted, and the array lacks. */
static unsigned find_lacking(const tow_array *array, int flags) {
    const unsigned traits = tow_array_traits(array);
    unsigned needs = flags & PyBUF_WRITABLE ? TOW_WRITABLE : 0;
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES ||
        (flags & PyBUF_C_CONTIGUOUS) == PyBUF_C_CONTIGUOUS)
        needs |= TOW_C_ORDER;
    if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS) needs |= TOW_FORTRAN_ORDER;
    if ((flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS && !(traits & TOW_FORTRAN_ORDER))
        needs |= TOW_C_ORDER;
    return needs & ~traits;
}

int tow_py_export_buffer(PyObject *self, Py_buffer *view, int flags) {
    const tow_array *const array = tow_py_array_of(self);
    const unsigned lacking = find_lacking(array, flags);
    const char *const format = tow_py_format(array->dtype);
    view->obj = NULL;
    if (!tow_py_view_require_host(self)) return -1;
    if (lacking || (!format && flags & PyBUF_FORMAT)) {
        PyErr_Format(tow_py_exchange_error, "no such buffer can be given: the memory %s",
                     lacking ? tow_py_describe_lack(lacking)
                             : "holds bfloat16, which has no format");
        return -1;
    }
    const bool has_shape = flags & PyBUF_ND, has_axes = has_shape && array->ndim > 0;
    *view = (Py_buffer){
        .buf = array->data ? array->data : "",
        .obj = Py_NewRef(self),
        .len = tow_array_bytes(array),
        .itemsize = tow_dtype_width(array->dtype),
        .readonly = array->readonly,
        .ndim = has_shape ? array->ndim : 1,
        .format = flags & PyBUF_FORMAT ? (char *)format : NULL,
        .shape = has_axes ? (Py_ssize_t *)array->shape : NULL,
        .strides = has_axes && (flags & PyBUF_STRIDES) == PyBUF_STRIDES
                       ? (Py_ssize_t *)array->strides
                       : NULL,
    };
    return 0;
}
