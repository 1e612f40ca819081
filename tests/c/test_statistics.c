/* The ops that summarise whole columns, against plain loops. */
#include <math.h>

#include "kernels/pairwise.h"
#include "ops/bins.h"
#include "ops/covary.h"
#include "ops/neighbours.h"
#include "ops/summarize.h"
#include "trials.h"

static double *draw_doubles(int64_t count) {
    static const int64_t spreads[] = {1, 5, 1000000}, null_odds[] = {1, 3, 1000000, 1000000};
    const int64_t spread = DRAW_FROM(spreads), odds = DRAW_FROM(null_odds);
    double *const values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] =
            draw(odds) ? (double)(draw(spread) - 2) / (double)(draw(2) * 6 + 1) : (double)NAN;
    return values;
}

/* In either memory order. */
static tow_lines draw_lines(void) {
    const int64_t few = 1 + draw(3), many = draw_length();
    const bool are_long = draw(2);
    const int64_t count = are_long ? few : many, length = are_long ? many : few;
    const char *const first = (const char *)draw_doubles(few * many);
    return draw(2) ? (tow_lines){first, TOW_F64, count, length * 8, length, 8}
                   : (tow_lines){first, TOW_F64, count, 8, length, count * 8};
}

static double number_at(tow_lines lines, int64_t line, int64_t row) {
    return *(const double *)(lines.first + line * lines.apart + row * lines.stride);
}

static tow_tally plain_tally(tow_lines lines, int64_t line, tow_summarizing how, double *terms) {
    double sum = 0, lowest = (double)INFINITY, highest = (double)-INFINITY;
    int64_t count = 0;
    for (int64_t row = 0; row < lines.length; row++) {
        const double value = number_at(lines, line, row), distance = how.centres[line] - value;
        terms[row] = how.kind == TOW_TALLY_SUM ? value : distance * distance;
        if (isnan(value)) terms[row] = 0;
        sum += terms[row];
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
        count += !isnan(value);
    }
    if (how.pairwise) sum = tow_pairwise_sum_f64(terms, lines.length);
    const double results[] = {sum, sum, lowest, highest};
    return (tow_tally){results[how.kind], count};
}

static tow_status summarize(tow_call *call) {
    const tow_lines lines = draw_lines();
    double *const centres = NEW(double, lines.count), *const terms = NEW(double, lines.length);
    for (int64_t line = 0; line < lines.count; line++) centres[line] = (double)draw(100) / 3;
    const tow_tally_kind kind = (tow_tally_kind)draw(TOW_TALLY_KIND_COUNT);
    const tow_summarizing how = {kind, draw(2), centres};
    tow_tally *const out = new_output(lines.count * (int64_t)sizeof *out);
    TOW_TRY(tow_summarize(call, lines, how, out));
    for (int64_t line = 0; line < lines.count; line++) {
        const tow_tally expected = plain_tally(lines, line, how, terms);
        CHECK(out[line].value == expected.value && out[line].count == expected.count);
    }
    return TOW_OK;
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static tow_status find_neighbours(tow_call *call) {
    enum { MOST_SHARES = 6 };
    const tow_lines lines = draw_lines();
    const int64_t share_count = 1 + draw(MOST_SHARES);
    double shares[MOST_SHARES], *const sorted = NEW(double, lines.length);
    for (int64_t i = 0; i < share_count; i++) shares[i] = (double)draw(11) / 10;
    qsort(shares, (size_t)share_count, sizeof *shares, compare_doubles);
    tow_neighbours *const out = new_output(lines.count * share_count * (int64_t)sizeof *out);
    TOW_TRY(tow_find_neighbours(call, lines, shares, share_count, out));
    for (int64_t line = 0; line < lines.count; line++) {
        int64_t count = 0;
        for (int64_t row = 0; row < lines.length; row++)
            if (!isnan(number_at(lines, line, row))) sorted[count++] = number_at(lines, line, row);
        qsort(sorted, (size_t)count, sizeof *sorted, compare_doubles);
        for (int64_t i = 0; i < share_count; i++) {
            const tow_neighbours found = out[line * share_count + i];
            const double place = shares[i] * (double)(count - 1);
            CHECK_EQUAL(found.count, count);
            CHECK(count ? found.place == place && found.low == sorted[(int64_t)place] &&
                              found.high == sorted[tow_min((int64_t)place + 1, count - 1)]
                        : isnan(found.low) && isnan(found.high));
        }
    }
    return TOW_OK;
}

static tow_column column_of(const double *values, int64_t length) {
    tow_chunk *const chunk = NEW(tow_chunk, 1);
    *chunk = (tow_chunk){
        .length = length, .dtype = TOW_F64, .values = (const char *)values, .stride = 8};
    return (tow_column){chunk, 1};
}

static tow_covariation plain_covariation(const double *x, const double *y, int64_t length) {
    tow_covariation sums = {0};
    double mean_x = 0, mean_y = 0;
    for (int64_t row = 0; row < length; row++) {
        if (isnan(x[row]) || isnan(y[row])) continue;
        const double dx = x[row] - mean_x, dy = y[row] - mean_y;
        sums.rows++;
        mean_x += 1 / sums.rows * dx;
        mean_y += 1 / sums.rows * dy;
        sums.xx += (x[row] - mean_x) * dx;
        sums.yy += (y[row] - mean_y) * dy;
        sums.xy += (x[row] - mean_x) * dy;
    }
    return sums;
}

static tow_status covary(tow_call *call) {
    enum { MOST_COLUMNS = 18 };
    const int64_t count = 1 + draw(MOST_COLUMNS), length = tow_min(draw_length(), 150);
    const double *values[MOST_COLUMNS];
    tow_column columns[MOST_COLUMNS];
    for (int64_t i = 0; i < count; i++) {
        values[i] = draw_doubles(length);
        columns[i] = column_of(values[i], length);
    }
    tow_covariation *const out = new_output(count * count * (int64_t)sizeof *out);
    TOW_TRY(tow_covary(call, columns, count, out));
    for (int64_t i = 0; i < count * count; i++) {
        const int64_t x = tow_max(i / count, i % count), y = tow_min(i / count, i % count);
        const tow_covariation sums = plain_covariation(values[x], values[y], length);
        CHECK(out[i].rows == sums.rows && out[i].xy == sums.xy && out[i].xx == sums.xx &&
              out[i].yy == sums.yy);
    }
    return TOW_OK;
}

static tow_status count_edges(tow_call *call) {
    const int64_t length = draw_length(), edge_count = 1 + draw(60);
    const double *const values = draw_doubles(length);
    double *const edges = NEW(double, edge_count);
    for (int64_t i = 0; i < edge_count; i++) edges[i] = i ? edges[i - 1] + (double)draw(2) : -1;
    int64_t *const out = new_output(length * 8);
    TOW_TRY(tow_count_edges(call, column_of(values, length), edges, edge_count, out));
    for (int64_t row = 0; row < length; row++) {
        int64_t expected = 0;
        while (expected < edge_count && edges[expected] <= values[row]) expected++;
        CHECK_EQUAL(out[row], expected);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(summarize);
    RUN_TRIALS(find_neighbours);
    RUN_TRIALS(covary);
    RUN_TRIALS(count_edges);
    return check_report();
}
