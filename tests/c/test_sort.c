#include "ops/measure.h"
#include "ops/sort.h"
#include "samples.h"

static tow_status sort_by(tow_call *call, int64_t count) {
    const int64_t length = draw_length();
    sample samples[4] = {0};
    tow_sort_key keys[4] = {0};
    for (int64_t i = 0; i < count; i++) {
        const int64_t flags = draw(4);
        samples[i] = draw_sample(any_population(), length);
        keys[i] = (tow_sort_key){samples[i].column, flags & 1, flags & 2};
    }
    int64_t *const rows = new_output(length * 8);
    bool has_ties = false, tied = false;
    TOW_TRY(tow_sort_rows(call, keys, count, rows, count == 1 ? &has_ties : NULL));

    const ordering by = {samples, count, keys};
    const int64_t *const expected = rows_in_order(by);
    for (int64_t i = 0; i < length; i++) {
        CHECK_EQUAL(rows[i], expected[i]);
        if (i && !samples->cells[expected[i]].null)
            tied |= compare_rows(&by, expected[i - 1], expected[i]) == 0;
    }
    if (count == 1) CHECK_EQUAL(has_ties, tied);
    return TOW_OK;
}

static tow_status sort_by_one_key(tow_call *call) {
    return sort_by(call, 1);
}

static tow_status sort_by_several_keys(tow_call *call) {
    return sort_by(call, 2 + draw(3));
}

static tow_status measure_trend(tow_call *call) {
    const population from = draw_population(TOW_NUMBER_DTYPES);
    const sample keys = draw_sample(from, draw_length());
    tow_trend trend;
    bool has_ties, tied = false, rises = false, falls = false, has_nulls = false;
    TOW_TRY(tow_measure_trend(call, keys.column, &trend, &has_ties));

    for (int64_t row = 0; row < keys.length; row++) {
        has_nulls |= keys.cells[row].null;
        if (row == 0) continue;
        const int order = compare_cells(&keys.cells[row - 1], &keys.cells[row]);
        rises |= order < 0;
        falls |= order > 0;
        tied |= order == 0;
    }
    if (has_nulls || (rises && falls)) {
        CHECK_EQUAL(trend, TOW_UNORDERED);
    } else {
        CHECK_EQUAL(trend, falls ? TOW_FALLING : TOW_RISING);
        CHECK_EQUAL(has_ties, tied);
    }
    return TOW_OK;
}

static uint64_t key_of(tow_dtype dtype, long double number) {
    if (tow_dtype_is_signed(dtype)) return (uint64_t)(number + 0x1p63L);
    if (!tow_dtype_is_float(dtype)) return (uint64_t)number;
    if (isnan(number)) return UINT64_MAX;
    const double size = fabs((double)number);
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return number < 0 ? TOW_SIGN_BIT - 1 - bits : TOW_SIGN_BIT + bits;
}

static tow_status measure_extent(tow_call *call) {
    const population from = draw_population(TOW_NUMBER_DTYPES);
    const sample keys = draw_sample(from, draw_length());
    const uint64_t widest = draw(2) ? UINT64_MAX : (uint64_t)draw(400);
    tow_extent extent;
    TOW_TRY(tow_measure_extent(call, keys.column, widest, &extent));

    tow_key_range range = TOW_NO_KEYS;
    int64_t nulls = 0;
    for (const cell *each = keys.cells; each < keys.cells + keys.length; each++) {
        const uint64_t key = key_of(from.dtype, each->number);
        if (!each->null) tow_key_range_widen(&range, (tow_key_range){key, key});
        nulls += each->null;
    }
    if (nulls == keys.length) range = (tow_key_range){0, 0};
    if (range.highest - range.lowest > widest) {
        CHECK(extent.span > widest);
    } else {
        CHECK_EQUAL(extent.lowest, range.lowest);
        CHECK_EQUAL(extent.span, range.highest - range.lowest);
        CHECK_EQUAL(extent.has_nulls, nulls > 0);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(sort_by_one_key);
    RUN_TRIALS(sort_by_several_keys);
    RUN_TRIALS(measure_trend);
    RUN_TRIALS(measure_extent);
    RUN_CRAMPED_TRIALS(sort_by_one_key);
    RUN_CRAMPED_TRIALS(sort_by_several_keys);
    return check_report();
}
