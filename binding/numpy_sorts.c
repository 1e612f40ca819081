/* The sort functions of NumPy's dtypes: the engine sorts with them, and rules stand in their place
 * beneath the methods `sort` and `argsort`. */
#include "arguments.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include "dispatcher.h"
#include "ops/sort_values.h"

typedef struct sorts {
    tow_sort_fn *sort, *stable_sort;
    tow_order_fn *stable_order;
} sorts;

static sorts stock[NPY_NTYPES_LEGACY];
static PyObject *sort_attempt, *order_attempt;
static _Atomic Py_ssize_t min_items = PY_SSIZE_T_MAX;

static PyArray_ArrFuncs *functions_of(int type) {
    PyArray_Descr *const descr = PyArray_DescrFromType(type);
    PyArray_ArrFuncs *const functions = descr ? PyDataType_GetArrFuncs(descr) : NULL;
    Py_XDECREF(descr);
    return functions;
}

static bool is_sortable(int type) {
    return PyTypeNum_ISNUMBER(type) || PyTypeNum_ISDATETIME(type);
}

static bool load_stock(void) {
    if (stock[NPY_TIMEDELTA].sort) return true;
    if (PyArray_ImportNumPyAPI() < 0) return false;
    for (int type = 0; type < NPY_NTYPES_LEGACY; type++) {
        if (!is_sortable(type)) continue;
        const PyArray_ArrFuncs *const functions = functions_of(type);
        if (!functions) return false;
        stock[type] = (sorts){functions->sort[NPY_QUICKSORT], functions->sort[NPY_STABLESORT],
                              functions->argsort[NPY_STABLESORT]};
    }
    return true;
}

/* The hooks. NumPy calls them with or without the GIL. */

/* The items may also be a copy of one of the array's lines, which no object could keep alive. */
static bool should_attempt(const void *items, npy_intp count, PyArrayObject *array) {
    return count >= min_items && array && PyArray_DATA(array) == items &&
           PyArray_NDIM(array) == 1 && PyArray_DIM(array, 0) == count &&
           PyArray_ISCARRAY_RO(array) && tow_py_is_enabled();
}

/* One call of a dtype's function. It reorders `rows` if there are any, and else the items. */
typedef struct request {
    const sorts *stock;
    bool stable;
    void *items;
    npy_intp *rows;
    npy_intp count;
    PyArrayObject *array;
} request;

static int run_stock(request call) {
    if (call.rows) return call.stock->stable_order(call.items, call.rows, call.count, call.array);
    return (call.stable ? call.stock->stable_sort : call.stock->sort)(call.items, call.count,
                                                                      call.array);
}

/* None if they are still in order, as they are but for the later keys of a `lexsort`. */
static PyObject *copy_rows(const npy_intp *rows, npy_intp count) {
    npy_intp in_order = 0;
    while (in_order < count && rows[in_order] == in_order) in_order++;
    if (in_order == count) Py_RETURN_NONE;
    PyObject *const copy = PyArray_SimpleNew(1, &count, NPY_INTP);
    if (copy) memcpy(PyArray_DATA((PyArrayObject *)copy), rows, (size_t)count * sizeof *rows);
    return copy;
}

static PyObject *attempt(request call) {
    PyObject *const rule = call.rows ? order_attempt : sort_attempt;
    PyObject *const option =
        call.rows ? copy_rows(call.rows, call.count) : PyBool_FromLong(call.stable);
    PyObject *const plain = option ? PyArray_View(call.array, NULL, &PyArray_Type) : NULL;
    PyObject *const answer = plain ? PyObject_CallFunctionObjArgs(rule, plain, option, NULL) : NULL;
    Py_XDECREF(plain);
    Py_XDECREF(option);
    return answer;
}

/* The answer is the result, or else one of those that a dispatcher gets when a rule declines. */
static int carry_out(request call, PyObject *answer) {
    const npy_intp size =
        call.count * (call.rows ? (npy_intp)sizeof *call.rows : PyArray_ITEMSIZE(call.array));
    PyArrayObject *const result = (PyArrayObject *)answer;
    const bool has_result =
        PyArray_Check(answer) && PyArray_ISCARRAY_RO(result) && PyArray_NBYTES(result) == size;
    PyThreadState *const suspended = PyEval_SaveThread();
    if (has_result) memcpy(call.rows ? call.rows : call.items, PyArray_DATA(result), (size_t)size);
    const int status = has_result ? 0 : run_stock(call);
    PyEval_RestoreThread(suspended);
    if (!PyTuple_Check(answer)) return status;
    PyObject *const done =
        PyObject_CallFunctionObjArgs(PyTuple_GET_ITEM(answer, 1), Py_None, Py_None, NULL);
    Py_XDECREF(done);
    return done ? status : -1;
}

static inline int run_hooked(request call) {
    if (!should_attempt(call.items, call.count, call.array)) return run_stock(call);
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *const answer = attempt(call);
    const int status = answer ? carry_out(call, answer) : -1;
    Py_XDECREF(answer);
    PyGILState_Release(state);
    return status;
}

/* A sort function has no argument that always tells its type, so each type has its own hooks. */
#define FOR_EACH_HOOKED_TYPE(X)                                                                    \
    X(INT)                                                                                         \
    X(UINT) X(LONG) X(ULONG) X(LONGLONG) X(ULONGLONG) X(FLOAT) X(DOUBLE) X(DATETIME) X(TIMEDELTA)

#define DEFINE_HOOKS(TYPE)                                                                         \
    static int sort_##TYPE(void *items, npy_intp count, void *array) {                             \
        return run_hooked((request){&stock[NPY_##TYPE], false, items, NULL, count, array});        \
    }                                                                                              \
    static int stable_sort_##TYPE(void *items, npy_intp count, void *array) {                      \
        return run_hooked((request){&stock[NPY_##TYPE], true, items, NULL, count, array});         \
    }                                                                                              \
    static int order_##TYPE(void *items, npy_intp *rows, npy_intp count, void *array) {            \
        return run_hooked((request){&stock[NPY_##TYPE], true, items, rows, count, array});         \
    }
FOR_EACH_HOOKED_TYPE(DEFINE_HOOKS)

#define LIST_HOOKS(TYPE) [NPY_##TYPE] = {sort_##TYPE, stable_sort_##TYPE, order_##TYPE},
static const sorts hooks[NPY_NTYPES_LEGACY] = {FOR_EACH_HOOKED_TYPE(LIST_HOOKS)};

/* Leaves alone a function that the program has replaced. */
static PyObject *swap_sorts(const sorts *old, const sorts *new) {
    for (int type = 0; type < NPY_NTYPES_LEGACY; type++) {
        if (!hooks[type].sort) continue;
        PyArray_ArrFuncs *const functions = functions_of(type);
        if (!functions) return NULL;
        if (functions->sort[NPY_QUICKSORT] == old[type].sort)
            functions->sort[NPY_QUICKSORT] = new[type].sort;
        if (functions->sort[NPY_STABLESORT] == old[type].stable_sort)
            functions->sort[NPY_STABLESORT] = new[type].stable_sort;
        if (functions->argsort[NPY_STABLESORT] == old[type].stable_order)
            functions->argsort[NPY_STABLESORT] = new[type].stable_order;
    }
    Py_RETURN_NONE;
}

static PyObject *place_sorts(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *sort, *order;
    Py_ssize_t threshold;
    if (!PyArg_ParseTuple(args, "OOn", &sort, &order, &threshold) || !load_stock()) return NULL;
    Py_XSETREF(sort_attempt, Py_NewRef(sort));
    Py_XSETREF(order_attempt, Py_NewRef(order));
    min_items = threshold;
    return swap_sorts(stock, hooks);
}

static PyObject *remove_sorts(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    min_items = PY_SSIZE_T_MAX;
    return load_stock() ? swap_sorts(hooks, stock) : NULL;
}

/* The ops. */

static const sorts *find_sorts(int type, tow_dtype dtype) {
    if (!load_stock() || !tow_py_require(is_sortable(type), "a type of numbers or times"))
        return NULL;
    PyArray_Descr *const descr = PyArray_DescrFromType(type);
    const bool fits = descr && PyDataType_ELSIZE(descr) == tow_dtype_width(dtype);
    Py_XDECREF(descr);
    if (!tow_py_require(fits, "items of that type")) return NULL;
    const sorts *const found = &stock[type];
    if (found->sort && found->stable_sort && found->stable_order) return found;
    tow_py_decline(TOW_FOR_VERSION, "a NumPy whose dtypes have no sort functions");
    return NULL;
}

static PyObject *sort_values(tow_invocation *invocation, PyObject *args) {
    PyObject *values, *out_object;
    int type, by_stable;
    tow_column column;
    if (!PyArg_ParseTuple(args, "OipO", &values, &type, &by_stable, &out_object) ||
        !tow_py_column(invocation, values, &column) ||
        !tow_py_require(column.chunk_count == 1, "one chunk"))
        return NULL;
    const tow_chunk chunk = *column.chunks;
    const sorts *const by = find_sorts(type, chunk.dtype);
    char *const out =
        by ? tow_py_output(invocation, out_object, chunk.length * tow_dtype_width(chunk.dtype))
           : NULL;
    if (!out) return NULL;
    tow_sort_fn *const sort = by_stable ? by->stable_sort : by->sort;
    if (!TOW_PY_RUN(invocation, tow_sort_values(&invocation->call, chunk, sort, out))) return NULL;
    Py_RETURN_NONE;
}

static PyObject *sort_lines(tow_invocation *invocation, PyObject *args) {
    PyObject *matrix, *out_object;
    int type, stable, gives_rows;
    tow_lines lines, out;
    if (!PyArg_ParseTuple(args, "OippO", &matrix, &type, &stable, &gives_rows, &out_object) ||
        !tow_py_lines(invocation, matrix, false, &lines) ||
        !tow_py_lines(invocation, out_object, true, &out) ||
        !tow_py_require(out.count == lines.count && out.length == lines.length &&
                            out.dtype == (gives_rows ? TOW_U64 : lines.dtype),
                        "an output that is like the result"))
        return NULL;
    const sorts *const by = find_sorts(type, lines.dtype);
    if (!by) return NULL;
    tow_line_sorter sorter = {.order = by->stable_order};
    if (!gives_rows) sorter.sort = stable ? by->stable_sort : by->sort;
    if (!TOW_PY_RUN(invocation, tow_sort_lines(&invocation->call, sorter, lines, out))) return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_numpy_sorts(PyObject *module) {
    static PyMethodDef switches[] = {
        {"place_sorts", place_sorts, METH_VARARGS, NULL},
        {"remove_sorts", remove_sorts, METH_NOARGS, NULL},
        {0},
    };
    static tow_py_function functions[] = {
        {.name = "sort_values", .run = sort_values},
        {.name = "sort_lines", .run = sort_lines},
        {0},
    };
    if (PyModule_AddFunctions(module, switches) < 0) return -1;
    return tow_py_add_functions(module, functions);
}
