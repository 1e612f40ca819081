/* Views that rearrange an Array's axes. None reads an item, so all work on any device. */
#include "computing.h"

#include "asarray.h"
#include "dtypes.h"
#include "python_calls.h"

typedef PyObject *viewer(PyObject *array, PyObject *const *args);

/* The first argument may be any array-like. */
static PyObject *view_by(viewer *view, Py_ssize_t expected, PyObject *const *args,
                         Py_ssize_t count) {
    if (count != expected)
        return PyErr_Format(PyExc_TypeError, "expected %zd arguments, not %zd", expected, count);
    PyObject *const array = tow_py_asarray(args[0], TOW_PY_AS_IT_IS);
    PyObject *const result = array ? view(array, args + 1) : NULL;
    Py_XDECREF(array);
    return result;
}

static PyObject *rearranged(PyObject *array, const tow_shape *shape, const int64_t *strides,
                            bool readonly) {
    tow_array view = *tow_py_array_of(array);
    view.ndim = shape->ndim;
    view.shape = shape->lengths;
    view.strides = strides;
    view.readonly |= readonly;
    return tow_py_view_part(&tow_py_array_type, array, view);
}

/* Works out a length of -1. False unless the shape then has `size` items. */
static bool complete_shape(tow_shape *shape, int64_t size) {
    int64_t *unknown = NULL, known = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        int64_t *const length = &shape->lengths[axis];
        if (*length == -1 && !unknown)
            unknown = length;
        else if (*length < 0 || !tow_multiply(known, *length, &known))
            return false;
    }
    if (!unknown) return known == size;
    *unknown = known ? size / known : 0;
    return known && size % known == 0;
}

/* A new axis must lie within a stretch of old ones that continue one another. */
static bool find_strides(const tow_array *array, const tow_shape *shape, int64_t *strides) {
    int old = array->ndim - 1;
    int64_t left = 1, step = tow_dtype_width(array->dtype); /* Of the stretch in hand. */
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): parsing bounds `ndim`. */
        for (; left % shape->lengths[axis] != 0; old--) {
            if (old < 0) return false;
            if (array->shape[old] == 1) continue;
            if (left == 1) step = array->strides[old];
            if (array->strides[old] != step * left) return false;
            left *= array->shape[old];
        }
        strides[axis] = step;
        step *= shape->lengths[axis];
        left /= shape->lengths[axis];
    }
    return true;
}

static PyObject *reshaped(PyObject *array, PyObject *const *args) {
    const tow_array *const whole = tow_py_array_of(array);
    const int64_t size = tow_array_size(whole);
    tow_shape shape;
    int64_t strides[TOW_MAX_DIMENSIONS];
    if (!tow_py_shape_parse(args[0], &shape)) return NULL;
    if (!complete_shape(&shape, size))
        return PyErr_Format(PyExc_ValueError, "cannot reshape %lld items into the shape %R",
                            (long long)size, args[0]);
    if (size > 0 && !find_strides(whole, &shape, strides)) Py_RETURN_NONE;
    return rearranged(array, &shape, size > 0 ? strides : NULL, false);
}

static PyObject *permuted(PyObject *array, PyObject *const *args) {
    const tow_array *const whole = tow_py_array_of(array);
    uint64_t named;
    if (!PyTuple_Check(args[0]) || PyTuple_GET_SIZE(args[0]) != whole->ndim)
        return PyErr_Format(PyExc_ValueError, "the axes %R do not match an array of %d dimensions",
                            args[0], whole->ndim);
    if (!tow_py_axes_parse(args[0], whole->ndim, &named)) return NULL;
    tow_shape shape;
    int64_t strides[TOW_MAX_DIMENSIONS];
    for (shape.ndim = 0; shape.ndim < whole->ndim; shape.ndim++) {
        int axis;
        if (!tow_py_axis_parse(PyTuple_GET_ITEM(args[0], shape.ndim), whole->ndim, &axis))
            return NULL;
        shape.lengths[shape.ndim] = whole->shape[axis];
        strides[shape.ndim] = whole->strides[axis];
    }
    return rearranged(array, &shape, strides, false);
}

static PyObject *broadcast(PyObject *array, PyObject *const *args) {
    const tow_array *const part = tow_py_array_of(array);
    tow_shape shape;
    int64_t strides[TOW_MAX_DIMENSIONS];
    if (!tow_py_shape_parse(args[0], &shape)) return NULL;
    if (!tow_array_broadcasts_to(part, &(tow_array){.shape = shape.lengths, .ndim = shape.ndim})) {
        PyObject *const own = tow_py_integer_tuple(part->shape, part->ndim);
        if (own)
            PyErr_Format(PyExc_ValueError, "cannot broadcast the shape %R to %R", own, args[0]);
        Py_XDECREF(own);
        return NULL;
    }
    for (int axis = 0; axis < shape.ndim; axis++)
        strides[axis] = tow_broadcast_stride(part, shape.ndim, axis);
    return rearranged(array, &shape, strides, true);
}

static PyObject *restrided(PyObject *array, PyObject *const *args) {
    tow_array view = *tow_py_array_of(array);
    tow_shape shape, strides;
    const Py_ssize_t offset = PyNumber_AsSsize_t(args[3], PyExc_ValueError);
    if (PyErr_Occurred() || !tow_py_dtype_parse(args[0], &view.dtype) ||
        !tow_py_shape_parse(args[1], &shape) || !tow_py_shape_parse(args[2], &strides) ||
        !tow_py_require(shape.ndim == strides.ndim, "a stride for each axis"))
        return NULL;
    if (tow_array_size(&view) > 0) view.data = (char *)view.data + offset;
    view.ndim = shape.ndim;
    view.shape = shape.lengths;
    view.strides = strides.lengths;
    PyObject *part = tow_py_view_part(&tow_py_array_type, array, view);
    if (part && !tow_py_require(tow_array_lies_within(&view, tow_py_array_of(array)),
                                "a view that lies within its array"))
        Py_CLEAR(part);
    return part;
}

static PyObject *reshape(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    return view_by(reshaped, 2, args, count);
}

static PyObject *permute(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    return view_by(permuted, 2, args, count);
}

static PyObject *broadcast_to(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t count) {
    return view_by(broadcast, 2, args, count);
}

static PyObject *restride(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    return view_by(restrided, 5, args, count);
}

int tow_py_add_array_views(PyObject *module) {
    static PyMethodDef functions[] = {
        {"reshape", TOW_PY_METHOD(reshape), METH_FASTCALL, NULL},
        {"permute", TOW_PY_METHOD(permute), METH_FASTCALL, NULL},
        {"broadcast_to", TOW_PY_METHOD(broadcast_to), METH_FASTCALL, NULL},
        {"restride", TOW_PY_METHOD(restride), METH_FASTCALL, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
