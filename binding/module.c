/* The module, and its settings. */
#include "binding.h"

#include "memory/pool.h"
#include "os/roster.h"
#include "runtime/cpu.h"
#include "runtime/parallel.h"

static PyObject *get_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyLong_FromLong(tow_threads_get());
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *args) {
    int count;
    if (!PyArg_ParseTuple(args, "i", &count)) return NULL;
    tow_threads_set(count);
    Py_RETURN_NONE;
}

static PyObject *join_team(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned int team;
    int callers;
    if (!PyArg_ParseTuple(args, "Ii", &team, &callers)) return NULL;
    tow_roster_join((int)(team % TOW_ROSTER_TEAMS),
                    Py_MAX(0, Py_MIN(callers, TOW_ROSTER_MOST_CALLERS)));
    Py_RETURN_NONE;
}

static PyObject *supported_isas(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    PyObject *names = PyList_New(0);
    for (tow_isa isa = 0; names && isa < TOW_ISA_COUNT; isa++) {
        if (!tow_isa_supported(isa)) continue;
        PyObject *const name = PyUnicode_FromString(tow_isa_name(isa));
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *get_isa(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyUnicode_FromString(tow_isa_name(tow_isa_get()));
}

static PyObject *set_isa(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "z", &name)) return NULL;
    for (tow_isa isa = 0; isa < TOW_ISA_COUNT; isa++) {
        const bool wanted = name ? strcmp(name, tow_isa_name(isa)) == 0 : isa == tow_isa_default();
        if (wanted && tow_isa_set(isa)) Py_RETURN_NONE;
    }
    return PyErr_Format(PyExc_ValueError, "unsupported instruction set: %s", name);
}

static PyObject *pool_usage(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    const tow_pool_usage usage = tow_pool_measure();
    return Py_BuildValue("LL", (long long)usage.live_bytes, (long long)usage.idle_bytes);
}

static PyObject *buffer_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyLong_FromLongLong(tow_buffer_count());
}

static PyObject *fail_after(PyObject *Py_UNUSED(module), PyObject *args) {
    long long count;
    if (!PyArg_ParseTuple(args, "L", &count)) return NULL;
    return PyLong_FromLongLong(tow_buffer_fail_after(count));
}

static PyMethodDef functions[] = {
    {"get_threads", get_threads, METH_NOARGS, NULL},
    {"set_threads", set_threads, METH_VARARGS, NULL},
    {"join_team", join_team, METH_VARARGS, NULL},
    {"supported_isas", supported_isas, METH_NOARGS, NULL},
    {"get_isa", get_isa, METH_NOARGS, NULL},
    {"set_isa", set_isa, METH_VARARGS, NULL},
    {"pool_usage", pool_usage, METH_NOARGS, NULL},
    {"buffer_count", buffer_count, METH_NOARGS, NULL},
    {"fail_after", fail_after, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "towpath._engine",
    .m_doc = "The C engine. Nothing here is public.",
    .m_size = -1,
    .m_methods = functions,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
PyMODINIT_FUNC PyInit__engine(void);

PyMODINIT_FUNC PyInit__engine(void) {
    static int (*const parts[])(PyObject *) = {
        tow_py_add_errors, /* First, since other parts derive theirs from it. */
        tow_py_add_allocator,      tow_py_add_array,         tow_py_add_array_views,
        tow_py_add_array_writes,   tow_py_add_asarray,       tow_py_add_buffer,
        tow_py_add_c_api,          tow_py_add_card_arrays,   tow_py_add_cards,
        tow_py_add_copy_rule,      tow_py_add_csv_read,      tow_py_add_csv_write,
        tow_py_add_devices,        tow_py_add_dispatcher,    tow_py_add_dlpack,
        tow_py_add_dtypes,         tow_py_add_element_ops,   tow_py_add_group_ops,
        tow_py_add_group_scan_ops, tow_py_add_invocation,    tow_py_add_lending,
        tow_py_add_limit,          tow_py_add_lists,         tow_py_add_ndarray,
        tow_py_add_numpy_loops,    tow_py_add_numpy_sorts,   tow_py_add_object_pool,
        tow_py_add_objects,        tow_py_add_observing,     tow_py_add_promotion,
        tow_py_add_reshape_ops,    tow_py_add_row_ops,       tow_py_add_row_plan,
        tow_py_add_segment_ops,    tow_py_add_spillable,     tow_py_add_stack_ops,
        tow_py_add_statistics_ops, tow_py_add_table,         tow_py_add_table_import,
        tow_py_add_take_ops,       tow_py_add_text_cast_ops, tow_py_add_text_ops,
        tow_py_add_through_numpy,  tow_py_add_time_ops,      tow_py_add_ufunc,
        tow_py_add_window_ops,
    };
    PyObject *module = PyModule_Create(&definition);
    if (!module) return NULL;
    if (PyModule_AddStringConstant(module, "VERSION", TOW_VERSION) < 0 ||
        PyModule_AddIntConstant(module, "MAX_THREADS", TOW_THREADS_MAX) < 0)
        Py_CLEAR(module);
    for (size_t i = 0; module && i < sizeof parts / sizeof *parts; i++)
        if (parts[i](module) < 0) Py_CLEAR(module);
    return module;
}
