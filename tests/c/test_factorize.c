#include "base/hash.h"
#include "ops/combine.h"
#include "ops/factorize.h"
#include "ops/factorize_buckets.h"
#include "ops/measure.h"
#include "samples.h"

static tow_factorize_options draw_options(int64_t length) {
    const int64_t flags = draw(4), output = draw(4);
    return (tow_factorize_options){flags & 1, flags & 2, output == 0,
                                   output == 1 ? new_output(length * 8) : NULL};
}

static void check_factors(sample keys, tow_factorize_options options, tow_factors factors) {
    const int64_t *const ranks = dense_ranks((ordering){&keys, 1, NULL});
    int64_t *const seen_as = NEW(int64_t, keys.length); /* For each rank, its code plus one. */
    int64_t size = 0;
    for (int64_t row = 0; row < keys.length; row++) {
        int64_t *const seen = &seen_as[ranks[row]];
        if (!*seen && (options.keep_nulls || !keys.cells[row].null)) {
            *seen = 1 + (options.sorted ? ranks[row] : size);
            size++;
            if (CHECK(*seen <= factors.codes.size)) CHECK_EQUAL(factors.first_rows[*seen - 1], row);
        }
        if (!options.no_codes) CHECK_EQUAL(code_at(&factors.codes, row), *seen - 1);
    }
    CHECK_EQUAL(factors.codes.size, size);
    if (options.into) CHECK(factors.codes.values == options.into);
    if (!options.into && !options.no_codes)
        CHECK_EQUAL(factors.codes.dtype, size < INT8_MAX ? TOW_I8 : TOW_I16);
}

/* Columns that are in order go on to tow_factorize_runs. */
static tow_status factorize(tow_call *call) {
    const population from = any_population();
    const sample keys = draw_sample(from, draw_length());
    const tow_factorize_options options = draw_options(keys.length);
    tow_factors factors;
    TOW_TRY(tow_factorize(call, keys.column, options, &factors));
    check_factors(keys, options, factors);
    return TOW_OK;
}

/* So short a column is never sampled as repeating, whatever its keys. */
static tow_status factorize_in_buckets(tow_call *call) {
    const population from = draw_population(TOW_TEXT);
    const sample keys = draw_sample(from, 64 + draw(32));
    tow_factorize_options options = draw_options(keys.length);
    options.sorted = false;
    call->step = 8;
    tow_factors factors;
    bool done;
    TOW_TRY(tow_factorize_in_buckets(call, keys.column, options, &factors, &done));
    if (done) {
        check_factors(keys, options, factors);
    } else {
        tow_extent extent;
        TOW_TRY(tow_measure_extent(call, keys.column, UINT64_MAX, &extent));
        CHECK(extent.span <= (uint64_t)keys.length / 2);
    }
    return TOW_OK;
}

/* Whether buckets take a column that cycles through so many keys, `gap` apart, leaving out
 * those whose hashes pass `highest`. */
static bool buckets_take(int64_t distinct, uint64_t gap, uint32_t highest) {
    enum { STEP = 1024, ROWS = 10 * STEP };
    static uint64_t keys[ROWS];
    for (uint64_t key = 0, row = 0; row < ROWS; key += gap) {
        if (tow_hash_word(key) > highest) continue;
        keys[row] = row < (uint64_t)distinct ? key : keys[row - distinct];
        row++;
    }
    keys[0] = keys[ROWS / 2];
    const tow_chunk chunk = {.length = ROWS, .dtype = TOW_U64, .values = (char *)keys, .stride = 8};
    const tow_column column = {&chunk, 1};
    tow_call call = {.caller.threads = 2, .step = STEP, .room = INT64_MAX};
    tow_factors factors;
    bool done = false;
    CHECK_EQUAL(
        tow_factorize_in_buckets(&call, column, (tow_factorize_options){0}, &factors, &done),
        TOW_OK);
    REQUIRE(tow_factorize(&call, column, (tow_factorize_options){0}, &factors) == TOW_OK);
    for (int64_t row = 0; row < ROWS; row++)
        CHECK(keys[factors.first_rows[code_at(&factors.codes, row)]] == keys[row]);
    if (distinct == ROWS) CHECK_EQUAL(factors.codes.size, ROWS - 1);
    tow_call_clear(&call);
    return done;
}

static void buckets_leave_what_does_not_suit_them(void) {
    CHECK(buckets_take(10240, 1, UINT32_MAX));
    CHECK(buckets_take(5000, 1000, UINT32_MAX));
    CHECK(!buckets_take(5000, 1, UINT32_MAX));
    CHECK(!buckets_take(100, 1000, UINT32_MAX));
    CHECK(!buckets_take(10240, 1000, UINT32_MAX / 8)); /* A few buckets get every key. */
}

static sample sample_of(const tow_codes *codes) {
    const sample made = {.cells = NEW(cell, codes->length), .length = codes->length};
    for (int64_t row = 0; row < made.length; row++) made.cells[row].number = code_at(codes, row);
    return made;
}

/* Past 63 bits, all that holds is which combinations are equal and, if sorted, their order. */
static void check_combinations(const tow_codes *combined, ordering by, bool sorted) {
    const sample result = sample_of(combined);
    const int64_t *const rows = rows_in_order(sorted ? by : (ordering){&result, 1, NULL});
    const int64_t *const ranks = dense_ranks(by);
    bool *const seen = NEW(bool, result.length);
    for (int64_t i = 0, previous = -1; i < result.length; i++) {
        const int64_t code = code_at(combined, rows[i]);
        if (code < 0) continue;
        CHECK(code >= previous && code < combined->size);
        CHECK_EQUAL(seen[ranks[rows[i]]], code == previous);
        seen[ranks[rows[i]]] = true;
        previous = code;
    }
}

static tow_status combine(tow_call *call) {
    static const int64_t sizes[] = {1, 2, 11, 300, 70000, INT32_MAX, INT64_C(1) << 31};
    const int64_t length = draw_length(), count = 1 + draw(5);
    const bool sorted = draw(2);
    tow_codes keys[5] = {0}, combined;
    sample samples[5] = {0};
    int64_t product = 1;
    bool fits = true;
    for (int64_t i = 0; i < count; i++) {
        keys[i] = draw_codes(length, DRAW_FROM(sizes));
        samples[i] = sample_of(&keys[i]);
        fits &= tow_multiply(product, keys[i].size, &product);
    }
    TOW_TRY(tow_combine(call, keys, count, sorted, &combined));

    for (int64_t row = 0; row < length; row++) {
        uint64_t number = 0;
        bool missing = false;
        for (int64_t i = 0; i < count; i++) {
            number = number * (uint64_t)keys[i].size + (uint64_t)code_at(&keys[i], row);
            missing |= code_at(&keys[i], row) < 0;
        }
        CHECK_EQUAL(code_at(&combined, row) == -1, missing);
        if (fits && !missing) CHECK_EQUAL(code_at(&combined, row), number);
    }
    if (fits) CHECK_EQUAL(combined.size, product);
    check_combinations(&combined, (ordering){samples, count, NULL}, sorted);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(factorize);
    RUN_TRIALS(factorize_in_buckets);
    RUN(buckets_leave_what_does_not_suit_them);
    RUN_TRIALS(combine);
    RUN_CRAMPED_TRIALS(factorize);
    RUN_CRAMPED_TRIALS(combine);
    return check_report();
}
