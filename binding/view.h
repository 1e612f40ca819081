/* What `Array` and `Buffer` both are: a description of memory, and what keeps that memory alive. */
#ifndef TOW_BINDING_VIEW_H
#define TOW_BINDING_VIEW_H

#include "binding.h"

#include <stddef.h>

#include "array/array.h"

/* CUDA's streams, as DLPack and the CUDA array interface number them. Others are addresses. */
enum { TOW_NO_STREAM = 0, TOW_LEGACY_STREAM = 1, TOW_PER_THREAD_STREAM = 2 };

typedef struct tow_py_view {
    PyObject_HEAD
    tow_array *array; /* Never changes. Its owner, or `base`, or both, keep the memory alive. */
    PyObject *base;   /* May be NULL. It is held here so that the collector can see it. */
    uintptr_t stream; /* The one on which the memory may still be being written. */
    PyObject *weak_references;
} tow_py_view;

static inline tow_array *tow_py_array_of(PyObject *view) {
    return ((tow_py_view *)view)->array;
}

/* Takes `array` over, even on failure, and a new reference to `base`. Any fields of `type` past the
 * view's are zero. */
PyObject *tow_py_view_new(PyTypeObject *type, tow_array *array, PyObject *base);

/* A view of `description`, which lies in the same memory as `whole` and shares its keepers. */
PyObject *tow_py_view_part(PyTypeObject *type, PyObject *whole, tow_array description);

/* Slots and getters for both types. */
void tow_py_view_dealloc(PyObject *self);
int tow_py_view_traverse(PyObject *self, visitproc visit, void *arg);
PyObject *tow_py_view_get_pointer(PyObject *self, void *closure);
PyObject *tow_py_view_get_bytes(PyObject *self, void *closure);
PyObject *tow_py_view_get_device(PyObject *self, void *closure);
PyObject *tow_py_view_get_readonly(PyObject *self, void *closure);

/* Raises ExchangeError unless the CPU can read the memory. */
bool tow_py_view_require_host(PyObject *self);

#endif
