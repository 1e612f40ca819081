/* Copies an array of Python strings into the engine's text layout, so that the work on it needs no
 * GIL and touches no object. */
#include "invocation.h"

#include "ops/take_text.h"

enum { SAW_NONE = 1, SAW_NAN = 2, SAW_MISSING = 4 };
enum { PREFETCH_DISTANCE = 16, ROWS_BETWEEN_SIGNALS = 1 << 20 };

typedef struct packer {
    tow_invocation *invocation;
    tow_text text;
    int64_t size;
    int64_t room;
} packer;

static bool grow(packer *self, int64_t room) {
    tow_call *const call = &self->invocation->call;
    char *bytes;
    if (!tow_py_check(self->invocation, TOW_ALLOCATE(call, bytes, room))) return false;
    if (self->size) memcpy(bytes, self->text.bytes, (size_t)self->size);
    tow_free(call, self->text.bytes);
    self->text.bytes = bytes;
    self->room = room;
    return true;
}

static inline bool append(packer *self, const char *bytes, int64_t length) {
    if (length > self->room - self->size && !grow(self, 2 * (self->size + length))) return false;
    memcpy(self->text.bytes + self->size, bytes, (size_t)length);
    self->size += length;
    return true;
}

static inline bool append_string(packer *self, PyObject *string) {
    if (PyUnicode_IS_COMPACT_ASCII(string))
        return append(self, PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string));
    /* PyUnicode_AsUTF8 would leave a copy inside the user's string. */
    PyObject *const encoded = PyUnicode_AsUTF8String(string);
    if (!encoded)
        return PyErr_ExceptionMatches(PyExc_UnicodeError) && tow_py_decline("a lone surrogate");
    const bool appended = append(self, PyBytes_AS_STRING(encoded), PyBytes_GET_SIZE(encoded));
    Py_DECREF(encoded);
    return appended;
}

static int null_kind(PyObject *item, PyObject *missing) {
    if (item == Py_None) return SAW_NONE;
    if (item == missing) return SAW_MISSING;
    return PyFloat_CheckExact(item) && isnan(PyFloat_AS_DOUBLE(item)) ? SAW_NAN : 0;
}

static inline PyObject *item_at(const Py_buffer *view, int64_t row) {
    PyObject *item;
    memcpy((void *)&item, (const char *)view->buf + row * view->strides[0], sizeof(PyObject *));
    return item ? item : Py_None;
}

/* Returns the kinds of null that it saw, or -1. */
static int pack_rows(packer *self, const Py_buffer *view, PyObject *missing) {
    const int64_t rows = view->shape[0];
    int kinds = 0;
    for (int64_t row = 0; row < rows; row++) {
        if (row % ROWS_BETWEEN_SIGNALS == 0 && PyErr_CheckSignals() < 0) return -1;
        __builtin_prefetch(item_at(view, tow_min(row + PREFETCH_DISTANCE, rows - 1)));
        PyObject *const item = item_at(view, row);
        if (PyUnicode_CheckExact(item)) {
            if (!append_string(self, item)) return -1;
        } else {
            const int kind = null_kind(item, missing);
            if (!kind) {
                tow_py_decline("objects other than strings");
                return -1;
            }
            kinds |= kind;
            self->text.validity[row / 8] &= (uint8_t)~(1U << (row % 8));
        }
        self->text.offsets[row + 1] = self->size;
    }
    return kinds;
}

static PyObject *pack_strings(tow_invocation *invocation, PyObject *args) {
    PyObject *objects, *missing;
    if (!PyArg_ParseTuple(args, "OO", &objects, &missing)) return NULL;
    const Py_buffer *const view = tow_py_hold(invocation, objects);
    if (!view || !tow_py_require(view->ndim == 1 && strcmp(view->format, "O") == 0, "objects"))
        return NULL;

    tow_call *const call = &invocation->call;
    const int64_t rows = view->shape[0], validity_size = tow_divide_up(rows, 8);
    packer self = {.invocation = invocation};
    if (!tow_py_check(invocation, TOW_ALLOCATE(call, self.text.offsets, rows + 1)) ||
        !tow_py_check(invocation, TOW_ALLOCATE(call, self.text.validity, validity_size)) ||
        !grow(&self, 16 * rows))
        return NULL;
    self.text.offsets[0] = 0;
    memset(self.text.validity, 0xff, (size_t)validity_size);
    const int kinds = pack_rows(&self, view, missing);
    if (kinds < 0) return NULL;
    /* Some of pandas' hash tables stop reading a string there, and some do not. */
    if (memchr(self.text.bytes, 0, (size_t)self.size)) {
        tow_py_decline("a NUL in an object string");
        return NULL;
    }

    tow_buffer_shrink(tow_arena_buffer(&call->arena, self.text.bytes), self.size);
    return Py_BuildValue("NNNi", tow_py_keep(invocation, self.text.offsets),
                         tow_py_keep(invocation, self.text.bytes),
                         tow_py_keep(invocation, kinds ? self.text.validity : NULL),
                         (int)tow_count_bits((uint64_t)kinds));
}

int tow_py_add_objects(PyObject *module) {
    static tow_py_function functions[] = {{.name = "pack_strings", .run = pack_strings}, {0}};
    return tow_py_add_functions(module, functions);
}
