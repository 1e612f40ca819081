/* Changes the case of ASCII letters, which leaves each string where it is. */
#ifndef TOW_OPS_TEXT_CASE_H
#define TOW_OPS_TEXT_CASE_H

#include "ops/call.h"

typedef enum tow_text_case {
    TOW_CASE_LOWER,
    TOW_CASE_UPPER,
    TOW_CASE_CAPITAL, /* Upper at the start of a string. */
    TOW_CASE_TITLE,   /* Upper unless a letter comes just before. */
    TOW_CASES,
} tow_text_case;

/* Copies the chunk's bytes, from its first offset to its last. `marks` gets a 1 for each row that
 * holds anything but ASCII, and a 0 for the others. */
TOW_CHECKED tow_status tow_text_change_case(tow_call *call, const tow_chunk *text, tow_text_case to,
                                            uint8_t *out, uint8_t *marks);

#endif
