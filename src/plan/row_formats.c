/* Numbers to text, and plainly written numbers from text. */
#include <math.h>

#include "plan/row_step.h"
#include "text/format_float.h"
#include "text/parse_number.h"

enum { LONGEST_NUMBER = 64 };

static inline bool write_int(const tow_row_step *s, int64_t i) {
    char *const begin = (char *)tow_row_begin(s, TOW_FORMAT_ROOM);
    return begin && tow_row_finish(s, i, begin, tow_format_signed(begin, s->a->i[i]));
}
TOW_ON_ACTIVE_ROWS(write_int)

/* With as many places as the option says, or as `repr` if that is negative. */
static inline bool write_float(const tow_row_step *s, int64_t i) {
    const double value = s->a->f[i];
    char *const begin = (char *)tow_row_begin(s, TOW_FORMAT_ROOM);
    if (!begin || s->option > TOW_MOST_PLACES) return false;
    if (!isfinite(value)) {
        const char *const name = isnan(value) ? "nan" : &"-inf"[value > 0];
        return tow_row_finish(s, i, begin, stpcpy(begin, name));
    }
    const char *const end = s->option < 0 ? tow_format_f64(begin, value, 16, '.')
                                          : tow_format_fixed(begin, value, s->option, '.');
    return end && tow_row_finish(s, i, begin, end);
}

static tow_status write_float_rows(const tow_row_step *step) {
    tow_format_float_prepare();
    return tow_row_loop(*step, write_float, true);
}

/* Puts the option, a character of ASCII, between the thousands of a number's first digits. */
static inline bool group_digits(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    uint8_t *const begin = tow_row_begin(s, 2 * text.size), *end = begin;
    if (!begin) return false;
    const int64_t first = text.size && *text.bytes == '-';
    int64_t point = first;
    while (point < text.size && tow_is_digit((char)text.bytes[point])) point++;
    for (int64_t at = 0; at < text.size; at++) {
        if (at > first && at < point && (point - at) % 3 == 0) *end++ = (uint8_t)s->option;
        *end++ = text.bytes[at];
    }
    return tow_row_finish(s, i, begin, end);
}
TOW_ON_ACTIVE_ROWS(group_digits)

static inline tow_span without_spaces(tow_span text) {
    while (text.size && *text.bytes == ' ') text = (tow_span){text.bytes + 1, text.size - 1};
    while (text.size && text.bytes[text.size - 1] == ' ') text.size--;
    return text;
}

static inline bool read_int(const tow_row_step *s, int64_t i) {
    const tow_span text = without_spaces(s->a->t[i]);
    const int64_t first = text.size && (*text.bytes == '-' || *text.bytes == '+');
    const int64_t sign = first && *text.bytes == '-' ? -1 : 1;
    int64_t value = 0;
    if (text.size == first || text.size > LONGEST_NUMBER) return false;
    for (int64_t at = first; at < text.size; at++)
        if (!tow_is_digit((char)text.bytes[at]) || !tow_multiply(value, 10, &value) ||
            !tow_add(value, sign * (text.bytes[at] - '0'), &value))
            return false;
    s->out->i[i] = value;
    return true;
}
TOW_ON_ACTIVE_ROWS(read_int)

/* Digits with at most one point. They and their power of ten are exact doubles, so one division
 * rounds correctly. Anything longer is a fault. */
static inline bool read_float(const tow_row_step *s, int64_t i) {
    const tow_span text = without_spaces(s->a->t[i]);
    const int64_t first = text.size && (*text.bytes == '-' || *text.bytes == '+');
    int64_t digits = 0, point = -1;
    for (int64_t at = first; at < text.size; at++) {
        if (text.bytes[at] == '.' && point < 0) {
            point = at;
            continue;
        }
        digits = 10 * digits + (text.bytes[at] - '0');
        if (!tow_is_digit((char)text.bytes[at]) || digits > INT64_C(1) << 53) return false;
    }
    const int64_t places = point < 0 ? 0 : text.size - point - 1;
    if (text.size == first + (point >= 0) || places > 19) return false;
    const double value = (double)digits / (double)tow_ten_to_the((int)places);
    s->out->f[i] = *text.bytes == '-' ? -value : value;
    return true;
}
TOW_ON_ACTIVE_ROWS(read_float)

const tow_row_operation tow_row_formats[] = {
    {"i_to_t", "ti", .run = write_int_rows},          {"f_to_t", "tf", .run = write_float_rows},
    {"group_digits", "tt", .run = group_digits_rows}, {"t_to_i", "it", .run = read_int_rows},
    {"t_to_f", "ft", .run = read_float_rows},         {0},
};
