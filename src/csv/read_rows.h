/* The rows of one part of delimited text, and the fields of each of its columns. */
#ifndef TOW_CSV_READ_ROWS_H
#define TOW_CSV_READ_ROWS_H

#include "csv/read_fields.h"
#include "csv/read_split.h"

/* Starts zeroed, and may be loaded with one part after another. */
typedef struct tow_csv_rows {
    tow_csv_window window;
    int64_t count;
    bool has_indent; /* Whether a row of any part so far starts with a blank. */
    tow_buffer *rows, *fields;
} tow_csv_rows;

/* Loads the part between `cuts[0]` and `cuts[1]`. A row has `width` fields, or fewer if `pad`. */
tow_csv_fault tow_csv_rows_load(tow_csv_rows *rows, const tow_csv_source *source,
                                const tow_csv_cut *cuts, int64_t width, bool pad);

/* One field for each row, empty if the row is short. Valid until the next call. Unless `quote` is
 * 0, the quotes are taken out of the window's text, so a column can be asked for only once. */
const tow_csv_field *tow_csv_rows_column(tow_csv_rows *rows, int64_t column, char quote);

void tow_csv_rows_clear(tow_csv_rows *rows);

#endif
