#include <time.h>

#include "ops/time_layout.h"
#include "samples.h"

typedef struct binned {
    tow_times times;
    tow_time_bins bins;
} binned;

/* Times at and just before the starts of bins, on both sides of zero. */
static binned draw_binned(void) {
    static const int64_t widths[] = {1, 2, 7, 86400, 86400000000000, INT64_C(1) << 55};
    const int64_t width = DRAW_FROM(widths), length = draw_length();
    const tow_time_bins bins = {-draw(100) * width, width};
    int64_t *const ticks = NEW(int64_t, length);
    for (int64_t row = 0; row < length; row++) {
        const int64_t within[] = {0, width - 1, (int64_t)(draw_bits() % (uint64_t)width)};
        const int64_t start = bins.origin + draw(120) * width;
        ticks[row] = draw(9) ? start + DRAW_FROM(within) : TOW_NO_TIME;
    }
    return (binned){{ticks, length}, bins};
}

static int64_t bin_of(binned in, int64_t row) {
    const int64_t time = in.times.ticks[row];
    return time == TOW_NO_TIME ? -1 : (time - in.bins.origin) / in.bins.width;
}

static tow_status span(tow_call *call) {
    const tow_times times = draw_binned().times;
    tow_time_span found, expected = {INT64_MAX, TOW_NO_TIME, false};
    TOW_TRY(tow_times_span(call, times, &found));
    for (int64_t row = 0; row < times.length; row++) {
        const int64_t time = times.ticks[row];
        expected.has_missing |= time == TOW_NO_TIME;
        if (time != TOW_NO_TIME) expected.lowest = tow_min(expected.lowest, time);
        expected.highest = tow_max(expected.highest, time);
    }
    CHECK_EQUAL(found.lowest, expected.lowest);
    CHECK_EQUAL(found.highest, expected.highest);
    CHECK_EQUAL(found.has_missing, expected.has_missing);
    return TOW_OK;
}

static tow_status tables(tow_call *call) {
    static const int64_t sizes[] = {1, 4, 8};
    const binned in = draw_binned();
    const int64_t count = draw(130), size = DRAW_FROM(sizes), length = in.times.length;
    int64_t *const items = NEW(int64_t, count + 1), *const shifted = new_output(length * 8);
    for (int64_t i = 0; i <= count; i++)
        items[i] = i < count && draw(9) ? draw(2000) - 1000 : TOW_NO_TIME;
    char *const found = new_output(length * size);
    TOW_TRY(
        tow_times_look_up(call, in.times, in.bins, (tow_time_table){items, count, size}, found));
    TOW_TRY(tow_times_shift(call, in.times, in.bins, (tow_time_table){items, count, 8}, shifted));
    for (int64_t row = 0; row < length; row++) {
        const int64_t bin = bin_of(in, row), item = bin < 0 ? count : tow_min(bin, count);
        CHECK(memcmp(found + row * size, (char *)items + item * size, (size_t)size) == 0);
        CHECK_EQUAL(shifted[row],
                    items[item] == TOW_NO_TIME ? TOW_NO_TIME : in.times.ticks[row] + items[item]);
    }
    return TOW_OK;
}

static tow_status floors_and_cycles(tow_call *call) {
    const binned in = draw_binned();
    const int64_t lead = draw(9), length = in.times.length;
    const int32_t cycle = 1 + (int32_t)draw(60);
    int64_t *const floors = new_output(length * 8);
    int32_t *const places = new_output(length * 4);
    TOW_TRY(tow_times_floor(call, in.times, in.bins, lead, floors));
    TOW_TRY(tow_times_cycle(call, in.times, in.bins, cycle, places));
    for (int64_t row = 0; row < length; row++) {
        const int64_t bin = bin_of(in, row);
        CHECK_EQUAL(floors[row],
                    bin < 0 ? TOW_NO_TIME : in.bins.origin + bin * in.bins.width + lead);
        CHECK_EQUAL(places[row], bin < 0 ? -1 : bin % cycle);
    }
    return TOW_OK;
}

/* The C library says which dates exist: it moves any other into the next month. */
static tow_status read_layout(tow_call *call) {
    enum { SIZE = sizeof "dd/mm/YYYY HH:MM:SS.fff" - 1, ROOM = 100 };
    const int64_t length = draw_length();
    char *const bytes = NEW(char, length *SIZE + 1);
    int64_t *const offsets = NEW(int64_t, length + 1), *const expected = NEW(int64_t, length);
    for (int64_t row = 0; row < length; row++) {
        const int year = (int)(draw(2) ? draw(10000) : draw(100) * 100), month = (int)draw(14);
        const int day = (int)draw(33), hour = (int)draw(25), minute = (int)draw(61);
        const int second = (int)draw(61), milli = (int)draw(1000);
        char text[ROOM];
        REQUIRE(snprintf(text, ROOM, "%02d/%02d/%04d %02d:%02d:%02d.%03d", day, month, year, hour,
                         minute, second, milli) == SIZE);
        struct tm time = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
        const int64_t seconds = timegm(&time) + (hour * 60 + minute) * INT64_C(60) + second;
        const bool is_spoilt = draw(9) == 0, is_cut = draw(9) == 0;
        const bool exists = year && time.tm_mon == month - 1 && time.tm_mday == day && hour < 24 &&
                            minute < 60 && second < 60;
        if (is_spoilt) text[draw(SIZE)] = draw(2) ? ';' : '-';
        expected[row] =
            exists && !is_spoilt && !is_cut ? (seconds * 1000 + milli) * 1000 : TOW_NO_TIME;
        offsets[row + 1] = offsets[row] + SIZE - is_cut;
        memcpy(bytes + offsets[row], text, SIZE - is_cut);
    }
    const tow_chunk chunk = {.length = length,
                             .dtype = TOW_TEXT,
                             .values = bytes,
                             .size = offsets[length],
                             .offsets = offsets};
    int64_t *const found = new_output(length * 8);
    TOW_TRY(tow_times_read(call, (tow_column){&chunk, 1}, "dd/mm/YYYY HH:MM:SS.fff", found));
    for (int64_t row = 0; row < length; row++) CHECK_EQUAL(found[row], expected[row]);
    CHECK_EQUAL(tow_times_read(call, (tow_column){&chunk, 1}, "fffffff", found), TOW_DECLINED);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(span);
    RUN_TRIALS(tables);
    RUN_TRIALS(floors_and_cycles);
    RUN_TRIALS(read_layout);
    return check_report();
}
