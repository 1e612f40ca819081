/* One thread's window on delimited text: a private copy of some of it, cut into lines or fields.
 * Only the copy is parsed, so a source that changes meanwhile cannot lead a loop astray. */
#ifndef TOW_CSV_SCAN_H
#define TOW_CSV_SCAN_H

#include "kernels/delimit.h"
#include "ops/call.h"

typedef struct tow_csv_source {
    const char *bytes; /* NULL to read the file. */
    int descriptor;
    int64_t size;
    tow_punctuation marks;
    _Atomic int64_t *reached; /* NULL, or set to the end of each window, to show progress. */
} tow_csv_source;

/* Why some text is left to another reader. */
typedef enum tow_csv_fault {
    TOW_CSV_SOUND,
    TOW_CSV_NO_MEMORY,
    TOW_CSV_CHANGED,
    TOW_CSV_HUGE_LINE,
    TOW_CSV_OPEN_QUOTE,
    TOW_CSV_NUL,
    TOW_CSV_LONE_RETURN,
    TOW_CSV_NOT_UTF8,
    TOW_CSV_LONG_ROW,
    TOW_CSV_SHORT_ROW,
} tow_csv_fault;

/* Starts zeroed. */
typedef struct tow_csv_window {
    char *text;   /* TOW_DELIMIT_SLACK more bytes are readable. */
    int64_t size; /* With the line feed that is added if the source ends without one. */
    /* Positions count from `text`. Item -1 of `ends` is the position before the first line. */
    tow_delimited found;
    tow_buffer *buffers[3];
} tow_csv_window;

/* Copies the bytes in [begin, end) into the window. */
tow_csv_fault tow_csv_load(tow_csv_window *window, const tow_csv_source *source, int64_t begin,
                           int64_t end);

/* Finds the lines, and if asked the fields, after the window's first `skip` bytes. Those are then
 * no longer part of it. */
tow_csv_fault tow_csv_scan(tow_csv_window *window, tow_punctuation marks, int64_t skip,
                           bool fields);

bool tow_csv_is_utf8(const tow_csv_window *window);

void tow_csv_window_clear(tow_csv_window *window);

/* Makes sure that `*buffer`, which may be NULL, has `size` bytes. Its contents may be lost. */
bool tow_csv_reserve(tow_buffer **buffer, int64_t size);

/* TOW_OK for TOW_CSV_SOUND. */
TOW_CHECKED tow_status tow_csv_report(tow_call *call, tow_csv_fault fault);

static inline bool tow_csv_is_blank(char c, tow_punctuation marks) {
    return (c == ' ' || c == '\t') && c != marks.delimiter;
}

/* Whether a line, which a line feed ends, is neither blank nor a comment. */
static inline bool tow_csv_is_row(const char *line, tow_punctuation marks) {
    if (*line == marks.comment) return false;
    while (tow_csv_is_blank(*line, marks)) line++;
    return *line != '\n' && *line != '\r';
}

#endif
