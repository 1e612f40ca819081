/* A function of function_table.h, with the types that NumPy's rules give it for some inputs. */
#ifndef TOW_ARRAY_OPERATION_H
#define TOW_ARRAY_OPERATION_H

#include "base/dtype.h"
#include "base/status.h"
#include "kernels/foreign_loop.h"
#include "kernels/function.h"

enum { TOW_KINDS = 4 };

/* A row of the table. */
typedef struct tow_function_facts {
    const char *name;
    tow_function_form form;
    char columns[TOW_KINDS + 1]; /* 'N', 'E', 'R' or 'O' for each kind of number. */
    unsigned traits;
} tow_function_facts;

extern const tow_function_facts tow_functions[TOW_FUNCTIONS];

/* TOW_FUNCTIONS if none has that name. */
tow_function tow_function_find(const char *name);

static inline int tow_function_arity(tow_function function) {
    const tow_function_form form = tow_functions[function].form;
    if (form >= TOW_TERNARY) return 3;
    return form >= TOW_BINARY ? 2 : 1;
}

/* The table's letter for the kind of `dtype`. */
char tow_function_column(tow_function function, tow_dtype dtype);

typedef struct tow_operation {
    tow_function function;
    tow_dtype operand; /* What the inputs count as. A condition counts as TOW_BOOL. */
    tow_dtype result;
    /* The types of the loop that runs, which are TOW_F32 where those above have 16 bits. */
    tow_dtype loop_operand;
    tow_dtype loop_result;
    /* NULL, or another library's loop of those types, for the CPU to map with instead. */
    tow_foreign_loop *foreign;
    void *foreign_data;
} tow_operation;

/* Plans for `count` inputs of these types, not counting a condition. Declines types for which the
 * function has no meaning. */
TOW_CHECKED tow_status tow_operation_plan(tow_function function, const tow_dtype *dtypes, int count,
                                          tow_operation *out, tow_error *error);

/* Plans a reduction or a scan of `input`, in `dtype` unless that is TOW_ANY_DTYPE. */
TOW_CHECKED tow_status tow_operation_plan_fold(tow_function function, tow_dtype input,
                                               tow_dtype dtype, tow_operation *out,
                                               tow_error *error);

/* The type in which the loop takes that input. */
static inline tow_dtype tow_operation_input(const tow_operation *operation, int input) {
    const bool is_condition = tow_functions[operation->function].form == TOW_CHOICE && input == 0;
    return is_condition ? TOW_BOOL : operation->loop_operand;
}

/* NumPy's "same_kind": whether a cast keeps to its kind of number, or goes to a more general one.
 */
bool tow_dtype_keeps_kind(tow_dtype from, tow_dtype to);

#endif
