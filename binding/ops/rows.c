/* The ops that choose, order and pair rows. */
#include "arguments.h"

#include "devices.h"
#include "ops/filter.h"
#include "ops/join.h"
#include "ops/lookup.h"
#include "ops/measure.h"
#include "ops/sort.h"

static bool require_comparable(tow_column a, tow_column b) {
    return tow_column_comparable(a, b) || tow_py_decline(TOW_FOR_DTYPE, "keys of different kinds");
}

static PyObject *trend(tow_invocation *invocation, PyObject *args) {
    PyObject *column_object;
    tow_column column;
    tow_trend found;
    bool has_ties;
    if (!PyArg_ParseTuple(args, "O", &column_object) ||
        !tow_py_column(invocation, column_object, &column) ||
        !TOW_PY_RUN(invocation, tow_measure_trend(&invocation->call, column, &found, &has_ties)))
        return NULL;
    return Py_BuildValue("iO", (int)found, has_ties ? Py_True : Py_False);
}

static PyObject *sort_rows(tow_invocation *invocation, PyObject *args) {
    PyObject *list, *out;
    const char *descending;
    Py_ssize_t count;
    int nulls_first;
    const tow_column *columns;
    tow_sort_key *keys;
    tow_offload to = {0};
    if (!PyArg_ParseTuple(args, "O!y#pO|O&", &PyList_Type, &list, &descending, &count, &nulls_first,
                          &out, tow_py_parse_offload, &to) ||
        !tow_py_require(count > 0 && count == PyList_GET_SIZE(list), "a direction for each key") ||
        !tow_py_columns(invocation, list, -1, &columns) ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, keys, count)))
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        keys[i] = (tow_sort_key){columns[i], descending[i], nulls_first};
    int64_t *const rows = tow_py_output(invocation, out, tow_column_length(*columns) * 8);
    tow_call *const call = &invocation->call;
    bool has_ties = true, *const ties = count == 1 ? &has_ties : NULL;
    if (!rows ||
        !TOW_PY_RUN(invocation, to.card ? tow_offload_sort_rows(call, to, keys, count, rows, ties)
                                        : tow_sort_rows(call, keys, count, rows, ties)))
        return NULL;
    return PyBool_FromLong(has_ties);
}

static PyObject *join(tow_invocation *invocation, PyObject *args) {
    PyObject *left, *right;
    int kind, sorted;
    tow_offload to = {0};
    if (!PyArg_ParseTuple(args, "O!O!ip|O&", &PyList_Type, &left, &PyList_Type, &right, &kind,
                          &sorted, tow_py_parse_offload, &to))
        return NULL;
    tow_join_keys keys = {.count = PyList_GET_SIZE(left)};
    if (!tow_py_require(keys.count > 0 && keys.count == PyList_GET_SIZE(right), "keys in pairs") ||
        !tow_py_require(kind >= 0 && kind <= TOW_JOIN_OUTER, "a kind of join") ||
        !tow_py_columns(invocation, left, -1, &keys.left) ||
        !tow_py_columns(invocation, right, -1, &keys.right))
        return NULL;
    for (int64_t i = 0; i < keys.count; i++)
        if (!require_comparable(keys.left[i], keys.right[i])) return NULL;
    tow_pairs pairs;
    tow_call *const call = &invocation->call;
    const tow_join_kind how = (tow_join_kind)kind;
    if (!TOW_PY_RUN(invocation, to.card ? tow_offload_join(call, to, keys, how, sorted, &pairs)
                                        : tow_join(call, keys, how, sorted, &pairs)))
        return NULL;
    return Py_BuildValue("NN", tow_py_keep(invocation, pairs.left),
                         tow_py_keep(invocation, pairs.right));
}

static PyObject *mark_members(tow_invocation *invocation, PyObject *args) {
    PyObject *column_object, *members_object, *out;
    tow_column column, members;
    if (!PyArg_ParseTuple(args, "OOO", &column_object, &members_object, &out) ||
        !tow_py_column(invocation, column_object, &column) ||
        !tow_py_column(invocation, members_object, &members) ||
        !require_comparable(column, members))
        return NULL;
    uint8_t *const marks = tow_py_output(invocation, out, tow_column_length(column));
    if (!marks ||
        !TOW_PY_RUN(invocation, tow_mark_members(&invocation->call, column, members, marks)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *marked_rows(tow_invocation *invocation, PyObject *args) {
    PyObject *marks_object;
    if (!PyArg_ParseTuple(args, "O", &marks_object)) return NULL;
    const Py_buffer *const marks = tow_py_hold(invocation, marks_object);
    int64_t *rows, count;
    if (!marks ||
        !tow_py_require(marks->itemsize == 1 && PyBuffer_IsContiguous(marks, 'C'),
                        "contiguous bytes") ||
        !TOW_PY_RUN(invocation,
                    tow_marked_rows(&invocation->call, marks->buf, marks->len, &rows, &count)))
        return NULL;
    return tow_py_keep(invocation, rows);
}

int tow_py_add_row_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "trend", .run = trend},
        {.name = "sort_rows", .run = sort_rows},
        {.name = "join", .run = join},
        {.name = "mark_members", .run = mark_members},
        {.name = "marked_rows", .run = marked_rows},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
