/* Makes a column of UTF-8 text from numbers or times. Each piece of rows is drafted in a place with
 * room for its longest text, and the drafts are then put end to end. A null stays a null. */
#ifndef TOW_OPS_TEXT_FORMAT_H
#define TOW_OPS_TEXT_FORMAT_H

#include "ops/take_text.h"

/* Integers, or floats as tow_format_f64 and tow_format_f32 write them. */
TOW_CHECKED tow_status tow_text_from_numbers(tow_call *call, tow_column numbers, int whole_digits,
                                             tow_text *result);

typedef struct tow_time_style {
    const char *format; /* With `places`, as tow_time_writer_init takes them. */
    int places;
    int tick_places; /* As tow_moment_from_ticks takes it. */
} tow_time_style;

/* Declines a format or a year that the writer refuses. */
TOW_CHECKED tow_status tow_text_from_times(tow_call *call, tow_column ticks, tow_time_style style,
                                           tow_text *result);

#endif
