/* Runs one of NumPy's functions on ndarrays that share the memory of Arrays. */
#include "computing.h"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#include <numpy/arrayobject.h>

#include "asarray.h"
#include "ndarray.h"
#include "python_calls.h"

/* Gives a new reference. It may set `elsewhere`, on meeting an Array that is not on the host. */
typedef PyObject *converter(PyObject *object, bool *elsewhere);

static PyObject *like_sequence(PyObject *model, PyObject *items) {
    if (PyList_Check(model)) return Py_NewRef(items);
    if (PyTuple_CheckExact(model)) return PyList_AsTuple(items);
    return PyObject_CallMethod(model, "_make", "(O)", items);
}

/* Converts the items of lists, tuples and named tuples. One with no change is kept as it is. */
static PyObject *convert_items(PyObject *object, converter *convert, bool *elsewhere) {
    if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object) &&
        !(PyTuple_Check(object) && PyObject_HasAttrString(object, "_make")))
        return Py_NewRef(object);
    if (Py_EnterRecursiveCall(" while passing arrays to NumPy")) return NULL;
    PyObject *items = PySequence_List(object);
    bool changed = false;
    for (Py_ssize_t i = 0; items && i < PyList_GET_SIZE(items); i++) {
        PyObject *const item = convert(PyList_GET_ITEM(items, i), elsewhere);
        changed |= item != PyList_GET_ITEM(items, i);
        if (!item || PyList_SetItem(items, i, item) < 0) Py_CLEAR(items);
    }
    Py_LeaveRecursiveCall();
    if (items) Py_SETREF(items, changed ? like_sequence(object, items) : Py_NewRef(object));
    return items;
}

static PyObject *to_numpy(PyObject *object, bool *elsewhere) {
    if (!Py_IS_TYPE(object, &tow_py_array_type)) return convert_items(object, to_numpy, elsewhere);
    if (tow_device_is_host(tow_py_array_of(object)->device)) return tow_py_to_ndarray(object);
    *elsewhere = true;
    return Py_NewRef(object);
}

/* What no Array can hold, such as text, stays as it is. */
static PyObject *from_numpy(PyObject *object, bool *elsewhere) {
    const bool is_scalar = PyArray_IsScalar(object, Generic);
    if (!is_scalar && !PyArray_CheckExact(object))
        return convert_items(object, from_numpy, elsewhere);
    PyObject *const ndarray = is_scalar ? PyArray_FromScalar(object, NULL) : Py_NewRef(object);
    PyObject *const array = ndarray ? tow_py_asarray(ndarray, TOW_PY_AS_IT_IS) : NULL;
    Py_XDECREF(ndarray);
    if (array) return is_scalar ? tow_py_as_result(array) : array;
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
    PyErr_Clear();
    return Py_NewRef(object);
}

/* Takes `result` over. One that is an argument, as `out` is, goes back as it came. */
static PyObject *wrap(PyObject *result, PyObject *const *given, PyObject *const *passed,
                      Py_ssize_t total) {
    if (!result) return NULL;
    Py_ssize_t same = 0;
    while (same < total && passed[same] != result) same++;
    const bool is_argument = same < total && PyArray_Check(result);
    Py_SETREF(result, is_argument ? Py_NewRef(given[same]) : from_numpy(result, &(bool){false}));
    return result;
}

static PyObject *through_numpy(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords) {
    const Py_ssize_t total = count - 1 + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
    if (!tow_py_require(count > 0, "a function") || PyArray_ImportNumPyAPI() < 0) return NULL;
    PyObject *const passed = PyTuple_New(total);
    bool elsewhere = false, sound = passed != NULL;
    for (Py_ssize_t i = 0; sound && i < total; i++) {
        PyObject *const argument = to_numpy(args[i + 1], &elsewhere);
        PyTuple_SET_ITEM(passed, i, argument);
        sound = argument != NULL;
    }
    PyObject *result = NULL;
    if (sound && elsewhere) {
        result = tow_py_defer("through_host", args, count, keywords);
    } else if (sound) {
        PyObject *const *const items = PySequence_Fast_ITEMS(passed);
        result = PyObject_Vectorcall(args[0], items, (size_t)(count - 1), keywords);
        result = wrap(result, args + 1, items, total);
    }
    Py_XDECREF(passed);
    return result;
}

PyObject *tow_py_combine_in_numpy(binaryfunc combine, PyObject *left, PyObject *right) {
    PyObject *const first = tow_py_to_ndarray(left);
    PyObject *const second = first ? tow_py_to_ndarray(right) : NULL;
    PyObject *result = second && PyArray_ImportNumPyAPI() == 0 ? combine(first, second) : NULL;
    if (result) Py_SETREF(result, from_numpy(result, &(bool){false}));
    Py_XDECREF(first);
    Py_XDECREF(second);
    return result;
}

int tow_py_add_through_numpy(PyObject *module) {
    static PyMethodDef functions[] = {
        {"through_numpy", TOW_PY_METHOD(through_numpy), METH_FASTCALL | METH_KEYWORDS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
