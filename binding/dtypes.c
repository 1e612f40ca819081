#include "dtypes.h"

#include "array.h"
#include "asarray.h"
#include "ndarray.h"
#include "python_calls.h"

typedef struct dtype_object {
    PyObject_HEAD
    tow_dtype dtype;
} dtype_object;

static PyTypeObject dtype_type;
static PyObject *instances[TOW_DTYPES];

PyObject *tow_py_dtype(tow_dtype dtype) {
    return instances[dtype];
}

tow_item_type tow_py_typestr_parse(const char *typestr) {
    tow_item_type type = {.dtype = TOW_ANY_DTYPE, .swapped = *typestr == '>'};
    if (*typestr && strchr("<>|=", *typestr)) typestr++;
    const char kind = *typestr;
    type.has_objects = kind == 'O';
    if (!kind || !strchr("biufcmMSUV", kind) || !Py_ISDIGIT(typestr[1])) return type;
    char *end;
    const long count = strtol(typestr + 1, &end, 10);
    if (count > INT32_MAX || (*end && !(*end == '[' && strchr("mM", kind)))) return type;
    type.width = kind == 'U' ? 4 * count : count;
    type.dtype = tow_dtype_find(kind, type.width);
    type.swapped &= type.width > 1;
    return type;
}

static tow_kind kind_of_format(const char *format) {
    if (format[0] == 'Z' && format[1] && strchr("fd", format[1]) && !format[2])
        return TOW_KIND_COMPLEX;
    if (!format[0] || format[1]) return TOW_KIND_TEXT;
    if (strchr("bhilqn", *format)) return TOW_KIND_SIGNED;
    if (strchr("BHILQNc", *format)) return TOW_KIND_UNSIGNED;
    if (strchr("efd", *format)) return TOW_KIND_FLOAT;
    if (strchr("FD", *format)) return TOW_KIND_COMPLEX;
    return *format == '?' ? TOW_KIND_BOOL : TOW_KIND_TEXT;
}

tow_item_type tow_py_format_parse(const char *format, int64_t width) {
    tow_item_type type = {.width = width,
                          .swapped = width > 1 && (*format == '>' || *format == '!')};
    if (*format && strchr("@=<>!^", *format)) format++;
    type.dtype = tow_dtype_find(kind_of_format(format), width);
    for (bool in_name = false; *format; format++) {
        in_name ^= *format == ':';
        type.has_objects |= *format == 'O' && !in_name;
    }
    return type;
}

PyObject *tow_py_typestr(tow_dtype dtype) {
    const int width = (int)tow_dtype_width(dtype);
    return PyUnicode_FromFormat("%c%c%d", width > 1 ? '<' : '|', tow_dtype_kind(dtype), width);
}

/* A long has 64 bits on every machine that towpath builds for, and NumPy's int64 is one. */
const char *tow_py_format(tow_dtype dtype) {
    static const char *const formats[TOW_DTYPES] = {
        [TOW_I8] = "b",   [TOW_I16] = "h", [TOW_I32] = "i",  [TOW_I64] = "l",   [TOW_U8] = "B",
        [TOW_U16] = "H",  [TOW_U32] = "I", [TOW_U64] = "L",  [TOW_F32] = "f",   [TOW_F64] = "d",
        [TOW_BOOL] = "?", [TOW_F16] = "e", [TOW_C64] = "Zf", [TOW_C128] = "Zd",
    };
    return formats[dtype];
}

static tow_dtype find_named(const char *name) {
    static const struct {
        const char *name;
        tow_dtype dtype;
    } aliases[] = {{"int", TOW_I64},       {"longlong", TOW_I64}, {"q", TOW_I64},
                   {"ulonglong", TOW_U64}, {"Q", TOW_U64},        {"float", TOW_F64},
                   {"double", TOW_F64},    {"complex", TOW_C128}, {"bool_", TOW_BOOL}};
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (strcmp(name, aliases[i].name) == 0) return aliases[i].dtype;
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128; dtype++)
        if (dtype != TOW_TEXT &&
            (strcmp(name, tow_dtype_name(dtype)) == 0 ||
             (tow_py_format(dtype) && strcmp(name, tow_py_format(dtype)) == 0)))
            return dtype;
    const tow_item_type type = tow_py_typestr_parse(name);
    return type.swapped ? TOW_ANY_DTYPE : type.dtype;
}

/* Every library calls its number types as NumPy does, some after a prefix. */
static PyObject *name_of(PyObject *object) {
    static tow_py_name name = {.text = "name"};
    if (PyUnicode_Check(object)) return Py_NewRef(object);
    if (PyType_Check(object)) return PyType_GetName((PyTypeObject *)object);
    if (strcmp(Py_TYPE(object)->tp_name, "torch.dtype") == 0) return PyObject_Str(object);
    return tow_py_find(object, &name);
}

/* Gives TOW_ANY_DTYPE for what is no dtype. False only if asking raised. */
static bool find_dtype(PyObject *object, tow_dtype *dtype) {
    static tow_py_name is_native = {.text = "isnative"};
    *dtype = TOW_ANY_DTYPE;
    if (Py_IS_TYPE(object, &dtype_type)) {
        *dtype = ((dtype_object *)object)->dtype;
        return true;
    }
    PyObject *const native = tow_py_find(object, &is_native);
    PyObject *const name = PyErr_Occurred() || native == Py_False ? NULL : name_of(object);
    const char *const text = name && PyUnicode_Check(name) ? PyUnicode_AsUTF8(name) : NULL;
    if (text) *dtype = find_named(strncmp(text, "torch.", 6) == 0 ? text + 6 : text);
    Py_XDECREF(name);
    Py_XDECREF(native);
    return !PyErr_Occurred();
}

bool tow_py_dtype_parse(PyObject *object, tow_dtype *dtype) {
    *dtype = TOW_ANY_DTYPE;
    if (object == Py_None) return true;
    if (find_dtype(object, dtype) && *dtype == TOW_ANY_DTYPE)
        PyErr_Format(PyExc_TypeError,
                     "%R is not a dtype that an Array can have: bool, an integer, float16, "
                     "bfloat16, float32, float64, complex64 or complex128, in native byte order",
                     object);
    return !PyErr_Occurred();
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(tow_dtype_name(((dtype_object *)self)->dtype));
}

static PyObject *get_itemsize(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(tow_dtype_width(((dtype_object *)self)->dtype));
}

static PyObject *get_kind(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromOrdinal(tow_dtype_kind(((dtype_object *)self)->dtype));
}

static PyObject *get_numpy_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return tow_py_numpy_dtype(((dtype_object *)self)->dtype);
}

static PyObject *dtype_str(PyObject *self) {
    return get_name(self, NULL);
}

static PyObject *dtype_repr(PyObject *self) {
    return PyUnicode_FromFormat("towpath.%S", self);
}

static PyObject *dtype_reduce(PyObject *self, PyObject *Py_UNUSED(none)) {
    return get_name(self, NULL);
}

static Py_hash_t dtype_hash(PyObject *self) {
    PyObject *const name = get_name(self, NULL);
    const Py_hash_t hash = name ? PyObject_Hash(name) : -1;
    Py_XDECREF(name);
    return hash;
}

static PyObject *dtype_compare(PyObject *self, PyObject *other, int operation) {
    tow_dtype dtype;
    if (operation != Py_EQ && operation != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    if (!find_dtype(other, &dtype)) return NULL;
    return PyBool_FromLong((dtype == ((dtype_object *)self)->dtype) == (operation == Py_EQ));
}

/* As NumPy's scalar types do, it makes a number. */
static PyObject *dtype_call(PyObject *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"", NULL};
    PyObject *value = Py_False;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O", names, &value)) return NULL;
    const tow_py_request request = {((dtype_object *)self)->dtype, TOW_COPY_ALWAYS, 0};
    return tow_py_as_result(tow_py_asarray(value, request));
}

static PyObject *get_from_numpy(PyObject *self, void *name) {
    PyObject *const dtype = get_numpy_dtype(self, NULL);
    PyObject *const value = dtype ? PyObject_GetAttrString(dtype, name) : NULL;
    Py_XDECREF(dtype);
    return value;
}

static PyObject *get_module(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyUnicode_FromString("towpath");
}

static PyGetSetDef attributes[] = {
    {"name", get_name, NULL, "Its name, such as 'float32'.", NULL},
    {"itemsize", get_itemsize, NULL, "The bytes in one item.", NULL},
    {"kind", get_kind, NULL, "'b', 'i', 'u', 'f' or 'c', as in NumPy.", NULL},
    {"dtype", get_numpy_dtype, NULL, "NumPy's equal. With it, NumPy takes a DType.", NULL},
    {"type", get_from_numpy, NULL, "NumPy's type of scalar.", "type"},
    {"char", get_from_numpy, NULL, "NumPy's letter for it.", "char"},
    {"__module__", get_module, NULL, "Where pickle finds it by name.", NULL},
    {0},
};

static PyMethodDef methods[] = {{"__reduce__", dtype_reduce, METH_NOARGS, NULL}, {0}};

static PyTypeObject dtype_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.DType",
    /* clang-format on */
    .tp_doc = "The type of an Array's items. It equals its name, and other libraries' like types.",
    .tp_basicsize = sizeof(dtype_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_repr = dtype_repr,
    .tp_str = dtype_str,
    .tp_call = dtype_call,
    .tp_hash = dtype_hash,
    .tp_richcompare = dtype_compare,
    .tp_getset = attributes,
    .tp_methods = methods,
};

int tow_py_add_dtypes(PyObject *module) {
    if (PyModule_AddType(module, &dtype_type) < 0) return -1;
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128; dtype++) {
        if (dtype == TOW_TEXT) continue;
        dtype_object *const instance = PyObject_New(dtype_object, &dtype_type);
        if (!instance) return -1;
        instance->dtype = dtype;
        instances[dtype] = (PyObject *)instance;
        const char *const name = dtype == TOW_BOOL ? "bool_" : tow_dtype_name(dtype);
        if (PyModule_AddObjectRef(module, name, instances[dtype]) < 0) return -1;
    }
    return 0;
}
