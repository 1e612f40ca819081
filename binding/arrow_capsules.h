/* The capsules of Arrow's PyCapsule interface. Whatever returns false or NULL has raised. */
#ifndef TOW_BINDING_ARROW_CAPSULES_H
#define TOW_BINDING_ARROW_CAPSULES_H

#include "binding.h"

#include "towpath/arrow.h"

typedef enum tow_capsule_kind {
    TOW_CAPSULE_SCHEMA,
    TOW_CAPSULE_ARRAY,
    TOW_CAPSULE_STREAM,
    TOW_CAPSULE_DEVICE_ARRAY,
    TOW_CAPSULE_DEVICE_STREAM,
} tow_capsule_kind;

/* What any of them holds. */
typedef union tow_arrow_any {
    struct ArrowSchema schema;
    struct ArrowArray array;
    struct ArrowArrayStream stream;
    struct ArrowDeviceArray device_array;
    struct ArrowDeviceArrayStream device_stream;
} tow_arrow_any;

/* The name of the method that gives that kind. */
const char *tow_py_capsule_method(tow_capsule_kind kind);

/* A capsule of a released structure, for the caller to fill. It releases what nobody consumes. */
PyObject *tow_py_capsule_new(tow_capsule_kind kind, tow_arrow_any **contents);

/* What a capsule of that kind holds, unless it has been consumed. `source` is for the message. */
void *tow_py_capsule_peek(PyObject *capsule, tow_capsule_kind kind, const char *source);

/* Moves what tow_py_capsule_peek gave. */
tow_arrow_any tow_py_capsule_take(void *contents, tow_capsule_kind kind);

/* Runs something that may give memory back to a producer. That may wait for a thread that needs
 * the GIL, or run Python code, so the GIL and any pending exception are put aside. */
void tow_py_let_go(void (*release)(void *context), void *context);

#endif
