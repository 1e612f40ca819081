/* The first pass over delimited text: cuts it into parts of whole lines, and counts their rows. */
#ifndef TOW_CSV_READ_SPLIT_H
#define TOW_CSV_READ_SPLIT_H

#include "csv/scan.h"

/* Where one part ends and the next begins. */
typedef struct tow_csv_cut {
    int64_t offset;
    int64_t row;
} tow_csv_cut;

typedef struct tow_csv_range {
    int64_t begin;     /* The start of a line. */
    int64_t end;       /* Lines that start before it are taken whole. */
    int64_t most_rows; /* INT64_MAX for no limit. */
    int64_t width;     /* The fields in a row. Wide rows get larger parts. */
    bool every_line;   /* Whether blank lines and comments count as rows. */
} tow_csv_range;

/* Gives at least one cut. The first is at `begin`, and the last follows the last line taken. */
TOW_CHECKED tow_status tow_csv_split(tow_call *call, const tow_csv_source *source,
                                     tow_csv_range range, tow_csv_cut **cuts, int64_t *count);

#endif
