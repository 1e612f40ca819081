#include "errors.h"

PyObject *tow_py_exchange_error;
PyObject *tow_py_device_error;

bool tow_py_succeeded(tow_status status, const tow_error *error) {
    /* Formatting replaces bytes that are not UTF-8, as a producer's message may have. */
    switch (status) {
    case TOW_OK: return true;
    case TOW_DECLINED: PyErr_Format(PyExc_TypeError, "%s", error->message); break;
    case TOW_NO_MEMORY: PyErr_Format(PyExc_MemoryError, "%s", error->message); break;
    case TOW_REFUSED: PyErr_Format(tow_py_exchange_error, "%s", error->message); break;
    case TOW_DEVICE_FAILED: PyErr_Format(tow_py_device_error, "%s", error->message); break;
    case TOW_INTERRUPTED: break; /* The signal's handler has raised. */
    }
    return false;
}

int tow_py_add_errors(PyObject *module) {
    tow_py_device_error = PyErr_NewExceptionWithDoc(
        "towpath.DeviceError", "A device is missing, or its driver reports an error.",
        PyExc_RuntimeError, NULL);
    if (PyModule_AddObjectRef(module, "DeviceError", tow_py_device_error) < 0) return -1;
    PyObject *const bases = PyTuple_Pack(2, PyExc_ValueError, PyExc_BufferError);
    if (!bases) return -1;
    tow_py_exchange_error = PyErr_NewExceptionWithDoc(
        "towpath.ExchangeError",
        "Data is malformed, or cannot be handed over as asked with its values unchanged.", bases,
        NULL);
    Py_DECREF(bases);
    return PyModule_AddObjectRef(module, "ExchangeError", tow_py_exchange_error);
}
