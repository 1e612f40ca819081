/* The ops in which each result depends on its own row alone. */
#include "arguments.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NO_IMPORT_UFUNC /* Only a ufunc's fields are read. */
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include "numpy_loops.h"
#include "ops/choose.h"
#include "ops/encode.h"
#include "ops/loop.h"

/* Contiguous and aligned, with items of a width that the engine has a type for. */
static const Py_buffer *hold_items(tow_invocation *invocation, PyObject *object) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return NULL;
    if (PyBuffer_IsContiguous(view, 'C') &&
        tow_dtype_find(TOW_KIND_UNSIGNED, view->itemsize) != TOW_ANY_DTYPE &&
        (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0)
        return view;
    tow_py_decline(TOW_FOR_DATA, "an array that is not contiguous and aligned");
    return NULL;
}

static PyObject *choose(tow_invocation *invocation, PyObject *args) {
    PyObject *objects[4];
    const Py_buffer *views[4];
    int marks_kept;
    if (!PyArg_ParseTuple(args, "OOOpO", &objects[0], &objects[1], &objects[2], &marks_kept,
                          &objects[3]))
        return NULL;
    for (int i = 0; i < 4; i++) {
        views[i] = hold_items(invocation, objects[i]);
        if (!views[i]) return NULL;
    }
    const Py_buffer *const values = views[0], *const others = views[1], *const marks = views[2],
                           *const out = views[3];
    const tow_choosing choice = {.values = values->buf,
                                 .others = others->buf,
                                 .has_one_other = others->len == others->itemsize,
                                 .marks = marks->buf,
                                 .marks_kept = marks_kept,
                                 .width = values->itemsize,
                                 .length = marks->len,
                                 .out = out->buf};
    const bool fits = values->len == choice.length * choice.width && !out->readonly &&
                      out->len == values->len && out->itemsize == choice.width &&
                      others->itemsize == choice.width &&
                      (choice.has_one_other || others->len == values->len);
    if (!tow_py_require(fits, "arrays of one length and width") ||
        !TOW_PY_RUN(invocation, tow_choose(&invocation->call, choice)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *encode_text(tow_invocation *invocation, PyObject *args) {
    PyObject *object;
    if (!PyArg_ParseTuple(args, "O", &object)) return NULL;
    const Py_buffer *const view = hold_items(invocation, object);
    tow_text text;
    if (!view || !tow_py_require(view->ndim == 2 && view->itemsize == 4, "rows of code points") ||
        !TOW_PY_RUN(invocation, tow_encode_text(&invocation->call, view->buf, view->shape[0],
                                                view->shape[1], &text)))
        return NULL;
    return Py_BuildValue("NN", tow_py_keep(invocation, text.offsets),
                         tow_py_keep(invocation, text.bytes));
}

/* One of a ufunc's loops, whose operands are all int64, all float32 or all float64. */
static bool read_loop(PyObject *object, int number, tow_loop *loop) {
    tow_inner_loop stock;
    if (!tow_py_stock_loop(object, number, &stock)) return false;
    const PyUFuncObject *const ufunc = (const PyUFuncObject *)object;
    const char *const types = ufunc->types + (int64_t)number * ufunc->nargs;
    const char type = types[0], result = types[ufunc->nin];
    if (ufunc->nin > TOW_LOOP_INPUTS || ufunc->nout != 1 || types[ufunc->nin - 1] != type ||
        (type != NPY_INT64 && type != NPY_FLOAT && type != NPY_DOUBLE) || result != type)
        return tow_py_decline(TOW_FOR_DTYPE, "a loop of NumPy's for other types");
    *loop = (tow_loop){stock.run, stock.data, ufunc->nin, TOW_AS_F64, stock.widths[0]};
    if (type != NPY_DOUBLE) loop->form = type == NPY_FLOAT ? TOW_AS_F32 : TOW_AS_I64;
    return true;
}

static PyObject *run_loop(tow_invocation *invocation, PyObject *args) {
    PyObject *ufunc, *list, *out_object;
    int number;
    Py_ssize_t length;
    tow_loop loop = {0};
    if (!PyArg_ParseTuple(args, "OiO!nO", &ufunc, &number, &PyList_Type, &list, &length,
                          &out_object) ||
        !read_loop(ufunc, number, &loop) ||
        !tow_py_require(PyList_GET_SIZE(list) == loop.input_count, "a column for each input"))
        return NULL;
    tow_column inputs[TOW_LOOP_INPUTS];
    for (int64_t i = 0; i < loop.input_count; i++) {
        if (!tow_py_column(invocation, PyList_GET_ITEM(list, i), &inputs[i])) return NULL;
        const tow_dtype dtype = tow_column_dtype(inputs[i]);
        const int64_t rows = tow_column_length(inputs[i]);
        if (!tow_py_require((rows == length || rows == 1) && dtype != TOW_TEXT &&
                                (loop.form != TOW_AS_I64 || tow_dtype_is_integer(dtype)),
                            "numbers that suit the loop"))
            return NULL;
    }
    char *const out = tow_py_output(invocation, out_object, length * loop.out_width);
    if (!out || !TOW_PY_RUN(invocation, tow_run_loop(&invocation->call, loop, inputs, length, out)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_element_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "choose", .run = choose},
        {.name = "encode_text", .run = encode_text},
        {.name = "run_loop", .run = run_loop},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
