/* The ops that make and use groups. */
#include "arguments.h"

#include "devices.h"
#include "kernels/kernels.h"
#include "ops/aggregate.h"
#include "ops/combine.h"
#include "ops/factorize.h"
#include "ops/layout.h"

static PyObject *keep_codes(tow_invocation *invocation, const tow_codes *codes) {
    return Py_BuildValue("NLL", tow_py_keep(invocation, codes->values),
                         (long long)tow_dtype_width(codes->dtype), (long long)codes->size);
}

static PyObject *factorize(tow_invocation *invocation, PyObject *args) {
    PyObject *column_object, *codes;
    int sorted, keep_nulls;
    tow_column column;
    tow_offload to = {0};
    if (!PyArg_ParseTuple(args, "OppO|O&", &column_object, &sorted, &keep_nulls, &codes,
                          tow_py_parse_offload, &to) ||
        !tow_py_column(invocation, column_object, &column))
        return NULL;
    tow_factorize_options options = {sorted, keep_nulls, codes == Py_False, NULL};
    if (!PyBool_Check(codes)) {
        options.into = tow_py_output(invocation, codes, tow_column_length(column) * 8);
        if (!options.into) return NULL;
    }
    tow_factors factors;
    tow_call *const call = &invocation->call;
    if (!TOW_PY_RUN(invocation, to.card ? tow_offload_factorize(call, to, column, options, &factors)
                                        : tow_factorize(call, column, options, &factors)))
        return NULL;
    return Py_BuildValue(
        "NN", codes == Py_True ? keep_codes(invocation, &factors.codes) : Py_NewRef(Py_None),
        tow_py_keep(invocation, factors.first_rows));
}

static PyObject *combine(tow_invocation *invocation, PyObject *args) {
    PyObject *list;
    int sorted;
    if (!PyArg_ParseTuple(args, "O!p", &PyList_Type, &list, &sorted)) return NULL;
    const Py_ssize_t count = PyList_GET_SIZE(list);
    tow_codes *keys, combined;
    if (!tow_py_require(count > 0, "a key") ||
        !tow_py_check(invocation, TOW_ALLOCATE(&invocation->call, keys, count)))
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!tow_py_codes(invocation, PyList_GET_ITEM(list, i), &keys[i]) ||
            (keys[i].length != keys->length &&
             !tow_py_decline(TOW_FOR_DATA, "keys of unequal length")))
            return NULL;
    }
    if (!TOW_PY_RUN(invocation, tow_combine(&invocation->call, keys, count, sorted, &combined)))
        return NULL;
    return keep_codes(invocation, &combined);
}

static bool can_read(const tow_reducer *reducer, const tow_aggregation *aggregation) {
    if (aggregation->input_count < reducer->input_count) return false;
    for (int i = 0; i < reducer->input_count; i++) {
        const tow_dtype dtype = tow_column_dtype(aggregation->inputs[i]);
        if (dtype == TOW_TEXT || !tow_kernels()->convert->from[dtype]->to[reducer->form])
            return false;
    }
    return true;
}

static PyObject *aggregate(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *inputs, *out;
    int reduction;
    long long option;
    tow_codes groups;
    if (!PyArg_ParseTuple(args, "OiO!LO", &groups_object, &reduction, &PyList_Type, &inputs,
                          &option, &out) ||
        !tow_py_require(reduction >= 0 && reduction < TOW_REDUCTION_COUNT, "a reduction") ||
        !tow_py_codes(invocation, groups_object, &groups))
        return NULL;
    const tow_reducer *const reducer = tow_kernels()->reduce->reducers[reduction];
    tow_aggregation aggregation = {.reduction = (tow_reduction)reduction,
                                   .input_count = PyList_GET_SIZE(inputs),
                                   .option = option};
    if (!tow_py_columns(invocation, inputs, groups.length, &aggregation.inputs) ||
        !tow_py_require(can_read(reducer, &aggregation), "inputs that suit the reduction"))
        return NULL;
    aggregation.out = tow_py_strided_output(invocation, out, groups.size, reducer->result_size,
                                            &aggregation.out_stride);
    if (!aggregation.out ||
        !TOW_PY_RUN(invocation, tow_aggregate(&invocation->call, &groups, aggregation)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *median(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *values_object, *out_object;
    tow_codes groups;
    tow_column values;
    if (!PyArg_ParseTuple(args, "OOO", &groups_object, &values_object, &out_object) ||
        !tow_py_codes(invocation, groups_object, &groups) ||
        !tow_py_column(invocation, values_object, &values) ||
        !tow_py_require(tow_column_dtype(values) != TOW_TEXT &&
                            tow_column_length(values) == groups.length,
                        "a number for each row"))
        return NULL;
    int64_t stride;
    char *const out = tow_py_strided_output(invocation, out_object, groups.size, 8, &stride);
    if (!out ||
        !TOW_PY_RUN(invocation, tow_group_median(&invocation->call, &groups, values, out, stride)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *group_slice(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object, *out;
    long long start, stop;
    tow_codes groups;
    if (!PyArg_ParseTuple(args, "OLLO", &groups_object, &start, &stop, &out) ||
        !tow_py_codes(invocation, groups_object, &groups))
        return NULL;
    uint8_t *const marks = tow_py_output(invocation, out, groups.length);
    if (!marks ||
        !TOW_PY_RUN(invocation, tow_group_slice(&invocation->call, &groups, start, stop, marks)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *group_rows(tow_invocation *invocation, PyObject *args) {
    PyObject *groups_object;
    tow_codes groups;
    tow_grouped_rows grouped;
    if (!PyArg_ParseTuple(args, "O", &groups_object) ||
        !tow_py_codes(invocation, groups_object, &groups) ||
        !TOW_PY_RUN(invocation, tow_group_rows(&invocation->call, &groups, &grouped)))
        return NULL;
    return Py_BuildValue("NN", tow_py_keep(invocation, grouped.starts),
                         tow_py_keep(invocation, grouped.rows));
}

int tow_py_add_group_ops(PyObject *module) {
    static tow_py_function functions[] = {
        {.name = "factorize", .run = factorize},
        {.name = "combine", .run = combine},
        {.name = "aggregate", .run = aggregate},
        {.name = "median", .run = median},
        {.name = "group_slice", .run = group_slice},
        {.name = "group_rows", .run = group_rows},
        {0},
    };
    return tow_py_add_functions(module, functions);
}
