/* An Array's operators. Each is a function of the engine's table, except `@` and `divmod`. */
#include "computing.h"

#include "ndarray.h"
#include "protocols.h"
#include "python_calls.h"
#include "ufunc.h"

/* Whether it has its own idea of what a ufunc does, as a Series or a masked array has. */
static bool overrides_ufuncs(PyObject *object) {
    static tow_py_name name = {.text = "__array_ufunc__"};
    if (Py_IS_TYPE(object, &tow_py_array_type) || tow_py_is_nested(object) ||
        tow_py_is_ndarray(object))
        return false;
    PyObject *const method = tow_py_find((PyObject *)Py_TYPE(object), &name);
    Py_XDECREF(method);
    PyErr_Clear();
    return method != NULL;
}

/* An Array or a number, or else NotImplemented if it is no array-like. */
static PyObject *read_operand(PyObject *object, PyObject *partner) {
    if (tow_py_dtype_of_number(object) != TOW_ANY_DTYPE) return Py_NewRef(object);
    PyObject *const array = tow_py_asarray(object, TOW_PY_AS_IT_IS);
    if (array) return tow_py_follow(array, object, tow_py_array_of(partner));
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
    PyErr_Clear();
    Py_RETURN_NOTIMPLEMENTED;
}

static PyObject *defer(const char *function, PyObject *left, PyObject *right, PyObject *out) {
    PyObject *const arguments[] = {PyUnicode_FromString(function), left, right, out};
    PyObject *const result = arguments[0] ? tow_py_defer("operate", arguments, 4, NULL) : NULL;
    Py_XDECREF(arguments[0]);
    return result;
}

/* As in `[0] * x.max()`, which is for the sequence to work out. */
static bool repeats(PyObject *count, PyObject *sequence) {
    return tow_py_is_scalar(count) && tow_py_array_is_index(count) &&
           (PyList_Check(sequence) || PyTuple_Check(sequence) || PyBytes_Check(sequence));
}

static PyObject *combine(tow_function function, PyObject *left, PyObject *right, PyObject *out) {
    PyObject *inputs[] = {left, right};
    PyObject **const other = &inputs[Py_IS_TYPE(left, &tow_py_array_type)];
    if (function == TOW_FN_MULTIPLY && (repeats(left, right) || repeats(right, left)))
        Py_RETURN_NOTIMPLEMENTED;
    if (out != Py_None && tow_py_is_scalar(out)) out = Py_None;
    if (overrides_ufuncs(*other)) return defer(tow_functions[function].name, left, right, out);
    *other = read_operand(*other, other == inputs ? right : left);
    if (!*other || *other == Py_NotImplemented) return *other;
    PyObject *const result =
        tow_py_ufunc_apply((tow_py_ufunc_call){function, inputs, out, Py_None, Py_None});
    Py_DECREF(*other);
    return result;
}

#define UNARY(name, function)                                                                      \
    static PyObject *name(PyObject *self) {                                                        \
        return tow_py_ufunc_apply(                                                                 \
            (tow_py_ufunc_call){function, &self, Py_None, Py_None, Py_None});                      \
    }

#define BINARY(name, function)                                                                     \
    static PyObject *name(PyObject *left, PyObject *right) {                                       \
        return combine(function, left, right, Py_None);                                            \
    }                                                                                              \
    static PyObject *name##_in_place(PyObject *left, PyObject *right) {                            \
        return combine(function, left, right, left);                                               \
    }

UNARY(negative, TOW_FN_NEGATIVE)
UNARY(positive, TOW_FN_POSITIVE)
UNARY(absolute, TOW_FN_ABS)
UNARY(invert, TOW_FN_BITWISE_INVERT)
BINARY(add, TOW_FN_ADD)
BINARY(subtract, TOW_FN_SUBTRACT)
BINARY(multiply, TOW_FN_MULTIPLY)
BINARY(divide, TOW_FN_DIVIDE)
BINARY(floor_divide, TOW_FN_FLOOR_DIVIDE)
BINARY(modulo, TOW_FN_REMAINDER)
BINARY(shift_left, TOW_FN_BITWISE_LEFT_SHIFT)
BINARY(shift_right, TOW_FN_BITWISE_RIGHT_SHIFT)
BINARY(bitwise_and, TOW_FN_BITWISE_AND)
BINARY(bitwise_or, TOW_FN_BITWISE_OR)
BINARY(bitwise_xor, TOW_FN_BITWISE_XOR)

static PyObject *power(PyObject *left, PyObject *right, PyObject *modulus) {
    if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
    return combine(TOW_FN_POW, left, right, Py_None);
}

static PyObject *power_in_place(PyObject *left, PyObject *right, PyObject *Py_UNUSED(modulus)) {
    return combine(TOW_FN_POW, left, right, left);
}

static PyObject *matmul(PyObject *left, PyObject *right) {
    if (tow_py_suits_numpy(left) && tow_py_suits_numpy(right))
        return tow_py_combine_in_numpy(PyNumber_MatrixMultiply, left, right);
    return defer("matmul", left, right, Py_None);
}

static PyObject *matmul_in_place(PyObject *left, PyObject *right) {
    return defer("matmul", left, right, left);
}

static PyObject *divmod(PyObject *left, PyObject *right) {
    return defer("divmod", left, right, Py_None);
}

PyObject *tow_py_array_compare(PyObject *self, PyObject *other, int comparison) {
    static const tow_function functions[] = {
        [Py_LT] = TOW_FN_LESS,      [Py_LE] = TOW_FN_LESS_EQUAL, [Py_EQ] = TOW_FN_EQUAL,
        [Py_NE] = TOW_FN_NOT_EQUAL, [Py_GT] = TOW_FN_GREATER,    [Py_GE] = TOW_FN_GREATER_EQUAL,
    };
    return combine(functions[comparison], self, other, Py_None);
}

static PyObject *convert_item(PyObject *self, unaryfunc convert) {
    PyObject *const item = tow_py_array_item(self, NULL);
    PyObject *const converted = item ? convert(item) : NULL;
    Py_XDECREF(item);
    return converted;
}

static PyObject *to_int(PyObject *self) {
    return convert_item(self, PyNumber_Long);
}

static PyObject *to_float(PyObject *self) {
    return convert_item(self, PyNumber_Float);
}

static PyObject *to_index(PyObject *self) {
    if (tow_py_array_is_index(self)) return tow_py_array_item(self, NULL);
    return PyErr_Format(PyExc_TypeError,
                        "only an Array of integers with no dimensions is an index");
}

static int to_bool(PyObject *self) {
    const int64_t size = tow_array_size(tow_py_array_of(self));
    if (size != 1) {
        PyErr_Format(PyExc_ValueError,
                     "the truth of an Array of %lld items is ambiguous: use any() or all()",
                     (long long)size);
        return -1;
    }
    PyObject *const item = tow_py_array_item(self, NULL);
    const int truth = item ? PyObject_IsTrue(item) : -1;
    Py_XDECREF(item);
    return truth;
}

PyNumberMethods tow_py_array_operators = {
    .nb_negative = negative,
    .nb_positive = positive,
    .nb_absolute = absolute,
    .nb_invert = invert,
    .nb_add = add,
    .nb_inplace_add = add_in_place,
    .nb_subtract = subtract,
    .nb_inplace_subtract = subtract_in_place,
    .nb_multiply = multiply,
    .nb_inplace_multiply = multiply_in_place,
    .nb_true_divide = divide,
    .nb_inplace_true_divide = divide_in_place,
    .nb_floor_divide = floor_divide,
    .nb_inplace_floor_divide = floor_divide_in_place,
    .nb_remainder = modulo,
    .nb_inplace_remainder = modulo_in_place,
    .nb_lshift = shift_left,
    .nb_inplace_lshift = shift_left_in_place,
    .nb_rshift = shift_right,
    .nb_inplace_rshift = shift_right_in_place,
    .nb_and = bitwise_and,
    .nb_inplace_and = bitwise_and_in_place,
    .nb_or = bitwise_or,
    .nb_inplace_or = bitwise_or_in_place,
    .nb_xor = bitwise_xor,
    .nb_inplace_xor = bitwise_xor_in_place,
    .nb_power = power,
    .nb_inplace_power = power_in_place,
    .nb_matrix_multiply = matmul,
    .nb_inplace_matrix_multiply = matmul_in_place,
    .nb_divmod = divmod,
    .nb_bool = to_bool,
    .nb_int = to_int,
    .nb_float = to_float,
    .nb_index = to_index,
};
