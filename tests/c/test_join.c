#include "ops/join.h"
#include "ops/lookup.h"
#include "samples.h"

enum { MOST_KEYS = 3 };

/* Two tables, and a rank for each row that is equal and ordered as its keys are. */
typedef struct tables {
    tow_column left[MOST_KEYS], right[MOST_KEYS];
    int64_t left_rows, right_rows;
    const int64_t *left_ranks, *right_ranks;
} tables;

/* Another width of the same family, whose keys must compare with the first. */
static tow_dtype draw_comparable(tow_dtype dtype) {
    if (dtype == TOW_TEXT || draw(3)) return dtype;
    if (tow_dtype_is_float(dtype)) return (tow_dtype)(TOW_F32 + draw(2));
    return (tow_dtype)((tow_dtype_is_signed(dtype) ? TOW_I8 : TOW_U8) + draw(4));
}

static tables draw_tables(int64_t key_count) {
    tables made = {.left_rows = draw_length()};
    made.right_rows = draw_length();
    /* The reference takes time in proportion to the product. */
    while (made.left_rows * made.right_rows > 30000)
        *(draw(2) ? &made.left_rows : &made.right_rows) /= 3;
    sample both[MOST_KEYS] = {0};
    for (int64_t i = 0; i < key_count; i++) {
        population from = any_population();
        const sample left = draw_sample(from, made.left_rows);
        from.dtype = draw_comparable(from.dtype);
        const sample right = draw_sample(from, made.right_rows);
        both[i].length = left.length + right.length;
        both[i].cells = NEW(cell, both[i].length);
        memcpy(both[i].cells, left.cells, (size_t)left.length * sizeof(cell));
        memcpy(both[i].cells + left.length, right.cells, (size_t)right.length * sizeof(cell));
        made.left[i] = left.column;
        made.right[i] = right.column;
    }
    made.left_ranks = dense_ranks((ordering){both, key_count, NULL});
    made.right_ranks = made.left_ranks + made.left_rows;
    return made;
}

static bool contains(const int64_t *ranks, int64_t count, int64_t rank) {
    for (int64_t i = 0; i < count; i++)
        if (ranks[i] == rank) return true;
    return false;
}

static bool are_unique(const int64_t *ranks, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (contains(ranks, i, ranks[i])) return false;
    return true;
}

static void check_pair(const tow_pairs *pairs, int64_t *at, int64_t left, int64_t right) {
    if (*at < pairs->count) {
        CHECK_EQUAL(pairs->left ? pairs->left[*at] : *at, left);
        CHECK_EQUAL(pairs->right[*at], right);
    }
    ++*at;
}

static void check_left_row(const tables *given, tow_join_kind kind, const tow_pairs *pairs,
                           int64_t *at, int64_t left) {
    const int64_t before = *at;
    for (int64_t right = 0; right < given->right_rows; right++)
        if (given->right_ranks[right] == given->left_ranks[left])
            check_pair(pairs, at, left, right);
    if (*at == before && kind != TOW_JOIN_INNER) check_pair(pairs, at, left, -1);
}

static tow_status join_on(tow_call *call, int64_t key_count) {
    const tables given = draw_tables(key_count);
    const tow_join_kind kind = (tow_join_kind)draw(3);
    const bool sorted = draw(3) == 0;
    tow_pairs pairs;
    TOW_TRY(
        tow_join(call, (tow_join_keys){given.left, given.right, key_count}, kind, sorted, &pairs));

    int64_t at = 0;
    if (!sorted && kind != TOW_JOIN_OUTER) {
        for (int64_t row = 0; row < given.left_rows; row++)
            check_left_row(&given, kind, &pairs, &at, row);
    } else {
        /* The left rows come before the right ones, so a stable sort has them first in each key. */
        sample ranks = {.length = given.left_rows + given.right_rows};
        ranks.cells = NEW(cell, ranks.length);
        for (int64_t i = 0; i < ranks.length; i++) ranks.cells[i].number = given.left_ranks[i];
        const int64_t *const rows = rows_in_order((ordering){&ranks, 1, NULL});
        for (const int64_t *row = rows; row < rows + ranks.length; row++) {
            if (*row < given.left_rows)
                check_left_row(&given, kind, &pairs, &at, *row);
            else if (kind == TOW_JOIN_OUTER &&
                     !contains(given.left_ranks, given.left_rows, given.left_ranks[*row]))
                check_pair(&pairs, &at, -1, *row - given.left_rows);
        }
    }
    CHECK_EQUAL(pairs.count, at);
    /* Only a much longer right side lets a left join list its rows though no key repeats. */
    const bool is_much_longer = given.left_rows < given.right_rows / TOW_JOIN_MUCH_LONGER;
    if (!sorted && kind == TOW_JOIN_LEFT && !(is_much_longer && pairs.left))
        CHECK_EQUAL(!pairs.left, are_unique(given.right_ranks, given.right_rows));
    return TOW_OK;
}

static tow_status join_on_one_key(tow_call *call) {
    return join_on(call, 1);
}

static tow_status join_on_several_keys(tow_call *call) {
    return join_on(call, 2 + draw(MOST_KEYS - 1));
}

static tow_status look_up(tow_call *call) {
    const tables given = draw_tables(1);
    uint8_t *const marks = new_output(given.left_rows);
    tow_lookup lookup;
    TOW_TRY(tow_mark_members(call, *given.left, *given.right, marks));
    call->room = INT64_MAX; /* A lookup by itself has no way to split. */
    TOW_TRY(tow_lookup_init(call, &lookup, *given.right, given.left_rows));

    for (int64_t row = 0; row < given.left_rows; row++) {
        const bool is_member = contains(given.right_ranks, given.right_rows, given.left_ranks[row]);
        uint32_t found;
        tow_lookup_rows(&lookup, *given.left, row, 1, &found);
        CHECK_EQUAL(marks[row], is_member);
        CHECK(is_member
                  ? found < given.right_rows && given.right_ranks[found] == given.left_ranks[row]
                  : found == TOW_NO_ROW);
    }
    CHECK_EQUAL(lookup.unique, are_unique(given.right_ranks, given.right_rows));
    tow_lookup_clear(call, &lookup);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(join_on_one_key);
    RUN_TRIALS(join_on_several_keys);
    RUN_TRIALS(look_up);
    RUN_CRAMPED_TRIALS(join_on_one_key);
    RUN_CRAMPED_TRIALS(join_on_several_keys);
    RUN_CRAMPED_TRIALS(look_up);
    return check_report();
}
