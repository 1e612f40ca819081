#include "text/format_time.h"

#include <stdlib.h>

#include "text/calendar.h"

enum { DAY = 86400, BILLION = 1000000000 };

static inline tow_moment split(int64_t ticks, int64_t per_second) {
    const int64_t rest = ticks % per_second, borrowed = rest < 0;
    return (tow_moment){ticks / per_second - borrowed,
                        (uint32_t)((rest + borrowed * per_second) * (BILLION / per_second))};
}

/* Each case divides by a constant, which compiles to a multiplication. */
tow_moment tow_moment_from_ticks(int64_t ticks, int tick_places) {
    switch (tick_places) {
    case 3: return split(ticks, 1000);
    case 6: return split(ticks, 1000000);
    case 9: return split(ticks, BILLION);
    default: return (tow_moment){ticks, 0};
    }
}

int tow_moment_places(tow_moment moment) {
    if (moment.nanosecond == 0) return moment.second % DAY ? 0 : TOW_DATE_ONLY;
    if (moment.nanosecond % 1000) return 9;
    return moment.nanosecond % 1000000 ? 6 : 3;
}

static char *put_pair(char *out, char separator, uint32_t value) {
    out[0] = separator;
    out[1] = (char)('0' + value / 10);
    out[2] = (char)('0' + value % 10);
    return out + 3;
}

static char *put_date(char *out, tow_date date) {
    out = tow_put_digits(out, tow_spread_digits(date.year), 4);
    return put_pair(put_pair(out, '-', date.month), '-', date.day);
}

static char *put_clock(char *out, char before, uint32_t second, uint32_t nanosecond, int places) {
    out = put_pair(out, before, second / 3600);
    out = put_pair(put_pair(out, ':', second / 60 % 60), ':', second % 60);
    if (places == 0) return out;
    *out = '.';
    return tow_format_padded(out + 1, nanosecond, 9) - 9 + places;
}

char *tow_format_moment(char *out, tow_moment moment, int places) {
    uint32_t days, second;
    if (!tow_days_since_1000(moment.second, &days, &second)) return NULL;
    out = put_date(out, tow_date_after_1000(days));
    if (places == TOW_DATE_ONLY) return out;
    return put_clock(out, ' ', second, moment.nanosecond, places);
}

char *tow_format_duration(char *out, tow_moment since_zero, int places) {
    static const char unit[] = " days ";
    const int64_t longest = INT64_C(9000000000000);
    if (since_zero.second <= -longest || since_zero.second >= longest) return NULL;
    const int64_t rest = since_zero.second % DAY, days = since_zero.second / DAY - (rest < 0);
    out = tow_format_signed(out, days);
    memcpy(out, unit, sizeof unit);
    out += strlen(" days");
    if (places == TOW_DATE_ONLY) return out;
    return put_clock(out + (days < 0), days < 0 ? '+' : ' ',
                     (uint32_t)(rest < 0 ? rest + DAY : rest), since_zero.nanosecond, places);
}

char *tow_format_utc_offset(char *out, int minutes) {
    const uint32_t size = (uint32_t)abs(minutes);
    return put_pair(put_pair(out, minutes < 0 ? '-' : '+', size / 60), ':', size % 60);
}
