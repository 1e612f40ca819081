/* A table's schema as Python objects. */
#include "table.h"

#include "base/integer.h"
#include "interop/arrow_build.h"
#include "interop/arrow_format.h"

/* Names and zones are the producer's, and may not be UTF-8. */
static PyObject *decode(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static const struct ArrowSchema *schema_of(PyObject *self) {
    return tow_table_schema(tow_py_export_of(self).table);
}

PyObject *tow_py_table_names(PyObject *self, void *Py_UNUSED(none)) {
    const struct ArrowSchema *const schema = schema_of(self);
    PyObject *names = PyList_New(schema->n_children);
    for (int64_t i = 0; names && i < schema->n_children; i++) {
        PyObject *const name = decode(schema->children[i]->name);
        if (!name || PyList_SetItem(names, i, name) < 0) Py_CLEAR(names);
    }
    return names;
}

PyObject *tow_py_table_metadata(PyObject *self, PyObject *Py_UNUSED(none)) {
    tow_metadata_reader reader = tow_metadata_open(schema_of(self)->metadata);
    PyObject *metadata = PyDict_New();
    for (tow_metadata_text key, value; metadata && tow_metadata_next(&reader, &key, &value);) {
        PyObject *const pair = Py_BuildValue("y#y#", key.bytes, (Py_ssize_t)key.size, value.bytes,
                                             (Py_ssize_t)value.size);
        if (!pair ||
            PyDict_SetItem(metadata, PyTuple_GET_ITEM(pair, 0), PyTuple_GET_ITEM(pair, 1)) < 0)
            Py_CLEAR(metadata);
        Py_XDECREF(pair);
    }
    return metadata;
}

/* The way from a batch down to one level of a column. */
typedef struct path {
    const tow_table *table;
    int64_t parts[TOW_MAX_NESTING];
} path;

/* -1 if a batch on a device has not counted them. */
static int64_t count_nulls(const path *way, int depth) {
    int64_t total = 0;
    for (int64_t i = 0; i < tow_table_batch_count(way->table); i++) {
        const struct ArrowArray *array = &tow_table_batch(way->table, i)->array;
        for (int level = 0; level < depth; level++) array = TOW_PART(array, way->parts[level]);
        if (array->null_count < 0) return -1;
        if (!tow_add(total, array->null_count, &total)) return INT64_MAX;
    }
    return total;
}

/* NOLINTBEGIN(misc-no-recursion): no schema that has been checked is deep. */

static PyObject *describe_children(const struct ArrowSchema *field, path *way, int depth);

static PyObject *describe_part(const struct ArrowSchema *parent, int64_t part, path *way,
                               int depth) {
    const struct ArrowSchema *const field = TOW_PART(parent, part);
    way->parts[depth++] = part;
    PyObject *const children = describe_children(field, way, depth);
    if (!children) return NULL;
    PyObject *const dictionary = field->dictionary
                                     ? describe_part(field, field->n_children, way, depth)
                                     : Py_NewRef(Py_None);
    return Py_BuildValue("NNLLNN", decode(field->name), decode(field->format),
                         (long long)field->flags, (long long)count_nulls(way, depth), children,
                         dictionary);
}

static PyObject *describe_children(const struct ArrowSchema *field, path *way, int depth) {
    PyObject *children = PyTuple_New(field->n_children);
    for (int64_t i = 0; children && i < field->n_children; i++) {
        PyObject *const child = describe_part(field, i, way, depth);
        if (!child || PyTuple_SetItem(children, i, child) < 0) Py_CLEAR(children);
    }
    return children;
}

/* NOLINTEND(misc-no-recursion) */

PyObject *tow_py_table_fields(PyObject *self, PyObject *Py_UNUSED(none)) {
    path way = {.table = tow_py_table_of(self)};
    return describe_children(schema_of(self), &way, 0);
}
