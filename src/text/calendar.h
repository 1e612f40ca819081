/* The Gregorian calendar, for the years 1 to 9999, and its names in English. */
#ifndef TOW_TEXT_CALENDAR_H
#define TOW_TEXT_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

enum { TOW_MONTHS = 12, TOW_WEEKDAYS = 7 };

/* The first three letters of a name are its short form. */
typedef struct tow_calendar_name {
    char letters[15];
    uint8_t size;
} tow_calendar_name;

extern const tow_calendar_name tow_month_names[TOW_MONTHS];
extern const tow_calendar_name tow_weekday_names[TOW_WEEKDAYS]; /* From Sunday. */
extern const tow_calendar_name tow_half_day_names[2];

static inline bool tow_is_leap_year(uint32_t year) {
    return (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0));
}

static inline uint32_t tow_days_in_month(uint32_t year, uint32_t month) {
    static const uint8_t days[TOW_MONTHS] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (uint32_t)((month == 2) & tow_is_leap_year(year));
}

/* Counts in years that start in March, so that a leap day comes last. `day` may pass the month. */
static inline int64_t tow_days_since_1970(uint32_t year, uint32_t month, uint32_t day) {
    const uint32_t years = year - (month < 3), months = (month + 9) % 12;
    const uint32_t before_year = years * 365 + years / 4 - years / 100 + years / 400;
    return (int64_t)(before_year + (153 * months + 2) / 5 + day) - 719469;
}

/* Splits seconds since 1970. False for a year that does not have four digits. */
static inline bool tow_days_since_1000(int64_t seconds, uint32_t *days, uint32_t *second_of_day) {
    const int64_t day = 86400, first = tow_days_since_1970(1000, 1, 1) * day;
    if (seconds < first || seconds >= tow_days_since_1970(10000, 1, 1) * day) return false;
    *days = (uint32_t)((uint64_t)(seconds - first) / day);
    *second_of_day = (uint32_t)((uint64_t)(seconds - first) % day);
    return true;
}

typedef struct tow_date {
    uint32_t year, month, day;
} tow_date;

/* Years start in March here, so that a leap day ends its year, its four years and its century. */
static inline tow_date tow_date_after_1000(uint32_t days) {
    enum { MARCH_0_TO_1000 = 365183, FOUR_CENTURIES = 146097, FOUR_YEARS = 1461 };
    const uint32_t quarters = 4 * (days + MARCH_0_TO_1000) + 3;
    const uint32_t in_century = quarters % FOUR_CENTURIES | 3;
    const uint32_t year = quarters / FOUR_CENTURIES * 100 + in_century / FOUR_YEARS;
    const uint32_t fifths = 5 * (in_century % FOUR_YEARS / 4) + 2; /* Five months have 153 days. */
    const uint32_t month = fifths / 153 + 3;
    return (tow_date){year + (month > 12), month > 12 ? month - 12 : month, fifths % 153 / 5 + 1};
}

#endif
