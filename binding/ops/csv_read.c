/* The ops that read delimited text. */
#include "arguments.h"

#include "csv/read.h"

/* The items of a contiguous array, and how many there are. */
static const void *hold_items(tow_invocation *invocation, PyObject *object, int64_t width,
                              int64_t *count) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view || !tow_py_require(PyBuffer_IsContiguous(view, 'C') && view->len % width == 0,
                                 "a contiguous array"))
        return NULL;
    *count = view->len / width;
    return view->buf;
}

/* From (bytes or a file descriptor, size, the delimiter, quote and comment as three bytes, an int64
 * for the offset reached). */
static bool read_source(tow_invocation *invocation, PyObject *tuple, tow_csv_source *source) {
    PyObject *data, *reached;
    long long size;
    const char *marks;
    Py_ssize_t mark_count;
    if (!PyArg_ParseTuple(tuple, "OLy#O", &data, &size, &marks, &mark_count, &reached) ||
        !tow_py_require(mark_count == 3, "three marks"))
        return false;
    *source = (tow_csv_source){.size = size, .marks = {marks[0], marks[1], marks[2]}};
    source->reached = tow_py_output(invocation, reached, sizeof(int64_t));
    if (!source->reached) return false;
    if (PyLong_Check(data)) return PyArg_Parse(data, "i", &source->descriptor);
    int64_t held;
    source->bytes = hold_items(invocation, data, 1, &held);
    return source->bytes && tow_py_require(size <= held, "a size within the text");
}

static PyObject *csv_split(tow_invocation *invocation, PyObject *args) {
    PyObject *source_object;
    long long begin, end, most_rows, width;
    int every_line;
    tow_csv_source source;
    if (!PyArg_ParseTuple(args, "O!LLLLp", &PyTuple_Type, &source_object, &begin, &end, &most_rows,
                          &width, &every_line) ||
        !read_source(invocation, source_object, &source) ||
        !tow_py_require(begin >= 0 && begin <= end && end <= source.size && most_rows >= 0 &&
                            width >= 0 && width <= INT32_MAX,
                        "a range within the text"))
        return NULL;
    const tow_csv_range range = {begin, end, most_rows, width, every_line};
    tow_csv_cut *cuts;
    int64_t count;
    if (!TOW_PY_RUN(invocation, tow_csv_split(&invocation->call, &source, range, &cuts, &count)))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)cuts, count * (int64_t)sizeof *cuts);
}

/* From (words that each end in a NUL, doubles). */
static bool read_nulls(tow_invocation *invocation, PyObject *tuple, tow_csv_nulls *nulls) {
    PyObject *words, *numbers;
    if (!PyArg_ParseTuple(tuple, "SO", &words, &numbers)) return false;
    nulls->words = hold_items(invocation, words, 1, &nulls->size);
    if (!nulls->words) return false;
    nulls->numbers = hold_items(invocation, numbers, sizeof(double), &nulls->number_count);
    tow_csv_nulls_index(nulls);
    return nulls->numbers != NULL;
}

/* Each column is (position, type, the index of its nulls, an output or None). */
static bool read_columns(tow_invocation *invocation, PyObject *column_list, PyObject *null_list,
                         tow_csv_table *table) {
    const int64_t null_count = PyList_GET_SIZE(null_list);
    tow_csv_nulls *nulls;
    table->column_count = PyList_GET_SIZE(column_list);
    if (!tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, nulls, null_count)) ||
        !tow_py_check(invocation,
                      TOW_ALLOCATE(&invocation->call, table->columns, table->column_count)))
        return false;
    for (int64_t i = 0; i < null_count; i++)
        if (!read_nulls(invocation, PyList_GET_ITEM(null_list, i), &nulls[i])) return false;
    const int64_t rows = table->cuts[table->cut_count - 1].row;
    for (int64_t i = 0; i < table->column_count; i++) {
        long long position, index;
        int type;
        PyObject *out;
        if (!PyArg_ParseTuple(PyList_GET_ITEM(column_list, i), "LiLO", &position, &type, &index,
                              &out) ||
            !tow_py_require(position > (i ? table->columns[i - 1].position : -1) && type >= 0 &&
                                type <= TOW_CSV_RAW && index >= 0 && index < null_count,
                            "columns in order, each with a type and nulls"))
            return false;
        tow_csv_column *const column = &table->columns[i];
        *column = (tow_csv_column){position, (tow_csv_type)type, .nulls = &nulls[index]};
        if (type >= TOW_CSV_TEXT) continue;
        column->values = tow_py_output(invocation, out, rows * (type == TOW_CSV_BOOL ? 1 : 8));
        if (!column->values) return false;
    }
    return true;
}

static bool read_layout(tow_invocation *invocation, PyObject *cuts, PyObject *sections,
                        int64_t size, tow_csv_table *table) {
    table->cuts = hold_items(invocation, cuts, sizeof(tow_csv_cut), &table->cut_count);
    if (!table->cuts) return false;
    table->sections = hold_items(invocation, sections, sizeof(int64_t), &table->section_count);
    if (!table->sections) return false;
    bool sound = table->cut_count && table->section_count && !table->cuts[0].row;
    tow_csv_cut last = {0, 0};
    for (int64_t i = 0; sound && i < table->cut_count; last = table->cuts[i++])
        sound = table->cuts[i].offset >= last.offset && table->cuts[i].row >= last.row;
    for (int64_t i = 1; sound && i < table->section_count; i++)
        sound = table->sections[i] >= table->sections[i - 1];
    return tow_py_require(sound && last.offset <= size &&
                              table->sections[table->section_count - 1] == last.row,
                          "cuts and sections that rise to the same row");
}

static PyObject *keep_layout(tow_invocation *invocation, const tow_csv_column *column) {
    const int64_t nulls = column->null_count;
    return Py_BuildValue("NNL", tow_py_keep(invocation, column->offsets),
                         tow_py_keep(invocation, nulls ? (void *)column->validity : NULL),
                         (long long)nulls);
}

static PyObject *keep_bytes(tow_invocation *invocation, const tow_csv_column *column) {
    return tow_py_keep(invocation, column->bytes);
}

/* One kind of buffer at a time, in the order of their allocation, which the arena finds fastest. */
static PyObject *keep_each(tow_invocation *invocation, const tow_csv_table *table,
                           PyObject *keep(tow_invocation *, const tow_csv_column *)) {
    PyObject *list = PyList_New(table->column_count);
    for (Py_ssize_t i = 0; list && i < table->column_count; i++) {
        PyObject *const item = keep(invocation, &table->columns[i]);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

static PyObject *csv_read(tow_invocation *invocation, PyObject *args) {
    PyObject *source_object, *cuts, *sections, *columns, *nulls, *seen;
    long long width;
    int pad, rounding;
    char decimal, thousands;
    tow_csv_source source;
    tow_number_syntax syntax;
    tow_csv_table table = {.syntax = &syntax};
    if (!PyArg_ParseTuple(args, "O!OOLp(cci)O!O!O", &PyTuple_Type, &source_object, &cuts, &sections,
                          &width, &pad, &decimal, &thousands, &rounding, &PyList_Type, &columns,
                          &PyList_Type, &nulls, &seen) ||
        !read_source(invocation, source_object, &source) ||
        !read_layout(invocation, cuts, sections, source.size, &table) ||
        !read_columns(invocation, columns, nulls, &table))
        return NULL;
    table.width = width;
    table.pad = pad;
    table.seen = tow_py_output(invocation, seen, table.column_count * table.section_count * 4);
    tow_number_syntax_init(&syntax, decimal, thousands, (tow_rounding)rounding);
    if (!table.seen || !TOW_PY_RUN(invocation, tow_csv_read(&invocation->call, &source, &table)))
        return NULL;
    return Py_BuildValue("NNN", keep_each(invocation, &table, keep_layout),
                         keep_each(invocation, &table, keep_bytes),
                         PyBool_FromLong(table.has_indent));
}

int tow_py_add_csv_read(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "csv_split", .run = csv_split},
        {.name = "csv_read", .run = csv_read},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
