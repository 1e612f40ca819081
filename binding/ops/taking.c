/* The ops that copy rows. */
#include "text_arguments.h"

#include "ops/take.h"

/* From (2-D values, the bytes of one item to fill with, output). */
static bool read_fixed(tow_invocation *invocation, PyObject *tuple, int64_t length, tow_rows rows,
                       tow_fixed_take *fixed) {
    PyObject *values_object, *out;
    const char *fill;
    Py_ssize_t fill_size;
    if (!PyArg_ParseTuple(tuple, "Oy#O", &values_object, &fill, &fill_size, &out)) return false;
    const Py_buffer *const values = tow_py_hold(invocation, values_object);
    if (!values ||
        !tow_py_require(values->ndim == 2 && values->shape[1] == length && values->itemsize > 0 &&
                            !strchr(values->format, 'O'),
                        "2-D plain values of the table's length") ||
        !tow_py_require(rows.negatives != TOW_NEGATIVES_FILL || fill_size == values->itemsize,
                        "one item to fill with"))
        return false;
    *fixed = (tow_fixed_take){
        .first_column = {values->buf, values->strides[1], values->itemsize},
        .column_count = values->shape[0],
        .column_stride = values->strides[0],
        .fill = fill,
        .out = tow_py_output(invocation, out, values->shape[0] * rows.count * values->itemsize),
    };
    return fixed->out != NULL;
}

static PyObject *keep_texts(tow_invocation *invocation, tow_table_take table) {
    PyObject *list = PyList_New(table.text_count);
    for (Py_ssize_t i = 0; list && i < table.text_count; i++) {
        PyObject *const item = tow_py_keep_text(invocation, table.text[i].result);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

static PyObject *take(tow_invocation *invocation, PyObject *args) {
    PyObject *fixed_list, *text_list, *rows_object;
    long long length;
    int negatives;
    tow_rows rows;
    if (!PyArg_ParseTuple(args, "O!O!LOi", &PyList_Type, &fixed_list, &PyList_Type, &text_list,
                          &length, &rows_object, &negatives) ||
        !tow_py_rows(invocation, rows_object, negatives, &rows))
        return NULL;
    tow_table_take table = {length, NULL, PyList_GET_SIZE(fixed_list), NULL,
                            PyList_GET_SIZE(text_list)};
    tow_fixed_take *fixed;
    const tow_column *columns;
    if (!tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, fixed, table.fixed_count)) ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, table.text, table.text_count)) ||
        !tow_py_columns(invocation, text_list, length, &columns))
        return NULL;
    table.fixed = fixed;
    for (Py_ssize_t i = 0; i < table.fixed_count; i++)
        if (!read_fixed(invocation, PyList_GET_ITEM(fixed_list, i), length, rows, &fixed[i]))
            return NULL;
    for (Py_ssize_t i = 0; i < table.text_count; i++) {
        if (!tow_py_require(tow_column_dtype(columns[i]) == TOW_TEXT, "text")) return NULL;
        table.text[i].column = columns[i];
    }
    if (!TOW_PY_RUN(invocation, tow_take(&invocation->call, table, rows))) return NULL;
    return keep_texts(invocation, table);
}

static PyObject *take_range(tow_invocation *invocation, PyObject *args) {
    PyObject *rows_object, *out_object;
    long long start, step, length;
    int negatives;
    tow_rows rows;
    if (!PyArg_ParseTuple(args, "LLLOiO", &start, &step, &length, &rows_object, &negatives,
                          &out_object) ||
        !tow_py_rows(invocation, rows_object, negatives, &rows))
        return NULL;
    int64_t *const out =
        out_object == Py_None ? NULL : tow_py_output(invocation, out_object, rows.count * 8);
    if ((!out && out_object != Py_None) ||
        !tow_py_require(!out || negatives != TOW_NEGATIVES_FILL, "no missing rows in a range") ||
        !TOW_PY_RUN(invocation, tow_take_range(&invocation->call, start, step, length, rows, out)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_take_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "take", .run = take},
        {.name = "take_range", .run = take_range},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
