/* Turns rows of columns into the lines of a CSV file. */
#ifndef TOW_CSV_WRITE_H
#define TOW_CSV_WRITE_H

#include "ops/call.h"

/* What a byte asks of the cell that holds it. */
enum { TOW_CSV_QUOTED = 1, TOW_CSV_PREFIXED = 2, TOW_CSV_REFUSED = 4 };

typedef struct tow_csv_bytes {
    const char *start;
    int64_t size;
} tow_csv_bytes;

typedef struct tow_csv_style {
    char separator;
    char quote;
    tow_csv_bytes line_end;
    tow_csv_bytes null;      /* As it is written: quoted and escaped already. */
    const uint8_t *needs;    /* For each of the 256 bytes. */
    const uint8_t *prefixes; /* What goes before each one that is TOW_CSV_PREFIXED. */
} tow_csv_style;

typedef enum tow_csv_form {
    TOW_CELL_TEXT,
    TOW_CELL_LABEL, /* Signed codes for the text in `other`. */
    TOW_CELL_BOOL,
    TOW_CELL_INTEGER,
    TOW_CELL_SHORTEST, /* Floats, with an exponent from 10**`digits` up. */
    TOW_CELL_WIDENED,  /* The same, once they are 64 bits wide. */
    TOW_CELL_FIXED,    /* Floats, with `digits` places. */
    TOW_CELL_TIME,     /* Ticks, with `digits` places, TOW_DATE_ONLY, or one of those below. */
    TOW_CELL_ZONED,    /* Ticks of local time, and in `other` their minutes ahead of UTC. */
    TOW_CELL_DURATION, /* Ticks. Whole days if all are, and never 3 places. */
} tow_csv_form;

enum {
    TOW_CSV_SHARED_PLACES = -2, /* The fewest that show every row of this call. */
    TOW_CSV_OWN_PLACES = -3,    /* 0, 6 or 9: the fewest that show each row. */
};

typedef struct tow_csv_write_field {
    tow_csv_form form;
    tow_chunk values;
    tow_chunk other;
    int64_t first_row; /* In `values`, of the first line. */
    int digits;
    int tick_places;
    char point;
    bool is_quoted; /* Whatever it holds. */
} tow_csv_write_field;

/* Writes `rows` lines of one or more fields into the arena. Declines a value that cannot be written
 * in its form or in the style. */
TOW_CHECKED tow_status tow_csv_write(tow_call *call, const tow_csv_style *style,
                                     const tow_csv_write_field *fields, int64_t field_count,
                                     int64_t rows, tow_csv_bytes *lines);

#endif
