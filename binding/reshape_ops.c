/* The ops that lay rows out as a table. */
#include "arguments.h"

#include <string.h>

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

int tow_py_add_reshape_ops(PyObject *module) {
    static tow_py_function functions[] = {{.name = "scatter", .run = scatter}, {0}};
    return tow_py_add_functions(module, functions);
}
