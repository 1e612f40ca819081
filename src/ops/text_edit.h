/* Makes new text from columns of UTF-8 text. Each piece of rows is measured, and then written. */
#ifndef TOW_OPS_TEXT_EDIT_H
#define TOW_OPS_TEXT_EDIT_H

#include "ops/take_text.h"
#include "ops/text_rows.h"

/* The characters from `start` up to `stop`. Either counts from the end if it is negative. */
TOW_CHECKED tow_status tow_text_slice(tow_call *call, tow_column text, int64_t start, int64_t stop,
                                      tow_text *result);

enum { TOW_TRIM_START = 1, TOW_TRIM_END = 2 };

/* Drops bytes from each end of a string, while their entry in `sides` names that end. Declines if
 * `only_ascii` and a string then starts or ends with any other character. */
TOW_CHECKED tow_status tow_text_trim(tow_call *call, tow_column text, const uint8_t sides[256],
                                     bool only_ascii, tow_text *result);

/* The four parts end to end, or null if either row is. `right` has the length of `left`, or no
 * chunks if it is absent. */
TOW_CHECKED tow_status tow_text_concatenate(tow_call *call, tow_row_text before, tow_column left,
                                            tow_row_text between, tow_column right,
                                            tow_text *result);

/* Copies bytes, with the letters in lower or upper case. Declines any that is not ASCII. */
TOW_CHECKED tow_status tow_text_change_case(tow_call *call, tow_row_text bytes, bool to_upper,
                                            uint8_t *out);

#endif
