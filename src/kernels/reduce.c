#include "kernels/reduce.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "kernels/variant.h"

/* Keeps a check out of the chain of dependent operations, where a blend would lengthen it. */
#define RARELY(condition) __builtin_expect_with_probability((condition), 0, 1.0)

/* One row of a batch, as a reduction's step sees it. */
typedef struct entry {
    int64_t group;
    int64_t position;
    int64_t row;
    const void *inputs[2];
} entry;

typedef void step_fn(void *restrict states, entry at);

SPECIALISED void step_through(void *restrict states, const tow_batch *batch, tow_chosen chosen,
                              step_fn *step) {
    const int64_t first_row = batch->first_row;
    const void *const first = batch->inputs[0], *const second = batch->inputs[1];
    tow_fetcher fetcher = tow_fetcher_start(&batch->ahead, chosen.count);
    int64_t i = 0;
    while (i + TOW_LOOKAHEAD_ROWS <= chosen.count) {
        tow_fetcher_step(&fetcher);
#pragma GCC unroll 4
        for (int n = 0; n < TOW_LOOKAHEAD_ROWS; n++, i++) {
            const int64_t position = tow_chosen_position(chosen, i);
            step(states,
                 (entry){chosen.groups[i], position, first_row + position, {first, second}});
        }
    }
    for (; i < chosen.count; i++) {
        const int64_t position = tow_chosen_position(chosen, i);
        step(states, (entry){chosen.groups[i], position, first_row + position, {first, second}});
    }
}

/* Every reduction's loop, built once for whole blocks and once for parts of them. */
SPECIALISED void update(void *restrict states, const tow_batch *batch, step_fn *step) {
    const tow_chosen chosen = batch->chosen;
    if (chosen.positions) {
        step_through(states, batch, chosen, step);
    } else {
        step_through(states, batch, (tow_chosen){chosen.count, chosen.groups, NULL}, step);
    }
}

#define T float
#define FORM TOW_AS_F32
#define SUFFIX f32
#include "kernels/reduce_tmpl.h"

#define T double
#define FORM TOW_AS_F64
#define SUFFIX f64
#include "kernels/reduce_tmpl.h"

/* Counts and integer sums. The state is the total, unsigned so that it wraps as NumPy's does. */

SPECIALISED void step_count(void *restrict totals, entry at) {
    ((uint64_t *)totals)[at.group]++;
}

static void update_count(void *restrict totals, const tow_batch *batch) {
    update(totals, batch, step_count);
}

SPECIALISED void step_nonzero(void *restrict totals, entry at) {
    ((uint64_t *)totals)[at.group] += ((const double *)at.inputs[0])[at.position] != 0;
}

static void update_nonzero(void *restrict totals, const tow_batch *batch) {
    update(totals, batch, step_nonzero);
}

static inline uint64_t word_at(entry at) {
    return ((const uint64_t *)at.inputs[0])[at.position];
}

SPECIALISED void step_sum(void *restrict totals, entry at) {
    ((uint64_t *)totals)[at.group] += word_at(at);
}

static void update_sum(void *restrict totals, const tow_batch *batch) {
    update(totals, batch, step_sum);
}

static void merge_totals(void *restrict totals, const void *restrict others, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((uint64_t *)totals)[i] += ((const uint64_t *)others)[i];
}

static void finish_totals(char *restrict out, int64_t stride, const void *restrict totals,
                          int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++)
        *(uint64_t *)(out + i * stride) = ((const uint64_t *)totals)[i];
}

/* The integer product. The state is the product minus one, so that zero is its identity. */

static inline uint64_t multiply_states(uint64_t a, uint64_t b) {
    return (a + 1) * (b + 1) - 1;
}

SPECIALISED void step_product(void *restrict states, entry at) {
    uint64_t *const state = (uint64_t *)states + at.group;
    *state = multiply_states(*state, word_at(at) - 1);
}

static void update_product(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_product);
}

static void merge_product(void *restrict states, const void *restrict others, int64_t count) {
    uint64_t *const products = states;
    for (int64_t i = 0; i < count; i++)
        products[i] = multiply_states(products[i], ((const uint64_t *)others)[i]);
}

static void finish_product(char *restrict out, int64_t stride, const void *restrict states,
                           int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++)
        *(uint64_t *)(out + i * stride) = ((const uint64_t *)states)[i] + 1;
}

/* The integer mean. The sum and the count are the two lanes of one addition. */

typedef uint64_t sum_and_count __attribute__((vector_size(16), may_alias));

SPECIALISED void step_mean(void *restrict states, entry at) {
    ((sum_and_count *)states)[at.group] += (sum_and_count){word_at(at), 1};
}

static void update_mean(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_mean);
}

static void merge_mean(void *restrict states, const void *restrict others, int64_t count) {
    merge_totals(states, others, 2 * count);
}

static void finish_mean(char *restrict out, int64_t stride, const void *restrict states,
                        int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++) {
        const sum_and_count state = ((const sum_and_count *)states)[i];
        *(double *)(out + i * stride) =
            state[1] ? (double)(int64_t)state[0] / (double)(int64_t)state[1] : (double)NAN;
    }
}

/* Choosing a row. The highest score wins, and the earlier row of two that tie. */

typedef struct choice {
    uint64_t score;
    int64_t rows_through; /* The chosen row plus one, so that 0 is none. */
} choice;

static inline void offer(choice *state, uint64_t score, int64_t row) {
    if (score > state->score || state->rows_through == 0) *state = (choice){score, row + 1};
}

SPECIALISED void step_lowest(void *restrict states, entry at) {
    offer((choice *)states + at.group, ~word_at(at), at.row);
}

static void update_lowest(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_lowest);
}

SPECIALISED void step_highest(void *restrict states, entry at) {
    offer((choice *)states + at.group, word_at(at), at.row);
}

static void update_highest(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_highest);
}

static void merge_choices(void *restrict states, const void *restrict others, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        choice *const state = (choice *)states + i;
        const choice other = ((const choice *)others)[i];
        if (other.rows_through == 0) continue;
        if (other.score == state->score && other.rows_through < state->rows_through) *state = other;
        offer(state, other.score, other.rows_through - 1);
    }
}

static void finish_choices(char *restrict out, int64_t stride, const void *restrict states,
                           int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++)
        *(int64_t *)(out + i * stride) = ((const choice *)states)[i].rows_through - 1;
}

/* The same choice where the score has 32 bits. The state is the score and then the row's
 * complement, so the highest state wins, with no branch, in half the room. */

static inline void offer_narrow(uint64_t *state, uint32_t score, int64_t row) {
    const uint64_t offered = (uint64_t)score << 32 | ~(uint32_t)row;
    *state = offered > *state ? offered : *state;
}

SPECIALISED void step_first(void *restrict states, entry at) {
    offer_narrow((uint64_t *)states + at.group, 0, at.row);
}

static void update_first(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_first);
}

SPECIALISED void step_last(void *restrict states, entry at) {
    ((uint64_t *)states)[at.group] = (uint64_t)at.row << 32 | ~(uint32_t)at.row;
}

static void update_last(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_last);
}

SPECIALISED void step_lowest_narrow(void *restrict states, entry at) {
    const uint32_t value = ((const uint32_t *)at.inputs[0])[at.position];
    offer_narrow((uint64_t *)states + at.group, value ^ INT32_MAX, at.row);
}

static void update_lowest_narrow(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_lowest_narrow);
}

SPECIALISED void step_highest_narrow(void *restrict states, entry at) {
    const uint32_t value = ((const uint32_t *)at.inputs[0])[at.position];
    offer_narrow((uint64_t *)states + at.group, value ^ (uint32_t)INT32_MIN, at.row);
}

static void update_highest_narrow(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_highest_narrow);
}

static void merge_narrow(void *restrict states, const void *restrict others, int64_t count) {
    uint64_t *const own = states;
    const uint64_t *const theirs = others;
    for (int64_t i = 0; i < count; i++) own[i] = theirs[i] > own[i] ? theirs[i] : own[i];
}

static void finish_narrow(char *restrict out, int64_t stride, const void *restrict states,
                          int64_t count, int64_t option) {
    (void)option;
    for (int64_t i = 0; i < count; i++)
        *(int64_t *)(out + i * stride) =
            (int64_t)(0U - (uint32_t)((const uint64_t *)states)[i]) - 1;
}

/* Correlation, by Welford's update of the co-moments. */

typedef double x_and_y __attribute__((vector_size(16)));

typedef struct comoments {
    x_and_y mean;
    x_and_y squares;
    double products;
    double rows;
} comoments;

SPECIALISED void step_correlation(void *restrict states, entry at) {
    const double *const xs = at.inputs[0], *const ys = at.inputs[1];
    const x_and_y value = {xs[at.position], ys[at.position]};
    const x_and_y zero_if_finite = value * 0;
    if (RARELY(isunordered(zero_if_finite[0], zero_if_finite[1]))) return;
    comoments *const state = (comoments *)states + at.group;
    const x_and_y before = value - state->mean;
    state->mean += 1 / ++state->rows * before;
    const x_and_y after = value - state->mean;
    state->squares += after * before;
    state->products += after[0] * before[1];
}

static void update_correlation(void *restrict states, const tow_batch *batch) {
    update(states, batch, step_correlation);
}

static double coefficient(double xy, double xx, double yy) {
    const double divisor = sqrt(xx * yy);
    if (divisor == 0) return NAN;
    const double ratio = xy / divisor;
    if (ratio > 1) return 1;
    return ratio < -1 ? -1 : ratio;
}

static void finish_correlation(char *restrict out, int64_t stride, const void *restrict states,
                               int64_t count, int64_t fewest_rows) {
    for (int64_t i = 0; i < count; i++) {
        const comoments state = ((const comoments *)states)[i];
        tow_correlation result = {state.rows, NAN, NAN, NAN};
        if (state.rows >= (double)fewest_rows) {
            const double xx = state.squares[0], yy = state.squares[1];
            result.xy = coefficient(state.products, xx, yy);
            result.xx = coefficient(xx, xx, xx);
            result.yy = coefficient(yy, yy, yy);
        }
        *(tow_correlation *)(out + i * stride) = result;
    }
}

#define TOTAL(inputs, form, update) {inputs, form, 8, 8, update, merge_totals, finish_totals}
#define CHOICE(update) {1, TOW_AS_KEY, sizeof(choice), 8, update, merge_choices, finish_choices}
#define NARROW(inputs, update) {inputs, TOW_AS_I32, 8, 8, update, merge_narrow, finish_narrow}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_reduce_kernels TOW_VARIANT(tow_reduce) = {
    .lowest_narrow = &(const tow_reducer)NARROW(1, update_lowest_narrow),
    .highest_narrow = &(const tow_reducer)NARROW(1, update_highest_narrow),
    .reducers =
        {
            [TOW_COUNT] = &(const tow_reducer)TOTAL(0, TOW_AS_KEY, update_count),
            [TOW_COUNT_NONZERO] = &(const tow_reducer)TOTAL(1, TOW_AS_F64, update_nonzero),
            [TOW_FIRST_ROW] = &(const tow_reducer)NARROW(0, update_first),
            [TOW_LAST_ROW] = &(const tow_reducer)NARROW(0, update_last),
            [TOW_LOWEST_ROW] = &(const tow_reducer)CHOICE(update_lowest),
            [TOW_HIGHEST_ROW] = &(const tow_reducer)CHOICE(update_highest),
            [TOW_SUM_INT] = &(const tow_reducer)TOTAL(1, TOW_AS_I64, update_sum),
            [TOW_PRODUCT_INT] = &(const tow_reducer){1, TOW_AS_I64, 8, 8, update_product,
                                                     merge_product, finish_product},
            [TOW_MEAN_INT] = &(const tow_reducer){1, TOW_AS_I64, 16, 8, update_mean, merge_mean,
                                                  finish_mean},
            [TOW_SUM_F32] = &sum_f32,
            [TOW_PRODUCT_F32] = &product_f32,
            [TOW_MEAN_F32] = &mean_f32,
            [TOW_VARIANCE_F32] = &variance_f32,
            [TOW_SUM_F64] = &sum_f64,
            [TOW_PRODUCT_F64] = &product_f64,
            [TOW_MEAN_F64] = &mean_f64,
            [TOW_VARIANCE_F64] = &variance_f64,
            [TOW_CORRELATION] = &(const tow_reducer){2, TOW_AS_F64, sizeof(comoments),
                                                     sizeof(tow_correlation), update_correlation,
                                                     NULL, finish_correlation},
        },
};
