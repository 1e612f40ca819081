/* Values are small integers, whose sums are exact. The bits of other results are compared with
 * pandas' own, in the Python tests. */
#include <math.h>

#include "ops/asof.h"
#include "ops/window.h"
#include "trials.h"

enum { VALUES = 16 };

static int64_t *draw_times(int64_t length) {
    int64_t *const times = NEW(int64_t, length);
    for (int64_t row = 0; row < length; row++) times[row] = (row ? times[row - 1] : -9) + draw(3);
    return times;
}

static tow_windows draw_windows(void) {
    static const int64_t sizes[] = {3, 60, 400}, reaches[] = {0, 1, 4, 30, INT64_C(1) << 62};
    const int64_t rows = draw_length(), largest = DRAW_FROM(sizes);
    uint32_t *const starts = NEW(uint32_t, rows + 2);
    tow_windows windows = {.starts = starts, .group_count = 1}; /* The first group is empty. */
    for (uint32_t *start = starts + 1; *start < rows; start++, windows.group_count++)
        start[1] = (uint32_t)tow_min(rows, *start + 1 + draw(largest));
    windows.behind = DRAW_FROM(reaches);
    windows.ahead = draw(2) ? DRAW_FROM(reaches) - 1 : 0;
    if (draw(2)) windows.times = draw_times(rows);
    windows.stops_at_row = windows.times && draw(2);
    return windows;
}

static void find_window(const tow_windows *windows, int64_t row, int64_t *begin, int64_t *end) {
    const uint32_t *start = windows->starts;
    while (start[1] <= row) start++;
    *begin = *end = start[0];
    for (int64_t other = start[0]; other < start[1]; other++) {
        const int64_t distance =
            windows->times ? windows->times[other] - windows->times[row] : other - row;
        *begin += distance < -windows->behind;
        *end += windows->stops_at_row ? other <= row : distance <= windows->ahead;
    }
}

static tow_status bounds(tow_call *call) {
    const tow_windows windows = draw_windows();
    const int64_t rows = tow_windows_rows(&windows);
    int64_t *const begins = new_output(rows * 8), *const ends = new_output(rows * 8);
    TOW_TRY(tow_window_bounds(call, &windows, begins, ends));
    for (int64_t row = 0; row < rows; row++) {
        int64_t begin, end;
        find_window(&windows, row, &begin, &end);
        CHECK_EQUAL(begins[row], begin);
        CHECK_EQUAL(ends[row], end);
    }
    return TOW_OK;
}

static double value_of_rank(const int64_t *counts, int64_t rank) {
    int value = 0;
    while (rank >= counts[value]) rank -= counts[value++];
    return value;
}

static double statistic_of(tow_window_statistic statistic, const double *values, int64_t length) {
    int64_t counts[VALUES] = {0}, count = 0;
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < length; i++) {
        if (!isfinite(values[i])) continue;
        counts[(int)values[i]]++;
        count++;
        sum += values[i];
        squares += values[i] * values[i];
    }
    if (count < statistic.fewest) return NAN;
    if (statistic.kind == TOW_WINDOW_SUM) return sum;
    if (count == 0) return NAN;
    const double mean = sum / (double)count, place = (double)(count - 1) * statistic.quantile.share;
    switch (statistic.kind) {
    case TOW_WINDOW_MEAN: return mean;
    case TOW_WINDOW_VARIANCE: return squares / (double)count - mean * mean;
    case TOW_WINDOW_LOWEST: return value_of_rank(counts, 0);
    case TOW_WINDOW_HIGHEST: return value_of_rank(counts, count - 1);
    default:
        return (value_of_rank(counts, (int64_t)place) +
                value_of_rank(counts, (int64_t)ceil(place))) /
               2;
    }
}

static tow_status statistics(tow_call *call) {
    static const tow_window_kind kinds[] = {
        TOW_WINDOW_SUM,     TOW_WINDOW_MEAN,     TOW_WINDOW_VARIANCE, TOW_WINDOW_LOWEST,
        TOW_WINDOW_HIGHEST, TOW_WINDOW_QUANTILE, TOW_WINDOW_QUANTILE};
    const tow_windows windows = draw_windows();
    const int64_t rows = tow_windows_rows(&windows), missing_percent = 30 * draw(3);
    tow_window_statistic statistic = {.kind = DRAW_FROM(kinds)};
    statistic.fewest = draw(3);
    statistic.quantile = (tow_quantile_rule){(double)draw(9) / 8, TOW_BETWEEN_MIDPOINT};
    double *const values = NEW(double, 2 * rows), *const out = new_output(2 * rows * 8);
    for (int64_t i = 0; i < 2 * rows; i++) {
        const double missing = i % 2 ? NAN : INFINITY;
        values[i] = draw(100) < missing_percent ? missing : (double)draw(VALUES);
    }
    const double *const columns[] = {values, values + rows};
    TOW_TRY(tow_window_apply(call, &windows, statistic, columns, 2, out));
    for (int64_t row = 0; row < rows; row++) {
        int64_t begin, end;
        find_window(&windows, row, &begin, &end);
        for (int column = 0; column < 2; column++) {
            const double expected = statistic_of(statistic, columns[column] + begin, end - begin);
            const double actual = out[column * rows + row];
            CHECK(isnan(expected) ? isnan(actual) : fabs(actual - expected) < 1e-9);
        }
    }
    return TOW_OK;
}

/* Some rows are in no group. */
static tow_asof_side draw_side(int64_t group_count) {
    const int64_t length = draw_length();
    uint32_t *const groups = NEW(uint32_t, length);
    for (int64_t row = 0; row < length; row++) groups[row] = (uint32_t)draw(group_count + 1);
    return (tow_asof_side){draw_times(length), groups, length};
}

static tow_status asof(tow_call *call) {
    static const uint64_t tolerances[] = {0, 5, UINT64_MAX};
    tow_asof_search search = {.group_count = 1 + 6 * draw(4)};
    search.left = draw_side(search.group_count);
    search.right = draw_side(search.group_count);
    search.strict = draw(2);
    search.tolerance = DRAW_FROM(tolerances);
    int64_t *const matches = new_output(search.left.length * 8);
    TOW_TRY(tow_asof(call, search, matches));
    for (int64_t left = 0; left < search.left.length; left++) {
        const uint32_t group = search.left.groups[left];
        int64_t expected = -1;
        for (int64_t right = 0; group < search.group_count && right < search.right.length;
             right++) {
            const int64_t gap = search.left.keys[left] - search.right.keys[right];
            if (gap < search.strict) break;
            if (search.right.groups[right] == group && (uint64_t)gap <= search.tolerance)
                expected = right;
        }
        CHECK_EQUAL(matches[left], expected);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(bounds);
    RUN_TRIALS(statistics);
    RUN_TRIALS(asof);
    return check_report();
}
