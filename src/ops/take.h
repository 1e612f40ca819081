/* Copies chosen rows of a table. */
#ifndef TOW_OPS_TAKE_H
#define TOW_OPS_TAKE_H

#include "kernels/gather.h"
#include "ops/rows.h"
#include "ops/take_text.h"

#define TOW_EMPTY_SOURCE "no rows to take from"

/* Columns of one width and stride, such as those of a 2-D array. If its rows lie together,
 * one wide column is quicker. */
typedef struct tow_fixed_take {
    tow_items first_column;
    int64_t column_count;
    int64_t column_stride;
    const char *fill; /* One item, if negatives fill. */
    char *out;        /* The columns go here one after the other. */
} tow_fixed_take;

/* One of the columns, for a take of `count` rows. */
static inline tow_fixed_take tow_fixed_take_column(tow_fixed_take fixed, int64_t column,
                                                   int64_t count) {
    fixed.first_column.first += column * fixed.column_stride;
    fixed.out += column * count * fixed.first_column.width;
    fixed.column_count = 1;
    return fixed;
}

/* A missing row is null. */
typedef struct tow_text_take {
    tow_column column;
    tow_text result;
} tow_text_take;

typedef struct tow_table_take {
    int64_t length; /* Of every column. */
    const tow_fixed_take *fixed;
    int64_t fixed_count;
    tow_text_take *text;
    int64_t text_count;
} tow_table_take;

/* Declines a row that is out of range. */
TOW_CHECKED tow_status tow_take(tow_call *call, tow_table_take table, tow_rows rows);

/* The same in one pass, however much that touches. `list_text` is as for tow_text_taker_init. */
TOW_CHECKED tow_status tow_take_together(tow_call *call, tow_table_take table, tow_rows rows,
                                         bool list_text);

#endif
