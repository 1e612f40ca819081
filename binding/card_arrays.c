/* What `towpath.xp` does on a GPU, where on the host it would call NumPy. */
#include "computing.h"

#include "device/arrays.h"
#include "device/sort.h"
#include "devices.h"
#include "dtypes.h"
#include "errors.h"

/* An op on a card, of whatever its caller has put in `context`. */
typedef tow_status card_op(tow_work *work, const void *context, tow_array **results);

static tow_status run_on_site(tow_call *call, const tow_array *const *arrays, int count,
                              card_op *op, const void *context, tow_array **results) {
    tow_site site;
    tow_work work;
    TOW_TRY(tow_site_of(call, arrays, count, &site));
    TOW_TRY(tow_work_begin(&work, site.device, &call->error));
    return tow_work_end(&work, op(&work, context, results));
}

/* Takes the results over, and gives a tuple of those that are not NULL. */
static PyObject *pack(tow_array **results, int count, bool sound) {
    PyObject *list = sound ? PyList_New(0) : NULL;
    for (int i = 0; i < count; i++) {
        if (!list) tow_array_free(results[i]);
        if (!list || !results[i]) continue;
        PyObject *const array = tow_py_array_new(results[i], NULL);
        if (!array || PyList_Append(list, array) < 0) Py_CLEAR(list);
        Py_XDECREF(array);
    }
    if (list) Py_SETREF(list, PyList_AsTuple(list));
    return list;
}

/* Gives a tuple of the op's results. If it declines, that is raised as `declined`. */
static PyObject *run(const tow_array *const *arrays, int count, card_op *op, const void *context,
                     PyObject *declined) {
    tow_invocation invocation;
    tow_array *results[TOW_UNIQUE_PARTS] = {0};
    tow_py_begin(&invocation);
    const tow_status status = run_on_site(&invocation.call, arrays, count, op, context, results);
    const bool sound = tow_py_end_on(&invocation, status == TOW_DECLINED ? TOW_OK : status);
    if (sound && status == TOW_DECLINED)
        PyErr_Format(declined, "%s", invocation.call.error.message);
    return pack(results, TOW_UNIQUE_PARTS, sound && status == TOW_OK);
}

static PyObject *only(PyObject *results) {
    if (results) Py_SETREF(results, Py_NewRef(PyTuple_GET_ITEM(results, 0)));
    return results;
}

/* A converter for PyArg_ParseTuple. */
static int parse_array(PyObject *object, void *array) {
    if (!tow_py_require(Py_IS_TYPE(object, &tow_py_array_type), "an Array")) return false;
    *(const tow_array **)array = tow_py_array_of(object);
    return true;
}

static PyObject *on_card(PyObject *Py_UNUSED(module), PyObject *object) {
    return PyBool_FromLong(Py_IS_TYPE(object, &tow_py_array_type) &&
                           tow_py_card_of(tow_py_array_of(object)));
}

static PyObject *site_of(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_array *arrays[2] = {0};
    if (!PyArg_ParseTuple(args, "O&|O&", parse_array, arrays, parse_array, arrays + 1)) return NULL;
    tow_invocation invocation;
    tow_site site = {TOW_CPU, NULL};
    tow_py_begin(&invocation);
    const bool found = tow_py_end_on(&invocation, tow_site_of(&invocation.call, arrays, 2, &site));
    return found ? tow_py_device_name(site.device) : NULL;
}

typedef struct counting {
    tow_dtype dtype;
    Py_ssize_t count;
    unsigned long long first, step;
} counting;

static tow_status count_up_op(tow_work *work, const void *context, tow_array **results) {
    const counting *const self = context;
    return tow_work_count_up(work, self->dtype, self->count, self->first, self->step, results);
}

static PyObject *count_up(PyObject *Py_UNUSED(module), PyObject *args) {
    counting self;
    tow_array place = {.device = TOW_CPU};
    PyObject *dtype, *device;
    if (!PyArg_ParseTuple(args, "nKKOO", &self.count, &self.first, &self.step, &dtype, &device) ||
        !tow_py_dtype_parse(dtype, &self.dtype) || !tow_py_device_parse(device, &place.device) ||
        !tow_py_require(self.dtype != TOW_ANY_DTYPE && tow_dtype_is_integer(self.dtype),
                        "integers"))
        return NULL;
    return only(run((const tow_array *[]){&place}, 1, count_up_op, &self, PyExc_ValueError));
}

typedef struct searching {
    const tow_array *array;
    int axis;
    int seeks_greatest;
} searching;

static tow_status find_extreme_op(tow_work *work, const void *context, tow_array **results) {
    const searching *const self = context;
    return tow_work_find_extreme(work, self->seeks_greatest ? TOW_FN_MAXIMUM : TOW_FN_MINIMUM,
                                 self->array, self->axis, results);
}

static PyObject *find_extreme(PyObject *Py_UNUSED(module), PyObject *args) {
    searching self;
    PyObject *axis;
    if (!PyArg_ParseTuple(args, "O&Op", parse_array, &self.array, &axis, &self.seeks_greatest) ||
        !tow_py_axis_parse(axis, self.array->ndim, &self.axis) ||
        !tow_py_require(tow_dtype_kind(self.array->dtype) != TOW_KIND_COMPLEX, "real numbers"))
        return NULL;
    if (self.array->shape[self.axis] == 0)
        return PyErr_Format(PyExc_ValueError, "an empty axis has no greatest or least item");
    return only(run(&self.array, 1, find_extreme_op, &self, PyExc_ValueError));
}

static tow_status list_true_op(tow_work *work, const void *mask, tow_array **results) {
    return tow_work_list_true(work, mask, results);
}

static PyObject *list_true(PyObject *Py_UNUSED(module), PyObject *object) {
    const tow_array *mask;
    if (!parse_array(object, &mask) ||
        !tow_py_require(mask->dtype == TOW_BOOL && mask->ndim > 0, "booleans along some axes"))
        return NULL;
    return only(run(&mask, 1, list_true_op, mask, PyExc_ValueError));
}

typedef struct indexing {
    tow_picking picking;
    const tow_array *arrays[TOW_MAX_DIMENSIONS + 2]; /* The table, any values, and the places. */
    int may_repeat;
} indexing;

enum { TABLE, VALUES, PLACES };

static bool have_one_shape(const tow_array *a, const tow_array *b) {
    return tow_array_broadcasts_to(a, b) && tow_array_broadcasts_to(b, a);
}

static bool read_picking(indexing *self, PyObject *places, int leading, const char *mode) {
    static const char *const modes[] = {
        [TOW_BOUNDS_RAISE] = "raise", [TOW_BOUNDS_WRAP] = "wrap", [TOW_BOUNDS_CLIP] = "clip"};
    const tow_array *const table = self->arrays[TABLE], **const each = self->arrays + PLACES;
    const Py_ssize_t count = PyTuple_GET_SIZE(places);
    if (!tow_py_require(count > 0 && leading >= 0 && count + leading <= table->ndim,
                        "no more places than axes"))
        return false;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!parse_array(PyTuple_GET_ITEM(places, i), &each[i]) ||
            !tow_py_require(tow_dtype_is_integer(each[i]->dtype) && have_one_shape(each[i], *each),
                            "integers of one shape"))
            return false;
    self->picking = (tow_picking){table, each, (int)count, leading, TOW_BOUNDS_RAISE};
    for (; self->picking.bounds <= TOW_BOUNDS_CLIP; self->picking.bounds++)
        if (strcmp(mode, modes[self->picking.bounds]) == 0) return true;
    PyErr_Format(PyExc_ValueError, "mode must be 'raise', 'wrap' or 'clip', not '%s'", mode);
    return false;
}

static tow_status gather_op(tow_work *work, const void *picking, tow_array **results) {
    return tow_work_gather(work, picking, results);
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *args) {
    indexing self = {0};
    PyObject *places;
    int leading;
    const char *mode;
    if (!PyArg_ParseTuple(args, "O&O!is", parse_array, &self.arrays[TABLE], &PyTuple_Type, &places,
                          &leading, &mode) ||
        !read_picking(&self, places, leading, mode))
        return NULL;
    return only(
        run(self.arrays, PLACES + self.picking.count, gather_op, &self.picking, PyExc_IndexError));
}

/* A copy of the values is its result only so that it is freed. */
static tow_status scatter_op(tow_work *work, const void *context, tow_array **results) {
    const indexing *const self = context;
    const tow_array *values = self->arrays[VALUES];
    if (tow_device_is_host(values->device) ||
        tow_card_backend.may_overlap(values, self->arrays[TABLE])) {
        TOW_TRY(tow_array_new_on(work->device, values->dtype, values->ndim, values->shape, results,
                                 work->error));
        TOW_TRY(tow_work_cast(work, *results, values));
        values = *results;
    }
    return tow_work_scatter(work, &self->picking, values, self->may_repeat);
}

static PyObject *scatter(PyObject *Py_UNUSED(module), PyObject *args) {
    indexing self = {0};
    const tow_array **const arrays = self.arrays;
    PyObject *places;
    int leading;
    const char *mode;
    if (!PyArg_ParseTuple(args, "O&O!isO&p", parse_array, &arrays[TABLE], &PyTuple_Type, &places,
                          &leading, &mode, parse_array, &arrays[VALUES], &self.may_repeat) ||
        !read_picking(&self, places, leading, mode) ||
        !tow_py_require(!arrays[TABLE]->readonly && arrays[VALUES]->dtype == arrays[TABLE]->dtype,
                        "a writable table of the values' dtype"))
        return NULL;
    PyObject *result =
        run(arrays, PLACES + self.picking.count, scatter_op, &self, PyExc_IndexError);
    if (result) Py_SETREF(result, Py_NewRef(Py_None));
    return result;
}

typedef struct sorting {
    const tow_array *array;
    tow_sort_options options;
} sorting;

static tow_status sort_op(tow_work *work, const void *context, tow_array **results) {
    const sorting *const self = context;
    return tow_work_sort(work, self->array, self->options, results);
}

static PyObject *sort_on_card(PyObject *Py_UNUSED(module), PyObject *args) {
    sorting self;
    PyObject *axis;
    int descending, places;
    if (!PyArg_ParseTuple(args, "O&Opp", parse_array, &self.array, &axis, &descending, &places) ||
        !tow_py_axis_parse(axis, self.array->ndim, &self.options.axis))
        return NULL;
    self.options.descending = descending;
    self.options.places = places;
    return only(run(&self.array, 1, sort_op, &self, PyExc_ValueError));
}

typedef struct distinguishing {
    const tow_array *array;
    int equal_nan;
    bool wanted[TOW_UNIQUE_PARTS];
} distinguishing;

static tow_status unique_op(tow_work *work, const void *context, tow_array **results) {
    const distinguishing *const self = context;
    return tow_work_unique(work, self->array, self->equal_nan, self->wanted, results);
}

static PyObject *unique_on_card(PyObject *Py_UNUSED(module), PyObject *args) {
    const tow_array *array;
    int indices, inverse, counts, equal_nan;
    if (!PyArg_ParseTuple(args, "O&pppp", parse_array, &array, &indices, &inverse, &counts,
                          &equal_nan))
        return NULL;
    const distinguishing self = {array, equal_nan, {true, indices, inverse, counts}};
    return run(&array, 1, unique_op, &self, PyExc_ValueError);
}

int tow_py_add_card_arrays(PyObject *module) {
    static PyMethodDef functions[] = {
        {"on_card", on_card, METH_O, NULL},
        {"site_of", site_of, METH_VARARGS, NULL},
        {"count_up", count_up, METH_VARARGS, NULL},
        {"find_extreme", find_extreme, METH_VARARGS, NULL},
        {"list_true", list_true, METH_O, NULL},
        {"gather_on_card", gather, METH_VARARGS, NULL},
        {"scatter_on_card", scatter, METH_VARARGS, NULL},
        {"sort_on_card", sort_on_card, METH_VARARGS, NULL},
        {"unique_on_card", unique_on_card, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
