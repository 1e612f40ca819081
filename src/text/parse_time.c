#include "text/parse_time.h"

#include "text/calendar.h"

enum { MINUTE_SIZE = 16, SECOND_SIZE = 19, MICROSECOND_SIZE = 26, NANOSECOND_SIZE = 29 };

/* More than any limit, unless both are digits. */
static uint32_t two_digits(const char *text) {
    const unsigned tens = (unsigned)text[0] - '0', units = (unsigned)text[1] - '0';
    return tens < 10 && units < 10 ? tens * 10 + units : 10000;
}

static bool read_date(const char *text, int64_t *days) {
    const uint32_t year = two_digits(text) * 100 + two_digits(text + 2);
    const uint32_t month = two_digits(text + 5), day = two_digits(text + 8);
    if (text[4] != '-' || text[7] != '-' || year < 1678 || year > 2261 || month < 1 || month > 12)
        return false;
    *days = tow_days_since_1970(year, month, day);
    return day >= 1 && day <= tow_days_in_month(year, month);
}

tow_time_layout tow_parse_time(const char *text, int64_t size, int64_t *time) {
    int64_t days;
    if (size < TOW_DATE_SIZE || size > NANOSECOND_SIZE || !read_date(text, &days))
        return TOW_TIME_NONE;
    *time = days * 86400 * 1000000;
    if (size == TOW_DATE_SIZE) return TOW_TIME_DAY;

    if (size < MINUTE_SIZE || (text[10] != ' ' && text[10] != 'T') || text[13] != ':')
        return TOW_TIME_NONE;
    const int64_t hour = two_digits(text + 11), minute = two_digits(text + 14);
    if (hour > 23 || minute > 59) return TOW_TIME_NONE;
    *time += (hour * 60 + minute) * 60 * 1000000;
    if (size == MINUTE_SIZE) return TOW_TIME_MINUTE;

    if (size < SECOND_SIZE || text[16] != ':' || two_digits(text + 17) > 59) return TOW_TIME_NONE;
    *time += two_digits(text + 17) * INT64_C(1000000);
    if (size == SECOND_SIZE) return TOW_TIME_SECOND;

    if (text[SECOND_SIZE] != '.' || size == SECOND_SIZE + 1) return TOW_TIME_NONE;
    const bool fine = size > MICROSECOND_SIZE;
    int64_t fraction = 0;
    for (int64_t i = SECOND_SIZE + 1; i < (fine ? NANOSECOND_SIZE : MICROSECOND_SIZE); i++) {
        const unsigned digit = i < size ? (unsigned)text[i] - '0' : 0;
        if (digit > 9) return TOW_TIME_NONE;
        fraction = fraction * 10 + digit;
    }
    *time = *time * (fine ? 1000 : 1) + fraction;
    return fine ? TOW_TIME_NANOSECOND : TOW_TIME_MICROSECOND;
}
