#include "python_calls.h"

static bool place_keyword(const tow_py_signature *signature, PyObject *keyword, PyObject *value,
                          PyObject **values) {
    const char *const text = PyUnicode_AsUTF8(keyword);
    if (!text) return false;
    for (int i = 0; i < TOW_PY_MAX_PARAMETERS && signature->names[i]; i++) {
        if (strcmp(signature->names[i], text) != 0) continue;
        if (values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() got two values for %R", signature->function,
                         keyword);
            return false;
        }
        values[i] = value;
        return true;
    }
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R", signature->function,
                 keyword);
    return false;
}

bool tow_py_parse(const tow_py_signature *signature, PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords, PyObject **values) {
    if (count > signature->positional) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d positional arguments, not %zd",
                     signature->function, signature->positional, count);
        return false;
    }
    int total = 0;
    for (; total < TOW_PY_MAX_PARAMETERS && signature->names[total]; total++)
        values[total] = total < count ? args[total] : NULL;
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++)
        if (!place_keyword(signature, PyTuple_GET_ITEM(keywords, i), args[count + i], values))
            return false;
    for (int i = 0; i < total; i++) {
        if (values[i]) continue;
        if (i < signature->required) {
            PyErr_Format(PyExc_TypeError, "%s() needs the argument '%s'", signature->function,
                         signature->names[i]);
            return false;
        }
        values[i] = Py_None;
    }
    return true;
}

PyObject *tow_py_find(PyObject *object, tow_py_name *name) {
    if (!name->string) name->string = PyUnicode_InternFromString(name->text);
    PyObject *found = NULL;
#if PY_VERSION_HEX >= 0x030d0000
    if (name->string) PyObject_GetOptionalAttr(object, name->string, &found);
#else
    if (name->string) _PyObject_LookupAttr(object, name->string, &found);
#endif
    return found;
}

int tow_py_add_public(PyObject *module, PyMethodDef *functions) {
    PyObject *const package = PyUnicode_FromString("towpath");
    int status = package ? 0 : -1;
    for (PyMethodDef *function = functions; function->ml_name && status == 0; function++) {
        PyObject *const callable = PyCFunction_NewEx(function, NULL, package);
        status = PyModule_AddObjectRef(module, function->ml_name, callable);
        Py_XDECREF(callable);
    }
    Py_XDECREF(package);
    return status;
}

PyObject *tow_py_integer_tuple(const int64_t *integers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *const integer = PyLong_FromLongLong(integers[i]);
        if (integer)
            PyTuple_SET_ITEM(tuple, i, integer);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}
