/* Reads a column of text as numbers. It takes only plain decimals, which start with a digit, a
 * point or a minus and end with a digit, since every parser agrees on what those mean. */
#ifndef TOW_OPS_TEXT_NUMBERS_H
#define TOW_OPS_TEXT_NUMBERS_H

#include "ops/call.h"
#include "text/parse_number.h"

/* Declines unless every row is an integer of up to 18 digits. */
TOW_CHECKED tow_status tow_text_to_integers(tow_call *call, tow_column text, int64_t *out);

/* NaN for a null, and for anything but a plain decimal with a finite value. `has_fractions` says
 * whether any of those has a point or an exponent. */
TOW_CHECKED tow_status tow_text_to_floats(tow_call *call, tow_column text, tow_rounding rounding,
                                          double *out, bool *has_fractions);

#endif
