/* The ops that follow the order of the rows, or of the values, within groups. */
#include "arguments.h"

#include <string.h>

#include "ops/group_order.h"
#include "ops/layout.h"
#include "ops/running.h"

static bool read_values(tow_invocation *invocation, PyObject *object, const tow_codes *groups,
                        bool may_be_text, tow_column *values) {
    return (may_be_text ? tow_py_column : tow_py_numbers)(invocation, object, values) &&
           tow_py_require(tow_column_length(*values) == groups->length, "a value for each row");
}

static PyObject *group_places(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *out;
    int from_end;
    tow_codes groups;
    if (!PyArg_ParseTuple(args, "OpO", &groups_object, &from_end, &out) ||
        !tow_py_codes(invocation, groups_object, &groups))
        return NULL;
    int64_t *const places = tow_py_output(invocation, out, groups.length * 8);
    if (!places ||
        !TOW_PY_RUN(invocation, tow_group_places(&invocation->call, &groups, from_end, places)))
        return NULL;
    Py_RETURN_NONE;
}

static bool can_run(const tow_running *running) {
    for (int64_t i = 0; i < running->column_count; i++) {
        const tow_dtype dtype = tow_column_dtype(running->columns[i]);
        if (dtype == TOW_TEXT || (running->form == TOW_AS_I64 && tow_dtype_is_float(dtype)))
            return false;
    }
    return true;
}

static PyObject *group_running(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *columns, *out;
    int kind;
    tow_codes groups;
    if (!PyArg_ParseTuple(args, "OiO!O", &groups_object, &kind, &PyList_Type, &columns, &out) ||
        !tow_py_require(kind >= 0 && kind < TOW_RUNNING_KIND_COUNT, "a kind of running result") ||
        !tow_py_codes(invocation, groups_object, &groups))
        return NULL;
    const Py_buffer *const view = tow_py_hold(invocation, out);
    if (!view) return NULL;
    tow_running running = {(tow_running_kind)kind, TOW_AS_I64, NULL, PyList_GET_SIZE(columns),
                           NULL};
    if (strcmp(view->format, "f") == 0) running.form = TOW_AS_F32;
    if (strcmp(view->format, "d") == 0) running.form = TOW_AS_F64;
    const int64_t width = running.form == TOW_AS_F32 ? 4 : 8;
    running.out = tow_py_output(invocation, out, groups.length * running.column_count * width);
    if (!running.out || !tow_py_columns(invocation, columns, groups.length, &running.columns) ||
        !tow_py_require(can_run(&running), "columns that suit the output") ||
        !TOW_PY_RUN(invocation, tow_group_running(&invocation->call, &groups, running)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *group_shift(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *out;
    int periods;
    tow_codes groups;
    if (!PyArg_ParseTuple(args, "OiO", &groups_object, &periods, &out) ||
        !tow_py_require(periods != 0, "a shift other than 0") ||
        !tow_py_codes(invocation, groups_object, &groups))
        return NULL;
    int64_t *const sources = tow_py_output(invocation, out, groups.length * 8);
    if (!sources ||
        !TOW_PY_RUN(invocation, tow_group_shift(&invocation->call, &groups, periods, sources)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *group_fill(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *values_object, *out;
    int backward;
    unsigned int limit;
    tow_codes groups;
    tow_column values;
    if (!PyArg_ParseTuple(args, "OOpIO", &groups_object, &values_object, &backward, &limit, &out) ||
        !tow_py_codes(invocation, groups_object, &groups) ||
        !read_values(invocation, values_object, &groups, true, &values))
        return NULL;
    int64_t *const sources = tow_py_output(invocation, out, groups.length * 8);
    if (!sources || !TOW_PY_RUN(invocation, tow_group_fill(&invocation->call, &groups, values,
                                                           backward, limit, sources)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *group_rank(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *values_object, *out;
    int ties, descending, as_share;
    tow_codes groups;
    tow_column values;
    if (!PyArg_ParseTuple(args, "OOippO", &groups_object, &values_object, &ties, &descending,
                          &as_share, &out) ||
        !tow_py_require(ties >= 0 && ties < TOW_GROUP_TIES_COUNT, "a rule for ties") ||
        !tow_py_codes(invocation, groups_object, &groups) ||
        !read_values(invocation, values_object, &groups, false, &values))
        return NULL;
    const tow_group_ranking ranking = {(tow_group_ties)ties, descending, as_share};
    double *const ranks = tow_py_output(invocation, out, groups.length * 8);
    if (!ranks ||
        !TOW_PY_RUN(invocation, tow_group_rank(&invocation->call, &groups, values, ranking, ranks)))
        return NULL;
    Py_RETURN_NONE;
}

/* Copied, so that they stay as they were checked. */
static const double *read_shares(tow_invocation *invocation, PyObject *list) {
    double *shares;
    if (!tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, shares, PyList_GET_SIZE(list))))
        return NULL;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++) {
        PyObject *const item = PyList_GET_ITEM(list, i);
        shares[i] = PyFloat_Check(item) ? PyFloat_AS_DOUBLE(item) : -1;
        if (!tow_py_require(shares[i] >= 0 && shares[i] <= 1, "floats from 0 to 1")) return NULL;
    }
    return shares;
}

static PyObject *group_quantiles(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *values_object, *list, *out_object;
    int between;
    tow_codes groups;
    tow_column values;
    if (!PyArg_ParseTuple(args, "OOO!iO", &groups_object, &values_object, &PyList_Type, &list,
                          &between, &out_object) ||
        !tow_py_require(between >= 0 && between < TOW_BETWEEN_COUNT, "an interpolation") ||
        !tow_py_codes(invocation, groups_object, &groups) ||
        !read_values(invocation, values_object, &groups, false, &values))
        return NULL;
    const int64_t count = PyList_GET_SIZE(list);
    const double *const shares = read_shares(invocation, list);
    double *const out =
        shares ? tow_py_output(invocation, out_object, groups.size * count * 8) : NULL;
    if (!out ||
        !TOW_PY_RUN(invocation, tow_group_quantiles(&invocation->call, &groups, values, shares,
                                                    count, (tow_between)between, out)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_group_scan_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "group_places", .run = group_places},
        {.name = "group_running", .run = group_running},
        {.name = "group_shift", .run = group_shift},
        {.name = "group_fill", .run = group_fill},
        {.name = "group_rank", .run = group_rank},
        {.name = "group_quantiles", .run = group_quantiles},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
