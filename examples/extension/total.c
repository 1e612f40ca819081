/* An extension module that adds up any library's array.
 *
 *     include=$(python -c 'import towpath; print(towpath.get_include())')
 *     cc -shared -fPIC -I"$include" $(python3-config --includes) total.c -o total.so
 *     python -c 'import total, numpy; print(total.total(numpy.ones((2, 3))))'
 */
#include <towpath/python.h>

static const tow_python_api *towpath;

static PyObject *total(PyObject *Py_UNUSED(module), PyObject *object) {
    /* Doubles that already lie side by side are read in place. Anything else is copied once. */
    tow_array *const array = towpath->array_from_object(object, TOW_F64, TOW_PYTHON_C_ORDER);
    if (!array) return NULL;

    const double *const values = array->data;
    const int64_t size = towpath->array_size(array);
    double sum = 0;
    for (int64_t i = 0; i < size; i++) sum += values[i];

    towpath->array_free(array);
    return PyFloat_FromDouble(sum);
}

static PyMethodDef functions[] = {
    {"total", total, METH_O, "Returns the sum of an array's items, as a float."},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "total",
    .m_methods = functions,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
PyMODINIT_FUNC PyInit_total(void) {
    towpath = tow_python_import();
    return towpath ? PyModule_Create(&definition) : NULL;
}
