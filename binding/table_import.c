/* Makes a Table of any object with Arrow's methods. What a capsule holds is moved out of it while
 * the GIL is held, so that two threads cannot both consume one. */
#include "table.h"

#include "arrow_capsules.h"
#include "errors.h"
#include "interop/table_build.h"
#include "invocation.h"
#include "lending.h"
#include "python_calls.h"

static tow_py_name method_names[TOW_CAPSULE_DEVICE_STREAM + 1];

typedef struct method {
    tow_capsule_kind kind;
    PyObject *bound; /* A new reference, or NULL. */
} method;

/* Like the next, it gives 1, 0, or -1 with an exception set. */
static int find(PyObject *object, tow_capsule_kind kind, method *found) {
    found->kind = kind;
    found->bound = tow_py_find(object, &method_names[kind]);
    if (found->bound) return 1;
    return PyErr_Occurred() ? -1 : 0;
}

static int find_data(PyObject *object, bool on_device, method *found) {
    const int status =
        find(object, on_device ? TOW_CAPSULE_DEVICE_STREAM : TOW_CAPSULE_STREAM, found);
    if (status != 0) return status;
    return find(object, on_device ? TOW_CAPSULE_DEVICE_ARRAY : TOW_CAPSULE_ARRAY, found);
}

static int find_any_data(PyObject *object, method *found) {
    const int status = find_data(object, false, found);
    return status != 0 ? status : find_data(object, true, found);
}

int tow_py_has_arrow_data(PyObject *object) {
    method found;
    const int status = find_any_data(object, &found);
    Py_XDECREF(found.bound);
    return status;
}

static PyObject *call_once(method *found) {
    PyObject *const result = PyObject_CallNoArgs(found->bound);
    Py_CLEAR(found->bound);
    return result;
}

/* Takes the pending exception, as an object that holds its traceback. */
static PyObject *catch_exception(void) {
    tow_py_pending caught = tow_py_pending_save();
    PyErr_NormalizeException(&caught.type, &caught.value, &caught.traceback);
    if (caught.traceback) PyException_SetTraceback(caught.value, caught.traceback);
    Py_XDECREF(caught.type);
    Py_XDECREF(caught.traceback);
    return caught.value;
}

/* A producer whose memory is on a device may have the host's methods too, which then raise. This
 * runs as an `except` block would, so a second failure shows the first as its context. */
static PyObject *try_device(PyObject *object, method *found) {
    PyObject *const outer = PyErr_GetHandledException(), *const failure = catch_exception();
    PyErr_SetHandledException(failure);
    const int status = find_data(object, true, found);
    PyObject *const result = status > 0 ? call_once(found) : NULL;
    PyErr_SetHandledException(outer ? outer : Py_None);
    if (status == 0) PyErr_SetObject((PyObject *)Py_TYPE(failure), failure);
    Py_XDECREF(outer);
    Py_DECREF(failure);
    return result;
}

/* Calls the best method, and says which it was. */
static PyObject *ask(PyObject *object, tow_capsule_kind *kind) {
    method found;
    int status = find_any_data(object, &found);
    if (status == 0) status = find(object, TOW_CAPSULE_SCHEMA, &found);
    if (status == 0)
        PyErr_Format(PyExc_TypeError,
                     "cannot make a table of a %s: it has no __arrow_c_stream__, __arrow_c_array__ "
                     "or other method of Arrow's PyCapsule interface",
                     Py_TYPE(object)->tp_name);
    if (status <= 0) return NULL;
    PyObject *result = call_once(&found);
    const bool on_host = found.kind == TOW_CAPSULE_STREAM || found.kind == TOW_CAPSULE_ARRAY;
    if (!result && on_host && PyErr_ExceptionMatches(PyExc_Exception))
        result = try_device(object, &found);
    *kind = found.kind;
    return result;
}

/* What a method gave, moved out of its capsules. */
typedef struct delivery {
    tow_capsule_kind kind;
    tow_arrow_any main;
    struct ArrowSchema schema; /* Of an array. */
} delivery;

static bool unpack(PyObject *result, delivery *out) {
    const char *const source = tow_py_capsule_method(out->kind);
    void *schema = NULL;
    if (out->kind == TOW_CAPSULE_ARRAY || out->kind == TOW_CAPSULE_DEVICE_ARRAY) {
        if (!PyTuple_Check(result) || PyTuple_GET_SIZE(result) != 2)
            return PyErr_Format(PyExc_TypeError,
                                "expected a tuple of two capsules from %s, not %.80R", source,
                                result);
        schema = tow_py_capsule_peek(PyTuple_GET_ITEM(result, 0), TOW_CAPSULE_SCHEMA, source);
        if (!schema) return false;
        result = PyTuple_GET_ITEM(result, 1);
    }
    void *const contents = tow_py_capsule_peek(result, out->kind, source);
    if (!contents) return false;
    if (schema) out->schema = tow_py_capsule_take(schema, TOW_CAPSULE_SCHEMA).schema;
    out->main = tow_py_capsule_take(contents, out->kind);
    return true;
}

static tow_status consume(tow_call *call, delivery *given, tow_import_options options,
                          tow_table **out) {
    tow_arrow_any *const any = &given->main;
    struct ArrowDeviceArray on_cpu = {.device_type = ARROW_DEVICE_CPU};
    switch (given->kind) {
    case TOW_CAPSULE_SCHEMA:
        options.schema_only = true;
        return tow_table_import_batch(call, &any->schema, &on_cpu, options, out);
    case TOW_CAPSULE_ARRAY:
        on_cpu = tow_arrow_on_cpu(&any->array);
        return tow_table_import_batch(call, &given->schema, &on_cpu, options, out);
    case TOW_CAPSULE_DEVICE_ARRAY:
        return tow_table_import_batch(call, &given->schema, &any->device_array, options, out);
    case TOW_CAPSULE_STREAM: return tow_table_import_stream(call, &any->stream, options, out);
    default: return tow_table_import_device_stream(call, &any->device_stream, options, out);
    }
}

/* Producers' callbacks run between these two calls. They must not see what a signal's handler has
 * raised, which is why it waits here. */
typedef struct importing {
    tow_invocation invocation;
    tow_caller caller; /* The invocation's own. */
    tow_py_pending raised;
} importing;

static bool is_interrupted(void *context) {
    importing *const self = context;
    if (!self->caller.interrupted(self->caller.context)) return false;
    PyEval_RestoreThread(self->invocation.suspended);
    self->raised = tow_py_pending_save();
    tow_py_release_gil(&self->invocation);
    return true;
}

static PyObject *import_delivery(delivery *given, tow_import_options options) {
    importing self = {0};
    tow_call *const call = &self.invocation.call;
    tow_table *table = NULL;
    tow_py_begin(&self.invocation);
    self.caller = call->caller;
    call->caller.interrupted = is_interrupted;
    call->caller.context = &self;
    if (tow_py_end(&self.invocation, consume(call, given, options, &table)))
        return tow_py_table_new(table);
    if (self.raised.type) tow_py_pending_restore(self.raised);
    return NULL;
}

static PyObject *import_object(PyObject *object, tow_import_options options) {
    if (tow_py_table_of(object) && !options.as_column && !options.schema_only && !options.keep)
        return Py_NewRef(object);
    options.trusted |= tow_py_export_of(object).table != NULL;
    delivery given;
    PyObject *const result = ask(object, &given.kind);
    if (!result) return NULL;
    PyObject *const table = unpack(result, &given) ? import_delivery(&given, options) : NULL;
    const tow_py_pending pending = tow_py_pending_save();
    Py_DECREF(result);
    tow_py_pending_restore(pending);
    return table;
}

PyObject *tow_py_table_import(PyObject *object, bool as_column) {
    return import_object(object, (tow_import_options){.as_column = as_column});
}

static PyObject *import_table(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    static char *names[] = {"obj", "as_column", "trusted", "schema_only", "keep", NULL};
    PyObject *object, *keep = Py_None;
    int as_column = 0, trusted = 0, schema_only = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$pppO:import_table", names, &object,
                                     &as_column, &trusted, &schema_only, &keep))
        return NULL;
    tow_buffer *const loan = keep == Py_None ? NULL : tow_py_lend(keep);
    if (keep != Py_None && !loan) return NULL;
    PyObject *const table =
        import_object(object, (tow_import_options){as_column, trusted, schema_only, loan});
    tow_buffer_release(loan);
    return table;
}

int tow_py_add_table_import(PyObject *module) {
    static PyMethodDef functions[] = {{"import_table", TOW_PY_WITH_KEYWORDS(import_table), NULL},
                                      {0}};
    for (tow_capsule_kind kind = 0; kind <= TOW_CAPSULE_DEVICE_STREAM; kind++)
        method_names[kind].text = tow_py_capsule_method(kind);
    return PyModule_AddFunctions(module, functions);
}
