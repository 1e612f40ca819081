/* An extension module that hands the C API to the Python tests, with no checks of its own. */
#define PY_SSIZE_T_CLEAN
#include <towpath/python.h>

#include <stddef.h>

enum { MOST_ITEMS = 16 };

static const tow_python_api *towpath;

/* array(object, dtype, flags) */
static PyObject *array(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *object;
    int dtype;
    unsigned flags;
    if (!PyArg_ParseTuple(args, "OiI", &object, &dtype, &flags)) return NULL;
    tow_array *const read = towpath->array_from_object(object, (tow_dtype)dtype, flags);
    return read ? towpath->array_to_object(read) : NULL;
}

static PyObject *table(PyObject *Py_UNUSED(module), PyObject *object) {
    tow_table *const read = towpath->table_from_object(object);
    return read ? towpath->table_to_object(read) : NULL;
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyUnicode_FromString(towpath->version());
}

/* False unless it is a list of at most MOST_ITEMS. */
static bool measure(PyObject *list, Py_ssize_t *count) {
    *count = PyList_Size(list);
    if (*count > MOST_ITEMS) PyErr_SetString(PyExc_OverflowError, "too long a list");
    return !PyErr_Occurred();
}

/* group_by(object, [key], [(statistic, column, name)]) */
static PyObject *group_by(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *object, *key_list, *summary_list;
    Py_ssize_t key_count, summary_count;
    if (!PyArg_ParseTuple(args, "OOO", &object, &key_list, &summary_list) ||
        !measure(key_list, &key_count) || !measure(summary_list, &summary_count))
        return NULL;
    const char *keys[MOST_ITEMS];
    tow_summary summaries[MOST_ITEMS];
    for (Py_ssize_t i = 0; i < key_count; i++)
        if (!PyArg_Parse(PyList_GetItem(key_list, i), "z", &keys[i])) return NULL;
    for (Py_ssize_t i = 0; i < summary_count; i++)
        if (!PyArg_ParseTuple(PyList_GetItem(summary_list, i), "izz", &summaries[i].statistic,
                              &summaries[i].column, &summaries[i].name))
            return NULL;

    tow_table *const input = towpath->table_from_object(object), *result;
    if (!input) return NULL;
    tow_error error;
    const tow_status status =
        towpath->table_group_by(input, keys, key_count, summaries, summary_count, &result, &error);
    towpath->table_free(input);
    return towpath->succeeded(status, &error) ? towpath->table_to_object(result) : NULL;
}

/* join(left, right, [(left key, right key)], type) */
static PyObject *join(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *first, *second, *key_list;
    Py_ssize_t count;
    int type;
    if (!PyArg_ParseTuple(args, "OOOi", &first, &second, &key_list, &type) ||
        !measure(key_list, &count))
        return NULL;
    tow_join_key keys[MOST_ITEMS];
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyList_GetItem(key_list, i), "zz", &keys[i].left, &keys[i].right))
            return NULL;

    tow_table *const left = towpath->table_from_object(first);
    tow_table *const right = left ? towpath->table_from_object(second) : NULL, *result;
    tow_error error;
    const bool joined =
        right && towpath->succeeded(towpath->table_join(left, right, keys, count,
                                                        (tow_join_type)type, &result, &error),
                                    &error);
    towpath->table_free(left);
    towpath->table_free(right);
    return joined ? towpath->table_to_object(result) : NULL;
}

/* How many entries of the table are NULL. */
static PyObject *gaps(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    long count = 0;
    for (size_t at = offsetof(tow_python_api, array_from_object); at < sizeof *towpath;
         at += sizeof(void *)) {
        uintptr_t entry;
        memcpy(&entry, (const char *)towpath + at, sizeof entry);
        count += entry == 0;
    }
    return PyLong_FromLong(count);
}

static PyMethodDef functions[] = {
    {"array", array, METH_VARARGS, NULL},
    {"table", table, METH_O, NULL},
    {"version", version, METH_NOARGS, NULL},
    {"group_by", group_by, METH_VARARGS, NULL},
    {"join", join, METH_VARARGS, NULL},
    {"gaps", gaps, METH_NOARGS, NULL},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "probe",
    .m_methods = functions,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
PyMODINIT_FUNC PyInit_probe(void) {
    towpath = tow_python_import();
    return towpath ? PyModule_Create(&definition) : NULL;
}
