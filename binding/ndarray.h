/* NumPy, which is loaded only when one of its arrays arrives or is asked for. */
#ifndef TOW_BINDING_NDARRAY_H
#define TOW_BINDING_NDARRAY_H

#include "binding.h"

#include "base/dtype.h"

/* For bfloat16 this imports ml_dtypes. */
PyObject *tow_py_numpy_dtype(tow_dtype dtype);

/* Whether its type is ndarray itself. A subclass may mean something else by its memory. */
bool tow_py_is_ndarray(PyObject *object);

/* Its number of items, or -1 for any other type. */
Py_ssize_t tow_py_ndarray_size(PyObject *object);

/* An ndarray that shares an Array's memory. */
PyObject *tow_py_to_ndarray(PyObject *array);

#endif
