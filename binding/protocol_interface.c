/* `__array_interface__` and `__cuda_array_interface__`: one dictionary, for two kinds of memory. */
#include "protocols.h"

#include "array/walk.h"
#include "base/integer.h"
#include "device/cuda/driver.h"
#include "errors.h"
#include "python_calls.h"

enum { NEWEST_VERSION = 3 };

typedef struct interface {
    const char *name;
    PyObject *entries; /* A copy, which no code that runs meanwhile can change. */
    int64_t version;
    tow_array array;
    int64_t shape[TOW_MAX_DIMENSIONS];
    int64_t strides[TOW_MAX_DIMENSIONS];
} interface;

/* Borrowed. NULL for None too. */
static PyObject *entry(const interface *self, const char *key) {
    PyObject *const value = PyDict_GetItemString(self->entries, key);
    return value == Py_None ? NULL : value;
}

static bool refuse(const interface *self, const char *key, const char *expectation) {
    PyErr_Clear();
    PyObject *const value = entry(self, key);
    PyErr_Format(tow_py_exchange_error, "the '%s' of %s must be %s, not %.200R", key, self->name,
                 expectation, value ? value : Py_None);
    return false;
}

static bool read_integer(PyObject *object, int64_t *integer) {
    *integer =
        object && PyIndex_Check(object) ? PyNumber_AsSsize_t(object, PyExc_OverflowError) : 0;
    return object && PyIndex_Check(object) && !PyErr_Occurred();
}

/* Returns how many there are, or -1. */
static int read_extents(const interface *self, const char *key, int64_t *extents) {
    PyObject *const value = entry(self, key);
    const bool listed = value && (PyTuple_Check(value) || PyList_Check(value));
    PyObject *const tuple = listed ? PySequence_Tuple(value) : NULL;
    const Py_ssize_t count = tuple ? PyTuple_GET_SIZE(tuple) : 0;
    bool sound = tuple && count <= TOW_MAX_DIMENSIONS;
    for (Py_ssize_t i = 0; sound && i < count; i++)
        sound = read_integer(PyTuple_GET_ITEM(tuple, i), &extents[i]);
    Py_XDECREF(tuple);
    return sound || refuse(self, key, "a tuple of 64-bit integers, for at most 64 dimensions")
               ? (int)count
               : -1;
}

static bool read_layout(interface *self) {
    if (!read_integer(entry(self, "version"), &self->version) || self->version < 0)
        return refuse(self, "version", "an integer from 0 up");
    if (entry(self, "mask")) return refuse(self, "mask", "None, since an Array has no mask");
    self->array.shape = self->shape;
    self->array.ndim = read_extents(self, "shape", self->shape);
    if (self->array.ndim < 0) return false;
    if (!entry(self, "strides")) return true;
    self->array.strides = self->strides;
    const int count = read_extents(self, "strides", self->strides);
    return count >= 0 &&
           (count == self->array.ndim || refuse(self, "strides", "one for each axis"));
}

static bool read_address(PyObject *object, uintptr_t *address) {
    PyObject *const integer = PyBool_Check(object) ? NULL : PyNumber_Index(object);
    *address = integer ? PyLong_AsSize_t(integer) : 0;
    Py_XDECREF(integer);
    return integer && !PyErr_Occurred();
}

static bool read_pointer(interface *self) {
    PyObject *const data = entry(self, "data");
    uintptr_t address;
    if (!data || !PyTuple_Check(data) || PyTuple_GET_SIZE(data) != 2 ||
        !read_address(PyTuple_GET_ITEM(data, 0), &address))
        return refuse(self, "data", "a tuple of an address and a read-only flag");
    const int readonly = PyObject_IsTrue(PyTuple_GET_ITEM(data, 1));
    self->array.data = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
    self->array.readonly = readonly;
    return readonly >= 0;
}

static PyObject *describe(const interface *self, PyObject *base, tow_py_reading *reading) {
    PyObject *const typestr = entry(self, "typestr");
    const char *const text = typestr && PyUnicode_Check(typestr) ? PyUnicode_AsUTF8(typestr) : NULL;
    if (!text) {
        refuse(self, "typestr", "a string such as '<f4'");
        return NULL;
    }
    tow_item_type type = tow_py_typestr_parse(text);
    if (type.width == 0 && !type.has_objects) {
        refuse(self, "typestr", "a known dtype, such as '<f4'");
        return NULL;
    }
    /* A record's fields are listed apart, nested to any depth. */
    if (type.dtype == TOW_ANY_DTYPE && entry(self, "descr")) {
        PyObject *const fields = PyObject_ASCII(entry(self, "descr"));
        if (!fields) return NULL;
        type.has_objects |= strstr(PyUnicode_DATA(fields), "'|O'") != NULL;
        Py_DECREF(fields);
    }
    return tow_py_describe_items(self->array, type, text, base, reading);
}

static bool lies_within(const tow_array *array, const Py_buffer *view) {
    const tow_array bytes = {.data = view->buf,
                             .shape = &view->len,
                             .strides = &(int64_t){1},
                             .ndim = 1,
                             .dtype = TOW_U8};
    return tow_array_lies_within(array, &bytes);
}

/* On the host, `data` may be a buffer instead of an address. */
static PyObject *describe_in_buffer(interface *self, PyObject *exporter, tow_py_reading *reading) {
    PyObject *const memory = PyMemoryView_FromObject(exporter);
    if (!memory) return NULL;
    const Py_buffer *const view = PyMemoryView_GET_BUFFER(memory);
    PyObject *array = NULL;
    int64_t offset = 0;
    if (!PyBuffer_IsContiguous(view, 'A')) {
        refuse(self, "data", "contiguous");
    } else if ((entry(self, "offset") && !read_integer(entry(self, "offset"), &offset)) ||
               offset < 0 || offset > view->len) {
        refuse(self, "offset", "inside the data");
    } else {
        self->array.data = (char *)view->buf + offset;
        self->array.readonly = view->readonly;
        array = describe(self, memory, reading);
    }
    if (array && !lies_within(tow_py_array_of(array), view)) {
        Py_CLEAR(array);
        refuse(self, "shape", "small enough for the data");
    }
    Py_DECREF(memory);
    return array;
}

static PyObject *read_host(interface *self, PyObject *object, tow_py_reading *reading) {
    self->array.device = TOW_CPU;
    PyObject *const data = entry(self, "data") ? entry(self, "data") : object;
    if (PyObject_CheckBuffer(data)) return describe_in_buffer(self, data, reading);
    /* A producer may keep a temporary's memory alive from the dictionary, as NumPy's scalars do. */
    PyObject *const keepers = read_pointer(self) ? PyTuple_Pack(2, object, self->entries) : NULL;
    PyObject *const array = keepers ? describe(self, keepers, reading) : NULL;
    Py_XDECREF(keepers);
    return array;
}

/* Where towpath can drive the card, its own stream waits for the producer's at once. */
static bool follow_stream(PyObject *array, tow_stream stream) {
    const tow_card *const card =
        stream > TOW_LEGACY_STREAM ? tow_py_card_of(tow_py_array_of(array)) : NULL;
    tow_error error;
    ((tow_py_view *)array)->stream = card ? TOW_LEGACY_STREAM : stream;
    return !card ||
           tow_py_succeeded(tow_card_order(card, stream, TOW_LEGACY_STREAM, &error), &error);
}

static PyObject *read_cuda(interface *self, PyObject *object, tow_py_reading *reading) {
    /* NumPy's interface asks that later versions be read. Here one may add a rule about waiting. */
    if (self->version > NEWEST_VERSION) {
        refuse(self, "version", "from 0 to 3");
        return NULL;
    }
    PyObject *const given = entry(self, "stream");
    tow_stream stream = TOW_NO_STREAM;
    if (given && (!read_address(given, &stream) || stream == 0)) {
        refuse(self, "stream", "None or a positive integer");
        return NULL;
    }
    if (!read_pointer(self)) return NULL;
    self->array.device = (DLDevice){kDLCUDA, tow_cuda_locate(self->array.data)};
    PyObject *array = describe(self, object, reading);
    if (array && !follow_stream(array, stream)) Py_CLEAR(array);
    return array;
}

static PyObject *read_interface(PyObject *object, tow_py_name *name, tow_py_reading *reading,
                                PyObject *(*read)(interface *, PyObject *, tow_py_reading *)) {
    PyObject *const offered = tow_py_find(object, name);
    if (!offered) return NULL;
    reading->answered = true;
    interface self = {.name = name->text};
    self.entries = PyDict_Check(offered) ? PyDict_Copy(offered)
                                         : TOW_PY_REFUSE("%s must be a dict, not %s", name->text,
                                                         Py_TYPE(offered)->tp_name);
    Py_DECREF(offered);
    PyObject *const array =
        self.entries && read_layout(&self) ? read(&self, object, reading) : NULL;
    Py_XDECREF(self.entries);
    return array;
}

PyObject *tow_py_read_array_interface(PyObject *object, tow_py_reading *reading) {
    static tow_py_name name = {.text = "__array_interface__"};
    return read_interface(object, &name, reading, read_host);
}

PyObject *tow_py_read_cuda_interface(PyObject *object, tow_py_reading *reading) {
    static tow_py_name name = {.text = "__cuda_array_interface__"};
    return read_interface(object, &name, reading, read_cuda);
}

/* AttributeError tells a consumer to try another protocol. */
static PyObject *new_entries(const tow_array *array, bool is_there, const void *address) {
    if (!is_there || array->dtype == TOW_BF16)
        return PyErr_Format(PyExc_AttributeError, "this interface cannot describe %s",
                            is_there ? "bfloat16" : "memory on that device");
    PyObject *const strides = tow_array_is(array, TOW_C_ORDER)
                                  ? Py_NewRef(Py_None)
                                  : tow_py_integer_tuple(array->strides, array->ndim);
    return Py_BuildValue("{sNsNsNs(KO)si}", "strides", strides, "shape",
                         tow_py_integer_tuple(array->shape, array->ndim), "typestr",
                         tow_py_typestr(array->dtype), "data",
                         (unsigned long long)(uintptr_t)address,
                         array->readonly ? Py_True : Py_False, "version", NEWEST_VERSION);
}

PyObject *tow_py_export_array_interface(PyObject *self, void *Py_UNUSED(closure)) {
    const tow_array *const array = tow_py_array_of(self);
    return new_entries(array, tow_device_is_host(array->device), array->data ? array->data : "");
}

PyObject *tow_py_export_cuda_interface(PyObject *self, void *Py_UNUSED(closure)) {
    const tow_array *const array = tow_py_array_of(self);
    const tow_stream pending = tow_py_view_stream(self);
    const bool is_there = tow_device_is_cuda(array->device);
    void *address = NULL;
    if (is_there && array->dtype != TOW_BF16 && tow_array_size(array) &&
        !tow_py_view_pin(self, TOW_PIN_FOR_LIFE, &address))
        return NULL;
    PyObject *entries = new_entries(array, is_there, address);
    if (!entries) return NULL;
    PyObject *const stream = pending ? PyLong_FromSize_t(pending) : Py_NewRef(Py_None);
    if (!stream || PyDict_SetItemString(entries, "stream", stream) < 0) Py_CLEAR(entries);
    Py_XDECREF(stream);
    return entries;
}
