/* The ops on times. */
#include "text_arguments.h"

#include "ops/time_read.h"

static bool read_times(tow_invocation *invocation, PyObject *object, tow_times *times) {
    const Py_buffer *const view = tow_py_flat(invocation, object, 8);
    if (!view) return false;
    *times = (tow_times){view->buf, view->shape[0]};
    return true;
}

/* What the ops on bins take: (times, (origin, width), an argument of their own, output). */
typedef struct binned {
    tow_times times;
    tow_time_bins bins;
    PyObject *argument;
    PyObject *out;
} binned;

static bool read_binned(tow_invocation *invocation, PyObject *args, binned *in) {
    PyObject *times;
    long long origin, width;
    if (!PyArg_ParseTuple(args, "O(LL)OO", &times, &origin, &width, &in->argument, &in->out))
        return false;
    in->bins = (tow_time_bins){origin, width};
    return read_times(invocation, times, &in->times) && tow_py_require(width > 0, "a width");
}

static bool read_table(tow_invocation *invocation, PyObject *object, tow_time_table *table) {
    const Py_buffer *const view = tow_py_flat(invocation, object, 0);
    if (!view) return false;
    *table = (tow_time_table){view->buf, view->shape[0] - 1, view->itemsize};
    const int64_t size = table->item_size;
    return tow_py_require(table->count >= 0 && (size == 1 || size == 4 || size == 8) &&
                              (uintptr_t)view->buf % (uintptr_t)size == 0,
                          "aligned items of 1, 4 or 8 bytes");
}

static PyObject *times_span(tow_invocation *invocation, PyObject *args) {
    PyObject *object;
    tow_times times;
    tow_time_span span;
    if (!PyArg_ParseTuple(args, "O", &object) || !read_times(invocation, object, &times) ||
        !TOW_PY_RUN(invocation, tow_times_span(&invocation->call, times, &span)))
        return NULL;
    return Py_BuildValue("LLN", (long long)span.lowest, (long long)span.highest,
                         PyBool_FromLong(span.has_missing));
}

static PyObject *times_look_up(tow_invocation *invocation, PyObject *args) {
    binned in;
    tow_time_table table;
    if (!read_binned(invocation, args, &in) || !read_table(invocation, in.argument, &table))
        return NULL;
    void *const out = tow_py_output(invocation, in.out, in.times.length * table.item_size);
    if (!out || !TOW_PY_RUN(invocation,
                            tow_times_look_up(&invocation->call, in.times, in.bins, table, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_shift(tow_invocation *invocation, PyObject *args) {
    binned in;
    tow_time_table table;
    if (!read_binned(invocation, args, &in) || !read_table(invocation, in.argument, &table) ||
        !tow_py_require(table.item_size == 8, "64-bit shifts"))
        return NULL;
    int64_t *const out = tow_py_output(invocation, in.out, in.times.length * 8);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_times_shift(&invocation->call, in.times, in.bins, table, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_floor(tow_invocation *invocation, PyObject *args) {
    binned in;
    long long lead;
    if (!read_binned(invocation, args, &in) || !PyArg_Parse(in.argument, "L", &lead)) return NULL;
    int64_t *const out = tow_py_output(invocation, in.out, in.times.length * 8);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_times_floor(&invocation->call, in.times, in.bins, lead, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_round(tow_invocation *invocation, PyObject *args) {
    binned in;
    if (!read_binned(invocation, args, &in)) return NULL;
    int64_t *const out = tow_py_output(invocation, in.out, in.times.length * 8);
    if (!out || !TOW_PY_RUN(invocation, tow_times_round(&invocation->call, in.times, in.bins, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_divide(tow_invocation *invocation, PyObject *args) {
    binned in;
    int form;
    if (!read_binned(invocation, args, &in) || !PyArg_Parse(in.argument, "i", &form) ||
        !tow_py_require(form >= 0 && form < TOW_QUOTIENTS, "a form of quotient"))
        return NULL;
    void *const out = tow_py_output(invocation, in.out, in.times.length * 8);
    if (!out || !TOW_PY_RUN(invocation, tow_times_divide(&invocation->call, in.times, in.bins,
                                                         (tow_quotient)form, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_cycle(tow_invocation *invocation, PyObject *args) {
    binned in;
    int cycle;
    if (!read_binned(invocation, args, &in) || !PyArg_Parse(in.argument, "i", &cycle) ||
        !tow_py_require(cycle > 0, "a positive cycle"))
        return NULL;
    int32_t *const out = tow_py_output(invocation, in.out, in.times.length * 4);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_times_cycle(&invocation->call, in.times, in.bins, cycle, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *times_read(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *offset_object, *out_object;
    const char *format;
    int is_iso, in_nanoseconds, offset = TOW_ANY_OFFSET;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OsppOO", &text_object, &format, &is_iso, &in_nanoseconds,
                          &offset_object, &out_object) ||
        (offset_object != Py_None && !PyArg_Parse(offset_object, "i", &offset)) ||
        !tow_py_text(invocation, text_object, &text))
        return NULL;
    const tow_time_syntax syntax = {format, is_iso, in_nanoseconds};
    int64_t *const out = tow_py_output(invocation, out_object, tow_column_length(text) * 8);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_times_read(&invocation->call, text, syntax, offset, out)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_time_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "times_cycle", .run = times_cycle},
        {.name = "times_divide", .run = times_divide},
        {.name = "times_floor", .run = times_floor},
        {.name = "times_look_up", .run = times_look_up},
        {.name = "times_read", .run = times_read},
        {.name = "times_round", .run = times_round},
        {.name = "times_shift", .run = times_shift},
        {.name = "times_span", .run = times_span},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
