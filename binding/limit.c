/* Turns the memory limit on and off, puts Python's objects under it, and reports on it. */
#include "limit.h"

#include "memory/budget.h"
#include "memory/interposing.h"
#include "memory/pool.h"
#include "memory/spill.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/process.h"

static PyObject *call_module(const char *module_name, const char *function) {
    PyObject *const module = PyImport_ImportModule(module_name);
    PyObject *const result = module ? PyObject_CallMethod(module, function, NULL) : NULL;
    Py_XDECREF(module);
    return result;
}

static PyObject *followed; /* The variable as last acted on, in bytes. NULL if it was not set. */

bool tow_py_limit_follow_variable(void) {
    const char *const text = getenv("TOWPATH_MEMORY_LIMIT");
    if (text && followed ? strcmp(text, PyBytes_AS_STRING(followed)) == 0 : !text && !followed)
        return true;
    PyObject *const seen = text ? PyBytes_FromString(text) : NULL;
    PyObject *const result =
        text && !seen ? NULL : call_module("towpath.memory.limit", "follow_variable");
    if (result) Py_XSETREF(followed, Py_XNewRef(seen));
    Py_XDECREF(seen);
    Py_XDECREF(result);
    return result != NULL;
}

/* Python's small objects lie in arenas, which it takes from the system and not from malloc. */

static PyObjectArenaAllocator stock_arenas;

static void *allocate_arena(void *Py_UNUSED(context), size_t size) {
    enum { POOL_ALIGNMENT = 16 << 10 };
    return tow_budget_grant((int64_t)size) ? stock_arenas.alloc(stock_arenas.ctx, size)
                                           : tow_spill_allocate((int64_t)size, POOL_ALIGNMENT, 0);
}

static void free_arena(void *Py_UNUSED(context), void *arena, size_t size) {
    if (tow_spill_owns(arena))
        tow_spill_free(arena);
    else
        stock_arenas.free(stock_arenas.ctx, arena, size);
}

static PyObject *cover_process(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    if (!tow_spill_span) return PyErr_Format(PyExc_RuntimeError, "no memory limit has been set");
    if (!stock_arenas.alloc) {
        PyObject_GetArenaAllocator(&stock_arenas);
        PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, allocate_arena, free_arena});
    }
    return PyBool_FromLong(tow_interpose_malloc("/pandas/_libs/"));
}

/* The evictor must never wait for the GIL, whose holder may be waiting for room. */

static _Atomic bool has_had_gil;

static void warn_of_thrashing(void *Py_UNUSED(nothing)) {
    if (!Py_IsInitialized()) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    has_had_gil = true;
    PyObject *const result = call_module("towpath.memory.thrashing", "warn");
    if (!result) PyErr_WriteUnraisable(NULL);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

/* A call on objects holds the GIL until it ends, which at this speed may be hours away. */
static void explain_delay(void *Py_UNUSED(nothing)) {
    tow_clock_sleep(2 * (int64_t)TOW_SECOND);
    if (!has_had_gil)
        tow_process_complain("a call is thrashing, and needs a higher memory limit; "
                             "a warning will name it when it returns",
                             0);
}

static void report_thrashing(void) {
    PyThread_start_new_thread(warn_of_thrashing, NULL);
    PyThread_start_new_thread(explain_delay, NULL);
}

static PyObject *start_spilling(PyObject *Py_UNUSED(module), PyObject *args) {
    long long limit;
    PyObject *folder;
    if (!PyArg_ParseTuple(args, "LO&", &limit, PyUnicode_FSConverter, &folder)) return NULL;
    const int error = tow_spill_start(limit, PyBytes_AS_STRING(folder));
    Py_DECREF(folder);
    if (error == TOW_SCRATCH_IN_MEMORY)
        return PyErr_Format(PyExc_ValueError, "it is on tmpfs, which is itself held in RAM");
    if (error) return PyErr_Format(PyExc_ValueError, "%s", strerror(error));
    tow_pool_trim();
    tow_spill_on_thrashing(report_thrashing);
    Py_RETURN_NONE;
}

static PyObject *stop_spilling(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    tow_spill_stop();
    Py_CLEAR(followed);
    Py_RETURN_NONE;
}

static PyObject *measure_memory(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyThreadState *const suspended = PyEval_SaveThread();
    const tow_spill_usage usage = tow_spill_measure();
    PyEval_RestoreThread(suspended);
    return Py_BuildValue("LLLL", (long long)tow_process_measure().resident,
                         (long long)usage.cached_bytes, (long long)usage.spilled_bytes,
                         (long long)usage.file_bytes);
}

static PyObject *machine_memory(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyLong_FromLongLong(tow_machine_memory());
}

int tow_py_add_limit(PyObject *module) {
    static PyMethodDef functions[] = {
        {"start_spilling", start_spilling, METH_VARARGS, NULL},
        {"stop_spilling", stop_spilling, METH_NOARGS, NULL},
        {"cover_process", cover_process, METH_NOARGS, NULL},
        {"measure_memory", measure_memory, METH_NOARGS, NULL},
        {"machine_memory", machine_memory, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
