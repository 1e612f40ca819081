/* Puts columns of numbers side by side in one new array. */
#ifndef TOW_OPS_STACK_H
#define TOW_OPS_STACK_H

#include "array/array.h"
#include "ops/call.h"

typedef struct tow_stack_input {
    /* Of any one dtype that an array can have, and at any alignment. Nulls are by mask or validity.
     */
    tow_column column;
    bool packed;      /* The values are Arrow's booleans: bits, from each chunk's `first_bit`. */
    const char *name; /* For messages. NULL if the column is the whole of the data. */
} tow_stack_input;

/* An array of `rows` by `count`, with the rules of tow_table_to_array. */
TOW_CHECKED tow_status tow_stack(tow_call *call, const tow_stack_input *inputs, int64_t count,
                                 int64_t rows, tow_dtype dtype, tow_array **out);

#endif
