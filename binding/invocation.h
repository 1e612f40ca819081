/* One call from Python into an op: it keeps the arguments' memory alive, releases the GIL around
 * the work, and turns a status into an exception. Whatever returns false or NULL has set one. */
#ifndef TOW_BINDING_INVOCATION_H
#define TOW_BINDING_INVOCATION_H

#include "binding.h"

#include "ops/call.h"

typedef struct tow_invocation {
    tow_call call;
    PyObject *views; /* A list of memoryviews. */
    PyThreadState *suspended;
} tow_invocation;

typedef PyObject *tow_invoked_fn(tow_invocation *invocation, PyObject *args);

typedef struct tow_py_function {
    const char *name;
    tow_invoked_fn *run;
    PyMethodDef definition; /* Filled in. */
} tow_py_function;

/* Adds functions that each run inside an invocation. The list ends with a NULL name. */
int tow_py_add_functions(PyObject *module, tow_py_function *functions);

/* The object's memory, valid until the invocation ends. */
const Py_buffer *tow_py_hold(tow_invocation *invocation, PyObject *object);

void tow_py_release_gil(tow_invocation *invocation);
bool tow_py_resume(tow_invocation *invocation, tow_status status);

/* Evaluates `op`, which gives a status, without the GIL. */
#define TOW_PY_RUN(invocation, op) (tow_py_release_gil(invocation), tow_py_resume(invocation, op))

/* For the public types, which have no stock to decline to: a whole invocation of one op. Between
 * these two the GIL is released. A failure is raised as tow_py_succeeded raises it. */
void tow_py_begin(tow_invocation *invocation);
bool tow_py_end(tow_invocation *invocation, tow_status status);

/* Begins one that keeps the GIL and runs on this thread alone. False if tests have shrunk the step,
 * since they then want small inputs to meet the threads. */
bool tow_py_begin_brief(tow_invocation *invocation);

/* True for TOW_OK. Anything else is raised. */
bool tow_py_check(const tow_invocation *invocation, tow_status status);

/* Raises `Declined`, and returns false. */
bool tow_py_decline(tow_reason_kind kind, const char *reason);

/* Raises ValueError unless `holds`. For arguments that a rule should never have passed. */
static inline bool tow_py_require(bool holds, const char *expectation) {
    if (!holds) PyErr_Format(PyExc_ValueError, "the engine expects %s", expectation);
    return holds;
}

/* Keeps a result past the invocation, as a `Buffer`. NULL gives None. */
PyObject *tow_py_keep(tow_invocation *invocation, const void *allocation);

#endif
