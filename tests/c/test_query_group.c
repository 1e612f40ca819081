#include "query_samples.h"

enum { STATISTICS = TOW_STAT_LAST + 1, MOST_ROWS = 700 };

static bool have_same_keys(const sample *table, int64_t key_count, int64_t a, int64_t b) {
    for (const sample_column *key = table->columns; key < table->columns + key_count; key++)
        if (compare_cells(&key->cells[a], &key->cells[b]) != 0) return false;
    return true;
}

/* The values of one group that are not null, in row order. */
typedef struct group {
    int64_t size;
    int64_t count;
    const cell *values[MOST_ROWS];
} group;

static int compare_values(const void *a, const void *b) {
    return compare_cells(*(const cell *const *)a, *(const cell *const *)b);
}

static long double compute(group of, tow_statistic statistic) {
    long double sum = 0, squares = 0;
    for (int64_t i = 0; i < of.count; i++) sum += (double)number_of(of.values[i]);
    const long double mean = sum / (long double)of.count;
    if (statistic == TOW_STAT_SUM) return sum;
    if (statistic == TOW_STAT_MEAN || isnan(mean)) return mean;
    for (int64_t i = 0; i < of.count; i++)
        squares += powl((double)number_of(of.values[i]) - mean, 2);
    if (statistic == TOW_STAT_VARIANCE) return squares / (long double)(of.count - 1);
    qsort(of.values, (size_t)of.count, sizeof *of.values, compare_values);
    return (number_of(of.values[(of.count - 1) / 2]) + number_of(of.values[of.count / 2])) / 2;
}

static void check_computed(const group *of, tow_statistic statistic, cell result) {
    const int64_t fewest = statistic == TOW_STAT_VARIANCE ? 2 : 1;
    if (!CHECK_EQUAL(result.null, of->count < fewest) || result.null) return;
    const item_type *const type = of->values[0]->type;
    if (statistic == TOW_STAT_SUM && type->kind != REAL) {
        const char *const formats[] = {
            [SIGNED] = "l", [UNSIGNED] = "L", [BOOLEAN] = "L", [COUNTED] = type->format};
        uint64_t sum = 0;
        for (int64_t i = 0; i < of->count; i++) sum += (uint64_t)(__int128)number_of(of->values[i]);
        CHECK(result.type == type_named(formats[type->kind]) &&
              memcmp(result.bytes, &sum, sizeof sum) == 0);
        return;
    }
    double actual;
    memcpy(&actual, result.bytes, sizeof actual);
    const long double expected = compute(*of, statistic);
    CHECK(result.type == type_named("g"));
    CHECK(isfinite(expected) ? fabsl(actual - expected) <= 1e-6L * (1 + fabsl(expected))
                             : actual == expected || (isnan(actual) && isnan(expected)));
}

static cell choose(const group *of, tow_statistic statistic) {
    if (of->count == 0) return (cell){.null = true};
    const cell *chosen = of->values[statistic == TOW_STAT_LAST ? of->count - 1 : 0];
    for (int64_t i = 0; i < of->count; i++) {
        const int order = compare_cells(of->values[i], chosen);
        if ((statistic == TOW_STAT_MIN && order < 0) || (statistic == TOW_STAT_MAX && order > 0))
            chosen = of->values[i];
    }
    return *chosen;
}

static void check_summary(const group *of, tow_statistic statistic, cell result) {
    if (statistic >= TOW_STAT_MIN) {
        CHECK(is_identical(result, choose(of, statistic)));
    } else if (statistic >= TOW_STAT_SUM) {
        check_computed(of, statistic, result);
    } else if (CHECK(!result.null && result.type == type_named("l"))) {
        CHECK_EQUAL(number_of(&result), statistic == TOW_STAT_SIZE ? of->size : of->count);
    }
}

static void check_groups(const sample *table, tow_group_query query, const tow_table *result) {
    const int64_t keys = query.key_count;
    const sample_column *const values = &table->columns[keys];
    bool *const seen = NEW(bool, table->rows);
    int64_t groups = 0;
    for (int64_t first = 0; first < table->rows; first++) {
        if (seen[first]) continue;
        group of = {0};
        for (int64_t row = first; row < table->rows; row++) {
            if (seen[row] || !have_same_keys(table, keys, first, row)) continue;
            seen[row] = true;
            of.size++;
            if (!values->cells[row].null) of.values[of.count++] = &values->cells[row];
        }
        if (!CHECK(groups < tow_table_row_count(result))) return;
        for (int64_t i = 0; i < keys; i++)
            CHECK(is_identical(read_cell(result, i, groups), table->columns[i].cells[first]));
        for (int64_t i = 0; i < query.summary_count; i++)
            check_summary(&of, query.summaries[i].statistic, read_cell(result, keys + i, groups));
        groups++;
    }
    CHECK_EQUAL(tow_table_row_count(result), groups);
    CHECK_EQUAL(tow_table_column_count(result), keys + query.summary_count);
    for (int64_t i = 0; i < keys; i++) CHECK(has_type_of(result, i, &table->columns[i]));
    for (int64_t i = 0; i < query.summary_count; i++)
        CHECK(query.summaries[i].statistic < TOW_STAT_MIN || has_type_of(result, keys + i, values));
}

static bool has_statistic(const item_type *type, tow_statistic statistic) {
    if (statistic < TOW_STAT_SUM || statistic >= TOW_STAT_MIN || type->kind <= BOOLEAN) return true;
    return statistic == TOW_STAT_SUM && type == type_named("tDs");
}

static tow_status groups_equal_the_reference(tow_call *call) {
    static const char *const keys[] = {"a", "b"};
    static const int64_t sizes[] = {1, 3, 6, 9, 100};
    sample *const table = new_sample(tow_min(draw_length(), MOST_ROWS));
    tow_summary summaries[STATISTICS];
    tow_group_query query = {NULL, keys, 1 + draw(2), summaries, 0};
    for (int64_t i = 0; i < query.key_count; i++) {
        const item_type *const type = &DRAW_FROM(item_types);
        add_column(table, keys[i], type, DRAW_FROM(sizes));
    }
    const item_type *const type = &DRAW_FROM(item_types);
    add_column(table, "x", type, DRAW_FROM(sizes));
    for (tow_statistic statistic = 0; statistic <= TOW_STAT_LAST; statistic++)
        if (has_statistic(type, statistic) && draw(4))
            summaries[query.summary_count++] = (tow_summary){statistic, "x", NULL};

    tow_table *const input = table_of(table), *result;
    query.table = input;
    const tow_status status = tow_query_group_by(call, query, &result);
    tow_table_free(input);
    TOW_TRY(status);
    tow_call_clear(call);
    check_groups(table, query, result);
    tow_table_free(result);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(groups_equal_the_reference);
    return check_report();
}
