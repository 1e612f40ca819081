/* Indexing. Integers, slices, an ellipsis and new axes give views, and arrays go to Python. */
#include "computing.h"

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
    } else {
        const Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (PyErr_Occurred()) return false;
        if (index < -length || index >= length) {
            PyErr_Format(PyExc_IndexError, "index %zd is outside axis %d, which has %zd items",
                         index, self->axis, (Py_ssize_t)length);
            return false;
        }
        self->offset += (index < 0 ? index + length : index) * stride;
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
    if (self->ndim <= TOW_MAX_DIMENSIONS) return true;
    PyErr_Format(PyExc_IndexError, "the index gives more than %d dimensions", TOW_MAX_DIMENSIONS);
    return false;
}

static void begin_selection(selection *self, PyObject *whole) {
    self->whole = tow_py_array_of(whole);
    self->axis = self->ndim = 0;
    self->offset = 0;
}

static tow_array describe(const selection *self) {
    tow_array part = *self->whole;
    if (tow_array_size(&part) > 0) part.data = (char *)part.data + self->offset;
    part.ndim = self->ndim;
    part.shape = self->shape;
    part.strides = self->strides;
    return part;
}

/* Every library's arrays offer `__index__`, whatever their shape, and a length as a sequence or,
 * as PyTorch's do, as a mapping. */
static bool is_integer(PyObject *key) {
    if (Py_IS_TYPE(key, &tow_py_array_type)) return tow_py_array_is_index(key);
    if (PyLong_CheckExact(key)) return true;
    const PyMappingMethods *const mapping = Py_TYPE(key)->tp_as_mapping;
    return PyIndex_Check(key) && !PyBool_Check(key) && !PySequence_Check(key) &&
           !(mapping && mapping->mp_length);
}

typedef struct keys {
    PyObject *const *items;
    Py_ssize_t count;
    bool are_basic;
    bool are_integers;
} keys;

static keys read_keys(PyObject *const *key) {
    keys found = {key, 1, true, true};
    if (PyTuple_Check(*key)) {
        found.items = PySequence_Fast_ITEMS(*key);
        found.count = PyTuple_GET_SIZE(*key);
    }
    for (Py_ssize_t i = 0; i < found.count; i++) {
        PyObject *const item = found.items[i];
        if (is_integer(item)) continue;
        found.are_integers = false;
        found.are_basic &= PySlice_Check(item) || item == Py_None || item == Py_Ellipsis;
    }
    return found;
}

/* One item is a copy, as NumPy's scalars are. A view would break `a[i], a[j] = a[j], a[i]`. On a
 * device that towpath can neither read nor write, it is a view. */
PyObject *tow_py_array_subscript(PyObject *self, PyObject *key) {
    const keys given = read_keys(&key);
    if (!given.are_basic && tow_py_suits_numpy(self) && tow_py_suits_numpy(key))
        return tow_py_combine_in_numpy(PyObject_GetItem, self, key);
    if (!given.are_basic) return tow_py_defer("take_items", (PyObject *[]){self, key}, 2, NULL);
    selection chosen;
    begin_selection(&chosen, self);
    if (!select_all(&chosen, given.items, given.count)) return NULL;
    const tow_array part = describe(&chosen);
    if (given.are_integers && part.ndim == 0 &&
        (tow_device_is_host(part.device) || tow_py_card_of(&part)))
        return tow_py_as_result(tow_py_array_cast(&part, part.dtype, false));
    return tow_py_view_part(&tow_py_array_type, self, part);
}

int tow_py_array_assign_subscript(PyObject *self, PyObject *key, PyObject *value) {
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "the items of an Array cannot be deleted");
        return -1;
    }
    const keys given = read_keys(&key);
    if (!given.are_basic) {
        PyObject *const none = tow_py_defer("put_items", (PyObject *[]){self, key, value}, 3, NULL);
        Py_XDECREF(none);
        return none ? 0 : -1;
    }
    selection chosen;
    begin_selection(&chosen, self);
    if (!select_all(&chosen, given.items, given.count)) return -1;
    const tow_array part = describe(&chosen);
    return tow_py_array_assign(&part, value) ? 0 : -1;
}

PyObject *tow_py_array_transpose(PyObject *self, void *Py_UNUSED(closure)) {
    selection chosen;
    begin_selection(&chosen, self);
    for (int axis = chosen.whole->ndim - 1; axis >= 0; axis--)
        add_axis(&chosen, chosen.whole->shape[axis], chosen.whole->strides[axis]);
    return tow_py_view_part(&tow_py_array_type, self, describe(&chosen));
}
