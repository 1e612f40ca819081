/* The reductions and scans of a Ufunc. */
#include "ufunc.h"

#include "asarray.h"
#include "dtypes.h"

typedef struct folding {
    PyObject *holder;
    const tow_array *input;
    tow_operation operation;
} folding;

/* Reads the array, an axis and the dtype, of which it leaves the axis alone. Gives NULL, or else
 * NotImplemented or None, which are borrowed. Only after None is there a holder to release. */
static PyObject *begin(folding *self, PyObject *ufunc, PyObject *const *args) {
    tow_dtype dtype;
    if (!tow_py_dtype_parse(args[2], &dtype)) return NULL;
    self->holder = tow_py_asarray(args[0], TOW_PY_AS_IT_IS);
    if (!self->holder) return NULL;
    self->input = tow_py_array_of(self->holder);
    if (tow_operation_plan_fold(((tow_py_ufunc *)ufunc)->function, self->input->dtype, dtype,
                                &self->operation, NULL) == TOW_OK)
        return Py_None;
    Py_DECREF(self->holder);
    return Py_NotImplemented;
}

static PyObject *end(const folding *self, tow_invocation *invocation, tow_status status,
                     tow_array *result) {
    return tow_py_report_flags(tow_py_as_result(tow_py_end_with(invocation, status, result)),
                               self->operation.function, invocation->call.float_flags);
}

static PyObject *reduce_from(const folding *self, PyObject *axis, PyObject *keepdims,
                             const tow_array *initial) {
    const int keeps_axes = PyObject_IsTrue(keepdims);
    tow_reducing how = {.keeps_axes = keeps_axes, .initial = initial};
    /* As in NumPy, an array of no dimensions may stand for one of a single item. */
    const bool is_lone = self->input->ndim == 0 && PyLong_CheckExact(axis);
    if (keeps_axes < 0 || !tow_py_axes_parse(axis, self->input->ndim + is_lone, &how.axes))
        return NULL;
    if (is_lone) how.axes = 0;
    tow_invocation invocation;
    tow_array *result = NULL;
    tow_py_begin_on(&invocation, &self->input, 1);
    const tow_status status =
        tow_compute_reduce(&invocation.call, &self->operation, self->input, how, &result);
    return end(self, &invocation, status, result);
}

PyObject *tow_py_ufunc_reduce(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (count != 5) return PyErr_Format(PyExc_TypeError, "_reduce() takes five arguments");
    folding fold;
    PyObject *const outcome = begin(&fold, self, args);
    if (outcome != Py_None) return Py_XNewRef(outcome);
    PyObject *result = NULL;
    if (args[4] == Py_None) {
        result = reduce_from(&fold, args[1], args[3], NULL);
    } else {
        const tow_py_request request = {fold.operation.result, TOW_COPY_IF_NEEDED, 0};
        PyObject *const initial = tow_py_asarray(args[4], request);
        if (initial) result = reduce_from(&fold, args[1], args[3], tow_py_array_of(initial));
        Py_XDECREF(initial);
    }
    Py_DECREF(fold.holder);
    return result;
}

PyObject *tow_py_ufunc_accumulate(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "_accumulate() takes three arguments");
    folding fold;
    PyObject *const outcome = begin(&fold, self, args);
    if (outcome != Py_None) return Py_XNewRef(outcome);
    PyObject *result = NULL;
    int axis;
    if (tow_py_axis_parse(args[1], fold.input->ndim, &axis)) {
        tow_invocation invocation;
        tow_array *totals = NULL;
        tow_py_begin_on(&invocation, &fold.input, 1);
        const tow_status status =
            tow_compute_scan(&invocation.call, &fold.operation, fold.input, axis, &totals);
        result = end(&fold, &invocation, status, totals);
    }
    Py_DECREF(fold.holder);
    return result;
}
