/* What the functions behind `towpath.xp` share: how a call begins and ends, and its arguments. */
#ifndef TOW_BINDING_COMPUTING_H
#define TOW_BINDING_COMPUTING_H

#include "array.h"
#include "array/walk.h"
#include "compute/compute.h"
#include "device/card.h"
#include "invocation.h"

/* Whether it is one of Python's own numbers, which take the type of the arrays beside them. */
static inline bool tow_py_is_weak(PyObject *object) {
    return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyComplex_CheckExact(object);
}

/* An argument that may be any array-like. */
typedef struct tow_py_operand {
    const tow_array *array; /* For a number, NULL until it is settled. */
    PyObject *holder;       /* The Array, or else the number. */
    tow_dtype dtype;
    bool is_weak;
    tow_array number;
    _Alignas(TOW_WIDEST_ITEM) char bytes[TOW_WIDEST_ITEM];
} tow_py_operand;

/* On failure there is nothing to clear. */
bool tow_py_operand_init(tow_py_operand *operand, PyObject *object);

/* Gives a number its array: of `dtype` if it is weak. Raises OverflowError if it does not fit. */
bool tow_py_operand_settle(tow_py_operand *operand, tow_dtype dtype);

static inline void tow_py_operand_clear(tow_py_operand *operand) {
    Py_DECREF(operand->holder);
}

/* Gives each weak operand the type that NumPy gives it beside the others. */
void tow_py_operands_promote(tow_py_operand *operands, int count);

/* One axis of `ndim`, of which a negative one counts from the last. */
bool tow_py_axis_parse(PyObject *object, int ndim, int *axis);

/* A bit for each axis. None stands for all. */
bool tow_py_axes_parse(PyObject *object, int ndim, uint64_t *axes);

/* An integer, or a sequence of them. Any may be negative. */
bool tow_py_shape_parse(PyObject *object, tow_shape *shape);

/* As tow_py_begin, for work on these arrays. If they are small and on the host it keeps the GIL,
 * which costs more to release than they do to compute. Any may be NULL. */
void tow_py_begin_on(tow_invocation *invocation, const tow_array *const *arrays, int count);

/* As tow_py_end, but a refusal is a plain ValueError. */
bool tow_py_end_on(tow_invocation *invocation, tow_status status);

/* The same, and gives `result` as an Array. */
PyObject *tow_py_end_with(tow_invocation *invocation, tow_status status, tow_array *result);

/* Whether it is an Array that NumPy can take with no transfer and no other package. */
static inline bool tow_py_suits_numpy(PyObject *object) {
    return Py_IS_TYPE(object, &tow_py_array_type) && tow_py_array_of(object)->dtype != TOW_BF16 &&
           tow_device_is_host(tow_py_array_of(object)->device);
}

/* Takes `array` over, which was read from `given`. A Python sequence has no device of its own, so
 * its array goes to the card of `partner`, if that has one. */
PyObject *tow_py_follow(PyObject *array, PyObject *given, const tow_array *partner);

/* Runs one of Python's operators on ndarrays that share two such Arrays, and gives an Array. */
PyObject *tow_py_combine_in_numpy(binaryfunc combine, PyObject *left, PyObject *right);

/* Calls a function of `towpath.xp.deferred`, for what the engine leaves to Python or to NumPy. */
PyObject *tow_py_defer(const char *name, PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords);

#endif
