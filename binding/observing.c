/* What the profiler and the debugging modes need of the interpreter.
 *
 * Stacks are described here, and not in Python, so that no other thread runs while their frames are
 * held, and so that `f_locals` is never made. Either would add references to the program's objects,
 * which pandas counts to detect chained assignment. */
#include "binding.h"

#include <stdio.h>
#include <stdlib.h>

#if PY_VERSION_HEX < 0x030C0000
#include <internal/pycore_frame.h>

/* A new reference, or NULL if it is unset. Python 3.11 has no public way. */
static PyObject *variable_of(PyFrameObject *frame, PyObject *Py_UNUSED(names), Py_ssize_t index) {
    PyObject *const value = frame->f_frame->localsplus[index];
    return Py_XNewRef(value && PyCell_Check(value) ? PyCell_GET(value) : value);
}
#else
static PyObject *variable_of(PyFrameObject *frame, PyObject *names, Py_ssize_t index) {
    PyObject *const value = PyFrame_GetVar(frame, PyTuple_GET_ITEM(names, index));
    if (!value) PyErr_Clear();
    return value;
}
#endif

/* Its type, but a string itself, since nothing depends on when that is freed. */
static PyObject *describe_value(PyObject *value) {
    if (!value) Py_RETURN_NONE;
    return Py_NewRef(PyUnicode_CheckExact(value) ? value : (PyObject *)Py_TYPE(value));
}

static PyObject *describe_variables(PyFrameObject *frame, PyCodeObject *code, Py_ssize_t most) {
    PyObject *const names = PyCode_GetVarnames(code);
    if (!names) return NULL;
    const Py_ssize_t count = Py_MIN(most, PyTuple_GET_SIZE(names));
    PyObject *const variables = PyTuple_New(count);
    for (Py_ssize_t i = 0; variables && i < count; i++) {
        PyObject *const value = variable_of(frame, names, i);
        PyTuple_SET_ITEM(variables, i, describe_value(value));
        Py_XDECREF(value);
    }
    Py_DECREF(names);
    return variables;
}

static int append_frame(PyObject *stack, PyFrameObject *frame) {
    PyCodeObject *const code = PyFrame_GetCode(frame);
    PyObject *const variables =
        describe_variables(frame, code, PyList_GET_SIZE(stack) ? 2 : PY_SSIZE_T_MAX);
    PyObject *const described =
        Py_BuildValue("NiiNN", code, PyFrame_GetLasti(frame), PyFrame_GetLineNumber(frame),
                      PyFrame_GetGlobals(frame), variables);
    const int status = described ? PyList_Append(stack, described) : -1;
    Py_XDECREF(described);
    return status;
}

static PyObject *describe_from(PyFrameObject *innermost) {
    PyObject *stack = PyList_New(0);
    PyFrameObject *frame = (PyFrameObject *)Py_XNewRef(innermost);
    while (stack && frame) {
        if (append_frame(stack, frame) < 0) Py_CLEAR(stack);
        Py_SETREF(frame, PyFrame_GetBack(frame));
    }
    Py_XDECREF(frame);
    return stack;
}

static PyObject *describe_stack(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return describe_from(PyEval_GetFrame());
}

static PyObject *describe_stacks(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyObject *const current_frames = PySys_GetObject("_current_frames");
    if (!current_frames) return PyErr_Format(PyExc_RuntimeError, "lost sys._current_frames");
    const int was_collecting = PyGC_Disable(); /* A finalizer could let another thread run. */
    PyObject *stacks = PyObject_CallNoArgs(current_frames);
    PyObject *thread, *frame;
    for (Py_ssize_t at = 0; stacks && PyDict_Next(stacks, &at, &thread, &frame);) {
        PyObject *const stack = describe_from(PyFrame_Check(frame) ? (PyFrameObject *)frame : NULL);
        if (!stack || PyDict_SetItem(stacks, thread, stack) < 0) Py_CLEAR(stacks);
        Py_XDECREF(stack);
    }
    if (was_collecting) PyGC_Enable();
    return stacks;
}

static void exit_with_failure(void) {
    (void)fflush(NULL);
    _Exit(EXIT_FAILURE);
}

static PyObject *fail_at_exit(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    static bool is_arranged;
    is_arranged = is_arranged || Py_AtExit(exit_with_failure) == 0;
    Py_RETURN_NONE;
}

int tow_py_add_observing(PyObject *module) {
    static PyMethodDef functions[] = {
        {"describe_stack", describe_stack, METH_NOARGS, NULL},
        {"describe_stacks", describe_stacks, METH_NOARGS, NULL},
        {"fail_at_exit", fail_at_exit, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
