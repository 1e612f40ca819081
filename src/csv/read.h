/* The second pass over delimited text: reads columns as the types that the caller expects, and says
 * what they held. The caller reads again any column that turned out to be something else. */
#ifndef TOW_CSV_READ_H
#define TOW_CSV_READ_H

#include "csv/read_fields.h"
#include "csv/read_split.h"

typedef struct tow_csv_column {
    int64_t position; /* In a row. No two columns share one. */
    tow_csv_type type;
    const tow_csv_nulls *nulls;
    void *values; /* The caller's, unless the type is text or raw. */
    /* Results, in the arena. Text has Arrow's three buffers, and raw has only the bytes. */
    char *bytes;
    int64_t *offsets;
    _Atomic uint8_t *validity;
    _Atomic int64_t null_count;
} tow_csv_column;

typedef struct tow_csv_table {
    const tow_csv_cut *cuts; /* From tow_csv_split. */
    int64_t cut_count;
    int64_t width;
    bool pad; /* Whether a short row gets empty fields. Otherwise the call declines. */
    const tow_number_syntax *syntax;
    tow_csv_column *columns;
    int64_t column_count;
    /* Sections are stretches of rows to report on. These are their ends: they do not fall, and the
     * last is the number of rows. */
    const int64_t *sections;
    int64_t section_count;
    _Atomic uint32_t *seen; /* The caller's, zeroed: for each column, what each section held. */
    bool has_indent;        /* A result: whether any row starts with a blank. */
} tow_csv_table;

TOW_CHECKED tow_status tow_csv_read(tow_call *call, const tow_csv_source *source,
                                    tow_csv_table *table);

#endif
