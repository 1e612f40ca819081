#include "copy_rule.h"

#include "array.h"
#include "errors.h"
#include "python_calls.h"

static PyObject *copy_needed;

bool tow_py_copy_rule_parse(PyObject *object, tow_copy_rule *rule) {
    *rule = TOW_COPY_IF_NEEDED;
    if (object == Py_None) return true;
    /* NumPy's booleans will do, but not a string such as "never", which is true. */
    const PyNumberMethods *const number = Py_TYPE(object)->tp_as_number;
    if (!number || !number->nb_bool) {
        PyErr_Format(PyExc_TypeError, "copy is True, False or None, not %R", object);
        return false;
    }
    const int truth = PyObject_IsTrue(object);
    *rule = truth ? TOW_COPY_ALWAYS : TOW_COPY_NEVER;
    return truth >= 0;
}

PyObject *tow_py_copy_rule_object(tow_copy_rule rule) {
    if (rule == TOW_COPY_IF_NEEDED) return Py_None;
    return rule == TOW_COPY_ALWAYS ? Py_True : Py_False;
}

bool tow_py_allow_copy(tow_copy_rule rule, const char *reason, ...) {
    if (rule != TOW_COPY_NEVER) return true;
    va_list arguments;
    va_start(arguments, reason);
    PyObject *const text = PyUnicode_FromFormatV(reason, arguments);
    va_end(arguments);
    PyObject *const error =
        text ? PyObject_CallFunction(copy_needed, "N",
                                     PyUnicode_FromFormat("copy=False cannot be kept: %U", text))
             : NULL;
    if (error && PyObject_SetAttrString(error, "reason", text) == 0)
        PyErr_SetObject(copy_needed, error);
    Py_XDECREF(error);
    Py_XDECREF(text);
    return false;
}

const char *tow_py_describe_lack(unsigned lacking) {
    if (lacking & TOW_ON_HOST) return "is on a device";
    if (lacking & TOW_FORWARD) return "has a negative stride";
    if (lacking & TOW_WHOLE_STEPS) return "has strides that are not whole items";
    if (lacking & TOW_DENSE) return "is not contiguous";
    if (lacking & TOW_C_ORDER) return "is not contiguous in C order";
    if (lacking & TOW_FORTRAN_ORDER) return "is not contiguous in Fortran order";
    if (lacking & TOW_LINE_ALIGNED) return "is not aligned to 64 bytes";
    return lacking & TOW_ALIGNED ? "is not aligned to its items" : "is read-only";
}

static PyObject *allow_copy(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *copy, *reason;
    tow_copy_rule rule;
    if (!PyArg_ParseTuple(args, "OU", &copy, &reason) || !tow_py_copy_rule_parse(copy, &rule) ||
        !tow_py_allow_copy(rule, "%U", reason))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *copy_rule(PyObject *Py_UNUSED(module), PyObject *copy) {
    tow_copy_rule rule;
    return tow_py_copy_rule_parse(copy, &rule) ? Py_NewRef(tow_py_copy_rule_object(rule)) : NULL;
}

/* None if the array has all of the traits. */
static PyObject *find_lack(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 2 || !Py_IS_TYPE(args[0], &tow_py_array_type) || !PyLong_Check(args[1]))
        return PyErr_Format(PyExc_TypeError, "find_lack() takes an Array and its traits");
    const unsigned long traits = PyLong_AsUnsignedLongMask(args[1]);
    const unsigned lacking = (unsigned)traits & ~tow_array_traits(tow_py_array_of(args[0]));
    return lacking ? PyUnicode_FromString(tow_py_describe_lack(lacking)) : Py_NewRef(Py_None);
}

int tow_py_add_copy_rule(PyObject *module) {
    static PyMethodDef functions[] = {
        {"allow_copy", allow_copy, METH_VARARGS, NULL},
        {"copy_rule", copy_rule, METH_O, NULL},
        {"find_lack", TOW_PY_METHOD(find_lack), METH_FASTCALL, NULL},
        {0},
    };
    copy_needed = PyErr_NewExceptionWithDoc(
        "towpath.CopyNeeded", "A hand-over with copy=False would have to copy. See `reason`.",
        tow_py_exchange_error, NULL);
    if (PyModule_AddObjectRef(module, "CopyNeeded", copy_needed) < 0) return -1;
    static const struct {
        const char *name;
        tow_trait trait;
    } traits[] = {
        {"C_ORDER", TOW_C_ORDER},   {"DENSE", TOW_DENSE},
        {"FORWARD", TOW_FORWARD},   {"WHOLE_STEPS", TOW_WHOLE_STEPS},
        {"ALIGNED", TOW_ALIGNED},   {"LINE_ALIGNED", TOW_LINE_ALIGNED},
        {"WRITABLE", TOW_WRITABLE},
    };
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        if (PyModule_AddIntConstant(module, traits[i].name, traits[i].trait) < 0) return -1;
    return PyModule_AddFunctions(module, functions);
}
