/* A Buffer is a view of bytes in a row, that also remembers whose they are. */
#include "buffer.h"

#include "devices.h"
#include "errors.h"
#include "limit.h"
#include "memory/budget.h"
#include "protocols.h"
#include "python_calls.h"
#include "transfer.h"

typedef struct buffer {
    tow_py_view view;
    PyObject *owner; /* NULL for the engine's own memory. */
} buffer;

static int64_t size_of(PyObject *view) {
    return tow_array_bytes(tow_py_array_of(view));
}

/* What the factory makes. */
static PyTypeObject *chosen_type(void) {
    return tow_budget_limit() == TOW_NO_LIMIT ? &tow_py_buffer_type : &tow_py_spillable_type;
}

/* `size` bytes of a dense view's memory, from `start`. */
static PyObject *bytes_of(PyTypeObject *type, PyObject *view, int64_t start, int64_t size,
                          PyObject *owner) {
    const tow_array *const whole = tow_py_array_of(view);
    const tow_array bytes = {.data = start ? (char *)whole->data + start : whole->data,
                             .shape = &size,
                             .ndim = 1,
                             .dtype = TOW_U8,
                             .device = whole->device,
                             .readonly = whole->readonly};
    buffer *const self = (buffer *)tow_py_view_part(type, view, bytes);
    if (self) self->owner = Py_XNewRef(owner);
    return (PyObject *)self;
}

static PyObject *describe(PyTypeObject *type, tow_array bytes, int64_t size, PyObject *owner) {
    bytes.shape = &size;
    bytes.ndim = 1;
    bytes.dtype = TOW_U8;
    tow_array *array;
    tow_error error;
    if (!tow_py_succeeded(tow_array_view(&bytes, &array, &error), &error)) return NULL;
    buffer *const self = (buffer *)tow_py_view_new(type, array, owner);
    if (self) self->owner = Py_XNewRef(owner);
    return (PyObject *)self;
}

PyObject *tow_py_buffer_adopt(tow_buffer *memory) {
    return describe(chosen_type(),
                    (tow_array){.data = memory->data, .device = TOW_CPU, .owner = memory},
                    memory->size, NULL);
}

/* Any view of the object's memory. */
static PyObject *read_memory(PyObject *object) {
    static tow_py_name dlpack = {.text = "__dlpack__"};
    static tow_py_reader *const readers[] = {tow_py_read_buffer, tow_py_read_cuda_interface,
                                             tow_py_read_array_interface};
    if (PyObject_TypeCheck(object, &tow_py_buffer_type) || Py_IS_TYPE(object, &tow_py_array_type))
        return Py_NewRef(object);
    tow_py_reading reading = {.as_bytes = true};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        PyObject *const view = readers[i](object, &reading);
        if (view || reading.answered) return view;
        /* NumPy has no buffer format for its times, but its interface describes them. */
        if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
        PyErr_Clear();
    }
    PyObject *const method = tow_py_find(object, &dlpack);
    Py_XDECREF(method);
    if (method) return tow_py_asarray(object, (tow_py_request){TOW_ANY_DTYPE, TOW_COPY_NEVER, 0});
    if (PyErr_Occurred()) return NULL;
    if (PyObject_CheckBuffer(object))
        return tow_py_read_buffer(object, &reading); /* Its refusal. */
    return PyErr_Format(PyExc_TypeError,
                        "a Buffer needs a buffer or an array, not an object of type '%s'",
                        Py_TYPE(object)->tp_name);
}

static PyObject *share(PyTypeObject *type, PyObject *object) {
    PyObject *const view = read_memory(object);
    if (!view) return NULL;
    PyObject *const self =
        tow_array_is(tow_py_array_of(view), TOW_DENSE)
            ? bytes_of(type, view, 0, size_of(view), object)
            : TOW_PY_REFUSE("a Buffer's memory must be contiguous: use as_buffer(obj, copy=True)");
    Py_DECREF(view);
    return self;
}

static PyObject *spillable_copy_of(PyObject *dense) {
    tow_buffer *const copy = tow_py_copy_to_spill(tow_py_array_of(dense)->data, size_of(dense));
    PyObject *const self = copy ? tow_py_buffer_adopt(copy) : NULL;
    tow_buffer_release(copy);
    return self;
}

/* A new buffer of a view's items, in C order. A card's own memory can always spill. */
static PyObject *copy_onto(PyObject *view, DLDevice device) {
    PyObject *copy = tow_py_copy_to(view, false, TOW_ANY_DTYPE, device);
    if (!copy) return NULL;
    PyTypeObject *const type =
        tow_py_view_has_handle(copy) ? &tow_py_spillable_type : chosen_type();
    Py_SETREF(copy, bytes_of(type, copy, 0, size_of(copy), NULL));
    return copy;
}

static PyObject *to_device(PyObject *self, PyObject *args, PyObject *keywords) {
    DLDevice device;
    if (!tow_py_parse_destination(args, keywords, &device)) return NULL;
    if (tow_device_equal(tow_py_array_of(self)->device, device)) return Py_NewRef(self);
    return copy_onto(self, device);
}

/* The bytes keep their order in memory if they are contiguous, and else come in C order. */
static PyObject *copy_of(PyObject *object) {
    PyObject *view = read_memory(object);
    if (!view) return NULL;
    const bool is_dense = tow_array_is(tow_py_array_of(view), TOW_DENSE);
    const bool must_spill = chosen_type() == &tow_py_spillable_type;
    if (is_dense) Py_SETREF(view, bytes_of(&tow_py_buffer_type, view, 0, size_of(view), NULL));
    if (!view) return NULL;
    const DLDevice device = tow_py_array_of(view)->device;
    const bool on_host = tow_device_is_host(device);
    if (!(on_host && is_dense && must_spill))
        Py_SETREF(view, copy_onto(view, on_host ? TOW_CPU : device));
    if (view && on_host && must_spill) Py_SETREF(view, spillable_copy_of(view));
    return view;
}

static PyObject *as_buffer(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords) {
    static const tow_py_signature signature = {"as_buffer", 1, 2, {"obj", "copy"}};
    PyObject *values[2];
    tow_copy_rule copy;
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !tow_py_copy_rule_parse(values[1], &copy) || !tow_py_limit_follow_variable())
        return NULL;
    if (copy == TOW_COPY_ALWAYS) return copy_of(values[0]);
    PyTypeObject *const type = chosen_type();
    return PyObject_TypeCheck(values[0], type) ? Py_NewRef(values[0]) : share(type, values[0]);
}

static PyObject *buffer_new(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    PyObject *object;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:Buffer", (char *[]){"obj", NULL}, &object))
        return NULL;
    return share(&tow_py_buffer_type, object);
}

static bool parse_count(PyObject *object, const char *name, size_t limit, size_t *count) {
    if (!PyIndex_Check(object) || PyBool_Check(object)) {
        PyErr_Format(PyExc_TypeError, "%s must be an integer, not %s", name,
                     Py_TYPE(object)->tp_name);
        return false;
    }
    PyObject *const integer = PyNumber_Index(object);
    if (!integer) return false;
    *count = PyLong_AsSize_t(integer);
    const bool fits = !PyErr_Occurred() && *count <= limit;
    PyErr_Clear();
    if (!fits)
        PyErr_Format(PyExc_ValueError, "%s must be from 0 to %zu, not %R", name, limit, integer);
    Py_DECREF(integer);
    return fits;
}

static PyObject *from_pointer(PyObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    static char *names[] = {"ptr", "size", "owner", "device", "readonly", NULL};
    PyObject *given_address, *given_size, *owner, *device = NULL;
    int readonly = 0;
    size_t address, size;
    tow_array bytes = {.device = TOW_CPU};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOO|$Op:from_pointer", names, &given_address,
                                     &given_size, &owner, &device, &readonly) ||
        !parse_count(given_address, "ptr", UINTPTR_MAX, &address) ||
        !parse_count(given_size, "size", INT64_MAX, &size) ||
        (device && !tow_py_device_parse(device, &bytes.device)))
        return NULL;
    bytes.data = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
    bytes.readonly = readonly;
    return describe(&tow_py_buffer_type, bytes, (int64_t)size, owner);
}

static PyObject *buffer_slice(PyObject *self, PyObject *key) {
    Py_ssize_t start, stop, step;
    if (!PySlice_Check(key))
        return PyErr_Format(PyExc_TypeError, "a Buffer takes a slice, not %s",
                            Py_TYPE(key)->tp_name);
    if (PySlice_Unpack(key, &start, &stop, &step) < 0) return NULL;
    if (step != 1)
        return PyErr_Format(PyExc_ValueError,
                            "a Buffer is contiguous, so a slice's step must be 1");
    const Py_ssize_t size = PySlice_AdjustIndices(size_of(self), &start, &stop, step);
    return bytes_of(Py_TYPE(self), self, start, size, ((buffer *)self)->owner);
}

/* A buffer is a handle, so an empty one is not false as empty bytes are. */
static int buffer_is_true(PyObject *self) {
    (void)self;
    return 1;
}

static Py_ssize_t buffer_length(PyObject *self) {
    return size_of(self);
}

/* bytes are read-only and a bytearray is not, so either way the flag survives. */
static PyObject *buffer_reduce(PyObject *self, PyObject *protocol) {
    const long version = PyLong_AsLong(protocol);
    if (PyErr_Occurred() || !tow_py_view_require_host(self)) return NULL;
    PyObject *const package = PyImport_ImportModule("towpath");
    PyObject *const factory = package ? PyObject_GetAttrString(package, "as_buffer") : NULL;
    Py_XDECREF(package);
    if (!factory) return NULL;
    PyObject *(*const in_band)(PyObject *) =
        tow_py_array_of(self)->readonly ? PyBytes_FromObject : PyByteArray_FromObject;
    return Py_BuildValue("N(N)", factory,
                         version >= 5 ? PyPickleBuffer_FromObject(self) : in_band(self));
}

static PyObject *buffer_repr(PyObject *self) {
    PyObject *const device = tow_py_view_get_device(self, NULL);
    if (!device) return NULL;
    PyObject *const text = PyUnicode_FromFormat(
        "<%s of %zd bytes on %S%s>", Py_TYPE(self)->tp_name, buffer_length(self), device,
        tow_py_array_of(self)->readonly ? ", read-only" : "");
    Py_DECREF(device);
    return text;
}

static PyObject *get_owner(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *const owner = ((buffer *)self)->owner;
    return Py_NewRef(owner ? owner : Py_None);
}

static int buffer_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((buffer *)self)->owner);
    return tow_py_view_traverse(self, visit, arg);
}

static void buffer_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, buffer_dealloc);
    PyObject *const owner = ((buffer *)self)->owner;
    tow_py_view_dealloc(self);
    Py_XDECREF(owner);
    Py_TRASHCAN_END;
}

static PyGetSetDef attributes[] = {
    {"ptr", tow_py_view_get_pointer, NULL, "The address of the first byte.", NULL},
    {"size", tow_py_view_get_bytes, NULL, "The number of bytes.", NULL},
    {"nbytes", tow_py_view_get_bytes, NULL, "The number of bytes.", NULL},
    {"owner", get_owner, NULL, "What keeps the memory alive. None for towpath's own.", NULL},
    {"device", tow_py_view_get_device, NULL, "Where the memory is, such as 'cpu'.", NULL},
    {"readonly", tow_py_view_get_readonly, NULL, "Whether writing is forbidden.", NULL},
    {"__cuda_array_interface__", tow_py_export_cuda_interface, NULL, NULL, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"from_pointer", TOW_PY_WITH_KEYWORDS(from_pointer) | METH_CLASS,
     "from_pointer($type, /, ptr, size, owner, *, device='cpu', readonly=False)\n--\n\n"
     "`size` bytes at the address `ptr`, which stay valid as long as `owner` lives."},
    {"to_device", TOW_PY_WITH_KEYWORDS(to_device), TOW_PY_TO_DEVICE_DOC},
    {"__reduce_ex__", buffer_reduce, METH_O, NULL},
    {0},
};

PyTypeObject tow_py_buffer_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.Buffer",
    /* clang-format on */
    .tp_doc = "Buffer(obj)\n--\n\nThe bytes of a contiguous buffer or array, shared with it.",
    .tp_basicsize = sizeof(buffer),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_weaklistoffset = offsetof(tow_py_view, weak_references),
    .tp_new = buffer_new,
    .tp_dealloc = buffer_dealloc,
    .tp_traverse = buffer_traverse,
    .tp_repr = buffer_repr,
    .tp_getset = attributes,
    .tp_methods = methods,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = tow_py_export_buffer},
    .tp_as_number = &(PyNumberMethods){.nb_bool = buffer_is_true},
    .tp_as_mapping = &(PyMappingMethods){.mp_length = buffer_length, .mp_subscript = buffer_slice},
};

int tow_py_add_buffer(PyObject *module) {
    static PyMethodDef functions[] = {
        {"as_buffer", TOW_PY_METHOD(as_buffer), METH_FASTCALL | METH_KEYWORDS,
         "as_buffer(obj, copy=False)\n--\n\n"
         "A buffer that shares the object's memory, or with copy=True has its own. Under a\n"
         "memory limit it is a SpillableBuffer."},
        {0},
    };
    return PyModule_AddType(module, &tow_py_buffer_type) < 0 ? -1
                                                             : tow_py_add_public(module, functions);
}
