/* NumPy's own inner loops on the engine's threads: in the place of a ufunc's loops, and along the
 * lines of a matrix.
 *
 * The ufunc itself stays as it is, and goes on to do all but the loop: the result's layout, casts,
 * masks and warnings. */
#include "numpy_loops.h"

#include <fenv.h>
#include <stdatomic.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include "arguments.h"
#include "dispatcher.h"
#include "loop_check.h"

/* Never freed, since another thread may be inside one of its loops. */
typedef struct hooked_ufunc {
    PyObject_HEAD
    PyUFuncObject *ufunc;
    int first_hook, hook_count;
    _Atomic int64_t split_calls, whole_calls;
} hooked_ufunc;

typedef struct hooked_loop {
    _Atomic int64_t min_items;
    tow_inner_loop stock;
    int64_t default_min_items;
    int number;
    hooked_ufunc *owner;
} hooked_loop;

enum { MOST_HOOKS = 3 * 512 }; /* NumPy has about 1,100 loops that can be split. */

static hooked_loop hooks[MOST_HOOKS];
static int hook_count;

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
    const bool was_split =
        tow_py_split_loop(&call, &loop, operands, strides, count, (PyObject *)self->owner->ufunc,
                          self->number) == TOW_OK;
    atomic_compare_exchange_strong(&splitting_thread, &thread, 0);
    tow_call_clear(&call);
    self->owner->split_calls += was_split;
    self->owner->whole_calls += !was_split;
    return was_split;
}

__attribute__((noinline)) static void run_hooked(char **operands, const npy_intp *count,
                                                 const npy_intp *strides, const hooked_loop *self) {
    if (*count < self->min_items || !try_to_split(self, operands, strides, *count))
        self->stock.run(operands, count, strides, self->stock.data);
}

/* NumPy lets a loop's function be replaced, but not the data that is passed to it. So each hook has
 * a function of its own, which is named after its number in octal. */
/* clang-format off */
#define EACH_OF_8(X, N) X(N##0) X(N##1) X(N##2) X(N##3) X(N##4) X(N##5) X(N##6) X(N##7)
#define EACH_OF_64(X, N)                                                                           \
    EACH_OF_8(X, N##0) EACH_OF_8(X, N##1) EACH_OF_8(X, N##2) EACH_OF_8(X, N##3)                    \
    EACH_OF_8(X, N##4) EACH_OF_8(X, N##5) EACH_OF_8(X, N##6) EACH_OF_8(X, N##7)
#define EACH_OF_512(X, N)                                                                          \
    EACH_OF_64(X, N##0) EACH_OF_64(X, N##1) EACH_OF_64(X, N##2) EACH_OF_64(X, N##3)                \
    EACH_OF_64(X, N##4) EACH_OF_64(X, N##5) EACH_OF_64(X, N##6) EACH_OF_64(X, N##7)
#define EACH_HOOK(X) EACH_OF_512(X, 00) EACH_OF_512(X, 01) EACH_OF_512(X, 02)
/* clang-format on */

#define DEFINE_ENTRY(N)                                                                            \
    static void enter_##N(char **operands, const npy_intp *count, const npy_intp *strides,         \
                          void *Py_UNUSED(data)) {                                                 \
        run_hooked(operands, count, strides, &hooks[N]);                                           \
    }
EACH_HOOK(DEFINE_ENTRY)

#define LIST_ENTRY(N) enter_##N,
static const PyUFuncGenericFunction entries[MOST_HOOKS] = {EACH_HOOK(LIST_ENTRY)};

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
    for (int i = 0; i < hook_count; i++)
        if (loop->run == entries[i]) loop->run = hooks[i].stock.run;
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

static bool read_hook(hooked_ufunc *owner, PyObject *plan, hooked_loop *hook) {
    int merging;
    long long min_items;
    if (!PyArg_ParseTuple(plan, "iiL", &hook->number, &merging, &min_items)) return false;
    hook->default_min_items = min_items;
    hook->owner = owner;
    return read_loop((PyObject *)owner->ufunc, hook->number, merging, &hook->stock);
}

static PyObject *loops_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *ufunc, *plans;
    if (!PyArg_ParseTuple(args, "OO!", &ufunc, &PyList_Type, &plans) ||
        PyUFunc_ImportUFuncAPI() < 0)
        return NULL;
    hooked_ufunc *const self = (hooked_ufunc *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->ufunc = (PyUFuncObject *)ufunc;
    self->first_hook = hook_count;
    self->hook_count = (int)tow_min(PyList_GET_SIZE(plans), MOST_HOOKS - hook_count);
    for (int i = 0; i < self->hook_count; i++) {
        if (read_hook(self, PyList_GET_ITEM(plans, i), &hooks[hook_count + i])) continue;
        Py_DECREF(self);
        return NULL;
    }
    hook_count += self->hook_count;
    Py_INCREF(ufunc);
    return Py_NewRef(self);
}

/* Leaves alone a loop that the program has replaced. */
static bool swap_loop(const hooked_loop *hook, PyUFuncGenericFunction old,
                      PyUFuncGenericFunction new) {
    PyUFuncObject *const ufunc = hook->owner->ufunc;
    if (ufunc->functions[hook->number] != old) return true;
    int types[TOW_MOST_OPERANDS];
    for (int i = 0; i < ufunc->nargs; i++)
        types[i] = (unsigned char)ufunc->types[hook->number * ufunc->nargs + i];
    return PyUFunc_ReplaceLoopBySignature(ufunc, new, types, NULL) == 0 || !PyErr_Occurred();
}

static PyObject *loops_place(PyObject *object, PyObject *threshold) {
    const hooked_ufunc *const self = (hooked_ufunc *)object;
    const long long min_items = threshold == Py_None ? 0 : PyLong_AsLongLong(threshold);
    if (PyErr_Occurred()) return NULL;
    for (int i = self->first_hook; i < self->first_hook + self->hook_count; i++) {
        hooks[i].min_items = tow_max(threshold == Py_None ? hooks[i].default_min_items : min_items,
                                     INT64_C(2) * TOW_LOOP_UNIT);
        if (!swap_loop(&hooks[i], hooks[i].stock.run, entries[i])) return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *loops_remove(PyObject *object, PyObject *Py_UNUSED(none)) {
    const hooked_ufunc *const self = (hooked_ufunc *)object;
    for (int i = self->first_hook; i < self->first_hook + self->hook_count; i++) {
        hooks[i].min_items = INT64_MAX;
        if (!swap_loop(&hooks[i], entries[i], hooks[i].stock.run)) return NULL;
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
    if (PyModule_AddType(module, &loops_type) < 0 || PyModule_AddFunctions(module, queries) < 0 ||
        tow_py_add_loop_check(module) < 0)
        return -1;
    return tow_py_add_functions(module, functions);
}
