#include "errors.h"

PyObject *tow_py_exchange_error;

bool tow_py_succeeded(tow_status status, const tow_error *error) {
    /* Formatting replaces bytes that are not UTF-8, as a producer's message may have. */
    switch (status) {
    case TOW_OK: return true;
    case TOW_DECLINED: PyErr_Format(PyExc_TypeError, "%s", error->message); break;
    case TOW_NO_MEMORY: PyErr_Format(PyExc_MemoryError, "%s", error->message); break;
    case TOW_REFUSED: PyErr_Format(tow_py_exchange_error, "%s", error->message); break;
    case TOW_INTERRUPTED: break; /* The signal's handler has raised. */
    }
    return false;
}

int tow_py_add_errors(PyObject *module) {
    PyObject *const bases = PyTuple_Pack(2, PyExc_ValueError, PyExc_BufferError);
    if (!bases) return -1;
    tow_py_exchange_error = PyErr_NewExceptionWithDoc(
        "towpath.ExchangeError",
        "Data is malformed, or cannot be handed over as asked with its values unchanged.", bases,
        NULL);
    Py_DECREF(bases);
    return PyModule_AddObjectRef(module, "ExchangeError", tow_py_exchange_error);
}
