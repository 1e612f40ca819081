#include "arrow_capsules.h"

#include <stddef.h>

#include "errors.h"

#define KIND(name, method, type, release)                                                          \
    {name, method, sizeof(struct type), offsetof(struct type, release)}

static const struct {
    const char *name;
    const char *method;
    size_t size;
    size_t release_offset;
} kinds[] = {
    [TOW_CAPSULE_SCHEMA] = KIND("arrow_schema", "__arrow_c_schema__", ArrowSchema, release),
    [TOW_CAPSULE_ARRAY] = KIND("arrow_array", "__arrow_c_array__", ArrowArray, release),
    [TOW_CAPSULE_STREAM] =
        KIND("arrow_array_stream", "__arrow_c_stream__", ArrowArrayStream, release),
    [TOW_CAPSULE_DEVICE_ARRAY] =
        KIND("arrow_device_array", "__arrow_c_device_array__", ArrowDeviceArray, array.release),
    [TOW_CAPSULE_DEVICE_STREAM] = KIND("arrow_device_array_stream", "__arrow_c_device_stream__",
                                       ArrowDeviceArrayStream, release),
};

const char *tow_py_capsule_method(tow_capsule_kind kind) {
    return kinds[kind].method;
}

static bool is_released(const void *contents, tow_capsule_kind kind) {
    void (*release)(void);
    memcpy(&release, (const char *)contents + kinds[kind].release_offset, sizeof release);
    return !release;
}

void tow_py_let_go(void (*release)(void *context), void *context) {
    const tow_py_pending pending = tow_py_pending_save();
    PyThreadState *const suspended = PyEval_SaveThread();
    release(context);
    PyEval_RestoreThread(suspended);
    tow_py_pending_restore(pending);
}

typedef struct parcel {
    tow_arrow_any contents;
    tow_capsule_kind kind;
} parcel;

static void release_contents(void *context) {
    parcel *const self = context;
    tow_arrow_any *const any = &self->contents;
    switch (self->kind) {
    case TOW_CAPSULE_SCHEMA: any->schema.release(&any->schema); break;
    case TOW_CAPSULE_ARRAY:
    case TOW_CAPSULE_DEVICE_ARRAY: any->array.release(&any->array); break;
    case TOW_CAPSULE_STREAM: any->stream.release(&any->stream); break;
    case TOW_CAPSULE_DEVICE_STREAM: any->device_stream.release(&any->device_stream); break;
    }
}

static void destroy(PyObject *capsule) {
    parcel *const self = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    if (!is_released(&self->contents, self->kind)) tow_py_let_go(release_contents, self);
    PyMem_Free(self);
}

PyObject *tow_py_capsule_new(tow_capsule_kind kind, tow_arrow_any **contents) {
    parcel *const self = PyMem_Calloc(1, sizeof *self);
    if (!self) return PyErr_NoMemory();
    self->kind = kind;
    *contents = &self->contents;
    PyObject *const capsule = PyCapsule_New(self, kinds[kind].name, destroy);
    if (!capsule) PyMem_Free(self);
    return capsule;
}

void *tow_py_capsule_peek(PyObject *capsule, tow_capsule_kind kind, const char *source) {
    const char *const name = kinds[kind].name;
    if (!PyCapsule_CheckExact(capsule))
        return PyErr_Format(PyExc_TypeError, "expected a capsule named '%s' from %s, not a %s",
                            name, source, Py_TYPE(capsule)->tp_name);
    if (!PyCapsule_IsValid(capsule, name)) {
        const char *const given = PyCapsule_GetName(capsule);
        return TOW_PY_REFUSE("expected a capsule named '%s' from %s, not one named '%s'", name,
                             source, given ? given : "");
    }
    void *const contents = PyCapsule_GetPointer(capsule, name);
    if (!is_released(contents, kind)) return contents;
    return TOW_PY_REFUSE("the '%s' capsule from %s has been consumed or released: a capsule can be "
                         "used only once",
                         name, source);
}

tow_arrow_any tow_py_capsule_take(void *contents, tow_capsule_kind kind) {
    tow_arrow_any moved;
    memcpy(&moved, contents, kinds[kind].size);
    memset((char *)contents + kinds[kind].release_offset, 0, sizeof moved.array.release);
    return moved;
}
