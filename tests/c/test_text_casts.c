#include "ops/text_format.h"
#include "ops/text_numbers.h"
#include "samples.h"
#include "time_reference.h"

enum { ROOM = 200 };

/* False for a null. */
static bool copy_row(tow_text text, int64_t row, char out[ROOM]) {
    const int64_t size = text.offsets[row + 1] - text.offsets[row];
    REQUIRE(size < ROOM);
    memcpy(out, text.bytes + text.offsets[row], (size_t)size);
    out[size] = 0;
    return !text.validity || text.validity[row / 8] >> row % 8 & 1;
}

static tow_status numbers_read_back(tow_call *call) {
    const population from = draw_population(TOW_TEXT);
    const sample numbers = draw_sample(from, draw_length());
    tow_text text;
    TOW_TRY(tow_text_from_numbers(call, numbers.column, 16, &text));
    for (int64_t row = 0; row < numbers.length; row++) {
        char written[ROOM];
        const cell *const value = &numbers.cells[row];
        if (!CHECK_EQUAL(copy_row(text, row, written), !value->null) || value->null) continue;
        long double found = strtold(written, NULL);
        if (tow_dtype_is_float(from.dtype))
            found = tow_column_dtype(numbers.column) == TOW_F32 ? strtof(written, NULL)
                                                                : strtod(written, NULL);
        CHECK(found == value->number || (isnan(found) && isnan(value->number)));
    }
    return TOW_OK;
}

static tow_status times_as_the_library_writes(tow_call *call) {
    static const char *const formats[] = {
        "%Y-%m-%d %H:%M:%S", "%A %a, %B %b %e", "at about %-I%p, %j %w 100%%", "%-m/%-d/%y", "",
    };
    const tow_time_style style = {DRAW_FROM(formats), 6, 3};
    const int64_t length = draw_length();
    int64_t *const ticks = NEW(int64_t, length);
    for (int64_t row = 0; row < length; row++)
        ticks[row] = (draw(INT64_C(280000000000)) - 30000000000) * 1000;
    const tow_chunk chunk = {
        .length = length, .dtype = TOW_I64, .values = (const char *)ticks, .stride = 8};
    tow_text text;
    TOW_TRY(tow_text_from_times(call, (tow_column){&chunk, 1}, style, &text));
    for (int64_t row = 0; row < length; row++) {
        char written[ROOM], expected[ROOM] = "";
        struct tm parts;
        write_with_library(expected, ROOM, style.format,
                           gmtime_r(&(time_t){ticks[row] / 1000}, &parts));
        CHECK(copy_row(text, row, written) && strcmp(written, expected) == 0);
    }
    return TOW_OK;
}

static tow_status text_as_numbers(tow_call *call) {
    const int64_t length = draw_length(), places = draw(2) * draw(9);
    const bool has_others = draw(2);
    cell *const cells = NEW(cell, length);
    bool any_other = false, any_plain = false, has_fractions;
    for (int64_t row = 0; row < length; row++) {
        cell *const made = &cells[row];
        const double value = ldexp((double)(draw(2000000) - 1000000), (int)draw(40) - 20);
        made->length = snprintf(made->text, LONGEST_TEXT, "%.*f", (int)places, value);
        made->number = strtod(made->text, NULL);
        if (has_others && draw(9) == 0) {
            made->null = draw(2);
            made->text[draw(made->length)] = 'x';
            made->number = NAN;
        }
        *(isnan(made->number) ? &any_other : &any_plain) = true;
    }
    const tow_column text =
        lay_out(cells, length, (tow_chunk){.dtype = TOW_TEXT, .nulls = TOW_NULLS_VALIDITY});
    double *const floats = new_output(length * 8);
    int64_t *const integers = new_output(length * 8);
    TOW_TRY(tow_text_to_floats(call, text, TOW_ROUND_NEAREST, floats, &has_fractions));
    const tow_status status = tow_text_to_integers(call, text, integers);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    CHECK_EQUAL(has_fractions, places && any_plain);
    CHECK_EQUAL(status == TOW_DECLINED, any_other || has_fractions);
    for (int64_t row = 0; row < length; row++) {
        CHECK(isnan(cells[row].number) ? isnan(floats[row]) : floats[row] == cells[row].number);
        CHECK(status != TOW_OK || integers[row] == cells[row].number);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(numbers_read_back);
    RUN_TRIALS(times_as_the_library_writes);
    RUN_TRIALS(text_as_numbers);
    return check_report();
}
