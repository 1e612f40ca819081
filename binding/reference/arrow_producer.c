/* Exports Arrow schemas, arrays and streams from a tree of nodes that the caller describes.
 *
 * Every structure, a child too, is a loan of its own, since a consumer may move a child out. Arrays
 * borrow the block with the data. Schemas and streams borrow another, so that a consumer that
 * still holds one of those does not hold off the poison. */
#include "reference/reference.h"

#include <errno.h>

/* NOLINTBEGIN(misc-no-recursion): the trees are the suite's own, and three levels deep. */

typedef struct node {
    const char *format, *name;
    long long length, null_count, offset;
    tow_ref_integers buffers;
    int64_t child_count;
    struct node *children, *dictionary;
} node;

static char *keep_text(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(tow_ref_keep(size), text, size);
}

static int parse_node(PyObject *object, void *result);

static node *parse_nodes(PyObject *tuple) {
    node *const nodes = tow_ref_keep((size_t)PyTuple_GET_SIZE(tuple) * sizeof *nodes);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++)
        if (!parse_node(PyTuple_GET_ITEM(tuple, i), &nodes[i])) return NULL;
    return nodes;
}

static int parse_node(PyObject *object, void *result) {
    node *const out = result;
    PyObject *children, *dictionary;
    if (!PyArg_ParseTuple(object, "ssLLLO&O!O", &out->format, &out->name, &out->length,
                          &out->null_count, &out->offset, tow_ref_parse_integers, &out->buffers,
                          &PyTuple_Type, &children, &dictionary))
        return 0;
    out->format = keep_text(out->format);
    out->name = keep_text(out->name);
    out->child_count = PyTuple_GET_SIZE(children);
    out->children = parse_nodes(children);
    out->dictionary = dictionary == Py_None ? NULL : tow_ref_keep(sizeof *out);
    return out->children && (!out->dictionary || parse_node(dictionary, out->dictionary));
}

/* ---- Schemas */

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
    if (!tow_ref_return(schema->private_data)) return;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    memset((char *)schema->format, '?', strlen(schema->format));
    memset((char *)schema->name, '?', strlen(schema->name));
}

static struct ArrowSchema *lend_schema(tow_ref_block *block, const node *from,
                                       struct ArrowSchema *out) {
    *out = (struct ArrowSchema){
        .format = keep_text(from->format),
        .name = keep_text(from->name),
        .flags = ARROW_FLAG_NULLABLE,
        .n_children = from->child_count,
        .children = tow_ref_keep((size_t)from->child_count * sizeof(void *)),
        .release = release_schema,
        .private_data = tow_ref_lend(block),
    };
    for (int64_t i = 0; i < from->child_count; i++)
        out->children[i] = lend_schema(block, &from->children[i], tow_ref_keep(sizeof *out));
    if (from->dictionary)
        out->dictionary = lend_schema(block, from->dictionary, tow_ref_keep(sizeof *out));
    return out;
}

static PyObject *export_schema(PyObject *Py_UNUSED(module), PyObject *args) {
    tow_ref_block *block;
    node root;
    if (!PyArg_ParseTuple(args, "O&O&", tow_ref_parse_block, &block, parse_node, &root))
        return NULL;
    struct ArrowSchema *schema;
    PyObject *const capsule = tow_ref_schema_capsule(&schema);
    if (capsule) lend_schema(block, &root, schema);
    return capsule;
}

/* ---- Arrays */

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
    if (!tow_ref_return(array->private_data)) return;
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release) array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
}

static struct ArrowArray *lend_array(tow_ref_block *block, const node *from,
                                     struct ArrowArray *out) {
    const size_t size = (size_t)from->buffers.count * sizeof(void *);
    *out = (struct ArrowArray){
        .length = from->length,
        .null_count = from->null_count,
        .offset = from->offset,
        .n_buffers = from->buffers.count,
        .n_children = from->child_count,
        .buffers = tow_ref_keep(size),
        .children = tow_ref_keep((size_t)from->child_count * sizeof(void *)),
        .release = release_array,
        .private_data = tow_ref_lend(block),
    };
    if (size) memcpy(out->buffers, from->buffers.items, size);
    for (int64_t i = 0; i < from->child_count; i++)
        out->children[i] = lend_array(block, &from->children[i], tow_ref_keep(sizeof *out));
    if (from->dictionary)
        out->dictionary = lend_array(block, from->dictionary, tow_ref_keep(sizeof *out));
    return out;
}

/* NOLINTEND(misc-no-recursion) */

static PyObject *export_array(PyObject *Py_UNUSED(module), PyObject *args) {
    tow_ref_block *block;
    node root;
    int on_device, device_type = ARROW_DEVICE_CPU;
    long long device_id = -1;
    unsigned long long event = 0;
    if (!PyArg_ParseTuple(args, "O&O&p|(iLK)", tow_ref_parse_block, &block, parse_node, &root,
                          &on_device, &device_type, &device_id, &event))
        return NULL;
    struct ArrowArray *array;
    PyObject *const capsule = tow_ref_array_capsule(&array, on_device);
    if (!capsule) return NULL;
    lend_array(block, &root, array);
    struct ArrowDeviceArray *const whole = (struct ArrowDeviceArray *)array;
    whole->device_type = device_type;
    whole->device_id = device_id;
    if (event) whole->sync_event = memcpy(tow_ref_keep(sizeof event), &event, sizeof event);
    return capsule;
}

/* ---- Streams */

typedef struct {
    tow_ref_block *data, *descriptions;
    tow_ref_loan *data_loan, *own_loan;
    node schema, *batches;
    int64_t batch_count, next;
    int fails; /* Whether an error takes the place of the end. */
} stream_state;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    const stream_state *const state = stream->private_data;
    lend_schema(state->descriptions, &state->schema, out);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    stream_state *const state = stream->private_data;
    if (state->next < state->batch_count) {
        lend_array(state->data, &state->batches[state->next++], out);
        return 0;
    }
    out->release = NULL;
    return state->fails ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *Py_UNUSED(stream)) {
    return "the reference stream fails here";
}

static void release_stream(struct ArrowArrayStream *stream) {
    const stream_state *const state = stream->private_data;
    stream->release = NULL;
    if (tow_ref_return(state->own_loan)) tow_ref_return(state->data_loan);
}

static void destroy_stream_capsule(PyObject *capsule) {
    struct ArrowArrayStream *const stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (stream && stream->release) stream->release(stream);
}

static PyObject *export_stream(PyObject *Py_UNUSED(module), PyObject *args) {
    stream_state *const state = tow_ref_keep(sizeof *state);
    PyObject *batches;
    if (!PyArg_ParseTuple(args, "O&O&O&O!p", tow_ref_parse_block, &state->data, tow_ref_parse_block,
                          &state->descriptions, parse_node, &state->schema, &PyTuple_Type, &batches,
                          &state->fails))
        return NULL;
    state->batch_count = PyTuple_GET_SIZE(batches);
    state->batches = parse_nodes(batches);
    if (!state->batches) return NULL;
    state->data_loan = tow_ref_lend(state->data);
    state->own_loan = tow_ref_lend(state->descriptions);
    struct ArrowArrayStream *const stream = tow_ref_keep(sizeof *stream);
    *stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    return PyCapsule_New(stream, "arrow_array_stream", destroy_stream_capsule);
}

int tow_ref_add_arrow_producer(PyObject *module) {
    static PyMethodDef functions[] = {
        {"export_schema", export_schema, METH_VARARGS, NULL},
        {"export_array", export_array, METH_VARARGS, NULL},
        {"export_stream", export_stream, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
