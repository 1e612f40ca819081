/* The functions of the engine's table, as Python calls them. */
#ifndef TOW_BINDING_UFUNC_H
#define TOW_BINDING_UFUNC_H

#include "computing.h"

typedef struct tow_py_ufunc {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    tow_function function;
} tow_py_ufunc;

/* Each of the last three may be None. `out` is written to and returned. */
typedef struct tow_py_ufunc_call {
    tow_function function;
    PyObject *const *inputs;
    PyObject *out;
    PyObject *where;
    PyObject *dtype;
} tow_py_ufunc_call;

/* Types that the engine declines go to NumPy, which either knows them or says why not. */
PyObject *tow_py_ufunc_apply(tow_py_ufunc_call call);

/* ufunc_folds.c. The methods of a Ufunc, which give NotImplemented for types that they decline. */
PyObject *tow_py_ufunc_reduce(PyObject *self, PyObject *const *args, Py_ssize_t count);
PyObject *tow_py_ufunc_accumulate(PyObject *self, PyObject *const *args, Py_ssize_t count);

/* ufunc_numpy.c */

/* Gives the operation NumPy's loop, if the table asks for that and NumPy has one. */
bool tow_py_borrow_loop(tow_operation *operation);

/* Takes `result` over, and warns or raises for the flags of <fenv.h> as `np.errstate` says. */
PyObject *tow_py_report_flags(PyObject *result, tow_function function, int flags);

#endif
