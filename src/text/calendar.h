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

#endif
