/* Arrow's methods on a Table or a Column. */
#include "table.h"

#include "arrow_capsules.h"
#include "errors.h"

static tow_status fill(tow_export source, tow_capsule_kind kind, tow_arrow_any *out,
                       tow_error *error) {
    const int64_t batch = tow_table_batch_count(source.table) > 0 ? 0 : TOW_EMPTY_BATCH;
    switch (kind) {
    case TOW_CAPSULE_SCHEMA: return tow_export_schema(source, &out->schema, error);
    case TOW_CAPSULE_ARRAY: return tow_export_batch(source, batch, &out->array, error);
    case TOW_CAPSULE_STREAM: return tow_export_stream(source, &out->stream, error);
    case TOW_CAPSULE_DEVICE_ARRAY:
        return tow_export_device_batch(source, batch, &out->device_array, error);
    default: return tow_export_device_stream(source, &out->device_stream, error);
    }
}

static PyObject *new_capsule(PyObject *self, tow_capsule_kind kind) {
    tow_arrow_any *contents;
    tow_error error;
    PyObject *capsule = tow_py_capsule_new(kind, &contents);
    if (capsule && !tow_py_succeeded(fill(tow_py_export_of(self), kind, contents, &error), &error))
        Py_CLEAR(capsule);
    return capsule;
}

/* The interface lets a producer ignore the types that are asked for, but not the fields. */
static bool check_request(PyObject *self, PyObject *request) {
    if (request == Py_None) return true;
    const struct ArrowSchema *const wanted =
        tow_py_capsule_peek(request, TOW_CAPSULE_SCHEMA, "requested_schema");
    if (!wanted) return false;
    const tow_export source = tow_py_export_of(self);
    const struct ArrowSchema *const own = tow_export_type(source);
    const bool has_fields =
        strcmp(own->format, "+s") == 0 || (wanted->format && strcmp(wanted->format, "+s") == 0);
    if (!has_fields || wanted->n_children == own->n_children) return true;
    return TOW_PY_REFUSE("requested_schema has %lld fields, but the data has %lld",
                         (long long)wanted->n_children, (long long)own->n_children);
}

/* Only the device methods take other keywords, and those must be None. */
static bool check_keyword(tow_capsule_kind kind, PyObject *name, PyObject *value) {
    const bool takes_any = kind == TOW_CAPSULE_DEVICE_ARRAY || kind == TOW_CAPSULE_DEVICE_STREAM;
    if (takes_any && value == Py_None) return true;
    return PyErr_Format(takes_any ? PyExc_NotImplementedError : PyExc_TypeError,
                        "%s() does not support the keyword argument %R",
                        tow_py_capsule_method(kind), name);
}

static bool check_arguments(PyObject *self, tow_capsule_kind kind, PyObject *args,
                            PyObject *keywords) {
    PyObject *request = NULL, *name, *value;
    if (!PyArg_UnpackTuple(args, tow_py_capsule_method(kind), 0, 1, &request)) return false;
    for (Py_ssize_t next = 0; keywords && PyDict_Next(keywords, &next, &name, &value);) {
        if (PyUnicode_CompareWithASCIIString(name, "requested_schema") != 0) {
            if (!check_keyword(kind, name, value)) return false;
        } else if (request) {
            return PyErr_Format(PyExc_TypeError, "%s() got requested_schema twice",
                                tow_py_capsule_method(kind));
        } else {
            request = value;
        }
    }
    return !request || check_request(self, request);
}

static PyObject *export(PyObject *self, tow_capsule_kind kind, PyObject *args, PyObject *keywords) {
    if (!check_arguments(self, kind, args, keywords)) return NULL;
    PyObject *const data = new_capsule(self, kind);
    if (!data || kind == TOW_CAPSULE_STREAM || kind == TOW_CAPSULE_DEVICE_STREAM) return data;
    return Py_BuildValue("NN", new_capsule(self, TOW_CAPSULE_SCHEMA), data);
}

PyObject *tow_py_export_schema(PyObject *self, PyObject *Py_UNUSED(none)) {
    return new_capsule(self, TOW_CAPSULE_SCHEMA);
}

PyObject *tow_py_export_stream(PyObject *self, PyObject *args, PyObject *keywords) {
    return export(self, TOW_CAPSULE_STREAM, args, keywords);
}

PyObject *tow_py_export_device_stream(PyObject *self, PyObject *args, PyObject *keywords) {
    return export(self, TOW_CAPSULE_DEVICE_STREAM, args, keywords);
}

static PyObject *export_array(PyObject *self, PyObject *args, PyObject *keywords) {
    return export(self, TOW_CAPSULE_ARRAY, args, keywords);
}

static PyObject *export_device_array(PyObject *self, PyObject *args, PyObject *keywords) {
    return export(self, TOW_CAPSULE_DEVICE_ARRAY, args, keywords);
}

/* Some consumers choose an array over a stream whenever the method exists. */
static PyObject *bind(PyObject *self, PyMethodDef *method) {
    const long long batches = tow_table_batch_count(tow_py_export_of(self).table);
    if (batches <= 1) return PyCFunction_New(method, self);
    return PyErr_Format(PyExc_AttributeError,
                        "a table of %lld batches has no %s: read it as a stream", batches,
                        method->ml_name);
}

PyObject *tow_py_get_array_method(PyObject *self, void *Py_UNUSED(none)) {
    static PyMethodDef method = {
        "__arrow_c_array__", TOW_PY_WITH_KEYWORDS(export_array),
        "__arrow_c_array__($self, /, requested_schema=None)\n--\n\n"
        "The schema and the batch, in capsules. Nothing is copied or cast."};
    return bind(self, &method);
}

PyObject *tow_py_get_device_array_method(PyObject *self, void *Py_UNUSED(none)) {
    static PyMethodDef method = {
        "__arrow_c_device_array__", TOW_PY_WITH_KEYWORDS(export_device_array),
        "__arrow_c_device_array__($self, /, requested_schema=None, **kwargs)\n--\n\n"
        "The schema and the batch on any device, in capsules. Nothing is copied or cast."};
    return bind(self, &method);
}
