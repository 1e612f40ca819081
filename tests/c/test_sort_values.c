#include <math.h>

#include "ops/bins.h"
#include "ops/sort_values.h"
#include "trials.h"

static int rising_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : (x > y) - (x < y);
}

static int rising_integers(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static int sort_doubles(void *items, intptr_t count, void *array) {
    (void)array;
    qsort(items, (size_t)count, 8, rising_doubles);
    return 0;
}

static int sort_integers(void *items, intptr_t count, void *array) {
    (void)array;
    qsort(items, (size_t)count, 8, rising_integers);
    return 0;
}

static int order_doubles(void *items, intptr_t *rows, intptr_t count, void *array) {
    (void)array;
    const double *const values = items;
    for (intptr_t i = 1; i < count; i++) {
        const intptr_t row = rows[i];
        intptr_t at = i;
        for (; at > 0 && rising_doubles(&values[rows[at - 1]], &values[row]) > 0; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
    return 0;
}

static double *draw_doubles(int64_t count) {
    static const double specials[] = {NAN, INFINITY, -INFINITY, 1.7e308, -1.7e308, 5e-324};
    static const int64_t spreads[] = {1, 3, 1000000}, odds[] = {1, 3, 100, 1000000};
    const int64_t spread = DRAW_FROM(spreads), special_odds = DRAW_FROM(odds);
    double *const values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = draw(special_odds) ? (double)(draw(spread) - 1) / 7 : DRAW_FROM(specials);
    return values;
}

static tow_chunk chunk_of(const void *values, tow_dtype dtype, int64_t length) {
    return (tow_chunk){.length = length, .dtype = dtype, .values = values, .stride = 8};
}

static tow_status sort_values(tow_call *call) {
    const int64_t length = draw_length();
    const bool are_floats = draw(2);
    char *const values = (char *)draw_doubles(length), *const out = new_output(length * 8);
    /* As doubles, many of these would be equal. */
    for (int64_t i = 0; !are_floats && i < length; i++)
        memcpy(values + i * 8, &(int64_t){INT64_MAX - draw(5000)}, 8);
    tow_sort_fn *const sort = are_floats ? sort_doubles : sort_integers;
    TOW_TRY(
        tow_sort_values(call, chunk_of(values, are_floats ? TOW_F64 : TOW_I64, length), sort, out));
    sort(values, length, NULL);
    CHECK(memcmp(out, values, (size_t)length * 8) == 0);
    return TOW_OK;
}

static tow_status sort_lines(tow_call *call) {
    const int64_t count = 1 + draw_length() / 8, length = 1 + draw(20);
    const bool gives_rows = draw(2);
    const double *const values = draw_doubles(count * length);
    char *const out = new_output(count * length * 8);
    const tow_line_sorter sorter = {gives_rows ? NULL : sort_doubles, order_doubles};
    TOW_TRY(tow_sort_lines(call, sorter,
                           (tow_lines){(const char *)values, TOW_U64, count, 8, length, count * 8},
                           (tow_lines){out, TOW_U64, count, length * 8, length, 8}));
    double *const line = NEW(double, length);
    intptr_t *const rows = NEW(intptr_t, length);
    for (int64_t number = 0; number < count; number++) {
        for (int64_t i = 0; i < length; i++) line[rows[i] = i] = values[i * count + number];
        order_doubles(line, rows, length, NULL);
        sort_doubles(line, length, NULL);
        const void *const expected = gives_rows ? (void *)rows : line;
        CHECK(memcmp(out + number * length * 8, expected, (size_t)length * 8) == 0);
    }
    return TOW_OK;
}

static tow_status count_bins(tow_call *call) {
    const int64_t length = draw_length(), bins = 1 + draw(40);
    const bool are_even = draw(2);
    double *const edges = NEW(double, bins + 1);
    for (int64_t i = 0, place = -draw(3); i <= bins; i++, place += are_even ? 1 : draw(3) * draw(9))
        edges[i] = (double)place / 7;
    double *const values = draw_doubles(length);
    for (int64_t i = 0; i < length; i += 2) values[i] = (double)(draw(4 * bins) - 4) / 14;
    const tow_chunk chunk = chunk_of(values, TOW_F64, length);
    int64_t *const counts = new_output(bins * 8);
    TOW_TRY(tow_count_bins(call, (tow_column){&chunk, 1}, edges, bins, counts));
    for (int64_t bin = 0; bin < bins; bin++) {
        int64_t expected = 0;
        for (int64_t i = 0; i < length; i++)
            expected += values[i] >= edges[bin] && (values[i] < edges[bin + 1] ||
                                                    (bin + 1 == bins && values[i] == edges[bins]));
        CHECK_EQUAL(counts[bin], expected);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(sort_values);
    RUN_TRIALS(sort_lines);
    RUN_TRIALS(count_bins);
    return check_report();
}
