#include "ops/aggregate.h"
#include "ops/layout.h"
#include "samples.h"

/* The rows of one group. */
typedef struct members {
    int64_t *rows;
    int64_t count;
} members;

/* For each group. Rows where `values` is null are left out, if it is given. */
static const members *list_members(const tow_codes *groups, const sample *values) {
    members *const lists = NEW(members, groups->size + 1);
    int64_t *room = NEW(int64_t, groups->length);
    for (int64_t row = 0; row < groups->length; row++) lists[code_at(groups, row) + 1].count++;
    for (members *list = lists; list <= lists + groups->size; list++) {
        list->rows = room;
        room += list->count;
        list->count = 0;
    }
    for (int64_t row = 0; row < groups->length; row++) {
        members *const list = &lists[code_at(groups, row) + 1];
        if (!values || !values->cells[row].null) list->rows[list->count++] = row;
    }
    return lists + 1;
}

static bool same_float(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static int64_t reduce_to_integer(tow_reduction reduction, const cell *cells, members group) {
    uint64_t nonzero = 0, sum = 0, product = 1;
    int64_t first = group.count ? group.rows[0] : -1, last = -1, lowest = first, highest = first;
    for (int64_t i = 0; i < group.count; i++) {
        last = group.rows[i];
        nonzero += cells[last].number != 0;
        if (compare_cells(&cells[last], &cells[lowest]) < 0) lowest = last;
        if (compare_cells(&cells[last], &cells[highest]) > 0) highest = last;
        uint64_t bits = 0;
        if (reduction >= TOW_SUM_INT) store_number(&bits, TOW_U64, cells[last].number);
        sum += bits;
        product *= bits;
    }
    const int64_t results[] = {
        [TOW_COUNT] = group.count,    [TOW_COUNT_NONZERO] = (int64_t)nonzero,
        [TOW_FIRST_ROW] = first,      [TOW_LAST_ROW] = last,
        [TOW_LOWEST_ROW] = lowest,    [TOW_HIGHEST_ROW] = highest,
        [TOW_SUM_INT] = (int64_t)sum, [TOW_PRODUCT_INT] = (int64_t)product,
    };
    return results[reduction];
}

static bool is_single(tow_reduction reduction) {
    return reduction >= TOW_SUM_F32 && reduction <= TOW_VARIANCE_F32;
}

/* One operation on floats, done in double and then rounded, gives what it does in float. */
static double fit(bool single, double value) {
    return single ? (float)value : value;
}

static double reduce_to_float(tow_reduction reduction, const cell *cells, members group,
                              int64_t lost_degrees) {
    const bool single = is_single(reduction);
    const bool is_sum = reduction == TOW_SUM_F32 || reduction == TOW_SUM_F64;
    double sum = 0, error = 0, product = 1, mean = 0, squares = 0;
    for (int64_t i = 0; i < group.count; i++) {
        const long double number = cells[group.rows[i]].number;
        const double value = single ? (float)number : (double)number;
        const double addend = fit(single, value - error), total = fit(single, sum + addend);
        error = fit(single, fit(single, total - sum) - addend);
        if (isnan(error) || (is_sum && isinf(error))) error = 0;
        sum = total;
        product = fit(single, product * value);
        const double before = fit(single, value - mean);
        mean = fit(single, mean + fit(single, before / (double)(i + 1)));
        squares = fit(single, squares + fit(single, fit(single, value - mean) * before));
    }
    if (is_sum) return sum;
    if (reduction == TOW_PRODUCT_F32 || reduction == TOW_PRODUCT_F64) return product;
    const bool is_variance = reduction == TOW_VARIANCE_F32 || reduction == TOW_VARIANCE_F64;
    const int64_t divisor = group.count - (is_variance ? lost_degrees : 0);
    return divisor > 0 ? fit(single, (is_variance ? squares : sum) / (double)divisor) : NAN;
}

static tow_status aggregate_one_of(tow_call *call, tow_reduction first, tow_reduction last) {
    const tow_reduction reduction = (tow_reduction)(first + draw(last - first + 1));
    const bool needs_integers = reduction >= TOW_SUM_INT && reduction <= TOW_MEAN_INT;
    const tow_codes groups = draw_groups();
    const sample values =
        draw_sample(draw_population(needs_integers ? TOW_F32 : TOW_NUMBER_DTYPES), groups.length);
    const bool reads_none =
        reduction == TOW_COUNT || reduction == TOW_FIRST_ROW || reduction == TOW_LAST_ROW;
    tow_aggregation asked = {.reduction = reduction, .inputs = &values.column, .option = draw(3)};
    asked.input_count = reads_none ? draw(2) : 1;
    asked.out = new_strided(groups.size, is_single(reduction) ? 4 : 8, &asked.out_stride);
    TOW_TRY(tow_aggregate(call, &groups, asked));

    const members *const lists = list_members(&groups, asked.input_count ? &values : NULL);
    for (int64_t group = 0; group < groups.size; group++) {
        const void *const result = asked.out + group * asked.out_stride;
        if (reduction < TOW_MEAN_INT)
            CHECK_EQUAL(*(const int64_t *)result,
                        reduce_to_integer(reduction, values.cells, lists[group]));
        else
            CHECK(
                same_float(is_single(reduction) ? *(const float *)result : *(const double *)result,
                           reduce_to_float(reduction, values.cells, lists[group], asked.option)));
    }
    return TOW_OK;
}

static tow_status aggregate_to_integers(tow_call *call) {
    return aggregate_one_of(call, TOW_COUNT, TOW_PRODUCT_INT);
}

static tow_status aggregate_to_floats(tow_call *call) {
    return aggregate_one_of(call, TOW_MEAN_INT, TOW_VARIANCE_F64);
}

static double pearson(const cell *xs, const cell *ys, members group, double *rows) {
    double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (int64_t i = 0; i < group.count; i++) {
        const double x = (double)xs[group.rows[i]].number, y = (double)ys[group.rows[i]].number;
        if (!isfinite(x) || !isfinite(y)) continue;
        const double dx = x - mean_x, dy = y - mean_y;
        *rows += 1;
        mean_x += 1 / *rows * dx;
        mean_y += 1 / *rows * dy;
        xx += (x - mean_x) * dx;
        yy += (y - mean_y) * dy;
        xy += (x - mean_x) * dy;
    }
    const double ratio = sqrt(xx * yy) == 0 ? NAN : xy / sqrt(xx * yy);
    return fabs(ratio) > 1 ? copysign(1, ratio) : ratio;
}

static tow_status correlate(tow_call *call) {
    const tow_codes groups = draw_groups();
    const sample xs = draw_sample(draw_population(TOW_NUMBER_DTYPES), groups.length);
    const sample ys = draw_sample(draw_population(TOW_NUMBER_DTYPES), groups.length);
    const tow_column inputs[] = {xs.column, ys.column};
    const int64_t fewest = draw(4), width = sizeof(tow_correlation);
    tow_correlation *const results = new_output(groups.size * width);
    TOW_TRY(tow_aggregate(
        call, &groups,
        (tow_aggregation){TOW_CORRELATION, inputs, 2, fewest, (char *)results, width}));

    const members *const lists = list_members(&groups, &xs);
    for (int64_t group = 0; group < groups.size; group++) {
        double rows = 0;
        const double expected = pearson(xs.cells, ys.cells, lists[group], &rows);
        CHECK(results[group].rows == rows);
        CHECK(same_float(results[group].xy, rows < (double)fewest ? NAN : expected));
    }
    return TOW_OK;
}

static tow_status group_rows(tow_call *call) {
    const tow_codes groups = draw_groups();
    tow_grouped_rows grouped;
    TOW_TRY(tow_group_rows(call, &groups, &grouped));

    const members *const lists = list_members(&groups, NULL);
    int64_t at = 0;
    for (int64_t group = 0; group < groups.size; group++) {
        CHECK_EQUAL(grouped.starts[group], at);
        for (int64_t i = 0; i < lists[group].count; i++)
            CHECK_EQUAL(grouped.rows[at++], lists[group].rows[i]);
    }
    CHECK_EQUAL(grouped.starts[groups.size], at);
    return TOW_OK;
}

static tow_status group_median(tow_call *call) {
    const tow_codes groups = draw_groups();
    population from = draw_population(TOW_NUMBER_DTYPES);
    if (draw(2)) from.dtype = TOW_F64;
    if (from.spacing == EXTREME) from.size = tow_min(from.size, EXTREMES_BEFORE_NAN);
    const sample values = draw_sample(from, groups.length);
    int64_t stride;
    char *const out = new_strided(groups.size, 8, &stride);
    TOW_TRY(tow_group_median(call, &groups, values.column, out, stride));

    const members *const lists = list_members(&groups, &values);
    ordering by = {&values, 1, NULL};
    for (int64_t group = 0; group < groups.size; group++) {
        const members list = lists[group];
        double expected = NAN;
        if (list.count) {
            qsort_r(list.rows, (size_t)list.count, sizeof *list.rows, compare_stably, &by);
            expected = (double)values.cells[list.rows[list.count / 2]].number;
            const double lower = (double)values.cells[list.rows[(list.count - 1) / 2]].number;
            if (list.count % 2 == 0) expected = (expected + lower) / 2;
        }
        /* The sign of a zero is pandas' to say, and the Python tests compare it. */
        CHECK(same_float(*(const double *)(out + group * stride) + 0.0, expected + 0.0));
    }
    return TOW_OK;
}

static tow_status group_slice(tow_call *call) {
    static const int64_t bounds[] = {0, 0, 1, 2, 30, -1, -3, -30, INT64_MAX, INT64_MIN};
    const tow_codes groups = draw_groups();
    const int64_t start = DRAW_FROM(bounds), stop = DRAW_FROM(bounds);
    uint8_t *const marks = new_output(groups.length);
    TOW_TRY(tow_group_slice(call, &groups, start, stop, marks));

    const members *const lists = list_members(&groups, NULL);
    uint8_t *const expected = NEW(uint8_t, groups.length);
    for (const members *list = lists; list < lists + groups.size; list++) {
        const int64_t begin = start < 0 ? start + list->count : start;
        const int64_t end = stop < 0 ? stop + list->count : stop;
        for (int64_t i = 0; i < list->count; i++) expected[list->rows[i]] = i >= begin && i < end;
    }
    CHECK(memcmp(marks, expected, (size_t)groups.length) == 0);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(aggregate_to_integers);
    RUN_TRIALS(aggregate_to_floats);
    RUN_TRIALS(correlate);
    RUN_TRIALS(group_rows);
    RUN_TRIALS(group_median);
    RUN_TRIALS(group_slice);
    RUN_CRAMPED_TRIALS(aggregate_to_integers);
    RUN_CRAMPED_TRIALS(aggregate_to_floats);
    RUN_CRAMPED_TRIALS(correlate);
    RUN_CRAMPED_TRIALS(group_rows);
    RUN_CRAMPED_TRIALS(group_median);
    RUN_CRAMPED_TRIALS(group_slice);
    return check_report();
}
