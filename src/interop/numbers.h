/* Arrow's columns of numbers as arrays, and back. Fixed-size lists are the axes after the first. */
#ifndef TOW_INTEROP_NUMBERS_H
#define TOW_INTEROP_NUMBERS_H

#include "array/array.h"
#include "interop/table.h"

/* Shares a column's memory, read-only. If that cannot be, `out` is NULL and `obstacle` says why. */
TOW_CHECKED tow_status tow_numbers_share(tow_call *call, const tow_table *table, int64_t column,
                                         tow_array **out, const char **obstacle);

/* The only column in new memory, with the rules of tow_table_to_array. */
TOW_CHECKED tow_status tow_numbers_copy(tow_call *call, const tow_table *table, tow_dtype dtype,
                                        tow_array **out);

/* One column for tow_numbers_stack: a table's, or else an array of one dimension on the host. */
typedef struct tow_numbers_source {
    const char *name;
    const tow_table *table;
    int64_t column;
    const tow_array *values;
    const tow_array *mask; /* NULL, or booleans that are true where `values` is null. */
} tow_numbers_source;

/* As tow_table_to_array. Each source has `rows` rows. */
TOW_CHECKED tow_status tow_numbers_stack(tow_call *call, const tow_numbers_source *sources,
                                         int64_t count, int64_t rows, tow_dtype dtype,
                                         tow_array **out);
TOW_CHECKED tow_status tow_numbers_stack_table(tow_call *call, const tow_table *table,
                                               tow_dtype dtype, tow_array **out);

/* The array's type in Arrow. Declines one that Arrow lacks. */
TOW_CHECKED tow_status tow_numbers_schema(const tow_array *array, struct ArrowSchema *out,
                                          tow_error *error);

/* A table of one column. Booleans are packed into new bits, and may have any layout if they have
 * one dimension. Anything else is in C order, and is shared. */
TOW_CHECKED tow_status tow_numbers_to_table(tow_call *call, const tow_array *array,
                                            tow_table **out);

#endif
