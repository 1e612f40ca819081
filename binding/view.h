/* What `Array` and `Buffer` both are: a description of memory, and what keeps that memory alive. */
#ifndef TOW_BINDING_VIEW_H
#define TOW_BINDING_VIEW_H

#include "binding.h"

#include <stddef.h>

#include "array/array.h"
#include "device/allocation.h"

typedef struct tow_py_view {
    PyObject_HEAD
    tow_array *array;  /* Never changes. Its owner, or `base`, or both, keep the memory alive. */
    PyObject *base;    /* May be NULL. It is held here so that the collector can see it. */
    tow_stream stream; /* The one on which its producer may still be writing. */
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

/* The card that the memory is on, which is opened if need be. NULL, with no exception set, on the
 * host and wherever towpath has no driver that works. */
const tow_card *tow_py_card_of(const tow_array *array);

/* The stream that a consumer must wait for, or TOW_NO_STREAM. */
tow_stream tow_py_view_stream(PyObject *self);

/* Whether its `data` is a handle, as device/allocation.h explains. */
bool tow_py_view_has_handle(PyObject *self);

/* The real address of the first item. Only memory that has a handle is pinned by this. */
bool tow_py_view_pin(PyObject *self, tow_pin_kind kind, void **address);

/* What keeps the memory at `*address` for C code, which may release it on any thread. */
tow_buffer *tow_py_view_lend(PyObject *self, void **address);

#endif
