/* NumPy's rules for the type of a result, for Python. */
#include "computing.h"

#include "dtypes.h"
#include "protocols.h"
#include "python_calls.h"

static PyObject *read_dtype(PyObject *Py_UNUSED(module), PyObject *object) {
    tow_dtype dtype;
    if (!tow_py_dtype_parse(object, &dtype)) return NULL;
    return Py_NewRef(tow_py_dtype(dtype == TOW_ANY_DTYPE ? TOW_F64 : dtype));
}

/* Of DTypes, Arrays and numbers. */
static PyObject *promote(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    tow_py_operand pair[2] = {{.dtype = TOW_BOOL}, {.dtype = TOW_BOOL, .is_weak = true}};
    for (Py_ssize_t i = 0; i < count; i++) {
        tow_dtype dtype = tow_py_dtype_of_number(args[i]);
        const bool is_weak = tow_py_is_weak(args[i]);
        if (Py_IS_TYPE(args[i], &tow_py_array_type)) dtype = tow_py_array_of(args[i])->dtype;
        if (dtype == TOW_ANY_DTYPE && !tow_py_dtype_parse(args[i], &dtype)) return NULL;
        if (!tow_py_require(dtype != TOW_ANY_DTYPE, "a dtype, not None")) return NULL;
        pair[is_weak].dtype = tow_dtype_promote(pair[is_weak].dtype, dtype);
    }
    tow_py_operands_promote(pair, 2);
    return Py_NewRef(tow_py_dtype(tow_dtype_promote(pair[0].dtype, pair[1].dtype)));
}

int tow_py_add_promotion(PyObject *module) {
    static PyMethodDef functions[] = {
        {"read_dtype", read_dtype, METH_O, NULL},
        {"promote", TOW_PY_METHOD(promote), METH_FASTCALL, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
