/* Checks the CSV reader and its parsers against plain ones, for the tests and the fuzzers. */
#ifndef TOW_TESTS_CSV_READ_REFERENCE_H
#define TOW_TESTS_CSV_READ_REFERENCE_H

#include <math.h>
#include <string.h>
#include <time.h>

#include "check.h"
#include "csv/read.h"
#include "text/parse_time.h"

enum { CSV_WIDTH = 4, CSV_MOST_BYTES = 4096 };

typedef struct plain_reader {
    const char *at, *end;
    tow_punctuation marks;
} plain_reader;

static inline bool plain_at(const plain_reader *reader, char c) {
    return reader->at < reader->end && *reader->at == c;
}

static inline bool plain_line_ends(const plain_reader *reader) {
    return reader->at == reader->end || plain_at(reader, '\n') || plain_at(reader, '\r');
}

static inline void plain_next_line(plain_reader *reader) {
    while (reader->at < reader->end && !plain_at(reader, '\n')) reader->at++;
    reader->at += plain_at(reader, '\n');
}

/* Moves past blank lines and comments. False at the end. */
static inline bool plain_find_row(plain_reader *reader) {
    for (; reader->at < reader->end; plain_next_line(reader)) {
        plain_reader ahead = *reader;
        while (!plain_line_ends(&ahead) && tow_csv_is_blank(*ahead.at, ahead.marks)) ahead.at++;
        if (!plain_line_ends(&ahead) && !plain_at(reader, reader->marks.comment)) return true;
    }
    return false;
}

/* Reads a field and its delimiter, and gives its size. Past the row's last, fields are empty. */
static inline int64_t plain_field(plain_reader *reader, char *out) {
    const tow_punctuation marks = reader->marks;
    int64_t size = 0;
    bool closed = false;
    while (plain_at(reader, marks.quote)) {
        if (closed) out[size++] = marks.quote;
        for (reader->at++; !plain_at(reader, marks.quote); reader->at++) {
            REQUIRE(reader->at < reader->end);
            out[size++] = *reader->at;
        }
        reader->at++;
        closed = true;
    }
    for (; !plain_line_ends(reader) && !plain_at(reader, marks.delimiter); closed = false) {
        if (plain_at(reader, marks.comment) && !closed) return size;
        out[size++] = *reader->at++;
    }
    reader->at += plain_at(reader, marks.delimiter);
    return size;
}

static inline void check_text_columns(plain_reader reader, const tow_csv_table *table) {
    const int64_t rows = table->cuts[table->cut_count - 1].row;
    for (int64_t row = 0; row < rows; row++, plain_next_line(&reader)) {
        REQUIRE(plain_find_row(&reader));
        for (int64_t i = 0; i < CSV_WIDTH; i++) {
            char field[CSV_MOST_BYTES];
            const int64_t size = plain_field(&reader, field);
            const tow_csv_column *const column = &table->columns[i];
            if (column->type != TOW_CSV_TEXT) continue;
            const bool null = !size || (size == 2 && memcmp(field, "NA", 2) == 0);
            const int64_t *const offset = column->offsets + row;
            REQUIRE((column->validity[row / 8] >> row % 8 & 1) == !null);
            REQUIRE(offset[1] - offset[0] == (null ? 0 : size));
            REQUIRE(null || memcmp(column->bytes + offset[0], field, (size_t)size) == 0);
        }
    }
    REQUIRE(!plain_find_row(&reader));
}

/* Reads the first column as `type` and the others as text. Checks the text, unless it declines. */
static inline tow_status check_csv(tow_call *call, const tow_csv_source *source,
                                   tow_csv_type type) {
    REQUIRE(source->size <= CSV_MOST_BYTES);
    tow_csv_cut *cuts;
    int64_t count;
    const tow_csv_range range = {0, source->size, INT64_MAX, CSV_WIDTH, false};
    TOW_TRY(tow_csv_split(call, source, range, &cuts, &count));
    const int64_t rows = cuts[count - 1].row, sections[] = {rows / 3, rows};
    tow_csv_nulls nulls = {.words = "\0NA", .size = 4};
    tow_csv_nulls_index(&nulls);
    tow_number_syntax syntax;
    tow_number_syntax_init(&syntax, '.', 0, TOW_ROUND_NEAREST);
    int64_t *values;
    TOW_TRY(TOW_ALLOCATE(call, values, rows));
    tow_csv_column columns[CSV_WIDTH];
    for (int64_t i = 0; i < CSV_WIDTH; i++)
        columns[i] = (tow_csv_column){i, i ? TOW_CSV_TEXT : type, &nulls, .values = values};
    _Atomic uint32_t seen[2 * CSV_WIDTH] = {0};
    tow_csv_table table = {cuts,      count,    CSV_WIDTH, true, &syntax, columns,
                           CSV_WIDTH, sections, 2,         seen, false};
    TOW_TRY(tow_csv_read(call, source, &table));
    check_text_columns((plain_reader){source->bytes, source->bytes + source->size, source->marks},
                       &table);
    return TOW_OK;
}

static inline bool same_bits(double a, double b) {
    return tow_load_word(&a) == tow_load_word(&b);
}

/* The text ends in a NUL and TOW_PARSE_SLACK more bytes. The syntax is strtod's. */
static inline tow_number_kind check_number(const tow_number_syntax *syntax, const char *text,
                                           int64_t size) {
    tow_parsed_number number = {0}, quick = {0};
    const tow_number_kind kind = tow_parse_number(syntax, text, size, &number);
    if (kind == TOW_NUMBER_INTEGER) REQUIRE(number.integer == strtoll(text, NULL, 10));
    if (kind == TOW_NUMBER_INTEGER || kind == TOW_NUMBER_REAL)
        REQUIRE(same_bits(number.real, strtod(text, NULL)));
    if (tow_parse_plain_integer(text, size, &quick.integer))
        REQUIRE(kind == TOW_NUMBER_INTEGER && quick.integer == number.integer);
    const tow_number_kind quick_kind = tow_parse_short_number('.', text, size, &quick);
    if (quick_kind) REQUIRE(quick_kind == kind && same_bits(quick.real, number.real));
    if (quick_kind == TOW_NUMBER_INTEGER) REQUIRE(quick.integer == number.integer);
    return kind;
}

/* A time that is taken must be written the same again by the C library. */
static inline tow_time_layout check_time(const char *text, int64_t size) {
    int64_t time;
    const tow_time_layout layout = tow_parse_time(text, size, &time);
    if (layout == TOW_TIME_NONE) return layout;
    const int64_t unit = layout == TOW_TIME_NANOSECOND ? 1000000000 : 1000000;
    const int64_t fraction = (time % unit + unit) % unit;
    const time_t seconds = (time - fraction) / unit;
    struct tm parts;
    char again[64];
    const size_t used = strftime(again, 32, "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &parts));
    (void)snprintf(again + used, 32, ".%09lld", (long long)fraction * (1000000000 / unit));
    for (int64_t i = 0; i < size; i++) REQUIRE(i == TOW_DATE_SIZE || again[i] == text[i]);
    return layout;
}

#endif
