/* The ops that a card does for the host give just what the CPU's give. */
#include "device/allocation.h"
#include "device/offload/offload.h"
#include "samples.h"

enum { MOST_KEYS = 3 };

/* Sanitizers make the emulator's fibers slow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SEEDS = 3, MOST_ROWS = 90 };
#else
enum { SEEDS = 60, MOST_ROWS = 700 };
#endif

static tow_offload to;

static population numbers(void) {
    return draw_population(TOW_NUMBER_DTYPES);
}

static void check_same_rows(const int64_t *found, const int64_t *expected, int64_t count) {
    if (CHECK_EQUAL(!found, !expected) && found)
        for (int64_t i = 0; i < count; i++) CHECK_EQUAL(found[i], expected[i]);
}

static tow_status factorize(tow_call *call) {
    const population from = numbers();
    const sample given = draw_sample(from, draw_length());
    tow_factorize_options options = {0};
    options.sorted = draw(2);
    options.keep_nulls = draw(2);
    options.no_codes = draw(4) == 0;
    const bool is_wide = !options.no_codes && draw(2);
    tow_factors found, expected;
    if (is_wide) options.into = NEW(int64_t, given.length);
    TOW_TRY(tow_offload_factorize(call, to, given.column, options, &found));
    if (is_wide) options.into = NEW(int64_t, given.length);
    TOW_TRY(tow_factorize(call, given.column, options, &expected));

    REQUIRE(found.codes.size == expected.codes.size);
    check_same_rows(found.first_rows, expected.first_rows, found.codes.size);
    if (options.no_codes) return TOW_OK;
    CHECK_EQUAL(found.codes.dtype, expected.codes.dtype);
    for (int64_t row = 0; row < given.length; row++)
        CHECK_EQUAL(code_at(&found.codes, row), code_at(&expected.codes, row));
    return TOW_OK;
}

static tow_status sort(tow_call *call) {
    const int64_t length = draw_length(), key_count = 1 + draw(MOST_KEYS);
    tow_sort_key keys[MOST_KEYS] = {0};
    for (int64_t i = 0; i < key_count; i++) {
        keys[i].column = draw_sample(any_population(), length).column;
        keys[i].descending = draw(2);
        keys[i].nulls_first = draw(2);
    }
    int64_t *const found = NEW(int64_t, length), *const expected = NEW(int64_t, length);
    bool ties[2] = {false, false};
    TOW_TRY(tow_offload_sort_rows(call, to, keys, key_count, found, key_count > 1 ? NULL : ties));
    TOW_TRY(tow_sort_rows(call, keys, key_count, expected, key_count > 1 ? NULL : ties + 1));
    check_same_rows(found, expected, length);
    CHECK_EQUAL(ties[0], ties[1]);
    return TOW_OK;
}

static tow_status join(tow_call *call) {
    const int64_t left_rows = draw_length(), right_rows = 1 + draw(40);
    tow_column left[MOST_KEYS], right[MOST_KEYS];
    const tow_join_keys keys = {left, right, 1 + draw(MOST_KEYS)};
    for (int64_t i = 0; i < keys.count; i++) {
        const population from = numbers();
        left[i] = draw_sample(from, left_rows).column;
        right[i] = draw_sample(from, right_rows).column;
    }
    const tow_join_kind kind = (tow_join_kind)draw(3);
    const bool sorted = draw(3) == 0;
    tow_pairs found, expected;
    TOW_TRY(tow_offload_join(call, to, keys, kind, sorted, &found));
    TOW_TRY(tow_join(call, keys, kind, sorted, &expected));
    REQUIRE(found.count == expected.count);
    if (left_rows < right_rows / TOW_JOIN_MUCH_LONGER && !found.left && expected.left) {
        for (int64_t i = 0; i < found.count; i++) CHECK_EQUAL(expected.left[i], i);
    } else {
        check_same_rows(found.left, expected.left, found.count);
    }
    check_same_rows(found.right, expected.right, found.count);
    return TOW_OK;
}

static void run_on_card(void) {
    trial_fewest_rows = 1;
    trial_most_rows = MOST_ROWS;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        CHECK_EQUAL(run_trial(seed, (tow_caller){.threads = 1 + (int)(seed % 3)}), TOW_OK);
    interrupt_at_once();
    CHECK_EQUAL(tow_allocation_usage(to.card).resident, 0);
}

#define RUN_ON_CARD(trial) (trial_in_hand = (trial), check_run(run_on_card, #trial))

int main(void) {
    REQUIRE(tow_card_open(tow_device_emulated(TOW_SPACE_DEVICE, 0), &to.card, NULL) == TOW_OK);
    RUN_ON_CARD(factorize);
    RUN_ON_CARD(sort);
    RUN_ON_CARD(join);
    return check_report();
}
