#include "array.h"

#include "computing.h"
#include "dtypes.h"
#include "errors.h"
#include "invocation.h"
#include "ndarray.h"
#include "protocols.h"
#include "python_calls.h"
#include "transfer.h"

PyObject *tow_py_array_describe(const tow_array *description, PyObject *base) {
    tow_array *array;
    tow_error error;
    if (!tow_py_succeeded(tow_array_view(description, &array, &error), &error)) return NULL;
    return tow_py_array_new(array, base);
}

tow_array *tow_py_array_lend(PyObject *array) {
    tow_array description = *tow_py_array_of(array), *lent;
    description.owner = tow_py_view_lend(array, &description.data);
    if (!description.owner) return NULL;
    tow_error error;
    const tow_status status = tow_array_view(&description, &lent, &error);
    tow_buffer_release(description.owner);
    return tow_py_succeeded(status, &error) ? lent : NULL;
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    return tow_py_integer_tuple(tow_py_array_of(self)->shape, tow_py_array_of(self)->ndim);
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure)) {
    return tow_py_integer_tuple(tow_py_array_of(self)->strides, tow_py_array_of(self)->ndim);
}

static PyObject *get_ndim(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(tow_py_array_of(self)->ndim);
}

static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(tow_array_size(tow_py_array_of(self)));
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(tow_py_dtype(tow_py_array_of(self)->dtype));
}

static PyObject *get_numpy_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return tow_py_numpy_dtype(tow_py_array_of(self)->dtype);
}

static PyObject *get_itemsize(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(tow_dtype_width(tow_py_array_of(self)->dtype));
}

static Py_ssize_t array_length(PyObject *self) {
    if (tow_py_array_of(self)->ndim > 0) return tow_py_array_of(self)->shape[0];
    PyErr_SetString(PyExc_TypeError, "an Array of no dimensions has no length");
    return -1;
}

static PyObject *array_iterate(PyObject *self) {
    return array_length(self) < 0 ? NULL : PySeqIter_New(self);
}

/* Python has added the length to a negative index, so one that is still negative is out of bounds.
 */
static PyObject *array_row(PyObject *self, Py_ssize_t index) {
    const tow_array *const array = tow_py_array_of(self);
    if (index < 0 && array->ndim > 0) index -= array->shape[0];
    PyObject *const key = PyLong_FromSsize_t(index);
    PyObject *const row = key ? tow_py_array_subscript(self, key) : NULL;
    Py_XDECREF(key);
    return row;
}

static PyObject *array_item(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (count == 0) return tow_py_array_item(self, NULL);
    PyObject *const index = PyTuple_New(count);
    for (Py_ssize_t i = 0; index && i < count; i++) PyTuple_SET_ITEM(index, i, Py_NewRef(args[i]));
    PyObject *const item =
        index ? tow_py_defer("item_at", (PyObject *[]){self, index}, 2, NULL) : NULL;
    Py_XDECREF(index);
    return item;
}

static int array_contains(PyObject *self, PyObject *value) {
    PyObject *const found = tow_py_defer("contains", (PyObject *[]){self, value}, 2, NULL);
    const int truth = found ? PyObject_IsTrue(found) : -1;
    Py_XDECREF(found);
    return truth;
}

static PyObject *array_repr(PyObject *self) {
    return tow_py_defer("array_repr", &self, 1, NULL);
}

static PyObject *array_str(PyObject *self) {
    return tow_py_defer("array_str", &self, 1, NULL);
}

/* Python hashes a NaN by its address, which here would differ each time. */
static Py_hash_t array_hash(PyObject *self) {
    if (!tow_py_is_scalar(self)) return PyObject_HashNotImplemented(self);
    PyObject *const item = tow_py_array_item(self, NULL);
    PyObject *const is_nan = item ? PyObject_RichCompare(item, item, Py_NE) : NULL;
    Py_hash_t hash = -1;
    if (is_nan) hash = is_nan == Py_True ? 0 : PyObject_Hash(item);
    Py_XDECREF(is_nan);
    Py_XDECREF(item);
    return hash;
}

static PyGetSetDef attributes[] = {
    {"shape", get_shape, NULL, "The items along each axis.", NULL},
    {"strides", get_strides, NULL, "The bytes from one item to the next along each axis.", NULL},
    {"ndim", get_ndim, NULL, "The number of axes.", NULL},
    {"size", get_size, NULL, "The number of items.", NULL},
    {"dtype", get_dtype, NULL, "The type of the items.", NULL},
    {"itemsize", get_itemsize, NULL, "The bytes in one item.", NULL},
    {"nbytes", tow_py_view_get_bytes, NULL, "The bytes in all of the items.", NULL},
    {"ptr", tow_py_view_get_pointer, NULL, "The address of the first item.", NULL},
    {"device", tow_py_view_get_device, NULL, "Where the memory is, such as 'cpu'.", NULL},
    {"readonly", tow_py_view_get_readonly, NULL, "Whether writing is forbidden.", NULL},
    {"T", tow_py_array_transpose, NULL, "A view with the axes reversed.", NULL},
    {"__numpy_dtype__", get_numpy_dtype, NULL, NULL, NULL},
    {"__array_interface__", tow_py_export_array_interface, NULL, NULL, NULL},
    {"__cuda_array_interface__", tow_py_export_cuda_interface, NULL, NULL, NULL},
    {0},
};

enum { FAST = METH_FASTCALL | METH_KEYWORDS };

static PyMethodDef methods[] = {
    {"tolist", tow_py_array_tolist, METH_NOARGS,
     "tolist($self, /)\n--\n\nThe items as nested lists of Python numbers."},
    {"item", TOW_PY_METHOD(array_item), METH_FASTCALL,
     "item($self, /, *index)\n--\n\n"
     "As a Python number: the only item, or that at a flat index, or at one for each axis."},
    {"__array__", TOW_PY_METHOD(tow_py_export_ndarray), FAST,
     "__array__($self, /, dtype=None, copy=None)\n--\n\n"},
    {"__dlpack__", TOW_PY_METHOD(tow_py_export_dlpack), FAST,
     "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"},
    {"__dlpack_device__", tow_py_export_dlpack_device, METH_NOARGS, NULL},
    {"to_device", TOW_PY_WITH_KEYWORDS(tow_py_array_to_device), TOW_PY_TO_DEVICE_DOC},
    {"__arrow_c_schema__", tow_py_export_arrow_schema, METH_NOARGS, NULL},
    {"__arrow_c_array__", TOW_PY_WITH_KEYWORDS(tow_py_export_arrow),
     "__arrow_c_array__($self, /, requested_schema=None)\n--\n\n"},
    {"__arrow_c_device_array__", TOW_PY_WITH_KEYWORDS(tow_py_export_arrow_device),
     "__arrow_c_device_array__($self, /, requested_schema=None, **kwargs)\n--\n\n"},
    {0},
};

PyTypeObject tow_py_array_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.Array",
    /* clang-format on */
    .tp_doc = "An array of numbers that behaves as NumPy's does, and that any library can take.",
    .tp_basicsize = sizeof(tow_py_array),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_weaklistoffset = offsetof(tow_py_view, weak_references),
    .tp_dealloc = tow_py_view_dealloc,
    .tp_traverse = tow_py_view_traverse,
    .tp_repr = array_repr,
    .tp_str = array_str,
    .tp_hash = array_hash,
    .tp_iter = array_iterate,
    .tp_getset = attributes,
    .tp_methods = methods,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = tow_py_export_buffer},
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = tow_py_array_subscript,
                                         .mp_ass_subscript = tow_py_array_assign_subscript},
    .tp_as_sequence = &(PySequenceMethods){.sq_length = array_length,
                                           .sq_item = array_row,
                                           .sq_contains = array_contains},
    .tp_as_number = &tow_py_array_operators,
    .tp_richcompare = tow_py_array_compare,
};

/* The methods that are written in Python join the type this way, since it allows no assignment. */
static PyObject *extend_array(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *name, *value;
    if (!PyArg_ParseTuple(args, "UO", &name, &value) ||
        PyDict_SetItem(tow_py_array_type.tp_dict, name, value) < 0)
        return NULL;
    PyType_Modified(&tow_py_array_type);
    Py_RETURN_NONE;
}

static PyObject *is_scalar(PyObject *Py_UNUSED(module), PyObject *object) {
    return PyBool_FromLong(tow_py_is_scalar(object));
}

int tow_py_add_array(PyObject *module) {
    static PyMethodDef functions[] = {
        {"extend_array", extend_array, METH_VARARGS, NULL},
        {"is_scalar", is_scalar, METH_O, NULL},
        {0},
    };
    if (PyModule_AddType(module, &tow_py_array_type) < 0) return -1;
    return PyModule_AddFunctions(module, functions);
}
