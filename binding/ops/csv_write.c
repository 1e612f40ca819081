/* The op that writes lines of CSV. */
#include "arguments.h"

#include "csv/write.h"
#include "text/format_float.h"

static bool read_style(PyObject *tuple, tow_csv_style *style) {
    Py_ssize_t line_end_size, null_size, needs_size, prefixes_size;
    if (!PyArg_ParseTuple(tuple, "ccy#y#y#y#", &style->separator, &style->quote,
                          &style->line_end.start, &line_end_size, &style->null.start, &null_size,
                          &style->needs, &needs_size, &style->prefixes, &prefixes_size))
        return false;
    style->line_end.size = line_end_size;
    style->null.size = null_size;
    return tow_py_require(needs_size == 256 && prefixes_size == 256, "tables of every byte");
}

static bool read_chunk(tow_invocation *invocation, PyObject *object, tow_chunk *chunk) {
    tow_column column;
    if (!tow_py_column(invocation, object, &column)) return false;
    *chunk = column.chunks[0];
    return tow_py_require(column.chunk_count == 1, "a column of one chunk");
}

static bool fits_form(const tow_csv_write_field *field) {
    const tow_dtype dtype = field->values.dtype;
    const bool is_float = tow_dtype_is_float(dtype);
    const bool is_time =
        dtype == TOW_I64 && field->digits >= TOW_CSV_OWN_PLACES && field->digits <= 9;
    switch (field->form) {
    case TOW_CELL_TEXT: return dtype == TOW_TEXT;
    case TOW_CELL_LABEL: return tow_dtype_is_signed(dtype) && field->other.dtype == TOW_TEXT;
    case TOW_CELL_BOOL:
    case TOW_CELL_INTEGER: return dtype != TOW_TEXT && !is_float;
    case TOW_CELL_SHORTEST:
    case TOW_CELL_WIDENED: return is_float && field->digits >= 1 && field->digits <= 16;
    case TOW_CELL_FIXED: return is_float && field->digits >= 0 && field->digits <= TOW_MOST_PLACES;
    case TOW_CELL_TIME:
    case TOW_CELL_DURATION: return is_time;
    case TOW_CELL_ZONED:
        return is_time && field->other.dtype == TOW_I16 &&
               field->other.length == field->values.length;
    default: return false;
    }
}

/* Its column holds either just the `rows` to write, or every row of the table. */
static bool read_field(tow_invocation *invocation, PyObject *tuple, int64_t start, int64_t rows,
                       tow_csv_write_field *field) {
    PyObject *values, *other;
    int form, is_quoted;
    *field = (tow_csv_write_field){0};
    if (!PyArg_ParseTuple(tuple, "iOpOiic", &form, &values, &is_quoted, &other, &field->digits,
                          &field->tick_places, &field->point) ||
        !read_chunk(invocation, values, &field->values) ||
        (other != Py_None && !read_chunk(invocation, other, &field->other)))
        return false;
    field->form = (tow_csv_form)form;
    field->is_quoted = is_quoted;
    field->first_row = field->values.length == rows ? 0 : start;
    return tow_py_require(fits_form(field) && field->first_row <= field->values.length - rows,
                          "a field that fits its form, and has the rows");
}

static PyObject *csv_lines(tow_invocation *invocation, PyObject *args) {
    PyObject *style_tuple, *list;
    long long start, stop;
    tow_csv_style style;
    if (!PyArg_ParseTuple(args, "O!O!LL", &PyTuple_Type, &style_tuple, &PyList_Type, &list, &start,
                          &stop) ||
        !read_style(style_tuple, &style))
        return NULL;
    const Py_ssize_t count = PyList_GET_SIZE(list);
    tow_csv_write_field *fields;
    if (!tow_py_require(count > 0 && start >= 0 && start <= stop, "fields, and a range of rows") ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, fields, count)))
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_field(invocation, PyList_GET_ITEM(list, i), start, stop - start, &fields[i]))
            return NULL;

    tow_csv_bytes lines;
    if (!TOW_PY_RUN(invocation,
                    tow_csv_write(&invocation->call, &style, fields, count, stop - start, &lines)))
        return NULL;
    return PyUnicode_DecodeUTF8(lines.start, lines.size, NULL);
}

int tow_py_add_csv_write(PyObject *module) {
    static tow_py_function functions[] = {{.name = "csv_lines", .run = csv_lines}, {0}};
    return tow_py_add_functions(module, functions);
}
