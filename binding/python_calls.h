/* What Python's own API makes slow or long-winded: keyword arguments and optional attributes. */
#ifndef TOW_BINDING_PYTHON_CALLS_H
#define TOW_BINDING_PYTHON_CALLS_H

#include "binding.h"

/* For a method table, which takes every kind of function under one type. */
#define TOW_PY_METHOD(function) ((PyCFunction)(void (*)(void))(function))
/* The same with its flags, for one that takes a tuple and a dict. */
#define TOW_PY_WITH_KEYWORDS(function) TOW_PY_METHOD(function), METH_VARARGS | METH_KEYWORDS

enum { TOW_PY_MAX_PARAMETERS = 6 };

typedef struct tow_py_signature {
    const char *function;
    int required;   /* The first this many have no default. */
    int positional; /* The first this many may come by position. */
    const char *names[TOW_PY_MAX_PARAMETERS];
} tow_py_signature;

/* Sorts the arguments of a METH_FASTCALL call into `values`, which has one for each name. They are
 * borrowed, and None where not given. */
bool tow_py_parse(const tow_py_signature *signature, PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords, PyObject **values);

/* A string that is made on first use and then kept. Set only `text`. */
typedef struct tow_py_name {
    const char *text;
    PyObject *string;
} tow_py_name;

/* NULL with no exception set if the object has no such attribute. */
PyObject *tow_py_find(PyObject *object, tow_py_name *name);

/* Adds functions that help and pickle find in `towpath`. The list ends with a NULL name. */
int tow_py_add_public(PyObject *module, PyMethodDef *functions);

PyObject *tow_py_integer_tuple(const int64_t *integers, int count);

#endif
