/* Reads times from text in which every field has a fixed place. */
#ifndef TOW_OPS_TIME_LAYOUT_H
#define TOW_OPS_TIME_LAYOUT_H

#include "ops/times.h"

enum { TOW_LAYOUT_MAX = 40 };

/* Microseconds since 1970 for each string, or TOW_NO_TIME for a null, for one of another shape, and
 * for a time that the calendar lacks.
 *
 * `layout` is like "dd/mm/YYYY HH:MM:SS.fff": each of those letters stands for a digit of its
 * field, and any other byte for itself. A field's digits are adjacent. Declines more than
 * TOW_LAYOUT_MAX bytes, or more than 6 digits in a field. */
TOW_CHECKED tow_status tow_times_read(tow_call *call, tow_column text, const char *layout,
                                      int64_t *out);

#endif
