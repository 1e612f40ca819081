#include "text/time_reader.h"

#include <stddef.h>

#include "text/calendar.h"

enum { YEAR, MONTH, DAY, WEEKDAY, HOUR, HALF_DAY, MINUTE, SECOND, FRACTION, OFFSET, FIELDS };

/* These are stored as the field that they stand in for, and have only a bit of their own. */
enum { SHORT_YEAR = FIELDS, DAY_OF_YEAR, HOUR_OF_HALF };

enum { NOTHING, SPACES, ONE_OR_TWO_DIGITS, SOME_DIGITS, YEAR_DIGITS, PLACES, NAME, ZONE };
enum { WHOLE_NAME = 9 };

static const struct directive {
    char letter;
    tow_time_step step;
    unsigned also; /* The bits that it sets beside its field's. */
} directives[] = {
    {'Y', {YEAR_DIGITS, YEAR, 4, 0}, 0},
    {'y', {YEAR_DIGITS, YEAR, 2, 0}, 1U << SHORT_YEAR},
    {'m', {ONE_OR_TWO_DIGITS, MONTH, 2, 0}, 0},
    {'b', {NAME, MONTH, 3, 0}, 0},
    {'B', {NAME, MONTH, WHOLE_NAME, 0}, 0},
    {'d', {ONE_OR_TWO_DIGITS, DAY, 2, 0}, 0},
    {'j', {SOME_DIGITS, DAY, 3, 0}, 1U << DAY_OF_YEAR | 1U << MONTH},
    {'a', {NAME, WEEKDAY, 3, 0}, 0},
    {'A', {NAME, WEEKDAY, WHOLE_NAME, 0}, 0},
    {'H', {ONE_OR_TWO_DIGITS, HOUR, 2, 0}, 0},
    {'I', {ONE_OR_TWO_DIGITS, HOUR, 2, 0}, 1U << HOUR_OF_HALF},
    {'p', {NAME, HALF_DAY, 2, 0}, 0},
    {'M', {ONE_OR_TWO_DIGITS, MINUTE, 2, 0}, 0},
    {'S', {ONE_OR_TWO_DIGITS, SECOND, 2, 0}, 0},
    {'f', {PLACES, FRACTION, 0, 0}, 0},
    {'z', {ZONE, OFFSET, 0, 0}, 0},
};

static bool add_step(tow_time_reader *reader, tow_time_step step) {
    if (reader->step_count == TOW_MOST_TIME_STEPS) return false;
    reader->steps[reader->step_count++] = step;
    return true;
}

static bool add_directive(tow_time_reader *reader, char letter) {
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        if (directives[i].letter != letter) continue;
        const unsigned fields = 1U << directives[i].step.field | directives[i].also;
        if (reader->fields & fields) return false;
        reader->fields |= fields;
        return add_step(reader, directives[i].step);
    }
    return false;
}

static bool add_byte(tow_time_reader *reader, char byte) {
    if (byte < ' ' || byte > '~') return false;
    const bool has_room = reader->step_count && !reader->steps[reader->step_count - 1].then;
    if (!has_room && !add_step(reader, (tow_time_step){.kind = NOTHING})) return false;
    reader->steps[reader->step_count - 1].then = byte;
    return byte != ' ' || reader->is_iso || add_step(reader, (tow_time_step){.kind = SPACES});
}

bool tow_time_reader_init(tow_time_reader *reader, tow_time_syntax syntax) {
    *reader = (tow_time_reader){.is_iso = syntax.is_iso, .in_nanoseconds = syntax.in_nanoseconds};
    for (const char *at = syntax.format; *at; at++) {
        if (at[0] == ' ' && at[1] == ' ') continue;
        const bool is_directive = at[0] == '%' && at[1] != '%';
        at += *at == '%';
        if (!(is_directive ? add_directive(reader, *at) : add_byte(reader, *at))) return false;
    }
    return reader->fields != 0;
}

typedef struct cursor {
    const char *at, *end;
} cursor;

static inline bool skip(cursor *text, char byte) {
    if (text->at == text->end || *text->at != byte) return false;
    text->at++;
    return true;
}

/* Returns how many it took. */
static inline int read_digits(cursor *text, int most, uint32_t *value) {
    int count = 0;
    uint32_t sum = 0;
    for (; count < most && text->at < text->end; count++, text->at++) {
        const uint32_t digit = (uint32_t)*text->at - '0';
        if (digit > 9) break;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return count;
}

/* False, with nothing taken, unless there are two. */
static inline bool read_pair(cursor *text, uint32_t *value) {
    if (text->end - text->at < 2) return false;
    const uint32_t tens = (uint32_t)text->at[0] - '0', units = (uint32_t)text->at[1] - '0';
    if (tens > 9 || units > 9) return false;
    *value = tens * 10 + units;
    text->at += 2;
    return true;
}

static inline bool read_year(cursor *text, int digits, uint32_t *year) {
    uint32_t century = 0;
    if ((digits == 4 && !read_pair(text, &century)) || !read_pair(text, year)) return false;
    *year += century * 100;
    return true;
}

static inline bool read_places(cursor *text, int most, uint32_t *fraction) {
    int count = read_digits(text, 9, fraction);
    if (count < 1 || count > most) return false;
    for (; count < most; count++) *fraction *= 10;
    return true;
}

static inline uint32_t small_letters(const char *text, int count) {
    const uint32_t third = count > 2 ? (uint8_t)text[2] : 0;
    return (uint8_t)text[0] | (uint32_t)(uint8_t)text[1] << 8 | third << 16 | 0x202020U;
}

/* Numbers the names from 1. They differ in their first three letters, and the search for those has
 * no branch, since the next row's name is hard to predict. */
static inline bool read_name(cursor *text, tow_time_step step, uint32_t *number) {
    const tow_calendar_name *names = tow_month_names;
    uint32_t count = TOW_MONTHS, found = 0;
    if (step.field != MONTH) {
        names = step.field == WEEKDAY ? tow_weekday_names : tow_half_day_names;
        count = step.field == WEEKDAY ? TOW_WEEKDAYS : 2;
    }
    if (text->end - text->at < (step.size < 3 ? step.size : 3)) return false;
    const uint32_t start = small_letters(text->at, step.size);
    for (uint32_t i = 0; i < count; i++)
        found += (i + 1) * (small_letters(names[i].letters, 3) == start);
    if (!found) return false;

    const tow_calendar_name *const name = &names[found - 1];
    const int size = step.size == WHOLE_NAME ? name->size : step.size;
    if (text->end - text->at < size) return false;
    for (int i = 3; i < size; i++)
        if ((text->at[i] | ' ') != name->letters[i]) return false;
    text->at += size;
    *number = found;
    return true;
}

/* West of UTC wraps round. */
static inline bool read_zone(cursor *text, bool is_iso, uint32_t *offset) {
    if (skip(text, 'Z')) return true;
    const bool is_west = skip(text, '-');
    uint32_t hours, minutes = 0;
    if (!(is_west || skip(text, '+')) || !read_pair(text, &hours)) return false;
    if (!is_iso || text->at < text->end) {
        (void)skip(text, ':');
        if (!read_pair(text, &minutes)) return false;
    }
    *offset = is_west ? -(hours * 60 + minutes) : hours * 60 + minutes;
    const bool may_have_seconds = text->at < text->end && *text->at >= '0' && *text->at <= ':';
    return hours < 24 && minutes < 60 && !may_have_seconds;
}

static inline bool take_step(const tow_time_reader *reader, tow_time_step step, cursor *text,
                             uint32_t *value) {
    if (__builtin_expect(step.kind == ONE_OR_TWO_DIGITS, 1))
        return read_pair(text, value) || read_digits(text, 1, value);
    if (step.kind == YEAR_DIGITS) return read_year(text, step.size, value);
    if (step.kind == SPACES)
        while (skip(text, ' ')) continue;
    if (step.kind <= SPACES) return true;
    if (step.kind == PLACES) return read_places(text, reader->in_nanoseconds ? 9 : 6, value);
    if (step.kind == NAME) return read_name(text, step, value);
    if (step.kind == ZONE) return read_zone(text, reader->is_iso, value);
    return read_digits(text, step.size, value) > 0;
}

static inline bool count_ticks(const tow_time_reader *reader, const uint32_t is[FIELDS],
                               int64_t *ticks) {
    uint32_t year = is[YEAR], hour = is[HOUR];
    if (reader->fields & 1U << SHORT_YEAR) year += year < 69 ? 2000 : 1900;
    if (reader->fields & 1U << HOUR_OF_HALF) {
        if (hour < 1 || hour > 12) return false;
        hour = hour % 12 + (is[HALF_DAY] == 2 ? 12 : 0);
    }
    if (reader->in_nanoseconds ? year < 1678 || year > 2261 : year < 1) return false;
    if (is[MONTH] < 1 || is[MONTH] > 12 || hour > 23 || is[MINUTE] > 59 || is[SECOND] > 59)
        return false;
    const uint32_t last_day = reader->fields & 1U << DAY_OF_YEAR
                                  ? 365U + tow_is_leap_year(year)
                                  : tow_days_in_month(year, is[MONTH]);
    if (is[DAY] < 1 || is[DAY] > last_day) return false;

    const int64_t hours = tow_days_since_1970(year, is[MONTH], is[DAY]) * 24 + hour;
    const int64_t seconds = (hours * 60 + is[MINUTE] - (int32_t)is[OFFSET]) * 60 + is[SECOND];
    *ticks = seconds * (reader->in_nanoseconds ? 1000000000 : 1000000) + is[FRACTION];
    return true;
}

bool tow_time_reader_read(const tow_time_reader *reader, const char *text, int64_t size,
                          tow_zoned_time *time) {
    uint32_t is[FIELDS] = {[YEAR] = 1900, [MONTH] = 1, [DAY] = 1};
    cursor rest = {text, text + size};
    for (int i = 0; i < reader->step_count; i++) {
        const tow_time_step *const step = &reader->steps[i];
        if (!take_step(reader, *step, &rest, &is[step->field])) return false;
        if (step->then && !skip(&rest, step->then)) return false;
    }
    time->offset = (int32_t)is[OFFSET];
    return rest.at == rest.end && count_ticks(reader, is, &time->ticks);
}
