#include "table.h"

#include <stddef.h>

#include "arrow_capsules.h"
#include "devices.h"
#include "errors.h"
#include "invocation.h"

typedef struct table_object {
    PyObject_HEAD
    tow_table *table;
    PyObject *weak_references;
} table_object;

static const tow_table *table_in(PyObject *self) {
    return ((table_object *)self)->table;
}

static void free_table(void *table) {
    tow_table_free(table);
}

static void table_dealloc(PyObject *object) {
    table_object *const self = (table_object *)object;
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    tow_py_let_go(free_table, self->table);
    Py_TYPE(object)->tp_free(object);
}

static Py_ssize_t table_length(PyObject *self) {
    return tow_table_row_count(table_in(self));
}

static PyObject *get_row_count(PyObject *self, void *Py_UNUSED(none)) {
    return PyLong_FromLongLong(tow_table_row_count(table_in(self)));
}

static PyObject *get_column_count(PyObject *self, void *Py_UNUSED(none)) {
    return PyLong_FromLongLong(tow_table_column_count(table_in(self)));
}

static PyObject *get_batch_count(PyObject *self, void *Py_UNUSED(none)) {
    return PyLong_FromLongLong(tow_table_batch_count(table_in(self)));
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(none)) {
    return Py_BuildValue("NN", get_row_count(self, NULL), get_column_count(self, NULL));
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(none)) {
    return tow_py_device_name(tow_table_device(table_in(self)));
}

static PyObject *table_repr(PyObject *self) {
    enum { MOST_NAMES = 10 };
    PyObject *const names = tow_py_table_names(self, NULL);
    PyObject *const shown = names ? PyList_GetSlice(names, 0, MOST_NAMES) : NULL;
    PyObject *const device = shown ? get_device(self, NULL) : NULL;
    PyObject *text = NULL;
    if (device)
        text =
            PyUnicode_FromFormat("<%s shape=(%zd, %zd) columns=%R%s device=%R>",
                                 Py_TYPE(self)->tp_name, table_length(self), PyList_GET_SIZE(names),
                                 shown, PyList_GET_SIZE(names) > MOST_NAMES ? "..." : "", device);
    Py_XDECREF(device);
    Py_XDECREF(shown);
    Py_XDECREF(names);
    return text;
}

static PyObject *table_column(PyObject *self, PyObject *number) {
    const Py_ssize_t index = PyNumber_AsSsize_t(number, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred()) return NULL;
    if (!tow_table_field(table_in(self), index))
        return PyErr_Format(PyExc_IndexError, "the table has no column %zd", index);
    tow_table *column;
    tow_error error;
    if (!tow_py_succeeded(tow_table_select(table_in(self), index, &column, &error), &error))
        return NULL;
    return tow_py_column_new(column);
}

static PyObject *table_copy(PyObject *self, PyObject *Py_UNUSED(none)) {
    tow_invocation invocation;
    tow_table *copy;
    tow_py_begin(&invocation);
    if (!tow_py_end(&invocation, tow_table_copy(&invocation.call, table_in(self), &copy)))
        return NULL;
    return tow_py_table_new(copy);
}

/* A Column has the tail of each list: what is Arrow's. */
enum { TABLE_METHODS = 4, TABLE_ATTRIBUTES = 6 };

static PyMethodDef methods[] = {
    {"_column", table_column, METH_O, NULL},
    {"_copy", table_copy, METH_NOARGS, NULL},
    {"_fields", tow_py_table_fields, METH_NOARGS, NULL},
    {"_metadata", tow_py_table_metadata, METH_NOARGS, NULL},
    [TABLE_METHODS] = {"__arrow_c_schema__", tow_py_export_schema, METH_NOARGS,
                       "__arrow_c_schema__($self, /)\n--\n\nThe schema, in a capsule."},
    {"__arrow_c_stream__", TOW_PY_WITH_KEYWORDS(tow_py_export_stream),
     "__arrow_c_stream__($self, /, requested_schema=None)\n--\n\n"
     "A new stream of the batches, in a capsule. Nothing is copied or cast."},
    {"__arrow_c_device_stream__", TOW_PY_WITH_KEYWORDS(tow_py_export_device_stream),
     "__arrow_c_device_stream__($self, /, requested_schema=None, **kwargs)\n--\n\n"
     "A new stream of the batches on any device, in a capsule. Nothing is copied or cast."},
    {0},
};

static PyGetSetDef attributes[] = {
    {"num_rows", get_row_count, NULL, "The number of rows.", NULL},
    {"num_columns", get_column_count, NULL, "The number of columns.", NULL},
    {"column_names", tow_py_table_names, NULL, "A list of the columns' names.", NULL},
    {"shape", get_shape, NULL, "The numbers of rows and of columns.", NULL},
    {"device", get_device, NULL, "Where the memory is, such as 'cpu' or 'cuda:1'.", NULL},
    {"_batch_count", get_batch_count, NULL, NULL, NULL},
    [TABLE_ATTRIBUTES] = {"__arrow_c_array__", tow_py_get_array_method, NULL,
                          "Arrow's method for one batch. A table of several lacks it.", NULL},
    {"__arrow_c_device_array__", tow_py_get_device_array_method, NULL,
     "Arrow's method for one batch on any device. A table of several lacks it.", NULL},
    {0},
};

static PySequenceMethods sized = {.sq_length = table_length};

static PyTypeObject table_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.Table",
    /* clang-format on */
    .tp_doc =
        "Columns of any Arrow type, in memory that is shared with their producer.\n\n"
        "Make one with `towpath.table`. It never changes, and any library that reads Arrow's\n"
        "PyCapsule interface can read it any number of times without a copy.",
    .tp_basicsize = sizeof(table_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_weaklistoffset = offsetof(table_object, weak_references),
    .tp_dealloc = table_dealloc,
    .tp_repr = table_repr,
    .tp_as_sequence = &sized,
    .tp_methods = methods,
    .tp_getset = attributes,
};

static PyTypeObject column_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Column",
    /* clang-format on */
    .tp_doc = "One column of a table, for a library that reads Arrow's PyCapsule interface.",
    .tp_basicsize = sizeof(table_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = table_dealloc,
    .tp_repr = table_repr,
    .tp_as_sequence = &sized,
    .tp_methods = methods + TABLE_METHODS,
    .tp_getset = attributes + TABLE_ATTRIBUTES,
};

static PyObject *wrap(PyTypeObject *type, tow_table *table) {
    table_object *const self = PyObject_New(table_object, type);
    if (!self) {
        tow_py_let_go(free_table, table);
        return NULL;
    }
    self->table = table;
    self->weak_references = NULL;
    return (PyObject *)self;
}

PyObject *tow_py_table_new(tow_table *table) {
    return wrap(&table_type, table);
}

PyObject *tow_py_column_new(tow_table *table) {
    return wrap(&column_type, table);
}

const tow_table *tow_py_table_of(PyObject *object) {
    return Py_IS_TYPE(object, &table_type) ? table_in(object) : NULL;
}

tow_export tow_py_export_of(PyObject *object) {
    const bool is_column = Py_IS_TYPE(object, &column_type);
    return (tow_export){is_column ? table_in(object) : tow_py_table_of(object), is_column};
}

int tow_py_add_table(PyObject *module) {
    if (PyModule_AddType(module, &table_type) < 0) return -1;
    return PyModule_AddType(module, &column_type);
}
