/* `--check` for the loops of NumPy's ufuncs, which run fast without a rule. */
#ifndef TOW_BINDING_LOOP_CHECK_H
#define TOW_BINDING_LOOP_CHECK_H

#include "binding.h"

#include "ops/split_loop.h"

/* tow_split_loop, for the loop of `ufunc.types[number]`. Under `--check` it runs stock too, and a
 * difference leaves an exception set, which NumPy raises. The caller need not hold the GIL. */
TOW_CHECKED tow_status tow_py_split_loop(tow_call *call, const tow_inner_loop *loop,
                                         char **operands, const intptr_t *strides, int64_t count,
                                         PyObject *ufunc, int number);

int tow_py_add_loop_check(PyObject *module);

#endif
