/* Writes dates and times in ISO 8601's order, with a space between them. */
#ifndef TOW_TEXT_FORMAT_TIME_H
#define TOW_TEXT_FORMAT_TIME_H

#include "text/format_integer.h"

/* As a number of places, it leaves out the time of day. */
enum { TOW_DATE_ONLY = -1 };

typedef struct tow_moment {
    int64_t second; /* Since 1970. */
    uint32_t nanosecond;
} tow_moment;

/* A tick is 10**-`tick_places` seconds, and `tick_places` is 0, 3, 6 or 9. */
tow_moment tow_moment_from_ticks(int64_t ticks, int tick_places);

/* The fewest places that show all of it: TOW_DATE_ONLY, 0, 3, 6 or 9. */
int tow_moment_places(tow_moment moment);

/* Cuts the fraction of a second to `places`. NULL for a year that does not have four digits. */
char *tow_format_moment(char *out, tow_moment moment, int places);

/* As "-2 days +23:59:59.5": the days are rounded down, and the time is added to them.
 * NULL from 9e12 seconds either way, which is about where 64 bits of microseconds end. */
char *tow_format_duration(char *out, tow_moment since_zero, int places);

/* As "+01:30", for less than a day either way. */
char *tow_format_utc_offset(char *out, int minutes);

#endif
