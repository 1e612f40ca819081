/* Copies chosen rows. Every op here declines a row that is out of range. */
#ifndef TOW_OPS_TAKE_H
#define TOW_OPS_TAKE_H

#include "kernels/gather.h"
#include "ops/call.h"

#define TOW_OUT_OF_RANGE "a row out of range"
#define TOW_EMPTY_SOURCE "no rows to take from"

/* What a negative row means. */
typedef enum tow_negatives {
    TOW_NEGATIVES_DECLINE,
    TOW_NEGATIVES_WRAP, /* It counts from the end. */
    TOW_NEGATIVES_FILL, /* -1 is a row that is missing. */
} tow_negatives;

typedef struct tow_rows {
    const int64_t *values;
    int64_t count;
    tow_negatives negatives;
} tow_rows;

/* A block of rows that have been checked against a source's length, and wrapped. */
typedef struct tow_row_block {
    const int64_t *rows;
    bool has_missing;
    tow_block scratch;
} tow_row_block;

/* False if a row is out of range. */
bool tow_rows_read(tow_rows rows, int64_t at, int64_t count, int64_t length, tow_row_block *block);

/* Columns of one width, length and stride, such as those of a 2-D array. */
typedef struct tow_take_source {
    tow_items first_column;
    int64_t length;
    int64_t column_count;
    int64_t column_stride;
    const char *fill; /* One item, if negatives fill. */
} tow_take_source;

/* Writes the columns to `out` one after the other. */
TOW_CHECKED tow_status tow_take(tow_call *call, tow_take_source source, tow_rows rows, char *out);

/* Takes from the `length` integers `start`, `start + step` and so on. With no `out` it only checks
 * the rows, and only then may negatives fill. */
TOW_CHECKED tow_status tow_take_range(tow_call *call, int64_t start, int64_t step, int64_t length,
                                      tow_rows rows, int64_t *out);

/* The buffers of an Arrow large_string array. */
typedef struct tow_text {
    int64_t *offsets;
    char *bytes;
    uint8_t *validity; /* NULL if no row is null. */
    int64_t null_count;
} tow_text;

/* A missing row is null. */
TOW_CHECKED tow_status tow_take_text(tow_call *call, tow_column column, tow_rows rows,
                                     tow_text *text);

#endif
