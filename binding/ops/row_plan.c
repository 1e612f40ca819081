/* Reads a plan for elements or rows out of Python's tuples, and runs it. */
#include "text_arguments.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NO_IMPORT_UFUNC
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include "plan/row_plan.h"

static bool read_column(tow_invocation *invocation, PyObject *object, int64_t rows,
                        tow_row_instruction *instruction) {
    if (!tow_py_column(invocation, object, &instruction->column)) return false;
    const tow_dtype dtype = tow_column_dtype(instruction->column);
    const char type = instruction->operation->column;
    const tow_dtype widest = type == TOW_ROW_FLOAT ? TOW_F64 : TOW_U32;
    const bool is_readable = type == TOW_ROW_TEXT ? dtype == TOW_TEXT : dtype <= widest;
    return tow_py_require(is_readable && tow_column_length(instruction->column) == rows,
                          "a column of the plan's length and the operation's type");
}

/* From a tuple of bytes objects, or one of them that holds numbers of eight bytes. */
static bool read_table(tow_invocation *invocation, PyObject *object, char type,
                       tow_row_table *table) {
    if (type != TOW_ROW_TEXT) {
        if (!tow_py_require(PyBytes_Check(object) && PyBytes_GET_SIZE(object) >= 8, "a table"))
            return false;
        *table = (tow_row_table){{(const void *)PyBytes_AS_STRING(object)},
                                 PyBytes_GET_SIZE(object) / 8};
        return true;
    }
    const Py_ssize_t count = PyTuple_Check(object) ? PyTuple_GET_SIZE(object) : 0;
    tow_span *texts;
    if (!tow_py_require(count > 0, "a table of text") ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, texts, count)))
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *const item = PyTuple_GET_ITEM(object, i);
        if (!tow_py_require(PyBytes_Check(item) && PyBytes_GET_SIZE(item) >= TOW_ROW_SLACK,
                            "bytes that end in slack"))
            return false;
        texts[i] = (tow_span){(const uint8_t *)PyBytes_AS_STRING(item),
                              PyBytes_GET_SIZE(item) - TOW_ROW_SLACK};
    }
    *table = (tow_row_table){.texts = texts, .count = count};
    return true;
}

static bool read_ufunc(PyObject *object, tow_row_ufunc *found) {
    const PyTypeObject *const type = Py_TYPE(object);
    const bool is_ufunc =
        !(type->tp_flags & Py_TPFLAGS_HEAPTYPE) && strcmp(type->tp_name, "numpy.ufunc") == 0;
    const PyUFuncObject *const ufunc = (PyUFuncObject *)object;
    for (int64_t i = 0; is_ufunc && ufunc->nargs == 2 && i < ufunc->ntypes; i++) {
        if (ufunc->types[2 * i] != NPY_DOUBLE || ufunc->types[2 * i + 1] != NPY_DOUBLE) continue;
        *found = (tow_row_ufunc){ufunc->functions[i], ufunc->data ? ufunc->data[i] : NULL};
        if (found->loop) return true;
    }
    return tow_py_decline(TOW_FOR_VERSION, "a NumPy function whose loop is hidden");
}

static bool read_instruction(tow_invocation *invocation, PyObject *tuple, int64_t rows,
                             tow_row_instruction *self) {
    const char *name;
    PyObject *operands, *source;
    *self = (tow_row_instruction){0};
    if (!tow_py_require(PyTuple_Check(tuple), "an instruction") ||
        !PyArg_ParseTuple(tuple, "siO!iOs", &name, &self->mask, &PyTuple_Type, &operands,
                          &self->option, &source, &self->fault) ||
        !PyArg_ParseTuple(operands, "|iii", self->operands, self->operands + 1, self->operands + 2))
        return false;
    const tow_row_operation *const operation = self->operation = tow_row_operation_find(name);
    if (!tow_py_require(operation, "the name of an operation") ||
        !tow_py_require(PyTuple_GET_SIZE(operands) + 1 == (Py_ssize_t)strlen(operation->signature),
                        "the operation's operands"))
        return false;
    if (operation->has_ufunc) return read_ufunc(source, &self->ufunc);
    if (operation->column) return read_column(invocation, source, rows, self);
    return !operation->table || read_table(invocation, source, operation->table, &self->table);
}

static bool read_output(tow_invocation *invocation, PyObject *tuple, tow_row_plan plan,
                        int64_t rows, tow_row_output *self) {
    PyObject *values;
    *self = (tow_row_output){0};
    if (!tow_py_require(PyTuple_Check(tuple), "an output") ||
        !PyArg_ParseTuple(tuple, "iiO", &self->source, &self->mask, &values))
        return false;
    const char type = tow_row_type_of(plan.instructions, plan.instruction_count, self->source);
    if (type == TOW_ROW_TEXT) return true;
    self->values = tow_py_output(invocation, values, type == TOW_ROW_BOOL ? rows : rows * 8);
    return self->values;
}

static PyObject *keep_texts(tow_invocation *invocation, tow_row_plan plan) {
    PyObject *list = PyList_New(0);
    for (int64_t i = 0; list && i < plan.output_count; i++) {
        const tow_text text = plan.outputs[i].text;
        if (!text.offsets) continue;
        PyObject *const parts = tow_py_keep_text(invocation, text);
        if (!parts || PyList_Append(list, parts) < 0) Py_CLEAR(list);
        Py_XDECREF(parts);
    }
    return list;
}

static PyObject *run_row_plan(tow_invocation *invocation, PyObject *args) {
    tow_call *const call = &invocation->call;
    PyObject *steps, *outputs;
    long long rows;
    if (!PyArg_ParseTuple(args, "O!O!L", &PyTuple_Type, &steps, &PyTuple_Type, &outputs, &rows) ||
        !tow_py_require(rows >= 0 && rows < INT64_MAX / 8, "a number of rows"))
        return NULL;
    tow_row_instruction *instructions;
    tow_row_plan plan = {.instruction_count = PyTuple_GET_SIZE(steps),
                         .output_count = PyTuple_GET_SIZE(outputs)};
    if (!tow_py_check(invocation, TOW_ALLOCATE(call, instructions, plan.instruction_count)) ||
        !tow_py_check(invocation, TOW_ALLOCATE(call, plan.outputs, plan.output_count)))
        return NULL;
    plan.instructions = instructions;
    for (int64_t i = 0; i < plan.instruction_count; i++)
        if (!read_instruction(invocation, PyTuple_GET_ITEM(steps, i), rows, &instructions[i]))
            return NULL;
    for (int64_t i = 0; i < plan.output_count; i++)
        if (!read_output(invocation, PyTuple_GET_ITEM(outputs, i), plan, rows, &plan.outputs[i]))
            return NULL;
    if (!TOW_PY_RUN(invocation, tow_row_plan_run(call, plan, rows))) return NULL;
    return keep_texts(invocation, plan);
}

int tow_py_add_row_plan(PyObject *module) {
    static tow_py_function functions[] = {{.name = "run_row_plan", .run = run_row_plan}, {0}};
    return tow_py_add_functions(module, functions);
}
