/* The kernel that finds where the fields and lines of delimited text end. */
#ifndef TOW_KERNELS_DELIMIT_H
#define TOW_KERNELS_DELIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* How many bytes past the text the kernel may read, and items past its results it may write. */
enum { TOW_DELIMIT_SLACK = 64 };

/* Distinct ASCII characters, none of them a line ending. A quote or a comment of 0 is not in use.
 *
 * A quote opens only at the start of a field, or straight after a closing quote. A comment starts
 * anywhere outside quotes, except straight after a closing quote, and lasts until the line ends. */
typedef struct tow_punctuation {
    char delimiter;
    char quote;
    char comment;
} tow_punctuation;

typedef struct tow_delimited {
    /* The position of every line feed outside quotes. If `line_ends` is not NULL, also that of
     * every delimiter and start of a comment. */
    uint32_t *ends;
    uint32_t *line_ends; /* For each line, the index in `ends` of its line feed. */
    int64_t lines;
    bool has_quote;
    bool has_non_ascii;
    bool has_nul;
    bool has_lone_return; /* Outside quotes, and followed by something other than a line feed. */
} tow_delimited;

typedef struct tow_delimit_kernels {
    /* The text starts a line. The caller zeroes `found`, and gives its arrays `size` items. */
    void (*scan)(tow_delimited *found, const char *text, int64_t size, tow_punctuation marks);
} tow_delimit_kernels;

#endif
