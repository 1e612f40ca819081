/* Reads text out of Python objects, and gives it back, as `arguments.h` does for other views. */
#ifndef TOW_BINDING_TEXT_ARGUMENTS_H
#define TOW_BINDING_TEXT_ARGUMENTS_H

#include "arguments.h"

#include "ops/take_text.h"
#include "ops/text_rows.h"

static inline bool tow_py_text(tow_invocation *invocation, PyObject *object, tow_column *text) {
    return tow_py_column(invocation, object, text) &&
           tow_py_require(tow_column_dtype(*text) == TOW_TEXT, "text");
}

/* Runs an op whose arguments are text, and an output with an integer for each row. */
static inline PyObject *tow_py_integer_for_each_text(tow_invocation *invocation, PyObject *args,
                                                     tow_status (*op)(tow_call *, tow_column,
                                                                      int64_t *)) {
    PyObject *text_object, *out_object;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OO", &text_object, &out_object) ||
        !tow_py_text(invocation, text_object, &text))
        return NULL;
    int64_t *const out = tow_py_output(invocation, out_object, tow_column_length(text) * 8);
    if (!out || !TOW_PY_RUN(invocation, op(&invocation->call, text, out))) return NULL;
    Py_RETURN_NONE;
}

/* As (offsets, bytes, validity, null count). */
static inline PyObject *tow_py_keep_text(tow_invocation *invocation, tow_text text) {
    return Py_BuildValue("NNNL", tow_py_keep(invocation, text.offsets),
                         tow_py_keep(invocation, text.bytes),
                         tow_py_keep(invocation, text.validity), (long long)text.null_count);
}

/* A flat array of objects, at any stride. NULL on failure. */
static inline const Py_buffer *tow_py_objects(tow_invocation *invocation, PyObject *array) {
    const Py_buffer *const view = tow_py_hold(invocation, array);
    const bool is_flat = view && view->ndim == 1 && strcmp(view->format, "O") == 0;
    return view && tow_py_require(is_flat, "objects") ? view : NULL;
}

/* Borrowed. */
static inline PyObject *tow_py_object_at(const Py_buffer *objects, int64_t row) {
    PyObject *item;
    memcpy((void *)&item, (const char *)objects->buf + row * objects->strides[0],
           sizeof(PyObject *));
    return item ? item : Py_None;
}

/* Asks for an object that will be read soon. */
static inline void tow_py_prefetch_after(const Py_buffer *objects, int64_t row) {
    __builtin_prefetch(tow_py_object_at(objects, tow_min(row + 16, objects->shape[0] - 1)));
}

static inline bool tow_py_is_nan(PyObject *item) {
    return PyFloat_CheckExact(item) && isnan(PyFloat_AS_DOUBLE(item));
}

/* For loops that hold the GIL. False if a signal handler has raised. */
static inline bool tow_py_may_go_on(int64_t row) {
    return row % (1 << 16) != 0 || PyErr_CheckSignals() == 0;
}

/* Declines bytes that are not UTF-8. */
static inline PyObject *tow_py_new_string(tow_span text) {
    uint8_t bits = 0;
    for (int64_t i = 0; i < text.size; i++) bits |= text.bytes[i];
    if (bits < 128 && text.size > 1) {
        PyObject *const string = PyUnicode_New(text.size, 127);
        if (string) memcpy(PyUnicode_DATA(string), text.bytes, (size_t)text.size);
        return string;
    }
    PyObject *const string = PyUnicode_DecodeUTF8((const char *)text.bytes, text.size, NULL);
    if (!string && PyErr_ExceptionMatches(PyExc_UnicodeError))
        tow_py_decline(TOW_FOR_DATA, "invalid UTF-8");
    return string;
}

#endif
