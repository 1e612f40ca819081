/* Makes Arrays, copies them, and assigns to them. */
#include "computing.h"

#include "array/run.h"
#include "asarray.h"
#include "devices.h"
#include "dtypes.h"
#include "errors.h"
#include "protocols.h"
#include "python_calls.h"

static bool assign(const tow_array *to, const tow_array *from) {
    tow_invocation invocation;
    tow_py_begin_on(&invocation, (const tow_array *[]){to, from}, 2);
    return tow_py_end_on(&invocation, tow_compute_assign(&invocation.call, to, from));
}

/* A line that is too short for planning or threads to repay their cost, as a run. */
static bool is_short_line(const tow_array *array, tow_run *items) {
    enum { MOST_ITEMS = 1 << 10 };
    if (array->ndim > 1 || !tow_device_is_host(array->device)) return false;
    *items = (tow_run){array->data, array->ndim ? array->strides[0] : 0, array->dtype, false};
    return tow_array_size(array) <= MOST_ITEMS && tow_array_size(array) > 0;
}

/* The number is read as the array's type, so that one which does not fit raises. */
static bool fill(const tow_array *to, PyObject *value) {
    _Alignas(TOW_WIDEST_ITEM) char bytes[TOW_WIDEST_ITEM];
    const tow_array number = tow_scalar_array(bytes, to->dtype);
    if (!tow_py_write_number(tow_run_of(bytes, to->dtype), value)) return false;
    tow_run items;
    if (to->readonly || !is_short_line(to, &items)) return assign(to, &number);
    tow_run_copy(items, (tow_run){bytes, 0, to->dtype, false}, tow_array_size(to));
    return true;
}

bool tow_py_array_assign(const tow_array *to, PyObject *value) {
    if (PyLong_CheckExact(value) || PyFloat_CheckExact(value)) return fill(to, value);
    tow_py_request request = TOW_PY_AS_IT_IS;
    if (tow_py_is_nested(value)) request.dtype = to->dtype;
    PyObject *const source = tow_py_follow(tow_py_asarray(value, request), value, to);
    const bool done = source && assign(to, tow_py_array_of(source));
    Py_XDECREF(source);
    return done;
}

static PyObject *copy_line(const tow_array *from, tow_run items) {
    tow_array *copy;
    tow_error error;
    if (!tow_py_succeeded(tow_array_new(from->dtype, from->ndim, from->shape, &copy, &error),
                          &error))
        return NULL;
    tow_run_copy(tow_run_of(copy->data, copy->dtype), items, tow_array_size(from));
    return tow_py_array_new(copy, NULL);
}

PyObject *tow_py_array_cast(const tow_array *from, tow_dtype dtype, bool keeps_order) {
    tow_run items;
    if (dtype == from->dtype && from->device.device_type == kDLCPU && is_short_line(from, &items))
        return copy_line(from, items);
    tow_invocation invocation;
    tow_array *copy = NULL;
    tow_py_begin_on(&invocation, &from, 1);
    const tow_status status = tow_compute_copy(&invocation.call, from, dtype, keeps_order, &copy);
    return tow_py_end_with(&invocation, status, copy);
}

static PyObject *cast(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    tow_dtype dtype;
    if (!tow_py_require(count == 3 && Py_IS_TYPE(args[0], &tow_py_array_type),
                        "an Array, a dtype and a flag") ||
        !tow_py_dtype_parse(args[1], &dtype))
        return NULL;
    const tow_array *const from = tow_py_array_of(args[0]);
    PyObject *const copy =
        tow_py_array_cast(from, dtype == TOW_ANY_DTYPE ? from->dtype : dtype, args[2] == Py_True);
    return tow_py_is_scalar(args[0]) ? tow_py_as_result(copy) : copy;
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    tow_shape shape;
    tow_array description = {.shape = shape.lengths, .device = TOW_CPU};
    if (!tow_py_require(count == 4, "a shape, a dtype, a device and a model") ||
        !tow_py_shape_parse(args[0], &shape) || !tow_py_dtype_parse(args[1], &description.dtype) ||
        !(args[2] == Py_None ? tow_py_device_default(&description.device)
                             : tow_py_device_parse(args[2], &description.device)))
        return NULL;
    description.ndim = shape.ndim;
    if (description.dtype == TOW_ANY_DTYPE) description.dtype = TOW_F64;
    const tow_array *const place = &(tow_array){.device = description.device};
    tow_invocation invocation;
    tow_array *made = NULL;
    tow_py_begin_on(&invocation, &place, 1);
    const tow_status status = tow_compute_new(&invocation.call, &description, &made);
    if (status == TOW_OK && Py_IS_TYPE(args[3], &tow_py_array_type)) {
        const tow_array *const model = tow_py_array_of(args[3]);
        if (model->ndim == made->ndim) tow_array_lay_out(made, &model, 1);
    }
    return tow_py_end_with(&invocation, status, made);
}

/* `arrays` has room for one of each part. */
static PyObject *join(PyObject *parts, const tow_array **arrays, PyObject *along, tow_dtype dtype) {
    const int count = (int)PyTuple_GET_SIZE(parts);
    for (int i = 0; i < count; i++) {
        PyObject *const part = PyTuple_GET_ITEM(parts, i);
        if (!tow_py_require(Py_IS_TYPE(part, &tow_py_array_type), "Arrays")) return NULL;
        arrays[i] = tow_py_array_of(part);
    }
    int axis;
    if (!tow_py_axis_parse(along, arrays[0]->ndim, &axis)) return NULL;
    tow_invocation invocation;
    tow_array *joined = NULL;
    tow_py_begin_on(&invocation, arrays, count);
    const tow_status status =
        tow_compute_join(&invocation.call, arrays, count, axis, dtype, &joined);
    return tow_py_end_with(&invocation, status, joined);
}

static PyObject *join_arrays(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    tow_dtype dtype;
    if (!tow_py_require(count == 3 && PyTuple_Check(args[0]), "a tuple, an axis and a dtype") ||
        !tow_py_dtype_parse(args[2], &dtype))
        return NULL;
    const Py_ssize_t parts = PyTuple_GET_SIZE(args[0]);
    if (parts == 0 || parts > INT_MAX)
        return PyErr_Format(PyExc_ValueError, "cannot join %zd arrays", parts);
    const tow_array **const arrays = PyMem_New(const tow_array *, (size_t)parts);
    PyObject *const joined = arrays ? join(args[0], arrays, args[1], dtype) : PyErr_NoMemory();
    PyMem_Free(arrays);
    return joined;
}

PyObject *tow_py_share(PyObject *object) {
    if (tow_py_is_nested(object))
        return PyErr_Format(PyExc_TypeError, "out must be an array, not a %s",
                            Py_TYPE(object)->tp_name);
    return tow_py_asarray(object, (tow_py_request){TOW_ANY_DTYPE, TOW_COPY_NEVER, 0});
}

static PyObject *share(PyObject *Py_UNUSED(module), PyObject *object) {
    return tow_py_share(object);
}

int tow_py_add_array_writes(PyObject *module) {
    static PyMethodDef functions[] = {
        {"allocate", TOW_PY_METHOD(allocate), METH_FASTCALL, NULL},
        {"cast", TOW_PY_METHOD(cast), METH_FASTCALL, NULL},
        {"join_arrays", TOW_PY_METHOD(join_arrays), METH_FASTCALL, NULL},
        {"share", share, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
