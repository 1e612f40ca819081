/* The ops that move along rows in order: windows, and the as-of join. */
#include "arguments.h"

#include "ops/asof.h"
#include "ops/window.h"

/* Contiguous and aligned items of `width` bytes. `count` is checked, or set if it is negative. */
static const void *read_items(tow_invocation *invocation, PyObject *object, int64_t width,
                              int64_t *count) {
    const Py_buffer *const view = tow_py_flat(invocation, object, width);
    if (!view) return NULL;
    if (*count < 0) *count = view->shape[0];
    return tow_py_require(view->shape[0] == *count, "an item for each row") ? view->buf : NULL;
}

static bool rise_from_zero(const uint32_t *starts, int64_t count) {
    bool rising = count > 0 && starts[0] == 0;
    for (int64_t i = 1; i < count; i++) rising &= starts[i - 1] <= starts[i];
    return rising;
}

static bool read_windows(tow_invocation *invocation, PyObject *object, tow_windows *windows) {
    PyObject *starts_object, *times;
    long long behind, ahead;
    int stops_at_row;
    if (!PyArg_ParseTuple(object, "OOLLp", &starts_object, &times, &behind, &ahead, &stops_at_row))
        return false;
    int64_t count = -1;
    const uint32_t *const starts = read_items(invocation, starts_object, 4, &count);
    if (!starts || !tow_py_require(rise_from_zero(starts, count), "starts that rise from 0") ||
        !tow_py_require(behind >= 0 && ahead >= -1 && tow_max(behind, ahead) <= INT64_C(1) << 62,
                        "a window that reaches its row"))
        return false;
    *windows = (tow_windows){starts, count - 1, NULL, behind, ahead, stops_at_row};
    if (times == Py_None) return true;
    int64_t rows = tow_windows_rows(windows);
    windows->times = read_items(invocation, times, 8, &rows);
    return windows->times != NULL;
}

static bool read_statistic(PyObject *object, tow_window_statistic *statistic) {
    int kind, between, adjusts, ages_gaps;
    long long fewest, ddof;
    double share, alpha;
    if (!PyArg_ParseTuple(object, "iLLdidpp", &kind, &fewest, &ddof, &share, &between, &alpha,
                          &adjusts, &ages_gaps) ||
        !tow_py_require(kind >= 0 && kind < TOW_WINDOW_KIND_COUNT, "a statistic") ||
        !tow_py_require(share >= 0 && share <= 1 && between >= 0 && between < TOW_BETWEEN_COUNT,
                        "a quantile from 0 to 1, and an interpolation"))
        return false;
    *statistic = (tow_window_statistic){.kind = (tow_window_kind)kind,
                                        .fewest = fewest,
                                        .ddof = ddof,
                                        .quantile = {share, (tow_between)between},
                                        .decay = {alpha, adjusts, ages_gaps}};
    return true;
}

static PyObject *window_apply(tow_invocation *invocation, PyObject *args) {
    PyObject *windows_object, *statistic_object, *list, *out_object;
    tow_windows windows;
    tow_window_statistic statistic;
    if (!PyArg_ParseTuple(args, "O!O!O!O", &PyTuple_Type, &windows_object, &PyTuple_Type,
                          &statistic_object, &PyList_Type, &list, &out_object) ||
        !read_windows(invocation, windows_object, &windows) ||
        !read_statistic(statistic_object, &statistic))
        return NULL;
    const int64_t count = PyList_GET_SIZE(list);
    int64_t rows = tow_windows_rows(&windows);
    const double **columns;
    if (!tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, columns, count))) return NULL;
    for (int64_t i = 0; i < count; i++) {
        columns[i] = read_items(invocation, PyList_GET_ITEM(list, i), 8, &rows);
        if (!columns[i]) return NULL;
    }
    double *const out = tow_py_output(invocation, out_object, count * rows * 8);
    if (!out || !TOW_PY_RUN(invocation, tow_window_apply(&invocation->call, &windows, statistic,
                                                         columns, count, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *window_bounds(tow_invocation *invocation, PyObject *args) {
    PyObject *windows_object, *begins_object, *ends_object;
    tow_windows windows;
    if (!PyArg_ParseTuple(args, "O!OO", &PyTuple_Type, &windows_object, &begins_object,
                          &ends_object) ||
        !read_windows(invocation, windows_object, &windows))
        return NULL;
    const int64_t size = tow_windows_rows(&windows) * 8;
    int64_t *const begins = tow_py_output(invocation, begins_object, size);
    int64_t *const ends = begins ? tow_py_output(invocation, ends_object, size) : NULL;
    if (!ends ||
        !TOW_PY_RUN(invocation, tow_window_bounds(&invocation->call, &windows, begins, ends)))
        return NULL;
    Py_RETURN_NONE;
}

static bool read_side(tow_invocation *invocation, PyObject *keys, PyObject *groups,
                      tow_asof_side *side) {
    side->length = -1;
    side->keys = read_items(invocation, keys, 8, &side->length);
    side->groups = side->keys ? read_items(invocation, groups, 4, &side->length) : NULL;
    return side->groups != NULL;
}

static PyObject *asof(tow_invocation *invocation, PyObject *args) {
    PyObject *left_keys, *left_groups, *right_keys, *right_groups, *out;
    unsigned int group_count;
    int strict;
    unsigned long long tolerance;
    if (!PyArg_ParseTuple(args, "(OO)(OO)IpKO", &left_keys, &left_groups, &right_keys,
                          &right_groups, &group_count, &strict, &tolerance, &out))
        return NULL;
    tow_asof_search search = {.group_count = group_count, .strict = strict, .tolerance = tolerance};
    if (!read_side(invocation, left_keys, left_groups, &search.left) ||
        !read_side(invocation, right_keys, right_groups, &search.right))
        return NULL;
    int64_t *const matches = tow_py_output(invocation, out, search.left.length * 8);
    if (!matches || !TOW_PY_RUN(invocation, tow_asof(&invocation->call, search, matches)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_window_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "window_apply", .run = window_apply},
        {.name = "window_bounds", .run = window_bounds},
        {.name = "asof", .run = asof},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
