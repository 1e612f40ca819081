/* Copies of views between devices. */
#ifndef TOW_BINDING_TRANSFER_H
#define TOW_BINDING_TRANSFER_H

#include "view.h"

/* A new Array on `device`, in C order. `swapped` and `dtype` are as for tow_copy. */
PyObject *tow_py_copy_to(PyObject *view, bool swapped, tow_dtype dtype, DLDevice device);

#define TOW_PY_TO_DEVICE_DOC                                                                       \
    "to_device($self, device, /, *, stream=None)\n--\n\n"                                          \
    "A copy on that device, such as 'cpu' or 'cuda', or this very object if it is there."

/* The arguments of `to_device`. */
bool tow_py_parse_destination(PyObject *args, PyObject *keywords, DLDevice *device);

PyObject *tow_py_array_to_device(PyObject *self, PyObject *args, PyObject *keywords);

/* The Array itself if the CPU can read it, and otherwise a copy that it can. */
PyObject *tow_py_array_on_host(PyObject *self);

#endif
