/* towpath for Python's extension modules, which need neither NumPy's headers nor a library to link.
 *
 * Compile with `towpath.get_include()` on the include path, call tow_python_import() once, and make
 * every call through the table that it gives. */
#ifndef TOWPATH_PYTHON_H
#define TOWPATH_PYTHON_H

#include <Python.h>

#include "towpath/towpath.h"

#define TOW_PYTHON_CAPSULE "towpath._C_API"

/* The table only ever grows at its end, and this number rises when it does. So a module runs with
 * the release that it was compiled for, and with every later one. */
enum { TOW_PYTHON_API_VERSION = 2 };

/* What a module needs of an array. With none, it is on the host and aligned for its type, and may
 * be read-only and have any strides that are whole items. It is copied only if it is not what was
 * asked for. */
enum {
    TOW_PYTHON_C_ORDER = 1 << 0,
    TOW_PYTHON_WRITABLE = 1 << 1, /* To be sure that writes reach the object, also forbid a copy. */
    TOW_PYTHON_NO_COPY = 1 << 2,  /* Raise ValueError instead. */
    TOW_PYTHON_ANY_DEVICE = 1 << 3,
};

typedef struct tow_python_api {
    int32_t api_version;

    /* These five need the GIL, and return NULL or false with an exception set. */

    /* Whatever `towpath.asarray` takes. The array keeps the memory alive until `array_free`. */
    tow_array *(*array_from_object)(PyObject *object, tow_dtype dtype, unsigned flags);
    /* A `towpath.Array`. It takes the array over, even if it fails. */
    PyObject *(*array_to_object)(tow_array *array);
    /* Whatever `towpath.table` takes. The table keeps the memory alive until `table_free`. */
    tow_table *(*table_from_object)(PyObject *object);
    /* A `towpath.Table`. It takes the table over, even if it fails. */
    PyObject *(*table_to_object)(tow_table *table);
    /* True for TOW_OK. Otherwise raises TypeError, MemoryError or ValueError, with the message. */
    bool (*succeeded)(tow_status status, const tow_error *error);

    /* The library's functions, without their prefix. Any thread may call them, without the GIL. */
#define TOW_PYTHON_FUNCTION(name) __typeof__(&tow_##name) name
    TOW_PYTHON_FUNCTION(version);
    TOW_PYTHON_FUNCTION(threads_get);
    TOW_PYTHON_FUNCTION(threads_set);
    TOW_PYTHON_FUNCTION(array_new);
    TOW_PYTHON_FUNCTION(array_wrap);
    TOW_PYTHON_FUNCTION(array_copy);
    TOW_PYTHON_FUNCTION(array_free);
    TOW_PYTHON_FUNCTION(array_size);
    TOW_PYTHON_FUNCTION(array_from_dlpack);
    TOW_PYTHON_FUNCTION(array_from_legacy_dlpack);
    TOW_PYTHON_FUNCTION(array_to_dlpack);
    TOW_PYTHON_FUNCTION(array_to_legacy_dlpack);
    TOW_PYTHON_FUNCTION(table_from_batch);
    TOW_PYTHON_FUNCTION(table_from_stream);
    TOW_PYTHON_FUNCTION(table_from_device_batch);
    TOW_PYTHON_FUNCTION(table_from_device_stream);
    TOW_PYTHON_FUNCTION(table_free);
    TOW_PYTHON_FUNCTION(table_row_count);
    TOW_PYTHON_FUNCTION(table_column_count);
    TOW_PYTHON_FUNCTION(table_batch_count);
    TOW_PYTHON_FUNCTION(table_field);
    TOW_PYTHON_FUNCTION(table_to_schema);
    TOW_PYTHON_FUNCTION(table_to_batch);
    TOW_PYTHON_FUNCTION(table_to_stream);
    TOW_PYTHON_FUNCTION(table_to_device_batch);
    TOW_PYTHON_FUNCTION(table_to_device_stream);
    TOW_PYTHON_FUNCTION(table_to_array);
    TOW_PYTHON_FUNCTION(table_group_by);
    TOW_PYTHON_FUNCTION(table_join);
    /* Since version 2. */
    TOW_PYTHON_FUNCTION(array_map);
    TOW_PYTHON_FUNCTION(array_reduce);
    TOW_PYTHON_FUNCTION(array_scan);
#undef TOW_PYTHON_FUNCTION
} tow_python_api;

/* Imports towpath. The table lasts as long as the process. NULL, with ImportError set, if towpath
 * is missing or too old. */
static inline const tow_python_api *tow_python_import(void) {
    const tow_python_api *const api =
        (const tow_python_api *)PyCapsule_Import(TOW_PYTHON_CAPSULE, 0);
    if (api && api->api_version >= TOW_PYTHON_API_VERSION) return api;
    if (!api && !PyErr_ExceptionMatches(PyExc_AttributeError)) return NULL;
    PyErr_Format(PyExc_ImportError,
                 "this module needs version %d of towpath's C API, but the installed towpath has "
                 "version %d: upgrade towpath",
                 TOW_PYTHON_API_VERSION, api ? api->api_version : 0);
    return NULL;
}

#endif
