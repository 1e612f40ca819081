/* `Array`. */
#ifndef TOW_BINDING_ARRAY_H
#define TOW_BINDING_ARRAY_H

#include "view.h"

typedef struct tow_py_array {
    tow_py_view view;
    /* It stands where NumPy gives a scalar, and so acts as a number: `+=` makes a new one. */
    bool is_scalar;
} tow_py_array;

extern PyTypeObject tow_py_array_type;

static inline bool tow_py_is_scalar(PyObject *object) {
    return Py_IS_TYPE(object, &tow_py_array_type) && ((tow_py_array *)object)->is_scalar;
}

/* Gives back `made`, a new Array or NULL, which is now a scalar if it has no dimensions. */
static inline PyObject *tow_py_as_result(PyObject *made) {
    if (made) ((tow_py_array *)made)->is_scalar = tow_py_array_of(made)->ndim == 0;
    return made;
}

/* Takes `array` over, even on failure. `base` may be NULL. */
static inline PyObject *tow_py_array_new(tow_array *array, PyObject *base) {
    return tow_py_view_new(&tow_py_array_type, array, base);
}

/* An Array of memory that `base` keeps alive. The description is checked. */
PyObject *tow_py_array_describe(const tow_array *description, PyObject *base);

/* The same memory for C code, which may free it on any thread. NULL with an exception set. */
tow_array *tow_py_array_lend(PyObject *array);

static inline bool tow_py_array_is_index(PyObject *self) {
    return tow_py_array_of(self)->ndim == 0 && tow_dtype_is_integer(tow_py_array_of(self)->dtype);
}

/* array_writes.c. These work on any device that towpath computes on. */
bool tow_py_array_assign(const tow_array *to, PyObject *value);
PyObject *tow_py_array_cast(const tow_array *from, tow_dtype dtype, bool keeps_order);
/* An Array whose writes reach `object`. */
PyObject *tow_py_share(PyObject *object);

/* array_operators.c */
extern PyNumberMethods tow_py_array_operators;
PyObject *tow_py_array_compare(PyObject *self, PyObject *other, int comparison);

/* array_index.c */
int tow_py_array_assign_subscript(PyObject *self, PyObject *key, PyObject *value);
PyObject *tow_py_array_subscript(PyObject *self, PyObject *key);
PyObject *tow_py_array_transpose(PyObject *self, void *closure);

/* array_items.c. The item is the only one, as a Python number. */
PyObject *tow_py_array_tolist(PyObject *self, PyObject *none);
PyObject *tow_py_array_item(PyObject *self, PyObject *none);

#endif
