/* Both runs have the same operands, since a loop may choose its way by their addresses. The outputs
 * are put back in between, because they may be inputs too. */
#include "loop_check.h"

#include <string.h>

/* Called with the ufunc, the loop's number and both runs' outputs, if their bytes differ. */
static PyObject *_Atomic judge;

typedef struct loop_run {
    const tow_inner_loop *loop;
    char **operands;
    const intptr_t *strides;
    intptr_t count;
} loop_run;

/* A new tuple, with the items of each output as `bytes`. A reduction's has one item. */
static PyObject *copy_outputs(const loop_run *run) {
    const tow_inner_loop *const loop = run->loop;
    PyObject *const copies = PyTuple_New(loop->operand_count - loop->input_count);
    for (int at = loop->input_count; copies && at < loop->operand_count; at++) {
        const int64_t width = loop->widths[at], count = run->strides[at] ? run->count : 1;
        PyObject *const copy = PyBytes_FromStringAndSize(NULL, count * width);
        if (!copy) {
            Py_DECREF(copies);
            return NULL;
        }
        for (int64_t i = 0; i < count; i++)
            memcpy(PyBytes_AS_STRING(copy) + i * width, run->operands[at] + i * run->strides[at],
                   (size_t)width);
        PyTuple_SET_ITEM(copies, at - loop->input_count, copy);
    }
    return copies;
}

static void restore_outputs(const loop_run *run, PyObject *copies) {
    const tow_inner_loop *const loop = run->loop;
    for (int at = loop->input_count; at < loop->operand_count; at++) {
        PyObject *const copy = PyTuple_GET_ITEM(copies, at - loop->input_count);
        const int64_t width = loop->widths[at];
        for (int64_t i = 0; i < PyBytes_GET_SIZE(copy) / width; i++)
            memcpy(run->operands[at] + i * run->strides[at], PyBytes_AS_STRING(copy) + i * width,
                   (size_t)width);
    }
}

static void compare_with_stock(const loop_run *run, PyObject *before, PyObject *ufunc, int number) {
    PyObject *const ours = copy_outputs(run);
    if (!ours) return;
    restore_outputs(run, before);
    run->loop->run(run->operands, &run->count, run->strides, run->loop->data);
    PyObject *const theirs = copy_outputs(run), *const callable = Py_XNewRef(judge);
    if (theirs && callable && PyObject_RichCompareBool(ours, theirs, Py_NE) > 0)
        Py_XDECREF(PyObject_CallFunction(callable, "OiOO", ufunc, number, ours, theirs));
    Py_XDECREF(callable);
    Py_XDECREF(theirs);
    Py_DECREF(ours);
}

tow_status tow_py_split_loop(tow_call *call, const tow_inner_loop *loop, char **operands,
                             const intptr_t *strides, int64_t count, PyObject *ufunc, int number) {
    if (!judge) return tow_split_loop(call, loop, operands, strides, count);
    const PyGILState_STATE state = PyGILState_Ensure();
    const loop_run run = {loop, operands, strides, count};
    /* NumPy may go on to a call's later loops before it looks for an exception. */
    PyObject *const before = PyErr_Occurred() ? NULL : copy_outputs(&run);
    const tow_status status =
        before ? tow_split_loop(call, loop, operands, strides, count) : TOW_DECLINED;
    if (status == TOW_OK) compare_with_stock(&run, before, ufunc, number);
    Py_XDECREF(before);
    PyGILState_Release(state);
    return status;
}

static PyObject *check_loops(PyObject *Py_UNUSED(module), PyObject *callable) {
    PyObject *const former = judge;
    judge = callable == Py_None ? NULL : Py_NewRef(callable);
    Py_XDECREF(former);
    Py_RETURN_NONE;
}

int tow_py_add_loop_check(PyObject *module) {
    static PyMethodDef functions[] = {{"check_loops", check_loops, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}
