/* The ops behind `convert`: columns to one array, and nulls to a bitmap. */
#include "arguments.h"
#include "array.h"
#include "dtypes.h"
#include "interop/numbers.h"
#include "ops/bitmap.h"
#include "table.h"

static const tow_array *row_of(PyObject *object, int64_t rows) {
    const tow_array *const array =
        Py_IS_TYPE(object, &tow_py_array_type) ? tow_py_array_of(object) : NULL;
    const bool fits =
        array && array->ndim == 1 && array->shape[0] == rows && tow_device_is_host(array->device);
    return tow_py_require(fits, "an Array on the host with an item for each row") ? array : NULL;
}

static bool read_source(PyObject *tuple, int64_t rows, tow_numbers_source *source) {
    PyObject *values, *mask;
    if (!PyArg_ParseTuple(tuple, "zOO", &source->name, &values, &mask)) return false;
    source->table = tow_py_table_of(values);
    if (source->table)
        return tow_py_require(tow_table_column_count(source->table) == 1, "one column");
    source->values = row_of(values, rows);
    if (!source->values || mask == Py_None) return source->values;
    source->mask = row_of(mask, rows);
    return source->mask && tow_py_require(source->mask->dtype == TOW_BOOL, "a mask of booleans");
}

static PyObject *stack(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *columns, *wanted;
    long long rows;
    tow_dtype dtype;
    if (!PyArg_ParseTuple(args, "O!LO", &PyTuple_Type, &columns, &rows, &wanted) ||
        !tow_py_dtype_parse(wanted, &dtype))
        return NULL;
    const Py_ssize_t count = PyTuple_GET_SIZE(columns);
    tow_numbers_source *const sources = PyMem_Calloc((size_t)count, sizeof *sources);
    if (!sources) return PyErr_NoMemory();
    bool sound = true;
    for (Py_ssize_t i = 0; sound && i < count; i++)
        sound = read_source(PyTuple_GET_ITEM(columns, i), rows, &sources[i]);
    tow_array *array = NULL;
    if (sound) {
        tow_invocation invocation;
        tow_py_begin(&invocation);
        sound = tow_py_end(
            &invocation, tow_numbers_stack(&invocation.call, sources, count, rows, dtype, &array));
    }
    PyMem_Free(sources);
    return sound ? tow_py_array_new(array, NULL) : NULL;
}

static PyObject *validity(tow_invocation *invocation, PyObject *args) {
    PyObject *object;
    tow_column column;
    tow_bitmap bitmap;
    if (!PyArg_ParseTuple(args, "O", &object) || !tow_py_column(invocation, object, &column) ||
        !TOW_PY_RUN(invocation, tow_bitmap_of_nulls(&invocation->call, column, false, &bitmap)))
        return NULL;
    return Py_BuildValue("NL", tow_py_keep(invocation, bitmap.null_count ? bitmap.bits : NULL),
                         (long long)bitmap.null_count);
}

int tow_py_add_stack_ops(PyObject *module) {
    static PyMethodDef plain[] = {{"stack", stack, METH_VARARGS, NULL}, {0}};
    static tow_py_function invoked[] = {{.name = "validity", .run = validity}, {0}};
    return PyModule_AddFunctions(module, plain) < 0 ? -1 : tow_py_add_functions(module, invoked);
}
