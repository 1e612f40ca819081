/* The ops that turn other values into text, and back. */
#include "text_arguments.h"

#include "ops/text_format.h"
#include "ops/text_numbers.h"

static PyObject *text_from_numbers(tow_invocation *invocation, PyObject *args) {
    PyObject *numbers_object;
    int whole_digits;
    tow_column numbers;
    tow_text result;
    if (!PyArg_ParseTuple(args, "Oi", &numbers_object, &whole_digits) ||
        !tow_py_numbers(invocation, numbers_object, &numbers) ||
        !tow_py_require(whole_digits >= 1 && whole_digits <= 16, "from 1 to 16 digits") ||
        !TOW_PY_RUN(invocation,
                    tow_text_from_numbers(&invocation->call, numbers, whole_digits, &result)))
        return NULL;
    return tow_py_keep_text(invocation, result);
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
    return tow_py_keep_text(invocation, result);
}

static PyObject *text_to_integers(tow_invocation *invocation, PyObject *args) {
    return tow_py_integer_for_each_text(invocation, args, tow_text_to_integers);
}

static PyObject *text_to_floats(tow_invocation *invocation, PyObject *args) {
    PyObject *text_object, *out_object;
    int rounding;
    tow_column text;
    if (!PyArg_ParseTuple(args, "OiO", &text_object, &rounding, &out_object) ||
        !tow_py_text(invocation, text_object, &text) ||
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

int tow_py_add_text_cast_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "text_from_numbers", .run = text_from_numbers},
        {.name = "text_from_times", .run = text_from_times},
        {.name = "text_to_floats", .run = text_to_floats},
        {.name = "text_to_integers", .run = text_to_integers},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
