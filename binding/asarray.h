/* Makes an Array of anything. */
#ifndef TOW_BINDING_ASARRAY_H
#define TOW_BINDING_ASARRAY_H

#include "array.h"
#include "copy_rule.h"

typedef struct tow_py_request {
    tow_dtype dtype; /* May be TOW_ANY_DTYPE. */
    tow_copy_rule copy;
    /* What the result must have, other than TOW_FORTRAN_ORDER. For TOW_ON_HOST, a producer on a
     * device that towpath cannot drive is asked to copy. */
    unsigned traits;
} tow_py_request;

#define TOW_PY_AS_IT_IS ((tow_py_request){TOW_ANY_DTYPE, TOW_COPY_IF_NEEDED, 0})

/* Copies at most once. */
PyObject *tow_py_asarray(PyObject *object, tow_py_request request);

/* The same, on `device`. Any memory that the CPU can read counts as the CPU's. */
PyObject *tow_py_asarray_on(PyObject *object, tow_py_request request, DLDevice device);

#endif
