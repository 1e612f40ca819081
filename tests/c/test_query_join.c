#include "query_samples.h"

enum { LEFT, RIGHT };
enum { MOST_KEYS = MOST_COLUMNS - 1 };

typedef struct pair {
    int64_t rows[2];
} pair;

/* The join on trial, which qsort cannot pass to its comparison. */
static const sample *sides[2];
static int64_t key_count;

static const cell *cell_of(pair of, int side, int64_t column) {
    static const cell missing = {.null = true};
    return of.rows[side] < 0 ? &missing : &sides[side]->columns[column].cells[of.rows[side]];
}

static int compare_keys(pair a, int a_side, pair b, int b_side) {
    int order = 0;
    for (int64_t i = 0; i < key_count && order == 0; i++)
        order = compare_cells(cell_of(a, a_side, i), cell_of(b, b_side, i));
    return order;
}

static int side_present(pair of) {
    return of.rows[LEFT] >= 0 ? LEFT : RIGHT;
}

static int compare_pairs(const void *first, const void *second) {
    const pair a = *(const pair *)first, b = *(const pair *)second;
    const int order = compare_keys(a, side_present(a), b, side_present(b));
    const int side = a.rows[LEFT] == b.rows[LEFT] ? RIGHT : LEFT;
    return order ? order : (int)(a.rows[side] - b.rows[side]);
}

/* Each row of one side, with each of its matches if `matched`, or alone if it has none. */
static int64_t list_pairs(pair *pairs, int side, bool matched, bool unmatched) {
    const int other = LEFT + RIGHT - side;
    int64_t count = 0;
    pair next;
    for (next.rows[side] = 0; next.rows[side] < sides[side]->rows; next.rows[side]++) {
        bool found = false;
        for (next.rows[other] = 0; next.rows[other] < sides[other]->rows; next.rows[other]++) {
            if (compare_keys(next, LEFT, next, RIGHT) != 0) continue;
            found = true;
            if (matched) pairs[count++] = next;
        }
        next.rows[other] = -1;
        if (unmatched && !found) pairs[count++] = next;
    }
    return count;
}

static int64_t join_plainly(tow_join_type type, pair *pairs) {
    int64_t count =
        list_pairs(pairs, type == TOW_RIGHT_JOIN ? RIGHT : LEFT, true, type != TOW_INNER_JOIN);
    if (type != TOW_OUTER_JOIN) return count;
    count += list_pairs(pairs + count, RIGHT, false, true);
    qsort(pairs, (size_t)count, sizeof *pairs, compare_pairs);
    return count;
}

static void check_column(const tow_table *result, int64_t at, const pair *pairs, int side,
                         int64_t column) {
    CHECK(has_type_of(result, at, &sides[side]->columns[column]));
    for (int64_t row = 0; row < tow_table_row_count(result); row++)
        CHECK(is_identical(read_cell(result, at, row), *cell_of(pairs[row], side, column)));
}

static void check_merged_key(const tow_table *result, const pair *pairs, int64_t key) {
    const sample_column *const left = &sides[LEFT]->columns[key], *const right =
                                                                      &sides[RIGHT]->columns[key];
    if (left->type == right->type && !left->index == !right->index)
        CHECK(has_type_of(result, key, left));
    for (int64_t row = 0; row < tow_table_row_count(result); row++) {
        const cell read = read_cell(result, key, row);
        CHECK_EQUAL(compare_cells(&read, cell_of(pairs[row], side_present(pairs[row]), key)), 0);
    }
}

static void check_join_result(tow_join_query query, const tow_table *result) {
    pair *const pairs = NEW(pair, (sides[LEFT]->rows + 1) * (sides[RIGHT]->rows + 1));
    if (!CHECK_EQUAL(tow_table_row_count(result), join_plainly(query.type, pairs))) return;
    int64_t next = key_count + 1;
    for (int64_t key = 0; key < key_count; key++) {
        if (query.keys[key].right) {
            check_column(result, key, pairs, LEFT, key);
            check_column(result, next++, pairs, RIGHT, key);
        } else if (query.type == TOW_OUTER_JOIN) {
            check_merged_key(result, pairs, key);
        } else {
            check_column(result, key, pairs, query.type == TOW_RIGHT_JOIN ? RIGHT : LEFT, key);
        }
    }
    check_column(result, key_count, pairs, LEFT, key_count);
    check_column(result, next, pairs, RIGHT, key_count);
    CHECK(is_named(result, key_count, "x") && is_named(result, next, "x_right"));
    CHECK_EQUAL(tow_table_column_count(result), next + 1);
}

static const item_type *draw_comparable(const item_type *type) {
    static const char *const families[][3] = {{"c", "i", "l"},
                                              {"s", "I", "C"},
                                              {"S", "L", "C"},
                                              {"e", "f", "g"},
                                              {"u", "U", "vu"},
                                              {"z", "Z", "vz"},
                                              {"d:20,2", "d:20,2,128", "d:20,2,128"}};
    for (int64_t i = 0; i < COUNT_OF(families); i++)
        for (int64_t member = 0; member < COUNT_OF(*families); member++)
            if (type == type_named(families[i][member])) return type_named(DRAW_FROM(families[i]));
    return type;
}

static tow_status joins_equal_the_reference(tow_call *call) {
    static const char *const names[2][MOST_KEYS] = {{"a", "b"}, {"c", "d"}};
    static const int64_t sizes[] = {2, 6, 9, 100};
    const int64_t lengths[] = {tow_min(draw_length(), 600), draw_length() % 30};
    const int64_t longer = draw(2);
    sample *const left = new_sample(lengths[longer]), *const right =
                                                          new_sample(lengths[1 - longer]);
    tow_join_key keys[MOST_KEYS];
    key_count = 1 + draw(MOST_KEYS);
    for (int64_t i = 0; i < key_count; i++) {
        const item_type *const type = &DRAW_FROM(item_types), *const other = draw_comparable(type);
        keys[i] = (tow_join_key){names[LEFT][i], draw(2) ? names[RIGHT][i] : NULL};
        add_column(left, keys[i].left, type, DRAW_FROM(sizes));
        add_column(right, keys[i].right ? keys[i].right : keys[i].left, other, DRAW_FROM(sizes));
    }
    add_column(left, "x", &DRAW_FROM(item_types), 100);
    add_column(right, "x", &DRAW_FROM(item_types), 100);
    sides[LEFT] = left;
    sides[RIGHT] = right;

    tow_table *const first = table_of(left), *const second = table_of(right), *result;
    const tow_join_query query = {{first, second}, keys, key_count, draw(TOW_OUTER_JOIN + 1)};
    const tow_status status = tow_query_join(call, query, &result);
    tow_table_free(first);
    tow_table_free(second);
    TOW_TRY(status);
    tow_call_clear(call);
    check_join_result(query, result);
    tow_table_free(result);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(joins_equal_the_reference);
    return check_report();
}
