/* Turns a run of one column's fields into values, and reports what kinds of field it saw. */
#ifndef TOW_CSV_READ_FIELDS_H
#define TOW_CSV_READ_FIELDS_H

#include <stdatomic.h>
#include <stdint.h>

#include "text/parse_number.h"

/* What a column is read as. A field that does not fit ends its run, with values left unwritten. */
typedef enum tow_csv_type {
    TOW_CSV_INTEGER, /* int64_t. A null does not fit. */
    TOW_CSV_REAL,    /* double, and NaN for a null. */
    TOW_CSV_BOOL,    /* One byte. A null does not fit. */
    TOW_CSV_TIME,    /* As tow_parse_time gives it, and INT64_MIN for a null. */
    TOW_CSV_TEXT,
    /* A CSV of its own. Each line is a delimiter, then the field as it was written. */
    TOW_CSV_RAW,
} tow_csv_type;

enum {
    TOW_SAW_NULL = 1 << 0,
    TOW_SAW_INTEGER = 1 << 1,
    TOW_SAW_REAL = 1 << 2,
    TOW_SAW_BOOL = 1 << 3,
    TOW_SAW_WORD = 1 << 4,     /* None of the others. For a time, anything that does not fit. */
    TOW_SAW_DOUBTFUL = 1 << 5, /* A doubtful number, or another spelling of a null's number. */
    TOW_SAW_UNEVEN = 1 << 6,   /* An integer, such as -0, whose double is not that of its digits. */
    TOW_SAW_EARLY_WORD = 1 << 7, /* A word that comes before anything doubtful in its section. */
    /* Shifted left by twice the tow_time_layout, and once more if a T follows the date. */
    TOW_SAW_TIME = 1 << 8,
};

typedef struct tow_csv_field {
    uint32_t begin, size;
} tow_csv_field;

/* The words that stand for a null. */
typedef struct tow_csv_nulls {
    const char *words; /* Each ends in a NUL. */
    int64_t size;
    const double *numbers;
    int64_t number_count;
    /* For each first and last byte, a bit for each size of word that has it. */
    uint32_t firsts[256], lasts[256];
    bool has_empty;
} tow_csv_nulls;

/* Fills in the rest from the first four members. */
void tow_csv_nulls_index(tow_csv_nulls *nulls);

/* How many bytes past a field may be read, and past a run's text may be written. */
enum { TOW_CSV_SLACK = 32 };

typedef struct tow_csv_run {
    const char *text;
    const tow_csv_field *fields;
    int64_t count;
    const tow_csv_nulls *nulls;
    const tow_number_syntax *syntax;
} tow_csv_run;

/* Each returns what it saw. */
uint32_t tow_csv_read_integers(tow_csv_run run, int64_t *out);
uint32_t tow_csv_read_reals(tow_csv_run run, double *out);
uint32_t tow_csv_read_bools(tow_csv_run run, uint8_t *out);
uint32_t tow_csv_read_times(tow_csv_run run, int64_t *out);

/* What the fields are, as far as the first word. */
uint32_t tow_csv_classify(tow_csv_run run);

/* Packs the fields into `out`, and writes where each ends. Clears the bit of each null, counting
 * from `row`. Returns how many nulls there are. */
int64_t tow_csv_read_text(tow_csv_run run, char *out, int64_t *ends, _Atomic uint8_t *validity,
                          int64_t row);

/* Writes two bytes for each field besides its own. */
void tow_csv_read_raw(tow_csv_run run, char delimiter, char *out);

#endif
