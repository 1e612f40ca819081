/* The inner loops of NumPy's ufuncs. */
#ifndef TOW_BINDING_NUMPY_LOOPS_H
#define TOW_BINDING_NUMPY_LOOPS_H

#include "binding.h"

#include "ops/split_loop.h"

/* The loop for `ufunc.types[number]`: NumPy's own, even while it is hooked. Returns false with an
 * exception set, which is `Declined` for types other than numbers and times. */
bool tow_py_stock_loop(PyObject *ufunc, int number, tow_inner_loop *loop);

#endif
