/* NumPy's own inner loops on the engine's threads: in the place of a ufunc's loops, and along the
 * lines of a matrix.
 *
 * NumPy looks a loop up in the ufunc's tables for each call, so the ufunc itself stays as it is.
 * It goes on to do all but the loop: the result's layout, casts, masks and warnings. */
#include "numpy_loops.h"

#include <fenv.h>
#include <stdatomic.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NO_IMPORT_UFUNC /* Only a ufunc's fields are used. */
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include "arguments.h"
#include "dispatcher.h"

typedef struct hooked_ufunc hooked_ufunc;

typedef struct hooked_loop {
    tow_inner_loop stock;
    _Atomic int64_t min_items;
    int64_t default_min_items;
    int number;
    hooked_ufunc *owner;
} hooked_loop;

/* Never freed, since another thread may be inside one of its loops. */
struct hooked_ufunc {
    PyObject_VAR_HEAD PyUFuncObject *ufunc;
    _Atomic int64_t split_calls, whole_calls;
    hooked_loop loops[];
};

/* For the profiler: the thread that last began a split and is still in it, or 0. */
static _Atomic unsigned long splitting_thread;
static _Atomic int64_t splits_begun;

/* Apart from run_hooked, so that a short loop pays for no frame. */
__attribute__((noinline)) static bool try_to_split(const hooked_loop *self, char **operands,
                                                   const npy_intp *strides, int64_t count) {
    if (!tow_py_is_enabled()) return false;
    tow_inner_loop loop = self->stock;
    loop.grain = self->min_items / 8;
    tow_call call;
    tow_call_init(&call);
    unsigned long thread = PyThread_get_thread_ident();
    splits_begun++;
    splitting_thread = thread;
    const bool was_split = tow_split_loop(&call, &loop, operands, strides, count) == TOW_OK;
    atomic_compare_exchange_strong(&splitting_thread, &thread, 0);
    tow_call_clear(&call);
    self->owner->split_calls += was_split;
    self->owner->whole_calls += !was_split;
    return was_split;
}

static void run_hooked(char **operands, const npy_intp *count, const npy_intp *strides,
                       void *data) {
    const hooked_loop *const self = data;
    if (*count < self->min_items || !try_to_split(self, operands, strides, *count))
        self->stock.run(operands, count, strides, self->stock.data);
}

/* 0 for a type whose loops may need Python. */
static int64_t width_of(int type) {
    static const uint8_t widths[] = {
        [NPY_BOOL] = 1,
        [NPY_BYTE] = 1,
        [NPY_UBYTE] = 1,
        [NPY_SHORT] = sizeof(short),
        [NPY_USHORT] = sizeof(short),
        [NPY_INT] = sizeof(int),
        [NPY_UINT] = sizeof(int),
        [NPY_LONG] = sizeof(long),
        [NPY_ULONG] = sizeof(long),
        [NPY_LONGLONG] = 8,
        [NPY_ULONGLONG] = 8,
        [NPY_HALF] = 2,
        [NPY_FLOAT] = 4,
        [NPY_DOUBLE] = 8,
        [NPY_LONGDOUBLE] = sizeof(long double),
        [NPY_CFLOAT] = 8,
        [NPY_CDOUBLE] = 16,
        [NPY_CLONGDOUBLE] = 2 * sizeof(long double),
        [NPY_DATETIME] = 8,
        [NPY_TIMEDELTA] = 8,
    };
    return type >= 0 && type < (int)sizeof widths ? widths[type] : 0;
}

bool tow_py_stock_loop(PyObject *object, int number, tow_inner_loop *loop) {
    const PyUFuncObject *const ufunc = (const PyUFuncObject *)object;
    if (!tow_py_require(strcmp(Py_TYPE(object)->tp_name, "numpy.ufunc") == 0 && number >= 0 &&
                            number < ufunc->ntypes && ufunc->nargs <= TOW_MOST_OPERANDS &&
                            !ufunc->core_enabled,
                        "an element-wise loop of a ufunc"))
        return false;
    *loop = (tow_inner_loop){.run = ufunc->functions[number],
                             .data = ufunc->data ? ufunc->data[number] : NULL,
                             .input_count = ufunc->nin,
                             .operand_count = ufunc->nargs};
    if (loop->run == run_hooked && loop->data) *loop = ((const hooked_loop *)loop->data)->stock;
    bool is_plain = loop->run;
    for (int i = 0; i < ufunc->nargs; i++) {
        loop->widths[i] = width_of(ufunc->types[number * ufunc->nargs + i]);
        is_plain &= loop->widths[i] > 0;
    }
    return is_plain || tow_py_decline(TOW_FOR_DTYPE, "a loop of NumPy's for other types");
}

static bool is_reducible(const tow_inner_loop *loop) {
    return loop->input_count == 2 && loop->operand_count == 3 && loop->widths[0] <= 8 &&
           loop->widths[1] == loop->widths[0] && loop->widths[2] == loop->widths[0];
}

static bool read_loop(PyObject *ufunc, int number, int merging, tow_inner_loop *loop) {
    if (!tow_py_stock_loop(ufunc, number, loop)) return false;
    loop->merging = (tow_merging)merging;
    return tow_py_require(merging == TOW_MERGE_NEVER ||
                              (merging > 0 && merging <= TOW_MERGE_SEARCH && is_reducible(loop)),
                          "a way of merging that suits the loop");
}

static bool read_hooked_loop(hooked_ufunc *owner, PyObject *plan, hooked_loop *loop) {
    int merging;
    long long min_items;
    if (!PyArg_ParseTuple(plan, "iiL", &loop->number, &merging, &min_items)) return false;
    loop->default_min_items = min_items;
    loop->owner = owner;
    return read_loop((PyObject *)owner->ufunc, loop->number, merging, &loop->stock) &&
           tow_py_require(owner->ufunc->data, "a ufunc with data for its loops");
}

static PyObject *loops_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *ufunc, *plans;
    if (!PyArg_ParseTuple(args, "OO!", &ufunc, &PyList_Type, &plans)) return NULL;
    hooked_ufunc *const self = (hooked_ufunc *)type->tp_alloc(type, PyList_GET_SIZE(plans));
    if (!self) return NULL;
    self->ufunc = (PyUFuncObject *)ufunc;
    for (Py_ssize_t i = 0; i < Py_SIZE(self); i++) {
        if (read_hooked_loop(self, PyList_GET_ITEM(plans, i), &self->loops[i])) continue;
        Py_DECREF(self);
        return NULL;
    }
    Py_INCREF(ufunc);
    return Py_NewRef(self);
}

/* Leaves alone a loop that the program has replaced. */
static void swap_loop(PyUFuncObject *ufunc, int number, PyUFuncGenericFunction old,
                      PyUFuncGenericFunction new, void *data) {
    if (ufunc->functions[number] != old) return;
    ufunc->functions[number] = new;
    ((void **)ufunc->data)[number] = data;
}

static PyObject *loops_place(PyObject *object, PyObject *threshold) {
    hooked_ufunc *const self = (hooked_ufunc *)object;
    const long long min_items = threshold == Py_None ? 0 : PyLong_AsLongLong(threshold);
    if (PyErr_Occurred()) return NULL;
    for (hooked_loop *loop = self->loops; loop < self->loops + Py_SIZE(self); loop++) {
        loop->min_items = tow_max(threshold == Py_None ? loop->default_min_items : min_items,
                                  INT64_C(2) * TOW_LOOP_UNIT);
        swap_loop(self->ufunc, loop->number, loop->stock.run, run_hooked, loop);
    }
    Py_RETURN_NONE;
}

static PyObject *loops_remove(PyObject *object, PyObject *Py_UNUSED(none)) {
    hooked_ufunc *const self = (hooked_ufunc *)object;
    for (hooked_loop *loop = self->loops; loop < self->loops + Py_SIZE(self); loop++) {
        loop->min_items = INT64_MAX;
        swap_loop(self->ufunc, loop->number, run_hooked, loop->stock.run, loop->stock.data);
    }
    Py_RETURN_NONE;
}

static PyObject *loops_counts(PyObject *object, PyObject *Py_UNUSED(none)) {
    const hooked_ufunc *const self = (hooked_ufunc *)object;
    return Py_BuildValue("LL", (long long)self->split_calls, (long long)self->whole_calls);
}

static PyMethodDef loops_methods[] = {
    {"place", loops_place, METH_O, NULL},
    {"remove", loops_remove, METH_NOARGS, NULL},
    {"counts", loops_counts, METH_NOARGS, NULL},
    {0},
};

static PyTypeObject loops_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Loops",
    /* clang-format on */
    .tp_basicsize = sizeof(hooked_ufunc),
    .tp_itemsize = sizeof(hooked_loop),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = loops_new,
    .tp_methods = loops_methods,
};

static PyObject *reduce_lines(tow_invocation *invocation, PyObject *args) {
    PyObject *ufunc, *matrix, *out;
    int number, merging, along;
    tow_inner_loop loop;
    tow_lines lines;
    if (!PyArg_ParseTuple(args, "OiiOpO", &ufunc, &number, &merging, &matrix, &along, &out) ||
        !read_loop(ufunc, number, merging, &loop) ||
        !tow_py_lines(invocation, matrix, false, &lines) ||
        !tow_py_require(is_reducible(&loop) && tow_dtype_width(lines.dtype) == loop.widths[0],
                        "a loop that suits the lines"))
        return NULL;
    char *const totals = tow_py_output(invocation, out, lines.count * loop.widths[0]);
    loop.grain = invocation->call.step / loop.widths[0];
    feclearexcept(FE_ALL_EXCEPT);
    if (!totals ||
        !TOW_PY_RUN(invocation, tow_reduce_lines(&invocation->call, &loop, lines, along, totals)))
        return NULL;
    return PyBool_FromLong(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
}

static PyObject *running_split(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return Py_BuildValue("kL", (unsigned long)splitting_thread, (long long)splits_begun);
}

int tow_py_add_numpy_loops(PyObject *module) {
    static tow_py_function functions[] = {{.name = "reduce_lines", .run = reduce_lines}, {0}};
    static PyMethodDef queries[] = {{"running_split", running_split, METH_NOARGS, NULL}, {0}};
    if (PyModule_AddType(module, &loops_type) < 0 || PyModule_AddFunctions(module, queries) < 0)
        return -1;
    return tow_py_add_functions(module, functions);
}
