/* `Array`. */
#ifndef TOW_BINDING_ARRAY_H
#define TOW_BINDING_ARRAY_H

#include "view.h"

extern PyTypeObject tow_py_array_type;

/* Takes `array` over, even on failure. `base` may be NULL. */
static inline PyObject *tow_py_array_new(tow_array *array, PyObject *base) {
    return tow_py_view_new(&tow_py_array_type, array, base);
}

/* An Array of memory that `base` keeps alive. The description is checked. */
PyObject *tow_py_array_describe(const tow_array *description, PyObject *base);

/* The same memory for C code, which may free it on any thread. NULL with an exception set. */
tow_array *tow_py_array_lend(PyObject *array);

/* tow_copy, from a view to a new Array. */
PyObject *tow_py_array_copy(PyObject *view, bool swapped, tow_dtype dtype);

/* array_index.c */
PyObject *tow_py_array_subscript(PyObject *self, PyObject *key);
PyObject *tow_py_array_transpose(PyObject *self, void *closure);

/* array_items.c. The item is the only one, as a Python number. */
PyObject *tow_py_array_tolist(PyObject *self, PyObject *none);
PyObject *tow_py_array_item(PyObject *self, PyObject *none);

#endif
