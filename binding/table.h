/* `Table`, and `Column`, which shows a table of one column without the struct around it. */
#ifndef TOW_BINDING_TABLE_H
#define TOW_BINDING_TABLE_H

#include "binding.h"

#include "interop/table.h"
#include "python_calls.h"

/* These take the table over, even if they fail. A column's table has exactly one. */
PyObject *tow_py_table_new(tow_table *table);
PyObject *tow_py_column_new(tow_table *table);

/* NULL, with no exception, if it is not a Table. */
const tow_table *tow_py_table_of(PyObject *object);

/* Whether it has one of Arrow's four methods for data: 1, 0, or -1 with an exception set. */
int tow_py_has_arrow_data(PyObject *object);

/* A Table of anything that has one of Arrow's methods. */
PyObject *tow_py_table_import(PyObject *object, bool as_column);

/* The rest is for the files that make up the two types. */

/* What a Table or a Column exports. The table is NULL for any other object. */
tow_export tow_py_export_of(PyObject *object);

/* Arrow's methods. Those for arrays are attributes, which a table of several batches lacks. */
PyObject *tow_py_export_schema(PyObject *self, PyObject *none);
PyObject *tow_py_export_stream(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *tow_py_export_device_stream(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *tow_py_get_array_method(PyObject *self, void *none);
PyObject *tow_py_get_device_array_method(PyObject *self, void *none);

/* What the schema says, as `_engine.pyi` describes it. */
PyObject *tow_py_table_names(PyObject *self, void *none);
PyObject *tow_py_table_metadata(PyObject *self, PyObject *none);
PyObject *tow_py_table_fields(PyObject *self, PyObject *none);

#endif
