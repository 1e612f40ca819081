/* The exceptions of the public types. */
#ifndef TOW_BINDING_ERRORS_H
#define TOW_BINDING_ERRORS_H

#include "binding.h"

#include "towpath/status.h"

/* `towpath.ExchangeError`. The protocols differ on whether a refusal is a ValueError or a
 * BufferError, so it is both. */
extern PyObject *tow_py_exchange_error;
extern PyObject *tow_py_device_error;

/* True for TOW_OK. Otherwise raises: TypeError for TOW_DECLINED, ExchangeError for TOW_REFUSED, and
 * DeviceError for TOW_DEVICE_FAILED. */
bool tow_py_succeeded(tow_status status, const tow_error *error);

/* Raises ExchangeError, and gives NULL. */
#define TOW_PY_REFUSE(...) ((void *)PyErr_Format(tow_py_exchange_error, __VA_ARGS__))

/* An exception that is put aside while another library's deleter runs, which may be Python code. */
typedef struct tow_py_pending {
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
} tow_py_pending;

static inline tow_py_pending tow_py_pending_save(void) {
    tow_py_pending pending;
    PyErr_Fetch(&pending.type, &pending.value, &pending.traceback);
    return pending;
}

static inline void tow_py_pending_restore(tow_py_pending pending) {
    PyErr_Restore(pending.type, pending.value, pending.traceback);
}

static inline void tow_py_pending_drop(tow_py_pending pending) {
    Py_XDECREF(pending.type);
    Py_XDECREF(pending.value);
    Py_XDECREF(pending.traceback);
}

#endif
