/* Views of an Array: by integers, slices, an ellipsis and new axes, and with its axes reversed. */
#include "array.h"

typedef struct selection {
    const tow_array *whole;
    int axis; /* The next of the whole's. */
    int ndim;
    int64_t offset;
    /* Room for a new axis at each place in a key, besides the whole's own. */
    int64_t shape[3 * TOW_MAX_DIMENSIONS];
    int64_t strides[3 * TOW_MAX_DIMENSIONS];
} selection;

static void add_axis(selection *self, int64_t length, int64_t stride) {
    self->shape[self->ndim] = length;
    self->strides[self->ndim++] = stride;
}

static void keep_axes(selection *self, Py_ssize_t count) {
    for (; count > 0; count--, self->axis++)
        add_axis(self, self->whole->shape[self->axis], self->whole->strides[self->axis]);
}

static bool select_along_axis(selection *self, PyObject *key) {
    const int64_t length = self->whole->shape[self->axis],
                  stride = self->whole->strides[self->axis];
    if (PySlice_Check(key)) {
        Py_ssize_t start, stop, step;
        if (PySlice_Unpack(key, &start, &stop, &step) < 0) return false;
        const Py_ssize_t count = PySlice_AdjustIndices(length, &start, &stop, step);
        if (count > 0) self->offset += start * stride;
        add_axis(self, count, count > 1 ? step * stride : stride);
    } else if (PyIndex_Check(key) && !PyBool_Check(key)) {
        const Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (PyErr_Occurred()) return false;
        if (index < -length || index >= length) {
            PyErr_Format(PyExc_IndexError, "index %zd is outside axis %d, which has %zd items",
                         index, self->axis, (Py_ssize_t)length);
            return false;
        }
        self->offset += (index < 0 ? index + length : index) * stride;
    } else {
        PyErr_Format(PyExc_IndexError, "an Array takes integers, slices, ... and None, not %s",
                     Py_TYPE(key)->tp_name);
        return false;
    }
    self->axis++;
    return true;
}

static bool select_all(selection *self, PyObject *const *keys, Py_ssize_t count) {
    Py_ssize_t unnamed = self->whole->ndim, ellipses = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        ellipses += keys[i] == Py_Ellipsis;
        unnamed -= keys[i] != Py_Ellipsis && keys[i] != Py_None;
    }
    if (unnamed < 0 || ellipses > 1 || count > (Py_ssize_t)2 * TOW_MAX_DIMENSIONS) {
        PyErr_Format(PyExc_IndexError, "too many indices for an Array of %d dimensions",
                     self->whole->ndim);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (keys[i] == Py_Ellipsis)
            keep_axes(self, unnamed);
        else if (keys[i] == Py_None)
            add_axis(self, 1, 0);
        else if (!select_along_axis(self, keys[i]))
            return false;
    }
    keep_axes(self, self->whole->ndim - self->axis);
    return true;
}

static PyObject *view_of(PyObject *whole, const selection *chosen) {
    tow_array part = *chosen->whole;
    if (tow_array_size(&part) > 0) part.data = (char *)part.data + chosen->offset;
    part.ndim = chosen->ndim;
    part.shape = chosen->shape;
    part.strides = chosen->strides;
    return tow_py_view_part(&tow_py_array_type, whole, part);
}

PyObject *tow_py_array_subscript(PyObject *self, PyObject *key) {
    selection chosen = {.whole = tow_py_array_of(self)};
    const bool selected =
        PyTuple_Check(key) ? select_all(&chosen, PySequence_Fast_ITEMS(key), PyTuple_GET_SIZE(key))
                           : select_all(&chosen, &key, 1);
    return selected ? view_of(self, &chosen) : NULL;
}

PyObject *tow_py_array_transpose(PyObject *self, void *Py_UNUSED(closure)) {
    selection chosen = {.whole = tow_py_array_of(self)};
    for (int axis = chosen.whole->ndim - 1; axis >= 0; axis--)
        add_axis(&chosen, chosen.whole->shape[axis], chosen.whole->strides[axis]);
    return view_of(self, &chosen);
}
