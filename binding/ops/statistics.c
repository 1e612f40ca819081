/* The ops that summarise whole columns, or the lines of a matrix. */
#include "arguments.h"

#include <string.h>

#include "ops/bins.h"
#include "ops/covary.h"
#include "ops/neighbours.h"
#include "ops/summarize.h"

static bool read_lines(tow_invocation *invocation, PyObject *object, tow_lines *lines) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return false;
    const bool is_single = strcmp(view->format, "f") == 0;
    if (!is_single && strcmp(view->format, "d") != 0) {
        tow_py_decline(TOW_FOR_DTYPE, "an array that is not of aligned, native floats");
        return false;
    }
    if (!tow_py_lines(invocation, object, false, lines)) return false;
    lines->dtype = is_single ? TOW_F32 : TOW_F64;
    return true;
}

static const double *read_doubles(tow_invocation *invocation, PyObject *object, int64_t *count) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view || !tow_py_require(strcmp(view->format, "d") == 0 && view->len > 0 &&
                                     PyBuffer_IsContiguous(view, 'C'),
                                 "contiguous doubles"))
        return NULL;
    *count = view->len / view->itemsize;
    return view->buf;
}

static PyObject *summarize(tow_invocation *invocation, PyObject *args) {
    PyObject *matrix, *centres, *out;
    int kind, pairwise;
    tow_lines lines;
    if (!PyArg_ParseTuple(args, "OipOO", &matrix, &kind, &pairwise, &centres, &out) ||
        !tow_py_require(kind >= 0 && kind < TOW_TALLY_KIND_COUNT, "a kind of summary") ||
        !read_lines(invocation, matrix, &lines))
        return NULL;
    tow_summarizing how = {(tow_tally_kind)kind, pairwise, NULL};
    if (how.kind == TOW_TALLY_SQUARES) {
        int64_t count;
        how.centres = read_doubles(invocation, centres, &count);
        if (!how.centres || !tow_py_require(count == lines.count, "a centre for each line"))
            return NULL;
    }
    tow_tally *const tallies =
        tow_py_output(invocation, out, lines.count * (int64_t)sizeof *tallies);
    if (!tallies || !TOW_PY_RUN(invocation, tow_summarize(&invocation->call, lines, how, tallies)))
        return NULL;
    Py_RETURN_NONE;
}

static bool are_rising_shares(const double *shares, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!(shares[i] >= (i ? shares[i - 1] : 0) && shares[i] <= 1)) return false;
    return true;
}

static PyObject *find_neighbours(tow_invocation *invocation, PyObject *args) {
    PyObject *matrix, *shares_object, *out;
    tow_lines lines;
    int64_t count;
    if (!PyArg_ParseTuple(args, "OOO", &matrix, &shares_object, &out) ||
        !read_lines(invocation, matrix, &lines) ||
        !tow_py_require(lines.dtype == TOW_F64, "doubles"))
        return NULL;
    const double *const shares = read_doubles(invocation, shares_object, &count);
    if (!shares || !tow_py_require(are_rising_shares(shares, count), "shares that rise to 1"))
        return NULL;
    tow_neighbours *const found =
        tow_py_output(invocation, out, lines.count * count * (int64_t)sizeof *found);
    if (!found || !TOW_PY_RUN(invocation,
                              tow_find_neighbours(&invocation->call, lines, shares, count, found)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *covary(tow_invocation *invocation, PyObject *args) {
    PyObject *list, *out;
    const tow_column *columns;
    if (!PyArg_ParseTuple(args, "O!O", &PyList_Type, &list, &out)) return NULL;
    const int64_t count = PyList_GET_SIZE(list);
    if (!tow_py_require(count > 0, "a column") || !tow_py_columns(invocation, list, -1, &columns))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        if (!tow_py_require(tow_column_dtype(columns[i]) != TOW_TEXT, "numbers")) return NULL;
    tow_covariation *const sums =
        tow_py_output(invocation, out, count * count * (int64_t)sizeof *sums);
    if (!sums || !TOW_PY_RUN(invocation, tow_covary(&invocation->call, columns, count, sums)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *count_edges(tow_invocation *invocation, PyObject *args) {
    PyObject *values, *edges_object, *out;
    tow_column column;
    int64_t count;
    if (!PyArg_ParseTuple(args, "OOO", &values, &edges_object, &out) ||
        !tow_py_numbers(invocation, values, &column))
        return NULL;
    const double *const edges = read_doubles(invocation, edges_object, &count);
    int64_t *const bins =
        edges ? tow_py_output(invocation, out, tow_column_length(column) * 8) : NULL;
    if (!bins ||
        !TOW_PY_RUN(invocation, tow_count_edges(&invocation->call, column, edges, count, bins)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *count_bins(tow_invocation *invocation, PyObject *args) {
    PyObject *values, *edges_object, *out;
    tow_column column;
    int64_t count;
    if (!PyArg_ParseTuple(args, "OOO", &values, &edges_object, &out) ||
        !tow_py_numbers(invocation, values, &column))
        return NULL;
    const double *const edges = read_doubles(invocation, edges_object, &count);
    if (!edges || !tow_py_require(count > 1, "two edges")) return NULL;
    int64_t *const counts = tow_py_output(invocation, out, (count - 1) * 8);
    if (!counts || !TOW_PY_RUN(invocation,
                               tow_count_bins(&invocation->call, column, edges, count - 1, counts)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_statistics_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "summarize", .run = summarize},
        {.name = "find_neighbours", .run = find_neighbours},
        {.name = "covary", .run = covary},
        {.name = "count_edges", .run = count_edges},
        {.name = "count_bins", .run = count_bins},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
