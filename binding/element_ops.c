/* The ops in which each result depends on its own row alone. */
#include "arguments.h"

#include "ops/choose.h"
#include "ops/encode.h"

/* Contiguous and aligned, with items of a width that the engine has a type for. */
static const Py_buffer *hold_items(tow_invocation *invocation, PyObject *object) {
    const Py_buffer *const view = tow_py_hold(invocation, object);
    if (!view) return NULL;
    if (PyBuffer_IsContiguous(view, 'C') &&
        tow_dtype_find(TOW_KIND_UNSIGNED, view->itemsize) != TOW_ANY_DTYPE &&
        (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0)
        return view;
    tow_py_decline("an array that is not contiguous and aligned");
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
    const tow_choice choice = {.values = values->buf,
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

int tow_py_add_element_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "choose", .run = choose},
        {.name = "encode_text", .run = encode_text},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
