#include "ops/group_order.h"
#include "ops/layout.h"
#include "ops/running.h"
#include "samples.h"

/* For each row, the nearest one of its group in one direction, or -1. */
static const int64_t *link_rows(const tow_codes *groups, bool backward) {
    int64_t *const links = NEW(int64_t, groups->length);
    int64_t *const latest = NEW(int64_t, groups->size + 1);
    for (int64_t i = 0; i < groups->length; i++) {
        const int64_t row = backward ? groups->length - 1 - i : i, group = code_at(groups, row);
        links[row] = group < 0 ? -1 : latest[group] - 1;
        if (group >= 0) latest[group] = row + 1;
    }
    return links;
}

static bool same_double(double a, double b) {
    return isnan(a) ? isnan(b) : a == b;
}

/* Only the nulls may be NaN. */
static sample draw_numbers(int64_t length) {
    population from = draw_population(TOW_NUMBER_DTYPES);
    from.spacing = draw(2) ? CLOSE : SPREAD;
    return draw_sample(from, length);
}

static tow_status places(tow_call *call) {
    const tow_codes groups = draw_groups();
    const bool from_end = draw(2);
    int64_t *const out = new_output(groups.length * 8);
    TOW_TRY(tow_group_places(call, &groups, from_end, out));
    const int64_t *const links = link_rows(&groups, from_end);
    for (int64_t row = 0; row < groups.length; row++) {
        const int64_t first = code_at(&groups, row) < 0 ? -1 : 0;
        CHECK_EQUAL(out[row], links[row] < 0 ? first : out[links[row]] + 1);
    }
    return TOW_OK;
}

static tow_status shift(tow_call *call) {
    static const int32_t choices[] = {1, -1, 2, -3, 20};
    const tow_codes groups = draw_groups();
    const int32_t periods = DRAW_FROM(choices);
    int64_t *const out = new_output(groups.length * 8);
    TOW_TRY(tow_group_shift(call, &groups, periods, out));
    const int64_t *const links = link_rows(&groups, periods < 0);
    for (int64_t row = 0; row < groups.length; row++) {
        int64_t source = row;
        for (int i = 0; i < abs(periods) && source >= 0; i++) source = links[source];
        CHECK_EQUAL(out[row], source);
    }
    return TOW_OK;
}

static tow_status fill(tow_call *call) {
    static const uint32_t limits[] = {0, 1, 4, UINT32_MAX};
    const tow_codes groups = draw_groups();
    const sample values = draw_sample(any_population(), groups.length);
    const bool backward = draw(2);
    const uint32_t limit = DRAW_FROM(limits);
    int64_t *const out = new_output(groups.length * 8);
    TOW_TRY(tow_group_fill(call, &groups, values.column, backward, limit, out));
    const int64_t *const links = link_rows(&groups, backward);
    for (int64_t row = 0; row < groups.length; row++) {
        int64_t source = code_at(&groups, row) < 0 ? -1 : row, distance = 0;
        for (; source >= 0 && values.cells[source].null; distance++) source = links[source];
        CHECK_EQUAL(out[row], distance <= limit ? source : -1);
    }
    return TOW_OK;
}

static int64_t advance(tow_running_kind kind, int64_t before, int64_t value) {
    const int64_t results[] = {(int64_t)((uint64_t)before + (uint64_t)value),
                               (int64_t)((uint64_t)before * (uint64_t)value),
                               tow_min(before, value), tow_max(before, value)};
    return results[kind];
}

/* The bits of floats are compared with pandas' own, in the Python tests. */
static tow_status running_integers(tow_call *call) {
    static const int64_t neutral[] = {0, 1, INT64_MAX, INT64_MIN};
    const tow_codes groups = draw_groups();
    const sample values = draw_sample(draw_population(TOW_SIGNED_DTYPES), groups.length);
    const tow_column columns[] = {values.column, values.column};
    const tow_running_kind kind = (tow_running_kind)draw(TOW_RUNNING_KIND_COUNT);
    int64_t (*const out)[2] = new_output(groups.length * 16);
    TOW_TRY(tow_group_running(call, &groups, (tow_running){kind, TOW_AS_I64, columns, 2, out}));
    int64_t *const states = NEW(int64_t, groups.size);
    for (int64_t group = 0; group < groups.size; group++) states[group] = neutral[kind];
    for (int64_t row = 0; row < groups.length; row++) {
        const int64_t group = code_at(&groups, row);
        CHECK_EQUAL(out[row][0], out[row][1]);
        if (group >= 0 && !values.cells[row].null) {
            states[group] = advance(kind, states[group], (int64_t)values.cells[row].number);
            CHECK_EQUAL(out[row][0], states[group]);
        } else if (group < 0 || kind < TOW_RUNNING_LOWEST) {
            CHECK_EQUAL(out[row][0], 0);
        }
    }
    return TOW_OK;
}

/* A group's rows that are not null, by value. */
static int64_t list_in_order(const tow_codes *groups, int64_t group, const sample *values,
                             const int64_t *order, int64_t *rows) {
    int64_t count = 0;
    for (int64_t i = 0; i < groups->length; i++)
        if (code_at(groups, order[i]) == group && !values->cells[order[i]].null)
            rows[count++] = order[i];
    return count;
}

static tow_codes draw_few_groups(void) {
    const int64_t length = draw_length();
    return draw_codes(length, draw(12));
}

static void expect_ranks(tow_group_ranking ranking, const cell *cells, const int64_t *rows,
                         int64_t count, double *expected) {
    int64_t distinct = 0;
    for (int64_t i = 0, first = 0, last = -1; i < count; i++) {
        if (i > last) {
            distinct++;
            first = last = i;
            while (last + 1 < count && !compare_cells(&cells[rows[i]], &cells[rows[last + 1]]))
                last++;
        }
        const int64_t doubled[] = {first + last, 2 * first, 2 * last, 2 * i, 2 * distinct - 2};
        expected[rows[i]] = (double)doubled[ranking.ties] / 2 + 1;
    }
    for (int64_t i = 0; ranking.as_share && i < count; i++)
        expected[rows[i]] /= (double)(ranking.ties == TOW_GROUP_TIES_DENSE ? distinct : count);
}

static tow_status rank(tow_call *call) {
    const tow_codes groups = draw_few_groups();
    const sample values = draw_numbers(groups.length);
    tow_group_ranking ranking = {.ties = (tow_group_ties)draw(TOW_GROUP_TIES_COUNT)};
    ranking.descending = draw(2);
    ranking.as_share = draw(2);
    double *const out = new_output(groups.length * 8);
    TOW_TRY(tow_group_rank(call, &groups, values.column, ranking, out));

    const tow_sort_key direction = {.descending = ranking.descending};
    const int64_t *const order = rows_in_order((ordering){&values, 1, &direction});
    int64_t *const rows = NEW(int64_t, groups.length);
    double *const expected = NEW(double, groups.length);
    for (int64_t row = 0; row < groups.length; row++) expected[row] = NAN;
    for (int64_t group = 0; group < groups.size; group++)
        expect_ranks(ranking, values.cells, rows,
                     list_in_order(&groups, group, &values, order, rows), expected);
    for (int64_t row = 0; row < groups.length; row++) CHECK(same_double(out[row], expected[row]));
    return TOW_OK;
}

static tow_status quantiles(tow_call *call) {
    static const double shares[] = {0.75, 0, 1, 0.1};
    const tow_codes groups = draw_few_groups();
    const sample values = draw_numbers(groups.length);
    const bool higher = draw(2);
    double (*const out)[4] = new_output(groups.size * 32);
    TOW_TRY(tow_group_quantiles(call, &groups, values.column, shares, 4,
                                higher ? TOW_BETWEEN_HIGHER : TOW_BETWEEN_LOWER, (double *)out));

    const int64_t *const order = rows_in_order((ordering){&values, 1, NULL});
    int64_t *const rows = NEW(int64_t, groups.length);
    for (int64_t group = 0; group < groups.size; group++) {
        const int64_t count = list_in_order(&groups, group, &values, order, rows);
        for (int i = 0; i < 4; i++) {
            const int64_t place = (int64_t)(higher ? ceil : floor)(shares[i] * (double)(count - 1));
            CHECK(
                same_double(out[group][i], count ? (double)values.cells[rows[place]].number : NAN));
        }
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(places);
    RUN_TRIALS(shift);
    RUN_TRIALS(fill);
    RUN_TRIALS(running_integers);
    RUN_TRIALS(rank);
    RUN_TRIALS(quantiles);
    RUN_CRAMPED_TRIALS(places);
    RUN_CRAMPED_TRIALS(shift);
    RUN_CRAMPED_TRIALS(fill);
    RUN_CRAMPED_TRIALS(running_integers);
    RUN_CRAMPED_TRIALS(rank);
    RUN_CRAMPED_TRIALS(quantiles);
    return check_report();
}
