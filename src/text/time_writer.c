#include "text/time_writer.h"

#include "text/calendar.h"

enum { SHORT_YEAR, MONTH, DAY, WEEKDAY, HOUR, HOUR_OF_HALF, MINUTE, SECOND, PAIRS };
enum { YEAR = PAIRS, DAY_OF_YEAR, FRACTION, MONTH_NAME, WEEKDAY_NAME, HALF_DAY_NAME, NOTHING };
enum { WHOLE_NAME = 9 };

static const struct directive {
    char letter;
    uint8_t field, size;
    char padding;
} directives[] = {
    {'Y', YEAR, 4, '0'},
    {'y', SHORT_YEAR, 2, '0'},
    {'m', MONTH, 2, '0'},
    {'b', MONTH_NAME, 3, 0},
    {'B', MONTH_NAME, WHOLE_NAME, 0},
    {'d', DAY, 2, '0'},
    {'e', DAY, 2, ' '},
    {'j', DAY_OF_YEAR, 3, '0'},
    {'a', WEEKDAY_NAME, 3, 0},
    {'A', WEEKDAY_NAME, WHOLE_NAME, 0},
    {'w', WEEKDAY, 1, 0},
    {'H', HOUR, 2, '0'},
    {'I', HOUR_OF_HALF, 2, '0'},
    {'p', HALF_DAY_NAME, 2, 0},
    {'M', MINUTE, 2, '0'},
    {'S', SECOND, 2, '0'},
    {'f', FRACTION, 0, '0'},
};

static bool add_step(tow_time_writer *writer, tow_writer_step step) {
    if (writer->step_count == TOW_MOST_WRITER_STEPS) return false;
    writer->steps[writer->step_count++] = step;
    writer->longest += step.size;
    return true;
}

static bool add_directive(tow_time_writer *writer, char letter, bool is_padded, int places) {
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        const struct directive found = directives[i];
        if (found.letter != letter || (!is_padded && found.field >= PAIRS)) continue;
        tow_writer_step step = {.field = found.field, .size = found.size};
        if (is_padded) step.padding = found.padding;
        if (found.field == FRACTION) step.size = (uint8_t)places;
        return add_step(writer, step);
    }
    return false;
}

static bool add_byte(tow_time_writer *writer, char byte) {
    const int count = writer->step_count;
    if ((!count || writer->steps[count - 1].literal_size == sizeof writer->steps->literal) &&
        !add_step(writer, (tow_writer_step){.field = NOTHING}))
        return false;
    tow_writer_step *const last = &writer->steps[writer->step_count - 1];
    last->literal[last->literal_size++] = byte;
    writer->longest++;
    return true;
}

bool tow_time_writer_init(tow_time_writer *writer, const char *format, int places) {
    *writer = (tow_time_writer){0};
    for (const char *at = format; *at; at++) {
        const bool is_directive = at[0] == '%' && at[1] != '%';
        const bool is_padded = !is_directive || at[1] != '-';
        at += (*at == '%') + !is_padded;
        if (!(is_directive ? add_directive(writer, *at, is_padded, places) : add_byte(writer, *at)))
            return false;
    }
    return true;
}

static inline char *put_pair(char *out, uint32_t value, char padding) {
    *out = (char)(value < 10 ? padding : '0' + (int)value / 10);
    out += *out != 0;
    *out = (char)('0' + value % 10);
    return out + 1;
}

static inline char *put_name(char *out, const tow_calendar_name *name, int most) {
    memcpy(out, name, sizeof *name);
    return out + (most == WHOLE_NAME ? name->size : most);
}

char *tow_time_writer_write(const tow_time_writer *writer, char *out, tow_moment moment) {
    enum { WEEKDAY_OF_1000 = 3 };
    uint32_t days, second;
    if (!tow_days_since_1000(moment.second, &days, &second)) return NULL;
    const tow_date date = tow_date_after_1000(days);
    const uint32_t hour = second / 3600;
    const uint32_t is[PAIRS] = {
        [SHORT_YEAR] = date.year % 100,
        [MONTH] = date.month,
        [DAY] = date.day,
        [WEEKDAY] = (days + WEEKDAY_OF_1000) % TOW_WEEKDAYS,
        [HOUR] = hour,
        [HOUR_OF_HALF] = (hour + 11) % 12 + 1,
        [MINUTE] = second / 60 % 60,
        [SECOND] = second % 60,
    };
    for (int i = 0; i < writer->step_count; i++) {
        const tow_writer_step *const step = &writer->steps[i];
        if (step->field < PAIRS) {
            out = put_pair(out, is[step->field], step->padding);
        } else if (step->field == YEAR) {
            out = put_pair(put_pair(out, date.year / 100, '0'), is[SHORT_YEAR], '0');
        } else if (step->field == FRACTION) {
            out = tow_format_padded(out, moment.nanosecond, 9) - 9 + step->size;
        } else if (step->field == MONTH_NAME) {
            out = put_name(out, &tow_month_names[(date.month - 1) % TOW_MONTHS], step->size);
        } else if (step->field == WEEKDAY_NAME) {
            out = put_name(out, &tow_weekday_names[is[WEEKDAY]], step->size);
        } else if (step->field == HALF_DAY_NAME) {
            out = put_name(out, &tow_half_day_names[hour / 12], step->size);
        } else if (step->field == DAY_OF_YEAR) {
            const int64_t day = tow_days_since_1970(date.year, date.month, date.day);
            out = tow_format_padded(out, (uint64_t)(day - tow_days_since_1970(date.year, 1, 0)), 3);
        }
        memcpy(out, step->literal, sizeof step->literal);
        out += step->literal_size;
    }
    return out;
}
