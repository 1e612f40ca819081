/* Arrays by Arrow's PyCapsule interface, and tables as arrays. */
#include "protocols.h"

#include "arrow_capsules.h"
#include "errors.h"
#include "interop/numbers.h"
#include "invocation.h"
#include "table.h"

/* NULL with no exception set, and the obstacle named, if the memory cannot be shared. */
static PyObject *share_column(const tow_table *table, const char **obstacle) {
    tow_call call;
    tow_error error;
    tow_array *array = NULL;
    tow_call_init(&call);
    const tow_status status =
        tow_call_finish(&call, tow_numbers_share(&call, table, 0, &array, obstacle), &error);
    return tow_py_succeeded(status, &error) && array ? tow_py_array_new(array, NULL) : NULL;
}

static PyObject *copy_table(const tow_table *table, bool is_column, const char *reason,
                            tow_py_reading *reading) {
    if (!tow_py_allow_copy(reading->request.copy, "%s", reason)) return NULL;
    tow_invocation invocation;
    tow_array *array;
    tow_py_begin(&invocation);
    const tow_status status = (is_column ? tow_numbers_copy : tow_numbers_stack_table)(
        &invocation.call, table, reading->request.dtype, &array);
    reading->copied = true;
    return tow_py_end(&invocation, status) ? tow_py_array_new(array, NULL) : NULL;
}

static PyObject *read_column(const tow_table *table, tow_py_reading *reading) {
    const char *obstacle = NULL;
    PyObject *const shared = share_column(table, &obstacle);
    return shared || !obstacle ? shared : copy_table(table, true, obstacle, reading);
}

static PyObject *read_table(const tow_table *table, tow_py_reading *reading) {
    const char *obstacle = "a table's columns lie apart, and must be put side by side";
    PyObject *column = tow_table_column_count(table) == 1 ? share_column(table, &obstacle) : NULL;
    if (column && tow_py_array_of(column)->ndim == 1) {
        PyObject *const key = Py_BuildValue("OO", Py_Ellipsis, Py_None);
        Py_SETREF(column, key ? tow_py_array_subscript(column, key) : NULL);
        Py_XDECREF(key);
        return column;
    }
    Py_XDECREF(column);
    /* Of a column that is not numbers, stacking says the same and gives its name. */
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
    PyErr_Clear();
    return copy_table(table, false, obstacle, reading);
}

/* A struct is a table, and has two dimensions. */
PyObject *tow_py_read_arrow(PyObject *object, tow_py_reading *reading) {
    if (tow_py_has_arrow_data(object) <= 0) return NULL;
    reading->answered = true;
    if (tow_py_table_of(object)) return read_table(tow_py_table_of(object), reading);
    PyObject *imported = tow_py_table_import(object, true);
    if (!imported) return NULL;
    const tow_table *const table = tow_py_table_of(imported);
    PyObject *array = NULL;
    if (strcmp(tow_table_field(table, 0)->format, "+s") != 0) {
        array = read_column(table, reading);
    } else {
        Py_SETREF(imported, tow_py_column_new(tow_table_retain(table)));
        if (imported) Py_SETREF(imported, tow_py_table_import(imported, false));
        if (imported) array = read_table(tow_py_table_of(imported), reading);
    }
    Py_XDECREF(imported);
    return array;
}

static PyObject *to_column(PyObject *self) {
    const tow_py_view *const view = (tow_py_view *)self;
    if (view->stream != TOW_NO_STREAM && !tow_py_card_of(tow_py_array_of(self)))
        return TOW_PY_REFUSE("the data may still be being written on a stream, for which Arrow "
                             "needs an event that towpath cannot record: use DLPack");
    const bool is_packed_in_place = view->array->dtype == TOW_BOOL && view->array->ndim == 1;
    tow_py_request request = TOW_PY_AS_IT_IS;
    request.traits = is_packed_in_place ? 0 : TOW_C_ORDER | TOW_ALIGNED;
    PyObject *const fitted = tow_py_asarray(self, request);
    tow_array *const lent = fitted ? tow_py_array_lend(fitted) : NULL;
    Py_XDECREF(fitted);
    if (!lent) return NULL;
    tow_invocation invocation;
    tow_table *table;
    tow_py_begin(&invocation);
    const bool made = tow_py_end(&invocation, tow_numbers_to_table(&invocation.call, lent, &table));
    tow_array_free(lent);
    return made ? tow_py_column_new(table) : NULL;
}

static PyObject *export_by(PyObject *self, const char *name, PyObject *args, PyObject *keywords) {
    PyObject *const column = to_column(self);
    PyObject *const method = column ? PyObject_GetAttrString(column, name) : NULL;
    PyObject *const capsules = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(column);
    return capsules;
}

PyObject *tow_py_export_arrow(PyObject *self, PyObject *args, PyObject *keywords) {
    return tow_py_view_require_host(self) ? export_by(self, "__arrow_c_array__", args, keywords)
                                          : NULL;
}

PyObject *tow_py_export_arrow_device(PyObject *self, PyObject *args, PyObject *keywords) {
    return export_by(self, "__arrow_c_device_array__", args, keywords);
}

PyObject *tow_py_export_arrow_schema(PyObject *self, PyObject *Py_UNUSED(none)) {
    tow_arrow_any *contents;
    tow_error error;
    PyObject *capsule = tow_py_capsule_new(TOW_CAPSULE_SCHEMA, &contents);
    if (capsule &&
        !tow_py_succeeded(tow_numbers_schema(tow_py_array_of(self), &contents->schema, &error),
                          &error))
        Py_CLEAR(capsule);
    return capsule;
}
