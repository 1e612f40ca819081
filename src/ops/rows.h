/* Rows that a caller has asked for by position. */
#ifndef TOW_OPS_ROWS_H
#define TOW_OPS_ROWS_H

#include "ops/call.h"

#define TOW_OUT_OF_RANGE "a row out of range"

/* What a negative row means. */
typedef enum tow_negatives {
    TOW_NEGATIVES_DECLINE,
    TOW_NEGATIVES_WRAP, /* It counts from the end. */
    TOW_NEGATIVES_FILL, /* -1 is a row that is missing. */
} tow_negatives;

/* They are checked and then read in place, so no thread may write to them during the call. */
typedef struct tow_rows {
    const int64_t *values;
    int64_t count;
    tow_negatives negatives;
} tow_rows;

/* A piece of the rows, checked and wrapped once for every column that is taken. */
typedef struct tow_row_piece {
    tow_piece piece;
    const int64_t *rows;     /* All in range: a missing one repeats a neighbour, or is 0. */
    const uint32_t *missing; /* The positions in the piece of those, rising. */
    int64_t missing_count;
} tow_row_piece;

/* Room for the rows of one piece. */
typedef struct tow_row_scratch {
    int64_t *rows;
    uint32_t *missing;
} tow_row_scratch;

/* False if a row is outside a source of `length` rows. */
bool tow_rows_read(tow_rows rows, tow_piece piece, int64_t length, tow_row_scratch scratch,
                   tow_row_piece *read);

/* A guess, from a sample, at whether each row is far from the one before. */
bool tow_rows_are_scattered(tow_rows rows);

/* Takes from the `length` integers `start`, `start + step` and so on. With no `out` it only checks
 * the rows, and only then may negatives fill. Declines a row that is out of range. */
TOW_CHECKED tow_status tow_take_range(tow_call *call, int64_t start, int64_t step, int64_t length,
                                      tow_rows rows, int64_t *out);

#endif
