/* Moves Arrow structures out of another library's capsules and into its own, and describes them.
 *
 * The place that a structure left is poisoned, so a producer that relies on its address is seen. */
#include "reference/reference.h"

static const char schema_name[] = "arrow_schema", array_name[] = "arrow_array",
                  device_array_name[] = "arrow_device_array", stream_name[] = "arrow_array_stream";

/* Releases what a capsule holds. Returns whether the callback marked it as released. */
static bool release(PyObject *capsule) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    const char *const name = PyCapsule_GetName(capsule);
    void *const structure = PyCapsule_GetPointer(capsule, name);
    bool marked;
    if (name == schema_name) {
        struct ArrowSchema *const schema = structure;
        if (schema->release) schema->release(schema);
        marked = !schema->release;
        schema->release = NULL;
    } else {
        struct ArrowArray *const array = structure;
        if (array->release) array->release(array);
        marked = !array->release;
        array->release = NULL;
    }
    PyErr_Restore(type, value, traceback);
    return marked;
}

static void destroy_capsule(PyObject *capsule) {
    release(capsule);
}

PyObject *tow_ref_schema_capsule(struct ArrowSchema **schema) {
    *schema = tow_ref_keep(sizeof **schema);
    return PyCapsule_New(*schema, schema_name, destroy_capsule);
}

PyObject *tow_ref_array_capsule(struct ArrowArray **array, bool on_device) {
    struct ArrowDeviceArray *const whole = tow_ref_keep(sizeof *whole);
    whole->device_type = ARROW_DEVICE_CPU;
    whole->device_id = -1;
    *array = &whole->array;
    return PyCapsule_New(whole, on_device ? device_array_name : array_name, destroy_capsule);
}

static PyObject *release_arrow(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (!PyCapsule_CheckExact(capsule) || PyCapsule_GetDestructor(capsule) != destroy_capsule)
        return PyErr_Format(PyExc_TypeError, "expected one of the reference's capsules");
    return PyBool_FromLong(release(capsule));
}

static void *open_capsule(PyObject *capsule, const char *name) {
    if (PyCapsule_IsValid(capsule, name)) return PyCapsule_GetPointer(capsule, name);
    char message[64];
    snprintf(message, sizeof message, "the export is no capsule named %s", name);
    return tow_ref_malformed(message);
}

static void move(void *to, void *from, size_t size) {
    memcpy(to, from, size);
    memset(from, TOW_REF_POISON, size);
}

/* Gives the schema, a list of the array, and its device's type, number and event. */
static PyObject *take_array(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *their_schema, *their_array;
    int on_device;
    if (!PyArg_ParseTuple(args, "OOp", &their_schema, &their_array, &on_device)) return NULL;
    struct ArrowSchema *const schema = open_capsule(their_schema, schema_name);
    if (!schema) return NULL;
    struct ArrowArray *const array =
        open_capsule(their_array, on_device ? device_array_name : array_name);
    if (!array) return NULL;
    if (!schema->release || !array->release) return tow_ref_malformed("the export is released");
    const struct ArrowDeviceArray on_cpu = {.device_type = ARROW_DEVICE_CPU};
    const struct ArrowDeviceArray *const where =
        on_device ? (struct ArrowDeviceArray *)array : &on_cpu;

    struct ArrowSchema *own_schema;
    struct ArrowArray *own_array;
    PyObject *const taken = Py_BuildValue(
        "N[N](iLN)", tow_ref_schema_capsule(&own_schema), tow_ref_array_capsule(&own_array, false),
        where->device_type, (long long)where->device_id, PyLong_FromVoidPtr(where->sync_event));
    if (!taken) return NULL;
    move(own_schema, schema, sizeof *schema);
    move(own_array, array, sizeof *array);
    schema->release = NULL;
    array->release = NULL;
    return taken;
}

/* ---- Streams. Their callbacks run without the GIL, which the producer's threads may need. */

static PyObject *stream_error(struct ArrowArrayStream *stream, int code) {
    const char *const message = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "error %d: %s", code, message ? message : "no message");
}

static PyObject *read_batches(struct ArrowArrayStream *stream) {
    PyObject *batches = PyList_New(0);
    for (bool more = true; batches && more;) {
        struct ArrowArray *array;
        PyObject *const capsule = tow_ref_array_capsule(&array, false);
        PyThreadState *const suspended = PyEval_SaveThread();
        const int code = capsule ? stream->get_next(stream, array) : 0;
        PyEval_RestoreThread(suspended);
        if (code) {
            array->release = NULL;
            stream_error(stream, code);
        }
        more = array->release;
        if (!capsule || code || (more && PyList_Append(batches, capsule) < 0)) Py_CLEAR(batches);
        Py_XDECREF(capsule);
    }
    return batches;
}

static PyObject *read_stream(struct ArrowArrayStream *stream) {
    if (!stream->get_schema || !stream->get_next || !stream->get_last_error)
        return tow_ref_malformed("a callback of the stream is NULL");
    struct ArrowSchema *schema;
    PyObject *const capsule = tow_ref_schema_capsule(&schema);
    if (!capsule) return NULL;
    PyThreadState *const suspended = PyEval_SaveThread();
    const int code = stream->get_schema(stream, schema);
    PyEval_RestoreThread(suspended);
    if (code) schema->release = NULL;
    return Py_BuildValue("NN", capsule, code ? stream_error(stream, code) : read_batches(stream));
}

/* The stream is released first, since its schema and batches must outlive it. */
static PyObject *take_stream(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream *const theirs = open_capsule(capsule, stream_name);
    if (!theirs) return NULL;
    if (!theirs->release) return tow_ref_malformed("the export is released");
    struct ArrowArrayStream stream;
    move(&stream, theirs, sizeof stream);
    theirs->release = NULL;

    PyObject *const result = read_stream(&stream);
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyThreadState *const suspended = PyEval_SaveThread();
    stream.release(&stream);
    PyEval_RestoreThread(suspended);
    PyErr_Restore(type, value, traceback);
    if (!result || !stream.release) return result;
    Py_DECREF(result);
    return tow_ref_malformed("the stream's release callback does not mark it as released");
}

/* ---- Describing */

enum { MAX_DEPTH = 16, MAX_COUNT = 1024 };

static const char *flaw_of(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    if (!schema || !array) return "a child is NULL";
    if (!schema->release || !array->release) return "a structure is released";
    if (!schema->format) return "format is NULL";
    if (array->length < 0 || array->offset < 0) return "length or offset is negative";
    if (array->n_buffers < 0 || array->n_buffers > MAX_COUNT) return "n_buffers is out of range";
    if (array->n_buffers && !array->buffers) return "buffers is NULL";
    if (array->n_children != schema->n_children) return "array and schema differ in n_children";
    if (array->n_children < 0 || array->n_children > MAX_COUNT) return "n_children is out of range";
    if (array->n_children && !(array->children && schema->children)) return "children is NULL";
    if (!array->dictionary != !schema->dictionary) return "array and schema differ in dictionary";
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static PyObject *describe(const struct ArrowSchema *schema, const struct ArrowArray *array,
                          int depth) {
    const char *const flaw = depth > MAX_DEPTH ? "the nesting has no end" : flaw_of(schema, array);
    if (flaw) return tow_ref_malformed(flaw);
    PyObject *children = PyTuple_New(array->n_children);
    for (int64_t i = 0; children && i < array->n_children; i++) {
        PyObject *const child = describe(schema->children[i], array->children[i], depth + 1);
        if (!child || PyTuple_SetItem(children, i, child) < 0) Py_CLEAR(children);
    }
    if (!children) return NULL;
    int64_t *const buffers = tow_ref_keep((size_t)array->n_buffers * sizeof *buffers);
    for (int64_t i = 0; i < array->n_buffers; i++) buffers[i] = (intptr_t)array->buffers[i];
    PyObject *const dictionary = array->dictionary
                                     ? describe(schema->dictionary, array->dictionary, depth + 1)
                                     : Py_NewRef(Py_None);
    return Py_BuildValue("ssLLLNNN", schema->format, schema->name ? schema->name : "",
                         (long long)array->length, (long long)array->null_count,
                         (long long)array->offset,
                         tow_ref_build_integers(buffers, array->n_buffers), children, dictionary);
}

static PyObject *describe_array(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *schema_capsule, *array_capsule;
    if (!PyArg_ParseTuple(args, "OO", &schema_capsule, &array_capsule)) return NULL;
    const struct ArrowSchema *const schema = PyCapsule_GetPointer(schema_capsule, schema_name);
    if (!schema) return NULL;
    const struct ArrowArray *const array = PyCapsule_GetPointer(array_capsule, array_name);
    return array ? describe(schema, array, 0) : NULL;
}

int tow_ref_add_arrow_consumer(PyObject *module) {
    static PyMethodDef functions[] = {
        {"take_array", take_array, METH_VARARGS, NULL},
        {"take_stream", take_stream, METH_O, NULL},
        {"describe_array", describe_array, METH_VARARGS, NULL},
        {"release_arrow", release_arrow, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
