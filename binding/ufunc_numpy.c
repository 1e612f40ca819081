/* What a Ufunc borrows from NumPy: its loops, and its way of reporting floating-point flags. */
#include "ufunc.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include <fenv.h>

#include "numpy_loops.h"

typedef struct loop {
    bool is_known;
    tow_foreign_loop *run;
    void *data;
} loop;

/* False, with no exception set, under a NumPy before 2. */
static bool load_numpy(void) {
    static enum { UNTRIED, LOADED, TOO_OLD } state;
    if (state != UNTRIED) return state == LOADED;
    PyObject *const numpy = PyImport_ImportModule("numpy");
    if (!numpy) return false;
    const bool is_recent = PyObject_HasAttrString(numpy, "bitwise_invert");
    Py_DECREF(numpy);
    if (is_recent && PyUFunc_ImportUFuncAPI() < 0) return false;
    state = is_recent ? LOADED : TOO_OLD;
    return is_recent;
}

static int type_number(tow_dtype dtype) {
    if (tow_dtype_is_float(dtype)) return dtype == TOW_F32 ? NPY_FLOAT : NPY_DOUBLE;
    return dtype == TOW_C64 ? NPY_CFLOAT : NPY_CDOUBLE;
}

static loop find_loop(PyObject *object, const tow_operation *operation) {
    const PyUFuncObject *const ufunc = (PyUFuncObject *)object;
    for (int i = 0; i < ufunc->ntypes && ufunc->functions; i++) {
        const char *const types = ufunc->types + (ptrdiff_t)i * ufunc->nargs;
        bool fits = types[ufunc->nin] == type_number(operation->loop_result);
        for (int input = 0; input < ufunc->nin; input++)
            fits &= types[input] == type_number(operation->loop_operand);
        if (!fits) continue;
        tow_inner_loop stock = {0};
        const bool is_known = tow_py_stock_loop(object, i, &stock);
        return (loop){is_known, stock.run, stock.data};
    }
    return (loop){.is_known = true};
}

bool tow_py_borrow_loop(tow_operation *operation) {
    static loop loops[TOW_FUNCTIONS][TOW_DTYPES];
    if (tow_function_column(operation->function, operation->loop_operand) != 'R') return true;
    loop *const found = &loops[operation->function][operation->loop_operand];
    if (!found->is_known) {
        if (!load_numpy()) return !PyErr_Occurred();
        PyObject *const numpy = PyImport_ImportModule("numpy");
        const char *const name = tow_functions[operation->function].name;
        PyObject *const ufunc = numpy ? PyObject_GetAttrString(numpy, name) : NULL;
        if (ufunc && PyObject_TypeCheck(ufunc, &PyUFunc_Type)) *found = find_loop(ufunc, operation);
        Py_XDECREF(ufunc);
        Py_XDECREF(numpy);
    }
    operation->foreign = found->run;
    operation->foreign_data = found->data;
    return !PyErr_Occurred();
}

PyObject *tow_py_report_flags(PyObject *result, tow_function function, int flags) {
    if (!result || !flags) return result;
    const int errors = (flags & FE_DIVBYZERO ? UFUNC_FPE_DIVIDEBYZERO : 0) |
                       (flags & FE_OVERFLOW ? UFUNC_FPE_OVERFLOW : 0) |
                       (flags & FE_UNDERFLOW ? UFUNC_FPE_UNDERFLOW : 0) |
                       (flags & FE_INVALID ? UFUNC_FPE_INVALID : 0);
    if (load_numpy()) PyUFunc_GiveFloatingpointErrors(tow_functions[function].name, errors);
    if (PyErr_Occurred()) Py_CLEAR(result);
    return result;
}
