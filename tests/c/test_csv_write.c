/* Compares the formatters and the writer with the C library's printing. */
#include <math.h>

#include "csv/write.h"
#include "text/format_float.h"
#include "text/format_time.h"
#include "trials.h"

static const char *ended(const char *start, char *end) {
    REQUIRE(end);
    *end = '\0';
    return start;
}

static void integers_match_printf(void) {
    char text[TOW_FORMAT_ROOM], expected[32];
    for (int i = 0; i < 20000; i++) {
        const uint64_t near_power = tow_ten_to_the(i / 2 % 20) - (uint64_t)(i % 2);
        const uint64_t value = i < 40 ? near_power : draw_bits() >> (i % 64);
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        CHECK(strcmp(ended(text, tow_format_unsigned(text, value)), expected) == 0);
        snprintf(expected, sizeof expected, "%020" PRIu64, value);
        CHECK(strcmp(ended(text, tow_format_padded(text, value, 20)), expected) == 0);
        snprintf(expected, sizeof expected, "%" PRId64, (int64_t)-value);
        CHECK(strcmp(ended(text, tow_format_signed(text, (int64_t)-value)), expected) == 0);
    }
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        if (*text == '.') continue;
        count++;
        zeros = *text == '0' ? zeros + 1 : 0;
    }
    return count - zeros;
}

static double read_back(const char *text, bool is_narrow) {
    return is_narrow ? strtof(text, NULL) : strtod(text, NULL);
}

static void check_shortest(double value, bool is_narrow) {
    if (!isfinite(value) || value == 0) return;
    char text[TOW_FORMAT_ROOM], rounded[32];
    ended(text, is_narrow ? tow_format_f32(text, (float)value, 6, '.')
                          : tow_format_f64(text, value, 16, '.'));
    CHECK(read_back(text, is_narrow) == value);
    const int digits = significant_digits(text);
    snprintf(rounded, sizeof rounded, "%.*e", digits - 1, value);
    if (read_back(rounded, is_narrow) == value)
        CHECK(strtold(rounded, NULL) == strtold(text, NULL));
    if (digits == 1) return;
    snprintf(rounded, sizeof rounded, "%.*e", digits - 2, value);
    CHECK(read_back(rounded, is_narrow) != value);
}

static void floats_are_shortest_and_closest(void) {
    tow_format_float_prepare();
    for (int exponent = -1074; exponent < 1024; exponent++) {
        for (int i = 0; i < 20; i++) {
            const double value = ldexp(i ? 1 + (double)(draw_bits() >> 12) / 0x1p52 : -1, exponent);
            check_shortest(value, false);
            if (exponent < 127) check_shortest((float)value, true);
        }
    }
}

static void fixed_places_match_printf(void) {
    char text[TOW_FORMAT_ROOM], expected[64];
    for (int i = 0; i < 40000; i++) {
        const int places = (int)draw(TOW_MOST_PLACES + 1);
        const double value =
            ldexp((double)((int64_t)draw_bits() >> (1 + draw(63))), -(int)draw(90));
        snprintf(expected, sizeof expected, "%.*f", places, value);
        CHECK(strcmp(ended(text, tow_format_fixed(text, value, places, '.')), expected) == 0);
    }
    CHECK(!tow_format_fixed(text, -0x1p63, 2, '.'));
}

static void times_match_strftime(void) {
    const int64_t first = -30610224000, last = 253402300799;
    char text[TOW_FORMAT_ROOM], expected[32];
    for (int i = 0; i < 20000; i++) {
        const time_t second = i < 2 ? first + i * (last - first) : first + draw(last - first);
        struct tm parts;
        REQUIRE(strftime(expected, sizeof expected, "%F %T.250", gmtime_r(&second, &parts)));
        const tow_moment moment = tow_moment_from_ticks(second * 1000 + 250, 3);
        CHECK(strcmp(ended(text, tow_format_moment(text, moment, 3)), expected) == 0);
    }
    CHECK(!tow_format_moment(text, (tow_moment){first - 1, 0}, 0));
    CHECK(!tow_format_moment(text, (tow_moment){last + 1, 0}, 0));
}

static tow_chunk draw_text(int64_t rows) {
    const char *const alphabet = draw(2) ? "abcd" : "a\"\",";
    int64_t *const offsets = NEW(int64_t, rows + 1);
    for (int64_t row = 0; row < rows; row++) offsets[row + 1] = offsets[row] + draw(40);
    char *const bytes = NEW(char, offsets[rows]);
    for (int64_t i = 0; i < offsets[rows]; i++) bytes[i] = alphabet[draw(4)];
    return (tow_chunk){.length = rows,
                       .dtype = TOW_TEXT,
                       .values = bytes,
                       .size = offsets[rows],
                       .offsets = offsets};
}

static void print_text(FILE *file, const tow_chunk *chunk, int64_t row) {
    const char *const text = chunk->values + chunk->offsets[row];
    const size_t size = (size_t)(chunk->offsets[row + 1] - chunk->offsets[row]);
    const bool is_quoted = memchr(text, ',', size) || memchr(text, '"', size);
    fputs(is_quoted ? "\"" : "", file);
    for (size_t i = 0; i < size; i++) fprintf(file, text[i] == '"' ? "\"%c" : "%c", text[i]);
    fputs(is_quoted ? "\"," : ",", file);
}

static tow_status lines_match_plain_printing(tow_call *call) {
    static const uint8_t needs[256] = {[','] = TOW_CSV_QUOTED,
                                       ['"'] = TOW_CSV_QUOTED | TOW_CSV_PREFIXED};
    static const uint8_t prefixes[256] = {['"'] = '"'};
    const tow_csv_style style = {',', '"', {"\r\n", 2}, {"NA", 2}, needs, prefixes};
    const int64_t rows = draw_length(), skipped = draw(5);
    int8_t *const codes = NEW(int8_t, rows);
    for (int64_t row = 0; row < rows; row++) codes[row] = (int8_t)(draw(4) - 1);
    const tow_chunk numbers = {.length = rows,
                               .dtype = TOW_I8,
                               .nulls = TOW_NULLS_VALUE,
                               .values = (const char *)codes,
                               .stride = 1};
    const tow_csv_write_field fields[] = {
        {.form = TOW_CELL_TEXT, .values = draw_text(skipped + rows), .first_row = skipped},
        {.form = TOW_CELL_LABEL, .values = numbers, .other = draw_text(3)},
        {.form = TOW_CELL_INTEGER, .values = numbers, .is_quoted = true},
    };
    tow_csv_bytes lines;
    TOW_TRY(tow_csv_write(call, &style, fields, COUNT_OF(fields), rows, &lines));

    char *expected;
    size_t size;
    FILE *const file = open_memstream(&expected, &size);
    REQUIRE(file);
    for (int64_t row = 0; row < rows; row++) {
        print_text(file, &fields[0].values, skipped + row);
        if (codes[row] < 0) {
            fputs("NA,NA\r\n", file);
        } else {
            print_text(file, &fields[1].other, codes[row]);
            fprintf(file, "\"%d\"\r\n", codes[row]);
        }
    }
    fclose(file);
    CHECK(lines.size == (int64_t)size && memcmp(lines.start, expected, size) == 0);
    free(expected);
    return TOW_OK;
}

int main(void) {
    RUN(integers_match_printf);
    RUN(floats_are_shortest_and_closest);
    RUN(fixed_places_match_printf);
    RUN(times_match_strftime);
    RUN_TRIALS(lines_match_plain_printing);
    return check_report();
}
