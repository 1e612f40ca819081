/* The capsule that extension modules import. `towpath/python.h` documents it. */
#include "asarray.h"
#include "errors.h"
#include "table.h"
#include "towpath/python.h"

static tow_array *array_from_object(PyObject *object, tow_dtype dtype, unsigned flags) {
    const unsigned known =
        TOW_PYTHON_C_ORDER | TOW_PYTHON_WRITABLE | TOW_PYTHON_NO_COPY | TOW_PYTHON_ANY_DEVICE;
    if (flags & ~known) return TOW_PY_REFUSE("unknown flags for an array: 0x%x", flags & ~known);
    if (dtype != TOW_ANY_DTYPE && !tow_dtype_is_number(dtype))
        return TOW_PY_REFUSE("%d is not a dtype that an array can have", (int)dtype);

    tow_py_request request = {dtype, TOW_COPY_IF_NEEDED, TOW_ALIGNED | TOW_WHOLE_STEPS};
    if (flags & TOW_PYTHON_NO_COPY) request.copy = TOW_COPY_NEVER;
    if (flags & TOW_PYTHON_C_ORDER) request.traits |= TOW_C_ORDER;
    if (flags & TOW_PYTHON_WRITABLE) request.traits |= TOW_WRITABLE;
    if (!(flags & TOW_PYTHON_ANY_DEVICE)) request.traits |= TOW_ON_HOST;
    PyObject *const array = tow_py_asarray(object, request);
    if (!array) return NULL;
    tow_array *const lent = tow_py_array_lend(array);
    Py_DECREF(array);
    return lent;
}

static PyObject *array_to_object(tow_array *array) {
    return tow_py_array_new(array, NULL);
}

/* The Python function knows the libraries that lack Arrow's methods, or that need more care. */
static tow_table *table_from_object(PyObject *object) {
    PyObject *const package = PyImport_ImportModule("towpath");
    if (!package) return NULL;
    PyObject *const made = PyObject_CallMethod(package, "table", "(O)", object);
    Py_DECREF(package);
    if (!made) return NULL;
    const tow_table *const table = tow_py_table_of(made);
    tow_table *const retained = table ? tow_table_retain(table) : NULL;
    Py_DECREF(made);
    if (!retained) PyErr_SetString(PyExc_TypeError, "towpath.table() did not return a Table");
    return retained;
}

_Static_assert(offsetof(tow_python_api, table_join) == 34 * sizeof(void *),
               "compiled modules need the entries of version 1 to stay where they are");

#define FUNCTION(name) .name = tow_##name

static const tow_python_api api = {
    .api_version = TOW_PYTHON_API_VERSION,
    .array_from_object = array_from_object,
    .array_to_object = array_to_object,
    .table_from_object = table_from_object,
    .table_to_object = tow_py_table_new,
    .succeeded = tow_py_succeeded,
    FUNCTION(version),
    FUNCTION(threads_get),
    FUNCTION(threads_set),
    FUNCTION(array_new),
    FUNCTION(array_wrap),
    FUNCTION(array_copy),
    FUNCTION(array_free),
    FUNCTION(array_size),
    FUNCTION(array_from_dlpack),
    FUNCTION(array_from_legacy_dlpack),
    FUNCTION(array_to_dlpack),
    FUNCTION(array_to_legacy_dlpack),
    FUNCTION(table_from_batch),
    FUNCTION(table_from_stream),
    FUNCTION(table_from_device_batch),
    FUNCTION(table_from_device_stream),
    FUNCTION(table_free),
    FUNCTION(table_row_count),
    FUNCTION(table_column_count),
    FUNCTION(table_batch_count),
    FUNCTION(table_field),
    FUNCTION(table_to_schema),
    FUNCTION(table_to_batch),
    FUNCTION(table_to_stream),
    FUNCTION(table_to_device_batch),
    FUNCTION(table_to_device_stream),
    FUNCTION(table_to_array),
    FUNCTION(table_group_by),
    FUNCTION(table_join),
    FUNCTION(array_map),
    FUNCTION(array_reduce),
    FUNCTION(array_scan),
};

int tow_py_add_c_api(PyObject *module) {
    PyObject *const capsule = PyCapsule_New((void *)&api, TOW_PYTHON_CAPSULE, NULL);
    const int added = PyModule_AddObjectRef(module, "C_API", capsule);
    Py_XDECREF(capsule);
    return added;
}
