/* Makes Arrays, copies them, and assigns to them. */
#include "computing.h"

#include "asarray.h"
#include "devices.h"
#include "dtypes.h"
#include "protocols.h"
#include "python_calls.h"

bool tow_py_array_assign(const tow_array *to, PyObject *value) {
    /* Python's numbers are read as the array's type, so that one which does not fit raises. */
    tow_py_request request = TOW_PY_AS_IT_IS;
    if (tow_py_is_nested(value)) request.dtype = to->dtype;
    PyObject *const source = tow_py_asarray(value, request);
    if (!source) return false;
    const tow_array *const from = tow_py_array_of(source);
    tow_invocation invocation;
    tow_py_begin_on(&invocation, (const tow_array *[]){to, from}, 2);
    const bool done = tow_py_end_on(&invocation, tow_compute_assign(&invocation.call, to, from));
    Py_DECREF(source);
    return done;
}

PyObject *tow_py_array_cast(const tow_array *from, tow_dtype dtype, bool keeps_order) {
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
    return tow_py_array_cast(from, dtype == TOW_ANY_DTYPE ? from->dtype : dtype,
                             args[2] == Py_True);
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
        {"share", share, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
