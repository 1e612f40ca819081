/* Reads the plainest ISO 8601 dates and times: "2024-01-31", "2024-01-31T09:30:00.25" and those in
 * between, with no zone. */
#ifndef TOW_TEXT_PARSE_TIME_H
#define TOW_TEXT_PARSE_TIME_H

#include <stdint.h>

/* The last part that is written. */
typedef enum tow_time_layout {
    TOW_TIME_NONE,
    TOW_TIME_DAY,
    TOW_TIME_MINUTE,
    TOW_TIME_SECOND,
    TOW_TIME_MICROSECOND, /* 1 to 6 places. */
    TOW_TIME_NANOSECOND,  /* 7 to 9 places. */
} tow_time_layout;

enum { TOW_DATE_SIZE = 10 }; /* A space or a T follows it. */

/* Gives the time since 1970: in nanoseconds for that layout, and otherwise in microseconds. Takes
 * only the years 1678 to 2261, which both units can hold. */
tow_time_layout tow_parse_time(const char *text, int64_t size, int64_t *time);

#endif
