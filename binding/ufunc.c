/* `Ufunc`: finds the types of a call, and runs it. `towpath.xp.ufunc` derives from it. */
#include "ufunc.h"

#include <math.h>

#include "dtypes.h"
#include "python_calls.h"

enum { MOST_OPERANDS = TOW_MOST_INPUTS + 2 }; /* With a mask and a result. */

typedef struct application {
    tow_py_ufunc_call call;
    int arity;
    int count; /* Of the operands that must be cleared. */
    tow_py_operand operands[MOST_OPERANDS];
    tow_py_operand *mask;
    tow_py_operand *out;
    tow_operation operation;
} application;

static tow_py_operand *add_operand(application *self, PyObject *object) {
    tow_py_operand *const operand = &self->operands[self->count];
    if (!tow_py_operand_init(operand, object)) return NULL;
    self->count++;
    return operand;
}

/* A copy of `out` would take the result and lose it. */
static tow_py_operand *add_out(application *self) {
    PyObject *const shared = tow_py_share(self->call.out);
    tow_py_operand *const out = shared ? add_operand(self, shared) : NULL;
    Py_XDECREF(shared);
    return out;
}

static bool read_operands(application *self) {
    for (int i = 0; i < self->arity; i++)
        if (!add_operand(self, self->call.inputs[i])) return false;
    if (self->call.where != Py_None && self->call.where != Py_True) {
        self->mask = add_operand(self, self->call.where);
        if (!self->mask || !tow_py_operand_settle(self->mask, self->mask->dtype)) return false;
        if (self->mask->dtype != TOW_BOOL) {
            PyErr_Format(PyExc_TypeError, "where must hold booleans, not %s",
                         tow_dtype_name(self->mask->dtype));
            return false;
        }
    }
    if (self->call.out != Py_None) self->out = add_out(self);
    return self->call.out == Py_None || self->out;
}

/* Brings the operands that were Python sequences to the card that another is on. */
static bool gather_on_card(application *self) {
    int lead = 0;
    const tow_py_operand *const operands = self->operands;
    while (lead < self->count &&
           !(operands[lead].array && tow_device_is_gpu(operands[lead].array->device)))
        lead++;
    for (int i = 0; lead < self->count && i < self->count; i++) {
        tow_py_operand *const operand = &self->operands[i];
        if (!operand->array || operand->array->ndim == 0 || operand == self->out) continue;
        PyObject *const given = operand == self->mask ? self->call.where : self->call.inputs[i];
        PyObject *const moved =
            tow_py_follow(Py_NewRef(operand->holder), given, operands[lead].array);
        if (!moved) return false;
        Py_SETREF(operand->holder, moved);
        operand->array = tow_py_array_of(moved);
    }
    return true;
}

/* The commonest powers have quicker ways, which NumPy takes too. */
static void simplify_power(application *self) {
    const tow_py_operand *const exponent = &self->operands[1];
    const tow_dtype dtype = self->operation.operand;
    if (!exponent->is_weak || PyComplex_Check(exponent->holder)) return;
    const double power = PyFloat_AsDouble(exponent->holder);
    PyErr_Clear();
    if (power == 2)
        self->operation.function = TOW_FN_SQUARE;
    else if (power == 0.5)
        self->operation.function = tow_dtype_is_float(dtype) ? TOW_FN_HALF_POWER : TOW_FN_POW;
    else if (power == -1 && tow_dtype_is_float(dtype))
        self->operation.function = TOW_FN_RECIPROCAL;
}

static bool plan(application *self, tow_dtype wanted) {
    const tow_function function = self->call.function;
    const int conditions = tow_functions[function].form == TOW_CHOICE;
    tow_py_operand *const numbers = self->operands + conditions;
    const int count = tow_function_arity(function) - conditions;
    tow_dtype dtypes[TOW_MOST_INPUTS];
    tow_py_operands_promote(numbers, count);
    for (int i = 0; i < count; i++) {
        if (wanted != TOW_ANY_DTYPE && !tow_dtype_keeps_kind(numbers[i].dtype, wanted))
            return false;
        dtypes[i] = wanted == TOW_ANY_DTYPE ? numbers[i].dtype : wanted;
    }
    const tow_operation *const operation = &self->operation;
    return tow_operation_plan(function, dtypes, count, &self->operation, NULL) == TOW_OK &&
           (wanted == TOW_ANY_DTYPE ||
            (wanted == operation->result && wanted == operation->operand)) &&
           (!self->out || tow_dtype_keeps_kind(operation->result, self->out->dtype));
}

/* An integer that a type cannot hold compares with all of its numbers as an infinity does. */
static bool compare_with_infinity(application *self, tow_py_operand *operand) {
    if (tow_functions[self->call.function].form != TOW_COMPARISON ||
        !tow_dtype_is_integer(self->operation.operand) ||
        !PyErr_ExceptionMatches(PyExc_OverflowError) ||
        (self->operands[0].is_weak && self->operands[1].is_weak))
        return false;
    PyErr_Clear();
    int overflow;
    const long long value = PyLong_AsLongLongAndOverflow(operand->holder, &overflow);
    const double infinity = (overflow ? overflow : value) < 0 ? -INFINITY : INFINITY;
    memcpy(operand->bytes, &infinity, sizeof infinity);
    operand->number = tow_scalar_array(operand->bytes, TOW_F64);
    operand->array = &operand->number;
    self->operation.operand = self->operation.loop_operand = TOW_F64;
    return true;
}

static PyObject *run(application *self) {
    const tow_array *arrays[MOST_OPERANDS];
    for (int i = 0; i < self->count; i++) {
        tow_py_operand *const operand = &self->operands[i];
        const bool is_condition = i == 0 && tow_functions[self->call.function].form == TOW_CHOICE;
        if (!tow_py_operand_settle(operand, is_condition ? TOW_BOOL : self->operation.operand) &&
            !compare_with_infinity(self, operand))
            return NULL;
        arrays[i] = operand->array;
    }
    if (self->call.function == TOW_FN_POW) simplify_power(self);
    if (!tow_py_borrow_loop(&self->operation)) return NULL;

    const tow_array *const mask = self->mask ? self->mask->array : NULL;
    tow_invocation invocation;
    tow_call *const call = &invocation.call;
    PyObject *result;
    tow_py_begin_on(&invocation, arrays, self->count);
    if (self->out) {
        const tow_status status =
            tow_compute_map_into(call, &self->operation, arrays, mask, self->out->array);
        result = tow_py_end_on(&invocation, status) ? Py_NewRef(self->call.out) : NULL;
    } else {
        tow_array *made = NULL;
        const tow_status status = tow_compute_map(call, &self->operation, arrays, mask, &made);
        result = tow_py_as_result(tow_py_end_with(&invocation, status, made));
    }
    return tow_py_report_flags(result, self->call.function, call->float_flags);
}

static PyObject *leave_to_numpy(const application *self) {
    PyObject *arguments[4 + TOW_MOST_INPUTS] = {
        PyUnicode_FromString(tow_functions[self->call.function].name), self->call.out,
        self->call.where, self->call.dtype};
    for (int i = 0; i < self->arity; i++) arguments[4 + i] = self->operands[i].holder;
    PyObject *const result =
        arguments[0] ? tow_py_defer("declined_ufunc", arguments, 4 + self->arity, NULL) : NULL;
    Py_XDECREF(arguments[0]);
    return result;
}

PyObject *tow_py_ufunc_apply(tow_py_ufunc_call call) {
    application self; /* Large, and set a field at a time for the sake of small arrays. */
    self.call = call;
    self.arity = tow_function_arity(call.function);
    self.count = 0;
    self.mask = self.out = NULL;
    tow_dtype wanted;
    PyObject *result = NULL;
    if (tow_py_dtype_parse(call.dtype, &wanted) && read_operands(&self) && gather_on_card(&self))
        result = plan(&self, wanted) ? run(&self) : leave_to_numpy(&self);
    while (self.count) tow_py_operand_clear(&self.operands[--self.count]);
    return result;
}

/* False for a call that only the `_call_rarely` method knows how to run or to refuse. */
static bool read_call(tow_py_ufunc_call *call, Py_ssize_t count, PyObject *keywords) {
    const int arity = tow_function_arity(call->function);
    if (count == arity + 1) call->out = call->inputs[arity];
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        PyObject *const keyword = PyTuple_GET_ITEM(keywords, i);
        PyObject *const value = call->inputs[count + i];
        if (count == arity && PyUnicode_CompareWithASCIIString(keyword, "out") == 0)
            call->out = value;
        else if (PyUnicode_CompareWithASCIIString(keyword, "where") == 0)
            call->where = value;
        else if (PyUnicode_CompareWithASCIIString(keyword, "dtype") == 0)
            call->dtype = value;
        else
            return false;
    }
    if (PyTuple_Check(call->out) && PyTuple_GET_SIZE(call->out) == 1)
        call->out = PyTuple_GET_ITEM(call->out, 0);
    return count == arity || count == arity + 1;
}

static PyObject *call_ufunc(PyObject *self, PyObject *const *args, size_t flagged_count,
                            PyObject *keywords) {
    tow_py_ufunc_call call = {((tow_py_ufunc *)self)->function, args, Py_None, Py_None, Py_None};
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (read_call(&call, count, keywords)) return tow_py_ufunc_apply(call);
    PyObject *const method = PyObject_GetAttrString(self, "_call_rarely");
    PyObject *const result =
        method ? PyObject_Vectorcall(method, args, (size_t)count, keywords) : NULL;
    Py_XDECREF(method);
    return result;
}

static PyObject *ufunc_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name)) return NULL;
    const tow_function function = tow_function_find(name);
    if (function == TOW_FUNCTIONS)
        return PyErr_Format(PyExc_ValueError, "the engine has no function named %s", name);
    tow_py_ufunc *const self = (tow_py_ufunc *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->vectorcall = call_ufunc;
    self->function = function;
    return (PyObject *)self;
}

static PyObject *get_arity(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(tow_function_arity(((tow_py_ufunc *)self)->function));
}

static PyObject *get_identity(PyObject *self, void *Py_UNUSED(closure)) {
    const unsigned traits = tow_functions[((tow_py_ufunc *)self)->function].traits;
    if (!(traits & TOW_HAS_IDENTITY)) Py_RETURN_NONE;
    if (traits & TOW_FROM_LOWEST) return PyFloat_FromDouble(-INFINITY);
    const long identity = traits & TOW_FROM_ONES ? -1 : (traits & TOW_FROM_ONE) != 0;
    return traits & TOW_LOGICAL ? PyBool_FromLong(identity) : PyLong_FromLong(identity);
}

static PyGetSetDef attributes[] = {
    {"nin", get_arity, NULL, "The number of inputs.", NULL},
    {"identity", get_identity, NULL, "Where a reduction starts, or None.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"_reduce", TOW_PY_METHOD(tow_py_ufunc_reduce), METH_FASTCALL, NULL},
    {"_accumulate", TOW_PY_METHOD(tow_py_ufunc_accumulate), METH_FASTCALL, NULL},
    {0},
};

static PyTypeObject ufunc_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Ufunc",
    /* clang-format on */
    .tp_basicsize = sizeof(tow_py_ufunc),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(tow_py_ufunc, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_new = ufunc_new,
    .tp_getset = attributes,
    .tp_methods = methods,
};

int tow_py_add_ufunc(PyObject *module) {
    PyObject *names = PyTuple_New(TOW_FUNCTIONS);
    for (int i = 0; names && i < TOW_FUNCTIONS; i++) {
        PyObject *const name = PyUnicode_FromString(tow_functions[i].name);
        if (name)
            PyTuple_SET_ITEM(names, i, name);
        else
            Py_CLEAR(names);
    }
    const int added = PyModule_AddObjectRef(module, "FUNCTIONS", names);
    Py_XDECREF(names);
    return added < 0 ? -1 : PyModule_AddType(module, &ufunc_type);
}
