/* Questions about each string of a column of UTF-8 text. */
#ifndef TOW_OPS_TEXT_SEARCH_H
#define TOW_OPS_TEXT_SEARCH_H

#include "ops/text_rows.h"

#include "ops/call.h"

typedef enum tow_text_place {
    TOW_TEXT_WHOLE,
    TOW_TEXT_START,
    TOW_TEXT_END,
    TOW_TEXT_ANYWHERE,
    TOW_TEXT_PLACES,
} tow_text_place;

/* 1 where the string has `pattern` at `place`, 0 where it has not, and `if_null` for a null.
 * A search anywhere can take time in proportion to the pattern's size, for each byte of text. */
TOW_CHECKED tow_status tow_text_has(tow_call *call, tow_column text, tow_span pattern,
                                    tow_text_place place, bool if_null, uint8_t *out);

/* The characters in each string, or -1 for a null. */
TOW_CHECKED tow_status tow_text_lengths(tow_call *call, tow_column text, int64_t *out);

enum { TOW_TEXT_LESS = 1, TOW_TEXT_EQUAL = 2, TOW_TEXT_GREATER = 4, TOW_TEXT_NULL = 8 };

/* 1 where the left string stands to the right one in one of the ways in `outcomes`, and else 0. The
 * columns have one length. */
TOW_CHECKED tow_status tow_text_compare(tow_call *call, tow_column left, tow_column right,
                                        unsigned outcomes, uint8_t *out);

#endif
