#include "ops/combine.h"
#include "ops/factorize.h"
#include "samples.h"

/* Columns that are in order go on to tow_factorize_runs. */
static tow_status factorize(tow_call *call) {
    const population from = any_population();
    const sample keys = draw_sample(from, draw_length());
    const int64_t flags = draw(4), output = draw(4);
    const tow_factorize_options options = {flags & 1, flags & 2, output == 0,
                                           output == 1 ? new_output(keys.length * 8) : NULL};
    tow_factors factors;
    TOW_TRY(tow_factorize(call, keys.column, options, &factors));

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
    if (output > 1) CHECK_EQUAL(factors.codes.dtype, size < INT8_MAX ? TOW_I8 : TOW_I16);
    return TOW_OK;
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
    RUN_TRIALS(combine);
    RUN_CRAMPED_TRIALS(factorize);
    RUN_CRAMPED_TRIALS(combine);
    return check_report();
}
