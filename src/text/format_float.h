/* Writes floats as Python and NumPy do, with `point` for the decimal point. */
#ifndef TOW_TEXT_FORMAT_FLOAT_H
#define TOW_TEXT_FORMAT_FLOAT_H

#include "text/format_integer.h"

enum { TOW_MOST_PLACES = 19 };

/* Call it before the next two. Any thread may, any number of times. */
void tow_format_float_prepare(void);

/* The fewest digits that read back as `value`, and of those the closest. A magnitude below 1e-4, or
 * from 10**`whole_digits` up, gets an exponent. `whole_digits` is from 1 to 16. */
char *tow_format_f64(char *out, double value, int whole_digits, char point);
char *tow_format_f32(char *out, float value, int whole_digits, char point);

/* As "%.*f". NULL for a finite magnitude of 2**63 or more. */
char *tow_format_fixed(char *out, double value, int places, char point);

#endif
