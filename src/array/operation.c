#include "array/operation.h"

#include <string.h>

const tow_function_facts tow_functions[TOW_FUNCTIONS] = {
#define ROW(name, NAME, form, b, i, f, c, traits) {#name, TOW_##form, #b #i #f #c, traits},
#include "kernels/function_table.h"
};

tow_function tow_function_find(const char *name) {
    tow_function function = 0;
    while (function < TOW_FUNCTIONS && strcmp(tow_functions[function].name, name) != 0) function++;
    return function;
}

char tow_function_column(tow_function function, tow_dtype dtype) {
    const char *const columns = tow_functions[function].columns;
    switch (tow_dtype_kind(dtype)) {
    case TOW_KIND_BOOL: return columns[0];
    case TOW_KIND_FLOAT: return columns[2];
    case TOW_KIND_COMPLEX: return columns[3];
    default: return columns[1];
    }
}

static bool is_defined(tow_function function, tow_dtype dtype) {
    return tow_function_column(function, dtype) != 'N';
}

static tow_dtype promote_all(tow_dtype least, const tow_dtype *dtypes, int count) {
    for (int i = 0; i < count; i++) least = tow_dtype_promote(least, dtypes[i]);
    return least;
}

/* The narrowest type that holds every input and has a definition, as NumPy finds it. Where there is
 * none, it is the type to name in the refusal. */
static tow_dtype choose_operand(tow_function function, const tow_dtype *dtypes, int count) {
    const unsigned traits = tow_functions[function].traits;
    const tow_dtype common = traits & TOW_LOGICAL ? TOW_BOOL : promote_all(TOW_BOOL, dtypes, count);
    if (is_defined(function, common) || (common != TOW_BOOL && !tow_dtype_is_integer(common)))
        return common;
    if (common == TOW_BOOL && traits & TOW_NO_BOOL) return common;
    if (is_defined(function, TOW_I8)) return TOW_I8;
    return function == TOW_FN_DIVIDE ? TOW_F64 : promote_all(TOW_F16, dtypes, count);
}

static tow_dtype result_of(tow_function_form form, tow_dtype operand) {
    if (form == TOW_TEST || form == TOW_COMPARISON) return TOW_BOOL;
    if (form != TOW_MEASURE || tow_dtype_kind(operand) != TOW_KIND_COMPLEX) return operand;
    return operand == TOW_C64 ? TOW_F32 : TOW_F64;
}

tow_status tow_operation_plan(tow_function function, const tow_dtype *dtypes, int count,
                              tow_operation *out, tow_error *error) {
    const tow_function_facts *const facts = &tow_functions[function];
    const tow_dtype operand = choose_operand(function, dtypes, count);
    const tow_dtype loop = operand == TOW_F16 || operand == TOW_BF16 ? TOW_F32 : operand;
    if (!is_defined(function, operand) || (function == TOW_FN_NEXTAFTER && loop != operand))
        return TOW_DECLINE(error, "%s is not defined for %s", facts->name, tow_dtype_name(operand));
    if (facts->form == TOW_COMPARISON && count == 2 && operand == TOW_F64 &&
        tow_dtype_is_integer(dtypes[0]) && tow_dtype_is_integer(dtypes[1]))
        return TOW_DECLINE(error, "no type holds both %s and %s: cast one of them to compare them",
                           tow_dtype_name(dtypes[0]), tow_dtype_name(dtypes[1]));
    *out = (tow_operation){.function = function,
                           .operand = operand,
                           .result = result_of(facts->form, operand),
                           .loop_operand = loop,
                           .loop_result = result_of(facts->form, loop)};
    return TOW_OK;
}

tow_status tow_operation_plan_fold(tow_function function, tow_dtype input, tow_dtype dtype,
                                   tow_operation *out, tow_error *error) {
    const tow_function_facts *const facts = &tow_functions[function];
    if (tow_function_arity(function) != 2)
        return TOW_REFUSE(error, "%s does not take two inputs, so it cannot combine an axis' items",
                          facts->name);
    tow_dtype wanted = dtype == TOW_ANY_DTYPE ? input : dtype;
    if (dtype == TOW_ANY_DTYPE && facts->traits & TOW_WIDENS &&
        (input == TOW_BOOL || tow_dtype_is_integer(input)))
        wanted = tow_dtype_kind(input) == TOW_KIND_UNSIGNED ? TOW_U64 : TOW_I64;
    TOW_TRY(tow_operation_plan(function, &wanted, 1, out, error));
    if (out->result == out->operand && (dtype == TOW_ANY_DTYPE || dtype == out->result))
        return TOW_OK;
    return TOW_DECLINE(error, "%s of %s gives %s, so it cannot combine an axis' items", facts->name,
                       tow_dtype_name(wanted), tow_dtype_name(out->result));
}

bool tow_dtype_keeps_kind(tow_dtype from, tow_dtype to) {
    static const char rising[] = "buifc";
    return from == to ||
           strchr(rising, (int)tow_dtype_kind(from)) <= strchr(rising, (int)tow_dtype_kind(to));
}
