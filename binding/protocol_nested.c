/* Python's numbers, and nested sequences of numbers and arrays.
 *
 * The first item at each depth gives the shape. One pass then checks every item against it and
 * gathers the leaves, which settles the dtype, and a second writes them. Only the first runs Python
 * code, so a sequence that changes meanwhile can do no harm. */
#include "protocols.h"

#include "array/run.h"
#include "base/integer.h"
#include "errors.h"
#include "ops/copy.h"

enum { ITEMS_BETWEEN_SIGNALS = 1 << 16 };

typedef struct gathering {
    int ndim;
    bool shape_is_known;
    int64_t shape[TOW_MAX_DIMENSIONS];
    PyObject *leaves; /* A list of Python numbers, and of Arrays in C order. */
    tow_dtype dtype;  /* Of the leaves so far, or TOW_ANY_DTYPE. */
    bool has_negative;
    bool has_huge; /* An integer from 2**63 up. */
    int64_t visits;
} gathering;

tow_dtype tow_py_dtype_of_number(PyObject *object) {
    if (PyLong_Check(object)) return PyBool_Check(object) ? TOW_BOOL : TOW_I64;
    if (PyFloat_Check(object)) return TOW_F64;
    return PyComplex_Check(object) ? TOW_C128 : TOW_ANY_DTYPE;
}

static bool is_plain_sequence(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object);
}

static bool refuse_ragged(int depth) {
    PyErr_Format(PyExc_ValueError,
                 "the nested sequences are ragged: their lengths differ along axis %d", depth);
    return false;
}

/* Notes, or checks, that there are `length` items along axis `depth`. */
static bool meet_axis(gathering *self, int depth, int64_t length) {
    if (self->shape_is_known)
        return (depth < self->ndim && self->shape[depth] == length) || refuse_ragged(depth);
    if (depth == TOW_MAX_DIMENSIONS) {
        PyErr_Format(PyExc_ValueError, "the sequences are nested past %d dimensions", depth);
        return false;
    }
    self->shape[self->ndim++] = length;
    return true;
}

/* Sequences may repeat one another, so a few small ones can stand for more than any memory holds.
 * Asking for the room as soon as the shape is known refuses those at once. */
static bool meet_end(gathering *self, int depth) {
    if (self->shape_is_known) return depth == self->ndim || refuse_ragged(depth);
    self->shape_is_known = true;
    tow_array *trial = NULL;
    tow_error error;
    const tow_status status = tow_array_new(TOW_U8, self->ndim, self->shape, &trial, &error);
    tow_array_free(trial);
    return tow_py_succeeded(status, &error);
}

static bool add_leaf(gathering *self, PyObject *leaf, tow_dtype dtype, int depth) {
    if (dtype != self->dtype)
        self->dtype = self->dtype == TOW_ANY_DTYPE ? dtype : tow_dtype_promote(self->dtype, dtype);
    return meet_end(self, depth) && PyList_Append(self->leaves, leaf) == 0;
}

static bool gather_array(gathering *self, PyObject *object, int depth) {
    /* NumPy takes bytes for text. */
    if (PyBytes_Check(object)) {
        PyErr_SetString(PyExc_TypeError, "a sequence holds bytes, which are not a number");
        return false;
    }
    const tow_py_request request = {TOW_ANY_DTYPE, TOW_COPY_IF_NEEDED, TOW_ON_HOST | TOW_C_ORDER};
    PyObject *const leaf = tow_py_asarray(object, request);
    if (!leaf) return false;
    const tow_array *const array = tow_py_array_of(leaf);
    bool sound = true;
    for (int axis = 0; sound && axis < array->ndim; axis++)
        sound = meet_axis(self, depth + axis, array->shape[axis]);
    sound = sound && add_leaf(self, leaf, array->dtype, depth + array->ndim);
    self->has_negative |= tow_dtype_kind(array->dtype) == TOW_KIND_SIGNED;
    Py_DECREF(leaf);
    return sound;
}

static bool gather_number(gathering *self, PyObject *number, tow_dtype dtype, int depth) {
    if (dtype == TOW_I64) {
        int overflow;
        self->has_negative |= PyLong_AsLongLongAndOverflow(number, &overflow) < 0 && overflow <= 0;
        self->has_huge |= overflow > 0;
    }
    return add_leaf(self, number, dtype, depth);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than an array has axes. */
static bool gather_sequence(gathering *self, PyObject *sequence, int depth) {
    const Py_ssize_t length = PySequence_Size(sequence);
    if (length < 0 || !meet_axis(self, depth, length)) return false;
    bool sound = length > 0 || meet_end(self, depth + 1);
    for (Py_ssize_t i = 0; sound && i < length; i++) {
        if (++self->visits % ITEMS_BETWEEN_SIGNALS == 0 && PyErr_CheckSignals() < 0) return false;
        PyObject *const item = PySequence_GetItem(sequence, i);
        if (!item) return false;
        const tow_dtype dtype = tow_py_dtype_of_number(item);
        if (dtype != TOW_ANY_DTYPE)
            sound = gather_number(self, item, dtype, depth + 1);
        else if (is_plain_sequence(item))
            sound = gather_sequence(self, item, depth + 1);
        else
            sound = gather_array(self, item, depth + 1);
        Py_DECREF(item);
    }
    return sound;
}

static bool refuse_integer(PyObject *integer, tow_dtype dtype) {
    PyErr_Clear();
    PyObject *const digits = PyObject_Repr(integer); /* Python refuses to print a vast one. */
    PyErr_Clear();
    PyErr_Format(PyExc_OverflowError, "the integer %.40V does not fit %s", digits, "given",
                 tow_dtype_name(dtype));
    Py_XDECREF(digits);
    return false;
}

/* Unlike a cast, this does not wrap. */
static bool write_integer(tow_run to, PyObject *integer) {
    const int bits = 8 * (int)tow_dtype_width(to.dtype);
    const bool is_signed = tow_dtype_is_signed(to.dtype);
    const uint64_t word =
        is_signed ? (uint64_t)PyLong_AsLongLong(integer) : PyLong_AsUnsignedLongLong(integer);
    const uint64_t from_lowest = is_signed ? word + (UINT64_C(1) << (bits - 1)) : word;
    if (PyErr_Occurred() || (bits < 64 && from_lowest >> bits))
        return refuse_integer(integer, to.dtype);
    memcpy(to.first, &word, (size_t)to.stride);
    return true;
}

bool tow_py_write_number(tow_run to, PyObject *number) {
    Py_complex parts = {0, 0};
    const bool wants_integer = tow_dtype_is_integer(to.dtype);
    if (PyLong_Check(number)) {
        if (wants_integer) return write_integer(to, number);
        parts.real = PyLong_AsDouble(number);
        if (PyErr_Occurred()) return false;
    } else if (PyFloat_Check(number)) {
        parts.real = PyFloat_AS_DOUBLE(number);
    } else {
        parts = PyComplex_AsCComplex(number);
    }
    if (wants_integer) {
        PyObject *const integer = PyLong_FromDouble(parts.real);
        const bool written = integer && write_integer(to, integer);
        Py_XDECREF(integer);
        return written;
    }
    if (to.dtype == TOW_F64)
        memcpy(to.first, &parts.real, sizeof parts.real);
    else
        tow_run_copy(to, tow_run_of(&parts, TOW_C128), 1);
    return true;
}

static bool write_leaves(const tow_array *result, PyObject *leaves) {
    tow_run to = tow_run_of(result->data, result->dtype);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(leaves); i++) {
        PyObject *const leaf = PyList_GET_ITEM(leaves, i);
        int64_t count = 1;
        if (Py_IS_TYPE(leaf, &tow_py_array_type)) {
            const tow_array *const array = tow_py_array_of(leaf);
            count = tow_array_size(array);
            if (count) tow_run_copy(to, tow_run_of(array->data, array->dtype), count);
        } else if (!tow_py_write_number(to, leaf)) {
            return false;
        }
        to = tow_run_from(to, count);
    }
    return true;
}

static PyObject *build(const gathering *self, tow_dtype dtype) {
    tow_dtype found = self->dtype == TOW_ANY_DTYPE ? TOW_F64 : self->dtype;
    if (found == TOW_I64 && self->has_huge && !self->has_negative) found = TOW_U64;
    if (dtype == TOW_ANY_DTYPE) dtype = found;
    tow_array *array;
    tow_error error;
    if (!tow_py_succeeded(tow_check_cast(found, dtype, &error), &error) ||
        !tow_py_succeeded(tow_array_new(dtype, self->ndim, self->shape, &array, &error), &error))
        return NULL;
    if (write_leaves(array, self->leaves)) return tow_py_array_new(array, NULL);
    tow_array_free(array);
    return NULL;
}

bool tow_py_is_nested(PyObject *object) {
    return is_plain_sequence(object) || tow_py_dtype_of_number(object) != TOW_ANY_DTYPE;
}

PyObject *tow_py_read_nested(PyObject *object, tow_py_reading *reading) {
    const tow_dtype dtype = tow_py_dtype_of_number(object);
    if (dtype == TOW_ANY_DTYPE && (!PySequence_Check(object) || PyUnicode_Check(object) ||
                                   PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_MAPPING)))
        return NULL;
    reading->answered = reading->copied = true;
    if (!tow_py_allow_copy(reading->request.copy, "Python's numbers are objects, not an array"))
        return NULL;
    gathering self = {.leaves = PyList_New(0), .dtype = TOW_ANY_DTYPE};
    if (!self.leaves) return NULL;
    const bool gathered = dtype == TOW_ANY_DTYPE ? gather_sequence(&self, object, 0)
                                                 : gather_number(&self, object, dtype, 0);
    PyObject *const array = gathered ? build(&self, reading->request.dtype) : NULL;
    Py_DECREF(self.leaves);
    return array;
}
