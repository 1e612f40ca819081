/* The ops that lay rows out as a table. */
#include "arguments.h"

#include <string.h>

#include "ops/concatenate.h"
#include "ops/scatter.h"

static bool fits_a_word(Py_ssize_t width) {
    return width == 1 || width == 2 || width == 4 || width == 8;
}

static PyObject *scatter(tow_invocation *invocation, PyObject *args) {
    PyObject *values_object, *places_object, *out_object;
    tow_codes places;
    if (!PyArg_ParseTuple(args, "OOO", &values_object, &places_object, &out_object) ||
        !tow_py_codes(invocation, places_object, &places))
        return NULL;
    const Py_buffer *const values = tow_py_hold(invocation, values_object);
    if (!values ||
        !tow_py_require(values->ndim == 1 && values->shape[0] == places.length &&
                            fits_a_word(values->itemsize) && !strchr(values->format, 'O'),
                        "a plain value of at most 8 bytes for each row"))
        return NULL;
    const tow_items items = {values->buf, values->strides[0], values->itemsize};
    int64_t stride;
    char *const out =
        tow_py_strided_output(invocation, out_object, places.size, items.width, &stride);
    if (!out || !tow_py_require(stride == items.width || places.size < 2, "a contiguous output") ||
        !TOW_PY_RUN(invocation, tow_scatter(&invocation->call, items, &places, out)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *concatenate(tow_invocation *invocation, PyObject *args) {
    PyObject *list, *out_object;
    if (!PyArg_ParseTuple(args, "O!O", &PyList_Type, &list, &out_object)) return NULL;
    tow_call *const call = &invocation->call;
    const Py_ssize_t count = PyList_GET_SIZE(list);
    const char **runs;
    int64_t *starts;
    if (!tow_py_check(invocation, TOW_ALLOCATE(call, runs, count)) ||
        !tow_py_check(invocation, TOW_ALLOCATE(call, starts, count + 1)))
        return NULL;
    starts[0] = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        const Py_buffer *const run = tow_py_hold(invocation, PyList_GET_ITEM(list, i));
        if (!run || !tow_py_require(PyBuffer_IsContiguous(run, 'C') && !strchr(run->format, 'O') &&
                                        tow_add(starts[i], run->len, &starts[i + 1]),
                                    "runs of plain, contiguous memory"))
            return NULL;
        runs[i] = run->buf;
    }
    char *const out = tow_py_output(invocation, out_object, starts[count]);
    if (!out || !TOW_PY_RUN(invocation, tow_concatenate(call, runs, starts, count, out)))
        return NULL;
    Py_RETURN_NONE;
}

int tow_py_add_reshape_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "concatenate", .run = concatenate},
        {.name = "scatter", .run = scatter},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
