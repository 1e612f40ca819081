/* A thread that asks for the GIL while the interpreter ends is killed where it stands, which aborts
 * the process if it belongs to C++. So an exit handler closes the gate, and waits for the threads
 * that had passed it to get the GIL. Those that come later leave their objects to the system. */
#include "lending.h"

#include "os/thread.h"

static _Atomic bool closed;
static _Atomic int waiting;

static void give_back(void *object) {
    waiting++;
    if (!Py_IsInitialized() || (closed && !PyGILState_Check())) {
        waiting--;
        return;
    }
    const PyGILState_STATE state = PyGILState_Ensure();
    waiting--;
    Py_DECREF(object);
    PyGILState_Release(state);
}

tow_buffer *tow_py_lend(PyObject *object) {
    tow_buffer *const loan = tow_buffer_guard(give_back, Py_NewRef(object));
    if (!loan) PyErr_NoMemory();
    return loan;
}

static PyObject *close_gate(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(none)) {
    closed = true;
    while (waiting > 0) {
        PyThreadState *const suspended = PyEval_SaveThread();
        tow_thread_yield();
        PyEval_RestoreThread(suspended);
    }
    Py_RETURN_NONE;
}

static void forget_other_threads(void) {
    waiting = 0;
}

int tow_py_add_lending(PyObject *Py_UNUSED(module)) {
    static PyMethodDef handler = {"towpath_exit", close_gate, METH_NOARGS, NULL};
    pthread_atfork(NULL, NULL, forget_other_threads);
    PyObject *const atexit = PyImport_ImportModule("atexit");
    if (!atexit) return -1;
    PyObject *const result =
        PyObject_CallMethod(atexit, "register", "N", PyCFunction_New(&handler, NULL));
    Py_DECREF(atexit);
    Py_XDECREF(result);
    return result ? 0 : -1;
}
