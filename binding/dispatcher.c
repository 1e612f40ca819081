/* `Dispatcher`: what stands in the place of a hooked function.
 *
 * It measures the input, and for a small one calls stock at once. Otherwise it calls `attempt`, and
 * calls stock if that returns NotImplemented. Either way stock runs with no Python frame of ours
 * above it, so its warnings point at the same line and its tracebacks read the same.
 *
 * To learn how stock ended, `attempt` returns (NotImplemented, follower) instead.
 *
 * Where a function must keep its identity, the dispatcher goes beneath it instead: it takes the
 * object's own vectorcall slot. */
#include "dispatcher.h"

#include <stdbool.h>
#include <structmember.h>

#include "errors.h"
#include "ndarray.h"
#include "python_calls.h"

typedef struct dispatcher {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *stock;
    vectorcallfunc call_stock; /* What stock's slot held before the dispatcher took it. */
    PyObject *attempt;
    /* Ways to reach a size. Each is a tuple: an argument's position and its name, and then the
     * attribute names, item numbers and functions that lead to an int or to something with a
     * length. */
    PyObject *paths;
    bool counts_items; /* Whether an ndarray as first argument gives the size, by its items. */
    PyObject *dict;
    PyObject *weak_references;
    Py_ssize_t min_rows; /* PY_SSIZE_T_MAX while it is not in use. */
    Py_ssize_t small_calls;
} dispatcher;

/* A ContextVar: False, or a mark where stock must run. A task that is made in a disabled block
 * keeps the mark, so while none is alive nothing is disabled anywhere. */
static PyObject *disabled;
static _Atomic int64_t live_marks;

/* The functions whose slots have been taken, and their dispatchers, which live for good. */
enum { MOST_BENEATH = 32 };
static struct {
    PyObject *function, *dispatcher;
} beneath[MOST_BENEATH];
static int beneath_count;

static void forget_mark(PyObject *Py_UNUSED(mark)) {
    live_marks--;
}

static PyObject *new_mark(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyObject *const mark = PyCapsule_New(disabled, NULL, forget_mark);
    live_marks += mark != NULL;
    return mark;
}

/* Needs the GIL, unless no mark is alive. */
static bool is_enabled(void) {
    if (live_marks == 0) return true;
    PyObject *mark;
    if (PyContextVar_Get(disabled, Py_False, &mark) < 0) return false; /* Only for a wrong type. */
    Py_DECREF(mark);
    return mark == Py_False;
}

bool tow_py_is_enabled(void) {
    if (!PyGILState_GetThisThreadState()) return false;
    if (live_marks == 0) return true;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool enabled = is_enabled();
    PyGILState_Release(state);
    return enabled;
}

/* Borrowed. NULL, with no exception, if the call did not pass it. */
static PyObject *find_argument(PyObject *path, PyObject *const *args, Py_ssize_t count,
                               PyObject *names) {
    const Py_ssize_t position = PyLong_AsSsize_t(PyTuple_GET_ITEM(path, 0));
    if (position >= 0 && position < count) return args[position];
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
        if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), PyTuple_GET_ITEM(path, 1)) == 0)
            return args[count + i];
    return NULL;
}

static PyObject *follow(PyObject *object, PyObject *step) {
    if (PyUnicode_Check(step)) return PyObject_GetAttr(object, step);
    return PyLong_Check(step) ? PyObject_GetItem(object, step) : PyObject_CallOneArg(step, object);
}

/* -1 if the path leads nowhere, with an exception set only if it is not one that bad arguments
 * explain. Stock then reports those in its own words. */
static Py_ssize_t measure(PyObject *path, PyObject *const *args, Py_ssize_t count,
                          PyObject *names) {
    PyObject *object = Py_XNewRef(find_argument(path, args, count, names));
    for (Py_ssize_t i = 2; object && i < PyTuple_GET_SIZE(path); i++)
        Py_SETREF(object, follow(object, PyTuple_GET_ITEM(path, i)));
    Py_ssize_t rows = -1;
    if (object && object != Py_None)
        rows = PyLong_CheckExact(object) ? PyLong_AsSsize_t(object) : PyObject_Length(object);
    Py_XDECREF(object);
    if (rows < 0 && PyErr_Occurred() &&
        (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_LookupError) ||
         PyErr_ExceptionMatches(PyExc_AttributeError) ||
         PyErr_ExceptionMatches(PyExc_OverflowError)))
        PyErr_Clear();
    return rows;
}

/* 1 to try the fast path, 0 not to, or -1 with an exception set. */
static int should_attempt(dispatcher *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *names) {
    if (self->min_rows == PY_SSIZE_T_MAX) return 0;
    const Py_ssize_t items = self->counts_items && count ? tow_py_ndarray_size(args[0]) : -1;
    bool large = items >= self->min_rows;
    for (Py_ssize_t i = 0; items < 0 && !large && i < PyTuple_GET_SIZE(self->paths); i++) {
        const Py_ssize_t rows = measure(PyTuple_GET_ITEM(self->paths, i), args, count, names);
        if (rows < 0 && PyErr_Occurred()) return -1;
        large = rows >= self->min_rows;
    }
    const bool enabled = is_enabled();
    self->small_calls += enabled && !large;
    return enabled && large;
}

typedef PyObject *fast_function(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *names);

static PyObject *run_stock(const dispatcher *self, PyObject *const *args, size_t flagged_count,
                           PyObject *names) {
    PyObject *const stock = self->stock;
    if (self->call_stock) return self->call_stock(stock, args, flagged_count, names);
    /* As the interpreter calls it. The general way adds a tenth to the sum of a short array. */
    if (PyCFunction_CheckExact(stock) &&
        PyCFunction_GET_FLAGS(stock) == (METH_FASTCALL | METH_KEYWORDS))
        return ((fast_function *)(void (*)(void))PyCFunction_GET_FUNCTION(stock))(
            PyCFunction_GET_SELF(stock), args, PyVectorcall_NARGS(flagged_count), names);
    return PyObject_Vectorcall(stock, args, flagged_count, names);
}

static bool has_follower(PyObject *answer) {
    return answer && PyTuple_CheckExact(answer) && PyTuple_GET_SIZE(answer) == 2 &&
           PyTuple_GET_ITEM(answer, 0) == Py_NotImplemented;
}

/* Calls `follower(result, error)`, and passes that outcome on unless the follower raises. */
static PyObject *tell_follower(PyObject *follower, PyObject *result) {
    tow_py_pending error = tow_py_pending_save();
    if (!result) PyErr_NormalizeException(&error.type, &error.value, &error.traceback);
    PyObject *const done = PyObject_CallFunctionObjArgs(follower, result ? result : Py_None,
                                                        result ? Py_None : error.value, NULL);
    if (!done) {
        tow_py_pending_drop(error);
        Py_XDECREF(result);
        return NULL;
    }
    Py_DECREF(done);
    tow_py_pending_restore(error);
    return result;
}

static PyObject *dispatch(PyObject *callable, PyObject *const *args, size_t flagged_count,
                          PyObject *names) {
    dispatcher *const self = (dispatcher *)callable;
    const int attempt = should_attempt(self, args, PyVectorcall_NARGS(flagged_count), names);
    if (attempt < 0) return NULL;
    if (attempt) {
        PyObject *result = PyObject_Vectorcall(self->attempt, args, flagged_count, names);
        if (has_follower(result)) {
            PyObject *const stock = run_stock(self, args, flagged_count, names);
            Py_SETREF(result, tell_follower(PyTuple_GET_ITEM(result, 1), stock));
            return result;
        }
        if (result != Py_NotImplemented) return result;
        Py_DECREF(result);
    }
    return run_stock(self, args, flagged_count, names);
}

static PyObject *dispatch_beneath(PyObject *function, PyObject *const *args, size_t flagged_count,
                                  PyObject *names) {
    int i = 0;
    while (beneath[i].function != function) i++;
    return dispatch(beneath[i].dispatcher, args, flagged_count, names);
}

/* Leaves alone a slot that the program has changed since. */
static PyObject *dispatcher_go_beneath(PyObject *object, PyObject *wanted) {
    dispatcher *const self = (dispatcher *)object;
    if (!PyVectorcall_Function(self->stock))
        return PyErr_Format(PyExc_TypeError, "%R has no vectorcall slot", self->stock);
    vectorcallfunc *const slot =
        (vectorcallfunc *)((char *)self->stock + Py_TYPE(self->stock)->tp_vectorcall_offset);
    if (!self->call_stock && *slot != dispatch_beneath) {
        if (beneath_count == MOST_BENEATH)
            return PyErr_Format(PyExc_OverflowError, "over %d slots are taken", MOST_BENEATH);
        beneath[beneath_count].function = self->stock;
        beneath[beneath_count++].dispatcher = Py_NewRef(object);
        self->call_stock = *slot;
    }
    if (self->call_stock && (*slot == self->call_stock || *slot == dispatch_beneath))
        *slot = wanted == Py_True ? dispatch_beneath : self->call_stock;
    Py_RETURN_NONE;
}

static bool is_path(PyObject *path) {
    return PyTuple_Check(path) && PyTuple_GET_SIZE(path) >= 2 &&
           PyLong_Check(PyTuple_GET_ITEM(path, 0)) && PyUnicode_Check(PyTuple_GET_ITEM(path, 1));
}

static bool are_paths(PyObject *paths) {
    bool sound = PyTuple_Check(paths);
    for (Py_ssize_t i = 0; sound && i < PyTuple_GET_SIZE(paths); i++)
        sound = is_path(PyTuple_GET_ITEM(paths, i));
    if (!sound) PyErr_SetString(PyExc_TypeError, "a path starts with a position and a name");
    return sound;
}

/* measure_input(paths, *args, **kwargs) */
static PyObject *measure_input(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *names) {
    if (!are_paths(count ? args[0] : Py_None)) return NULL;
    Py_ssize_t most = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(args[0]); i++) {
        const Py_ssize_t rows = measure(PyTuple_GET_ITEM(args[0], i), args + 1, count - 1, names);
        if (rows < 0 && PyErr_Occurred()) return NULL;
        if (rows > most) most = rows;
    }
    return PyLong_FromSsize_t(most);
}

static PyObject *dispatcher_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *stock, *attempt, *paths;
    if (!PyArg_ParseTuple(args, "OOO", &stock, &attempt, &paths) || !are_paths(paths)) return NULL;
    dispatcher *const self = (dispatcher *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->vectorcall = dispatch;
    self->stock = Py_NewRef(stock);
    self->attempt = Py_NewRef(attempt);
    self->paths = Py_NewRef(paths);
    self->min_rows = PY_SSIZE_T_MAX;
    return (PyObject *)self;
}

static int dispatcher_traverse(PyObject *object, visitproc visit, void *arg) {
    const dispatcher *const self = (dispatcher *)object;
    Py_VISIT(self->stock);
    Py_VISIT(self->attempt);
    Py_VISIT(self->paths);
    Py_VISIT(self->dict);
    return 0;
}

/* Any cycle also runs through a function or a dict, which can break it, so there is no tp_clear. */
static void dispatcher_dealloc(PyObject *object) {
    dispatcher *const self = (dispatcher *)object;
    PyObject_GC_UnTrack(object);
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    Py_DECREF(self->stock);
    Py_DECREF(self->attempt);
    Py_DECREF(self->paths);
    Py_XDECREF(self->dict);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *dispatcher_bind(PyObject *self, PyObject *instance, PyObject *Py_UNUSED(owner)) {
    return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

/* What it lacks itself, such as `__code__` and `__defaults__`, is stock's. */
static PyObject *dispatcher_getattr(PyObject *self, PyObject *name) {
    PyObject *const own = PyObject_GenericGetAttr(self, name);
    if (own || !PyErr_ExceptionMatches(PyExc_AttributeError)) return own;
    PyErr_Clear();
    return PyObject_GetAttr(((dispatcher *)self)->stock, name);
}

static PyObject *dispatcher_repr(PyObject *self) {
    return PyObject_Repr(((dispatcher *)self)->stock);
}

/* A string tells pickle to store the name alone, as it does for a function. */
static PyObject *dispatcher_reduce(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyObject_GetAttrString(self, "__qualname__");
}

/* `inspect`, `doctest` and `unittest.mock` ask isinstance whether a thing is a function. */
static PyObject *dispatcher_class(PyObject *self, void *Py_UNUSED(closure)) {
    return PyObject_Type(((dispatcher *)self)->stock);
}

static PyMethodDef dispatcher_methods[] = {
    {"__reduce__", dispatcher_reduce, METH_NOARGS, NULL},
    {"go_beneath", dispatcher_go_beneath, METH_O, NULL},
    {0},
};

static PyMemberDef dispatcher_members[] = {
    {"min_rows", T_PYSSIZET, offsetof(dispatcher, min_rows), 0, NULL},
    {"counts_items", T_BOOL, offsetof(dispatcher, counts_items), 0, NULL},
    {"small_calls", T_PYSSIZET, offsetof(dispatcher, small_calls), 0, NULL},
    {0},
};

static PyGetSetDef dispatcher_properties[] = {
    {"__class__", dispatcher_class, NULL, NULL, NULL},
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL},
    {0},
};

static PyTypeObject dispatcher_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Dispatcher",
    /* clang-format on */
    .tp_basicsize = sizeof(dispatcher),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                Py_TPFLAGS_METHOD_DESCRIPTOR,
    .tp_vectorcall_offset = offsetof(dispatcher, vectorcall),
    .tp_dictoffset = offsetof(dispatcher, dict),
    .tp_weaklistoffset = offsetof(dispatcher, weak_references),
    .tp_new = dispatcher_new,
    .tp_dealloc = dispatcher_dealloc,
    .tp_traverse = dispatcher_traverse,
    .tp_call = PyVectorcall_Call,
    .tp_descr_get = dispatcher_bind,
    .tp_getattro = dispatcher_getattr,
    .tp_repr = dispatcher_repr,
    .tp_methods = dispatcher_methods,
    .tp_members = dispatcher_members,
    .tp_getset = dispatcher_properties,
};

int tow_py_add_dispatcher(PyObject *module) {
    static PyMethodDef functions[] = {
        {"new_mark", new_mark, METH_NOARGS, NULL},
        {"measure_input", TOW_PY_METHOD(measure_input), METH_FASTCALL | METH_KEYWORDS, NULL},
        {0},
    };
    disabled = PyContextVar_New("towpath.disabled", Py_False);
    if (PyModule_AddObjectRef(module, "disabled", disabled) < 0 ||
        PyModule_AddFunctions(module, functions) < 0)
        return -1;
    return PyModule_AddType(module, &dispatcher_type);
}
