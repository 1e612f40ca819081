/* What the files of the `towpath._engine` module share. `_engine.pyi` documents its functions. */
#ifndef TOW_BINDING_BINDING_H
#define TOW_BINDING_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdbool.h>

#include "memory/buffer.h"

/* Each adds its part to the module, and returns -1 with an exception set on failure. */
int tow_py_add_allocator(PyObject *module);
int tow_py_add_array(PyObject *module);
int tow_py_add_array_views(PyObject *module);
int tow_py_add_array_writes(PyObject *module);
int tow_py_add_asarray(PyObject *module);
int tow_py_add_buffer(PyObject *module);
int tow_py_add_c_api(PyObject *module);
int tow_py_add_card_arrays(PyObject *module);
int tow_py_add_cards(PyObject *module);
int tow_py_add_copy_rule(PyObject *module);
int tow_py_add_csv_read(PyObject *module);
int tow_py_add_csv_write(PyObject *module);
int tow_py_add_devices(PyObject *module);
int tow_py_add_dispatcher(PyObject *module);
int tow_py_add_dlpack(PyObject *module);
int tow_py_add_dtypes(PyObject *module);
int tow_py_add_element_ops(PyObject *module);
int tow_py_add_errors(PyObject *module);
int tow_py_add_group_ops(PyObject *module);
int tow_py_add_group_scan_ops(PyObject *module);
int tow_py_add_invocation(PyObject *module);
int tow_py_add_lending(PyObject *module);
int tow_py_add_limit(PyObject *module);
int tow_py_add_lists(PyObject *module);
int tow_py_add_ndarray(PyObject *module);
int tow_py_add_numpy_loops(PyObject *module);
int tow_py_add_numpy_sorts(PyObject *module);
int tow_py_add_object_pool(PyObject *module);
int tow_py_add_objects(PyObject *module);
int tow_py_add_observing(PyObject *module);
int tow_py_add_promotion(PyObject *module);
int tow_py_add_reshape_ops(PyObject *module);
int tow_py_add_row_ops(PyObject *module);
int tow_py_add_row_plan(PyObject *module);
int tow_py_add_segment_ops(PyObject *module);
int tow_py_add_spillable(PyObject *module);
int tow_py_add_stack_ops(PyObject *module);
int tow_py_add_statistics_ops(PyObject *module);
int tow_py_add_table(PyObject *module);
int tow_py_add_table_import(PyObject *module);
int tow_py_add_take_ops(PyObject *module);
int tow_py_add_text_cast_ops(PyObject *module);
int tow_py_add_text_ops(PyObject *module);
int tow_py_add_through_numpy(PyObject *module);
int tow_py_add_time_ops(PyObject *module);
int tow_py_add_ufunc(PyObject *module);
int tow_py_add_window_ops(PyObject *module);

#endif
