#include "invocation.h"

#include "buffer.h"
#include "errors.h"
#include "os/thread.h"

static PyObject *declined;
static PyObject *result_memory_error;
static int64_t step = TOW_DEFAULT_STEP;
static int64_t room; /* For tests. 0 leaves each call its own. */
static int64_t splits;

/* Only the main thread runs signal handlers. Another must not even ask for the GIL: at shutdown
 * that ends the thread, while the workers still use its stack. */
static bool run_signal_handlers(void *context) {
    tow_invocation *const invocation = context;
    if (!tow_thread_is_main()) return false;
    PyEval_RestoreThread(invocation->suspended);
    const bool raised = PyErr_CheckSignals() < 0;
    invocation->suspended = PyEval_SaveThread();
    return raised;
}

static void init_call(tow_invocation *invocation) {
    tow_call_init(&invocation->call);
    invocation->call.step = step;
    if (room) invocation->call.room = room;
    invocation->call.caller.interrupted = run_signal_handlers;
    invocation->call.caller.context = invocation;
}

static PyObject *invoke(PyObject *capsule, PyObject *args) {
    const tow_py_function *const function = PyCapsule_GetPointer(capsule, NULL);
    tow_invocation invocation = {.views = function ? PyList_New(0) : NULL};
    if (!invocation.views) return NULL;
    init_call(&invocation);
    PyObject *const result = function->run(&invocation, args);
    splits += invocation.call.splits;
    tow_call_clear(&invocation.call);
    Py_DECREF(invocation.views);
    return result;
}

int tow_py_add_functions(PyObject *module, tow_py_function *functions) {
    int status = 0;
    for (tow_py_function *function = functions; function->name && status == 0; function++) {
        function->definition = (PyMethodDef){function->name, invoke, METH_VARARGS, NULL};
        PyObject *const capsule = PyCapsule_New(function, NULL, NULL);
        PyObject *const callable = capsule ? PyCFunction_New(&function->definition, capsule) : NULL;
        status = PyModule_AddObjectRef(module, function->name, callable);
        Py_XDECREF(callable);
        Py_XDECREF(capsule);
    }
    return status;
}

const Py_buffer *tow_py_hold(tow_invocation *invocation, PyObject *object) {
    PyObject *const view = PyMemoryView_FromObject(object);
    if (!view) return NULL;
    const int status = PyList_Append(invocation->views, view);
    Py_DECREF(view);
    return status < 0 ? NULL : PyMemoryView_GET_BUFFER(view);
}

void tow_py_release_gil(tow_invocation *invocation) {
    invocation->suspended = PyEval_SaveThread();
}

bool tow_py_resume(tow_invocation *invocation, tow_status status) {
    PyEval_RestoreThread(invocation->suspended);
    return tow_py_check(invocation, status);
}

bool tow_py_check(const tow_invocation *invocation, tow_status status) {
    static const tow_error no_memory = {"no memory for a result or its scratch"};
    const tow_error *const error = &invocation->call.error;
    if (status == TOW_DECLINED) return tow_py_decline(invocation->call.reason_kind, error->message);
    if (status == TOW_NO_MEMORY && invocation->call.reason_kind == TOW_FOR_SIZE) {
        PyErr_SetString(result_memory_error, error->message);
        return false;
    }
    return tow_py_succeeded(status, *error->message ? error : &no_memory);
}

void tow_py_begin(tow_invocation *invocation) {
    init_call(invocation);
    tow_py_release_gil(invocation);
}

bool tow_py_begin_brief(tow_invocation *invocation) {
    invocation->call = (tow_call){.caller.threads = 1, .step = step, .room = INT64_MAX};
    invocation->suspended = NULL;
    return step == TOW_DEFAULT_STEP;
}

bool tow_py_end(tow_invocation *invocation, tow_status status) {
    tow_error error;
    status = tow_call_finish(&invocation->call, status, &error);
    if (invocation->suspended) PyEval_RestoreThread(invocation->suspended);
    return tow_py_succeeded(status, &error);
}

bool tow_py_decline(tow_reason_kind kind, const char *reason) {
    static const char *const kinds[] = {
        [TOW_FOR_DATA] = "data",         [TOW_FOR_DTYPE] = "dtype",
        [TOW_FOR_ARGUMENT] = "argument", [TOW_FOR_SIZE] = "size",
        [TOW_FOR_FUNCTION] = "function", [TOW_FOR_VERSION] = "version",
        [TOW_FOR_MEMORY] = "memory",     [TOW_FOR_SETTING] = "setting",
    };
    PyErr_Clear(); /* The error that led to this, if any. */
    PyObject *const arguments = Py_BuildValue("ss", kinds[kind], reason);
    if (arguments) PyErr_SetObject(declined, arguments);
    Py_XDECREF(arguments);
    return false;
}

PyObject *tow_py_keep(tow_invocation *invocation, const void *allocation) {
    if (!allocation) Py_RETURN_NONE;
    return tow_py_buffer_adopt(tow_arena_buffer(&invocation->call.arena, allocation));
}

static PyObject *set_step(PyObject *Py_UNUSED(module), PyObject *args) {
    int rows;
    if (!PyArg_ParseTuple(args, "i", &rows) ||
        !tow_py_require(rows >= 0 && rows <= TOW_DEFAULT_STEP && rows % TOW_STEP_UNIT == 0,
                        "a step that is a multiple of 8, up to the default"))
        return NULL;
    step = rows ? rows : TOW_DEFAULT_STEP;
    Py_RETURN_NONE;
}

static PyObject *set_room(PyObject *Py_UNUSED(module), PyObject *args) {
    long long bytes;
    if (!PyArg_ParseTuple(args, "L", &bytes) ||
        !tow_py_require(bytes >= 0, "a room that is not negative"))
        return NULL;
    room = bytes;
    Py_RETURN_NONE;
}

static PyObject *split_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyLong_FromLongLong(splits);
}

int tow_py_add_invocation(PyObject *module) {
    static PyMethodDef functions[] = {
        {"set_step", set_step, METH_VARARGS, NULL},
        {"set_room", set_room, METH_VARARGS, NULL},
        {"split_count", split_count, METH_NOARGS, NULL},
        {0},
    };
    declined = PyErr_NewException("towpath._engine.Declined", NULL, NULL);
    if (PyModule_AddObjectRef(module, "Declined", declined) < 0) return -1;
    result_memory_error =
        PyErr_NewException("towpath._engine.ResultMemoryError", PyExc_MemoryError, NULL);
    if (PyModule_AddObjectRef(module, "ResultMemoryError", result_memory_error) < 0) return -1;
    return PyModule_AddFunctions(module, functions);
}
