/* Lends a Python object to C code, which may let go of it on any thread and at any time. */
#ifndef TOW_BINDING_LENDING_H
#define TOW_BINDING_LENDING_H

#include "binding.h"

/* A buffer of no bytes that holds a reference to `object`. NULL with an exception set on failure.
 * Once the interpreter has begun to exit, letting go may leak the reference. */
tow_buffer *tow_py_lend(PyObject *object);

#endif
