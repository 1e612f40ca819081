/* Makes new text from columns of UTF-8 text. Each piece of rows is measured, and then written. */
#ifndef TOW_OPS_TEXT_EDIT_H
#define TOW_OPS_TEXT_EDIT_H

#include "ops/take_text.h"
#include "ops/text_pattern.h"
#include "ops/text_rows.h"

/* The characters from `start` up to `stop`. Either counts from the end if it is negative. */
TOW_CHECKED tow_status tow_text_slice(tow_call *call, tow_column text, int64_t start, int64_t stop,
                                      bool empty_is_null, tow_text *result);

enum { TOW_SIDE_START = 1, TOW_SIDE_END = 2 };

/* Drops from those sides the bytes that `dropped` marks, of its 256, or with NULL white space. */
TOW_CHECKED tow_status tow_text_trim(tow_call *call, tow_column text, unsigned sides,
                                     const uint8_t *dropped, tow_text *result);

typedef struct tow_padding {
    int width;      /* In characters. */
    unsigned sides; /* Of both, the start gets an odd byte if the width is odd. */
    uint8_t byte;
    bool keeps_sign; /* Whether a plus or a minus stays at the start. */
} tow_padding;

TOW_CHECKED tow_status tow_text_pad(tow_call *call, tow_column text, tow_padding padding,
                                    tow_text *result);

/* The first `most` times that `old` occurs, or all if that is negative. `old` is not empty. */
TOW_CHECKED tow_status tow_text_replace(tow_call *call, tow_column text, tow_span old, tow_span new,
                                        int64_t most, tow_text *result);

/* Each match, by a `replacement` in which a backslash and a digit stand for that group. `left` gets
 * 1 for a row that the matcher leaves, whose result is null, and else 0. */
TOW_CHECKED tow_status tow_text_substitute(tow_call *call, tow_column text,
                                           const tow_pattern *pattern, tow_span replacement,
                                           uint8_t *left, tow_text *result);

/* The bytes within each row's bounds, or null if those do not lie within it. */
TOW_CHECKED tow_status tow_text_cut(tow_call *call, tow_column text, const tow_text_bounds *bounds,
                                    tow_text *result);

/* The four parts end to end, or null if either row is. `right` has the length of `left`, or no
 * chunks if it is absent. */
TOW_CHECKED tow_status tow_text_concatenate(tow_call *call, tow_span before, tow_column left,
                                            tow_span between, tow_column right, tow_text *result);

#endif
