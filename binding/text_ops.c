/* The ops that search, edit, read and write text. */
#include "arguments.h"

#include "ops/text_edit.h"
#include "ops/text_format.h"
#include "ops/text_numbers.h"
#include "ops/text_search.h"

static bool read_text(tow_invocation *invocation, PyObject *object, tow_column *text) {
    return tow_py_column(invocation, object, text) &&
           tow_py_require(tow_column_dtype(*text) == TOW_TEXT, "text");
}

static bool read_bytes(tow_invocation *invocation, PyObject *object, tow_row_text *bytes) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view || !tow_py_require(PyBuffer_IsContiguous(view, 'C'), "bytes")) return false;
    *bytes = (tow_row_text){view->buf, view->len};
    return true;
}

static PyObject *keep_text(tow_invocation *invocation, tow_text text) {
    return Py_BuildValue("NNNL", tow_py_keep(invocation, text.offsets),
                         tow_py_keep(invocation, text.bytes),
                         tow_py_keep(invocation, text.validity), (long long)text.null_count);
}

static PyObject *text_has(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *pattern_object, *out_object;
    int place, if_null;
    tow_column text;
    tow_row_text pattern;
    if (!PyArg_ParseTuple(args, "OOipO", &text_object, &pattern_object, &place, &if_null,
                          &out_object) ||
        !read_text(invocation, text_object, &text) ||
        !read_bytes(invocation, pattern_object, &pattern) ||
        !tow_py_require(place >= 0 && place < TOW_TEXT_PLACES, "a place in a string"))
        return NULL;
    uint8_t *const out = tow_py_output(invocation, out_object, tow_column_length(text));
    if (!out || !TOW_PY_RUN(invocation, tow_text_has(&invocation->call, text, pattern,
                                                     (tow_text_place)place, if_null, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_lengths(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *out_object;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OO", &text_object, &out_object) ||
        !read_text(invocation, text_object, &text))
        return NULL;
    int64_t *const out = tow_py_output(invocation, out_object, tow_column_length(text) * 8);
    if (!out || !TOW_PY_RUN(invocation, tow_text_lengths(&invocation->call, text, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_slice(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object;
    long long start, stop;
    tow_column text;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OLL", &text_object, &start, &stop) ||
        !read_text(invocation, text_object, &text) ||
        !TOW_PY_RUN(invocation, tow_text_slice(&invocation->call, text, start, stop, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_trim(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *sides_object;
    int only_ascii;
    tow_column text;
    tow_row_text sides;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OOp", &text_object, &sides_object, &only_ascii) ||
        !read_text(invocation, text_object, &text) ||
        !read_bytes(invocation, sides_object, &sides) ||
        !tow_py_require(sides.size == 256, "sides for each byte") ||
        !TOW_PY_RUN(invocation,
                    tow_text_trim(&invocation->call, text, sides.bytes, only_ascii, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_concatenate(tow_invocation *invocation, PyObject *args) {
    PyObject *left_object, *right_object, *before_object, *between_object;
    tow_column left, right = {0};
    tow_row_text before, between;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OOOO", &before_object, &left_object, &between_object,
                          &right_object) ||
        !read_bytes(invocation, before_object, &before) ||
        !read_bytes(invocation, between_object, &between) ||
        !read_text(invocation, left_object, &left))
        return NULL;
    if (right_object != Py_None &&
        (!read_text(invocation, right_object, &right) ||
         !tow_py_require(tow_column_length(left) == tow_column_length(right), "equal lengths")))
        return NULL;

    if (!TOW_PY_RUN(invocation,
                    tow_text_concatenate(&invocation->call, before, left, between, right, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_change_case(tow_invocation *invocation, PyObject *args) {
    PyObject *bytes_object, *out_object;
    int to_upper;
    tow_row_text bytes;
    if (!PyArg_ParseTuple(args, "OpO", &bytes_object, &to_upper, &out_object) ||
        !read_bytes(invocation, bytes_object, &bytes))
        return NULL;
    uint8_t *const out = tow_py_output(invocation, out_object, bytes.size);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_text_change_case(&invocation->call, bytes, to_upper, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_from_numbers(tow_invocation *invocation, PyObject *args) {
    PyObject *numbers_object;
    int whole_digits;
    tow_column numbers;
    tow_text result;
    if (!PyArg_ParseTuple(args, "Oi", &numbers_object, &whole_digits) ||
        !tow_py_column(invocation, numbers_object, &numbers) ||
        !tow_py_require(tow_column_dtype(numbers) != TOW_TEXT, "numbers") ||
        !tow_py_require(whole_digits >= 1 && whole_digits <= 16, "from 1 to 16 digits") ||
        !TOW_PY_RUN(invocation,
                    tow_text_from_numbers(&invocation->call, numbers, whole_digits, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_from_times(tow_invocation *invocation, PyObject *args) {
    PyObject *ticks_object;
    tow_time_style style;
    tow_column ticks;
    tow_text result;
    if (!PyArg_ParseTuple(args, "Oisi", &ticks_object, &style.tick_places, &style.format,
                          &style.places) ||
        !tow_py_column(invocation, ticks_object, &ticks) ||
        !tow_py_require(tow_column_dtype(ticks) == TOW_I64, "64-bit times") ||
        !tow_py_require(style.places >= 1 && style.places <= 9, "from 1 to 9 places") ||
        !TOW_PY_RUN(invocation, tow_text_from_times(&invocation->call, ticks, style, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_from_wide(tow_invocation *invocation, PyObject *args) {
    PyObject *points_object;
    if (!PyArg_ParseTuple(args, "O", &points_object)) return NULL;
    const Py_buffer *const view = tow_py_hold(invocation, points_object);
    if (!view ||
        !tow_py_require(view->ndim == 2 && view->itemsize == 4 &&
                            PyBuffer_IsContiguous(view, 'C') && (uintptr_t)view->buf % 4 == 0,
                        "aligned rows of code points"))
        return NULL;
    const tow_wide_strings strings = {view->buf, view->shape[0], view->shape[1]};
    tow_text result;
    if (!TOW_PY_RUN(invocation, tow_text_from_wide(&invocation->call, strings, &result)))
        return NULL;
    return keep_text(invocation, result);
}

static PyObject *text_to_integers(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *out_object;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OO", &text_object, &out_object) ||
        !read_text(invocation, text_object, &text))
        return NULL;
    int64_t *const out = tow_py_output(invocation, out_object, tow_column_length(text) * 8);
    if (!out || !TOW_PY_RUN(invocation, tow_text_to_integers(&invocation->call, text, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_to_floats(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *out_object;
    int rounding;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OiO", &text_object, &rounding, &out_object) ||
        !read_text(invocation, text_object, &text) ||
        !tow_py_require(rounding >= 0 && rounding <= TOW_ROUND_EACH_DIGIT, "a way of rounding"))
        return NULL;
    double *const out = tow_py_output(invocation, out_object, tow_column_length(text) * 8);
    bool has_fractions;
    if (!out ||
        !TOW_PY_RUN(invocation, tow_text_to_floats(&invocation->call, text, (tow_rounding)rounding,
                                                   out, &has_fractions)))
        return NULL;
    return PyBool_FromLong(has_fractions);
}

int tow_py_add_text_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "text_change_case", .run = text_change_case},
        {.name = "text_concatenate", .run = text_concatenate},
        {.name = "text_from_numbers", .run = text_from_numbers},
        {.name = "text_from_times", .run = text_from_times},
        {.name = "text_from_wide", .run = text_from_wide},
        {.name = "text_has", .run = text_has},
        {.name = "text_lengths", .run = text_lengths},
        {.name = "text_slice", .run = text_slice},
        {.name = "text_to_floats", .run = text_to_floats},
        {.name = "text_to_integers", .run = text_to_integers},
        {.name = "text_trim", .run = text_trim},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
