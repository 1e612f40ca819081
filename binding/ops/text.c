/* The ops that search and edit text. */
#include "text_arguments.h"

#include "ops/text_case.h"
#include "ops/text_edit.h"
#include "ops/text_search.h"
#include "ops/text_split.h"

static bool read_bytes(tow_invocation *invocation, PyObject *object, tow_span *bytes) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view || !tow_py_require(PyBuffer_IsContiguous(view, 'C'), "bytes")) return false;
    *bytes = (tow_span){view->buf, view->len};
    return true;
}

static PyObject *text_has(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *pattern_object, *out_object;
    int place, if_null;
    tow_column text;
    tow_span pattern;
    if (!PyArg_ParseTuple(args, "OOipO", &text_object, &pattern_object, &place, &if_null,
                          &out_object) ||
        !tow_py_text(invocation, text_object, &text) ||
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
    return tow_py_integer_for_each_text(invocation, args, tow_text_lengths);
}

static PyObject *text_compare(tow_invocation *invocation, PyObject *args) {
    PyObject *left_object, *right_object, *out_object;
    unsigned outcomes;
    tow_column left, right;
    if (!PyArg_ParseTuple(args, "OOIO", &left_object, &right_object, &outcomes, &out_object) ||
        !tow_py_text(invocation, left_object, &left) ||
        !tow_py_text(invocation, right_object, &right) ||
        !tow_py_require(tow_column_length(left) == tow_column_length(right), "equal lengths"))
        return NULL;
    uint8_t *const out = tow_py_output(invocation, out_object, tow_column_length(left));
    if (!out ||
        !TOW_PY_RUN(invocation, tow_text_compare(&invocation->call, left, right, outcomes, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_slice(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object;
    long long start, stop;
    int empty_is_null;
    tow_column text;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OLLp", &text_object, &start, &stop, &empty_is_null) ||
        !tow_py_text(invocation, text_object, &text) ||
        !TOW_PY_RUN(invocation,
                    tow_text_slice(&invocation->call, text, start, stop, empty_is_null, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_trim(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *dropped_object;
    unsigned sides;
    tow_column text;
    tow_span dropped = {0};
    tow_text result;
    if (!PyArg_ParseTuple(args, "OIO", &text_object, &sides, &dropped_object) ||
        !tow_py_text(invocation, text_object, &text))
        return NULL;
    if (dropped_object != Py_None && (!read_bytes(invocation, dropped_object, &dropped) ||
                                      !tow_py_require(dropped.size == 256, "a mark for each byte")))
        return NULL;
    if (!TOW_PY_RUN(invocation,
                    tow_text_trim(&invocation->call, text, sides, dropped.bytes, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_pad(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object;
    int keeps_sign;
    tow_padding padding;
    tow_column text;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OiIbp", &text_object, &padding.width, &padding.sides,
                          &padding.byte, &keeps_sign) ||
        !tow_py_text(invocation, text_object, &text))
        return NULL;
    padding.keeps_sign = keeps_sign;
    if (!TOW_PY_RUN(invocation, tow_text_pad(&invocation->call, text, padding, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_replace(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *old_object, *new_object;
    long long most;
    tow_column text;
    tow_span old, new;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OOOL", &text_object, &old_object, &new_object, &most) ||
        !tow_py_text(invocation, text_object, &text) || !read_bytes(invocation, old_object, &old) ||
        !read_bytes(invocation, new_object, &new) || !tow_py_require(old.size > 0, "a pattern") ||
        !TOW_PY_RUN(invocation, tow_text_replace(&invocation->call, text, old, new, most, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

/* From the tuple (steps, count of groups, whether it is wide). */
static bool read_pattern(tow_invocation *invocation, PyObject *object, tow_pattern *pattern) {
    PyObject *steps_object;
    int group_count, is_wide;
    tow_span steps;
    return PyArg_ParseTuple(object, "Oip", &steps_object, &group_count, &is_wide) &&
           read_bytes(invocation, steps_object, &steps) &&
           tow_py_require((uintptr_t)steps.bytes % _Alignof(tow_pattern_step) == 0 &&
                              tow_pattern_init(pattern, (const void *)steps.bytes,
                                               steps.size / (int64_t)sizeof(tow_pattern_step),
                                               group_count, is_wide),
                          "the steps of a pattern");
}

static PyObject *text_substitute(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *pattern_object, *replacement_object, *left_object;
    tow_column text;
    tow_pattern pattern;
    tow_span replacement;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OO!OO", &text_object, &PyTuple_Type, &pattern_object,
                          &replacement_object, &left_object) ||
        !tow_py_text(invocation, text_object, &text) ||
        !read_pattern(invocation, pattern_object, &pattern) ||
        !read_bytes(invocation, replacement_object, &replacement))
        return NULL;
    uint8_t *const left = tow_py_output(invocation, left_object, tow_column_length(text));
    if (!left || !TOW_PY_RUN(invocation, tow_text_substitute(&invocation->call, text, &pattern,
                                                             replacement, left, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_find_groups(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *pattern_object, *groups_object, *outcomes_object;
    tow_column text;
    tow_pattern pattern;
    if (!PyArg_ParseTuple(args, "OO!OO", &text_object, &PyTuple_Type, &pattern_object,
                          &groups_object, &outcomes_object) ||
        !tow_py_text(invocation, text_object, &text) ||
        !read_pattern(invocation, pattern_object, &pattern))
        return NULL;
    const int64_t rows = tow_column_length(text);
    tow_text_bounds *const groups = tow_py_output(
        invocation, groups_object, pattern.group_count * rows * (int64_t)sizeof *groups);
    uint8_t *const outcomes = groups ? tow_py_output(invocation, outcomes_object, rows) : NULL;
    if (!outcomes || !TOW_PY_RUN(invocation, tow_text_find_groups(&invocation->call, text, &pattern,
                                                                  groups, outcomes)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *text_cut(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *bounds_object;
    tow_column text;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OO", &text_object, &bounds_object) ||
        !tow_py_text(invocation, text_object, &text))
        return NULL;
    const tow_text_bounds *const bounds =
        tow_py_output(invocation, bounds_object, tow_column_length(text) * (int64_t)sizeof *bounds);
    if (!bounds || !TOW_PY_RUN(invocation, tow_text_cut(&invocation->call, text, bounds, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_split(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *separator_object, *counts_object;
    long long most_cuts;
    int cuts_last;
    tow_column text;
    tow_span separator;
    tow_text parts;
    if (!PyArg_ParseTuple(args, "OOLpO", &text_object, &separator_object, &most_cuts, &cuts_last,
                          &counts_object) ||
        !tow_py_text(invocation, text_object, &text) ||
        !read_bytes(invocation, separator_object, &separator))
        return NULL;
    const tow_split_rule rule = {separator, most_cuts, cuts_last};
    int64_t *const counts = tow_py_output(invocation, counts_object, tow_column_length(text) * 8);
    if (!counts ||
        !TOW_PY_RUN(invocation, tow_text_split(&invocation->call, text, rule, counts, &parts)))
        return NULL;
    return tow_py_keep_text(invocation, parts);
}

static PyObject *text_concatenate(tow_invocation *invocation, PyObject *args) {
    PyObject *left_object, *right_object, *before_object, *between_object;
    tow_column left, right = {0};
    tow_span before, between;
    tow_text result;
    if (!PyArg_ParseTuple(args, "OOOO", &before_object, &left_object, &between_object,
                          &right_object) ||
        !read_bytes(invocation, before_object, &before) ||
        !read_bytes(invocation, between_object, &between) ||
        !tow_py_text(invocation, left_object, &left))
        return NULL;
    if (right_object != Py_None &&
        (!tow_py_text(invocation, right_object, &right) ||
         !tow_py_require(tow_column_length(left) == tow_column_length(right), "equal lengths")))
        return NULL;

    if (!TOW_PY_RUN(invocation,
                    tow_text_concatenate(&invocation->call, before, left, between, right, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_change_case(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *out_object, *marks_object;
    int to;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OiOO", &text_object, &to, &out_object, &marks_object) ||
        !tow_py_text(invocation, text_object, &text) ||
        !tow_py_require(text.chunk_count == 1 && to >= 0 && to < TOW_CASES, "a chunk and a case"))
        return NULL;
    const tow_chunk *const chunk = text.chunks;
    const int64_t size = chunk->offsets[chunk->length] - chunk->offsets[0];
    uint8_t *const out = tow_py_output(invocation, out_object, size);
    uint8_t *const marks = out ? tow_py_output(invocation, marks_object, chunk->length) : NULL;
    if (!marks || !TOW_PY_RUN(invocation, tow_text_change_case(&invocation->call, chunk,
                                                               (tow_text_case)to, out, marks)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_text_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "text_change_case", .run = text_change_case},
        {.name = "text_compare", .run = text_compare},
        {.name = "text_concatenate", .run = text_concatenate},
        {.name = "text_cut", .run = text_cut},
        {.name = "text_find_groups", .run = text_find_groups},
        {.name = "text_has", .run = text_has},
        {.name = "text_lengths", .run = text_lengths},
        {.name = "text_pad", .run = text_pad},
        {.name = "text_replace", .run = text_replace},
        {.name = "text_slice", .run = text_slice},
        {.name = "text_split", .run = text_split},
        {.name = "text_substitute", .run = text_substitute},
        {.name = "text_trim", .run = text_trim},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
