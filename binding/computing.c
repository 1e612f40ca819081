#include "computing.h"

#include "asarray.h"
#include "errors.h"
#include "protocols.h"
#include "transfer.h"

enum { MOST_BRIEF_ITEMS = 1 << 12, MOST_BRIEF_ARRAYS = 16 };

bool tow_py_operand_init(tow_py_operand *operand, PyObject *object) {
    operand->array = NULL;
    operand->dtype = TOW_ANY_DTYPE;
    if (!Py_IS_TYPE(object, &tow_py_array_type)) operand->dtype = tow_py_dtype_of_number(object);
    operand->is_weak = tow_py_is_weak(object);
    if (operand->dtype != TOW_ANY_DTYPE) {
        operand->holder = Py_NewRef(object);
        return true;
    }
    operand->holder = tow_py_asarray(object, TOW_PY_AS_IT_IS);
    if (!operand->holder) return false;
    operand->array = tow_py_array_of(operand->holder);
    operand->dtype = operand->array->dtype;
    return true;
}

bool tow_py_operand_settle(tow_py_operand *operand, tow_dtype dtype) {
    if (operand->array) return true;
    if (!operand->is_weak) dtype = operand->dtype;
    if (!tow_py_write_number(tow_run_of(operand->bytes, dtype), operand->holder)) return false;
    operand->number = tow_scalar_array(operand->bytes, dtype);
    operand->array = &operand->number;
    return true;
}

/* Integers with a sign and without are one category. */
static int category_of(tow_dtype dtype) {
    if (dtype == TOW_BOOL) return 0;
    if (tow_dtype_is_integer(dtype)) return 1;
    return tow_dtype_is_float(dtype) ? 2 : 3;
}

void tow_py_operands_promote(tow_py_operand *operands, int count) {
    tow_dtype strong = TOW_BOOL;
    for (int i = 0; i < count; i++)
        if (!operands[i].is_weak) strong = tow_dtype_promote(strong, operands[i].dtype);
    for (int i = 0; i < count; i++) {
        if (!operands[i].is_weak) continue;
        if (category_of(operands[i].dtype) <= category_of(strong))
            operands[i].dtype = strong;
        else if (tow_dtype_is_float(strong))
            operands[i].dtype = tow_dtype_promote(strong, TOW_C64);
    }
}

bool tow_py_axis_parse(PyObject *object, int ndim, int *axis) {
    const Py_ssize_t given = PyNumber_AsSsize_t(object, NULL);
    if (given == -1 && PyErr_Occurred()) return false;
    if (given >= -ndim && given < ndim) {
        *axis = (int)(given < 0 ? given + ndim : given);
        return true;
    }
    PyObject *const arguments[] = {object, PyLong_FromLong(ndim)};
    PyObject *const error = arguments[1] ? tow_py_defer("axis_error", arguments, 2, NULL) : NULL;
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(arguments[1]);
    return false;
}

bool tow_py_axes_parse(PyObject *object, int ndim, uint64_t *axes) {
    *axes = 0;
    if (object == Py_None) {
        if (ndim) *axes = UINT64_MAX >> (TOW_MAX_DIMENSIONS - ndim);
        return true;
    }
    const bool is_many = PyTuple_Check(object);
    for (Py_ssize_t i = 0; i < (is_many ? PyTuple_GET_SIZE(object) : 1); i++) {
        int axis;
        if (!tow_py_axis_parse(is_many ? PyTuple_GET_ITEM(object, i) : object, ndim, &axis))
            return false;
        if (*axes >> axis & 1) {
            PyErr_Format(PyExc_ValueError, "axis %d is named twice", axis);
            return false;
        }
        *axes |= UINT64_C(1) << axis;
    }
    return true;
}

bool tow_py_shape_parse(PyObject *object, tow_shape *shape) {
    const bool is_many = PySequence_Check(object) && PySequence_Size(object) >= 0;
    if (!is_many) PyErr_Clear(); /* An array of no dimensions has no length. */
    PyObject *const lengths = is_many ? PySequence_Tuple(object) : PyTuple_Pack(1, object);
    if (!lengths) return false;
    tow_error error;
    bool sound = tow_py_succeeded(tow_array_check_ndim(PyTuple_GET_SIZE(lengths), &error), &error);
    for (shape->ndim = 0; sound && shape->ndim < PyTuple_GET_SIZE(lengths); shape->ndim++) {
        PyObject *const length = PyTuple_GET_ITEM(lengths, shape->ndim);
        shape->lengths[shape->ndim] = PyNumber_AsSsize_t(length, PyExc_ValueError);
        sound = shape->lengths[shape->ndim] != -1 || !PyErr_Occurred();
    }
    Py_DECREF(lengths);
    return sound;
}

/* Small arrays may still broadcast to a large one. Those that do not broadcast are being joined, or
 * will be refused. */
static bool is_brief(const tow_array *const *arrays, int count) {
    tow_shape shape;
    shape.ndim = 0;
    for (int i = 0; i < count; i++) {
        if (!arrays[i]) continue;
        if (!tow_device_is_host(arrays[i]->device) || tow_array_size(arrays[i]) > MOST_BRIEF_ITEMS)
            return false;
        tow_shape_broadcast(&shape, arrays[i]);
    }
    int64_t items = 1;
    for (int axis = 0; axis < shape.ndim; axis++)
        if (!tow_multiply(items, tow_max(shape.lengths[axis], 1), &items)) return false;
    return items <= MOST_BRIEF_ITEMS && count <= MOST_BRIEF_ARRAYS;
}

void tow_py_begin_on(tow_invocation *invocation, const tow_array *const *arrays, int count) {
    if (!is_brief(arrays, count) || !tow_py_begin_brief(invocation)) tow_py_begin(invocation);
}

bool tow_py_end_on(tow_invocation *invocation, tow_status status) {
    const bool is_refused = status == TOW_REFUSED;
    if (!tow_py_end(invocation, is_refused ? TOW_OK : status)) return false;
    if (is_refused) PyErr_Format(PyExc_ValueError, "%s", invocation->call.error.message);
    return !is_refused;
}

PyObject *tow_py_end_with(tow_invocation *invocation, tow_status status, tow_array *result) {
    return tow_py_end_on(invocation, status) ? tow_py_array_new(result, NULL) : NULL;
}

PyObject *tow_py_follow(PyObject *array, PyObject *given, const tow_array *partner) {
    const tow_card *const card = array && tow_py_is_nested(given) ? tow_py_card_of(partner) : NULL;
    if (card && tow_py_array_of(array)->ndim > 0 &&
        tow_device_is_host(tow_py_array_of(array)->device))
        Py_SETREF(array, tow_py_copy_to(array, false, TOW_ANY_DTYPE, card->device));
    return array;
}

PyObject *tow_py_defer(const char *name, PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords) {
    static PyObject *module;
    if (!module) module = PyImport_ImportModule("towpath.xp.deferred");
    PyObject *const function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *const result =
        function ? PyObject_Vectorcall(function, args, (size_t)count, keywords) : NULL;
    Py_XDECREF(function);
    return result;
}
