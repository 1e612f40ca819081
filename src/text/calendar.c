#include "text/calendar.h"

const tow_calendar_name tow_month_names[TOW_MONTHS] = {
    {"January", 7},   {"February", 8}, {"March", 5},    {"April", 5},
    {"May", 3},       {"June", 4},     {"July", 4},     {"August", 6},
    {"September", 9}, {"October", 7},  {"November", 8}, {"December", 8},
};

const tow_calendar_name tow_weekday_names[TOW_WEEKDAYS] = {
    {"Sunday", 6},   {"Monday", 6}, {"Tuesday", 7},  {"Wednesday", 9},
    {"Thursday", 8}, {"Friday", 6}, {"Saturday", 8},
};

const tow_calendar_name tow_half_day_names[2] = {{"AM", 2}, {"PM", 2}};
