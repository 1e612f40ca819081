#include "ops/time_read.h"
#include "samples.h"
#include "time_reference.h"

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

static tow_status nearest_and_quotients(tow_call *call) {
    const binned in = draw_binned();
    const int64_t length = in.times.length, width = in.bins.width;
    int64_t *const nearest = new_output(length * 8), *const wholes = new_output(length * 8);
    double *const reals = new_output(length * 8);
    TOW_TRY(tow_times_round(call, in.times, in.bins, nearest));
    TOW_TRY(tow_times_divide(call, in.times, in.bins, TOW_QUOTIENT_WHOLE, wholes));
    TOW_TRY(tow_times_divide(call, in.times, in.bins, TOW_QUOTIENT_FLOAT, reals));
    for (int64_t row = 0; row < length; row++) {
        const int64_t time = in.times.ticks[row], bin = bin_of(in, row);
        if (bin < 0) {
            CHECK(nearest[row] == TOW_NO_TIME && isnan(reals[row]));
            continue;
        }
        const int64_t distance = llabs(nearest[row] - time), steps = nearest[row] - in.bins.origin;
        CHECK(steps % width == 0 && 2 * distance + steps / width % 2 <= width);
        CHECK_EQUAL(wholes[row], in.bins.origin / width + bin);
        CHECK_EQUAL(floor(reals[row]), wholes[row]);
        CHECK(fabs(reals[row] - (double)time / (double)width) < 1e-12);
    }
    return TOW_OK;
}

static const char *const formats[] = {
    "%d/%b/%Y:%H:%M:%S %z",
    "%A, %B %d, %y %I:%M %p",
    "%Y%j %a %H%%",
    "%Y-%m-%dT%H:%M:%S%z",
    "%M:%S",
};

/* What the C library writes is read back, and it reads anything else as the engine does. */
static tow_status read_by_format(tow_call *call) {
    const tow_time_syntax syntax = {DRAW_FROM(formats), draw(2), draw(2)};
    const int32_t offset = draw(2) ? TOW_ANY_OFFSET : 0;
    const int64_t length = draw_length();
    cell *const cells = NEW(cell, length);
    int64_t *const expected = NEW(int64_t, length), *const found = new_output(length * 8);
    tow_time_reader reader;
    REQUIRE(tow_time_reader_init(&reader, syntax));
    for (int64_t row = 0; row < length; row++) {
        const time_t seconds = draw(INT64_C(16000000000)) - 8000000000;
        struct tm parts;
        gmtime_r(&seconds, &parts)->tm_gmtoff = draw(2) * (draw(2879) - 1439) * 60;
        cell *const made = &cells[row];
        made->length = write_with_library(made->text, LONGEST_TEXT, syntax.format, &parts);
        made->null = draw(9) == 0;
        const bool is_spoilt = draw(3) == 0;
        if (is_spoilt) made->text[draw(made->length)] = "0139 :-aZ"[draw(9)];
        if (is_spoilt) made->length -= draw(2);
        tow_zoned_time time;
        const bool is_read = check_reading(&reader, syntax, made->text, made->length, &time);
        CHECK(is_read || is_spoilt);
        const bool counts = is_read && !made->null && (offset || !time.offset);
        expected[row] = counts ? time.ticks : TOW_NO_TIME;
    }
    const tow_chunk model = {.dtype = TOW_TEXT, .nulls = TOW_NULLS_VALIDITY};
    TOW_TRY(tow_times_read(call, lay_out(cells, length, model), syntax, offset, found));
    for (int64_t row = 0; row < length; row++) CHECK_EQUAL(found[row], expected[row]);
    return TOW_OK;
}

static void formats_that_are_refused(void) {
    static const char *const refused[] = {
        "",     "day",  "%",          "%Y%",
        "%U",   "%Y%y", "%j %b",      "%H%I",
        "%d\t", "%-d",  "%d\xc3\xa9", "%Y-------------------------------------------------",
    };
    tow_time_reader reader;
    for (int64_t i = 0; i < COUNT_OF(refused); i++)
        CHECK(!tow_time_reader_init(&reader, (tow_time_syntax){.format = refused[i]}));
}

int main(void) {
    RUN_TRIALS(span);
    RUN_TRIALS(tables);
    RUN_TRIALS(floors_and_cycles);
    RUN_TRIALS(nearest_and_quotients);
    RUN_TRIALS(read_by_format);
    RUN(formats_that_are_refused);
    return check_report();
}
