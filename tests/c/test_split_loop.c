#include <fenv.h>
#include <math.h>

#include "kernels/pairwise.h"
#include "ops/split_loop.h"
#include "trials.h"

#define AT(type, operand, i) (*(type *)(operands[operand] + (i) * strides[operand]))

static bool is_reduction(char **operands, const intptr_t *strides) {
    return operands[0] == operands[2] && strides[0] == 0 && strides[2] == 0;
}

static void add(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    if (is_reduction(operands, strides) && strides[1] == 8) {
        AT(double, 0, 0) += tow_pairwise_sum_f64((const double *)operands[1], *count);
        return;
    }
    for (intptr_t i = 0; i < *count; i++) AT(double, 2, i) = AT(double, 0, i) + AT(double, 1, i);
}

static void divide(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    for (intptr_t i = 0; i < *count; i++) AT(double, 2, i) = AT(double, 0, i) / AT(double, 1, i);
}

/* Of two zeros it keeps the later, as a vector loop may. */
static void highest(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    for (intptr_t i = 0; i < *count; i++) {
        const double a = AT(double, 0, i), b = AT(double, 1, i);
        AT(double, 2, i) = isnan(a) || isgreater(a, b) ? a : b;
    }
}

static void multiply(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    for (intptr_t i = 0; i < *count; i++)
        AT(uint64_t, 2, i) = AT(uint64_t, 0, i) * (AT(uint64_t, 1, i) | 1);
}

static void either(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    for (intptr_t i = 0; i < *count; i++) AT(char, 2, i) = (char)(AT(char, 0, i) || AT(char, 1, i));
}

static tow_inner_loop loop_of(void (*run)(char **, const intptr_t *, const intptr_t *, void *),
                              int64_t width, tow_merging merging) {
    return (tow_inner_loop){run, NULL, 2, 3, {width, width, width}, merging, .grain = 1};
}

/* Now and then one of them is special. */
static double *draw_doubles(int64_t count) {
    static const double specials[] = {0.0, -0.0, NAN, -NAN, INFINITY};
    double *const values = NEW(double, count);
    for (int64_t i = 0; i < count; i++) values[i] = -(double)(1 + draw(1000)) / 7;
    for (int64_t left = count ? draw(4) : 0; left > 0; left--) {
        const double special = DRAW_FROM(specials);
        values[draw(count)] = special;
    }
    return values;
}

static bool have_same_bytes(const void *a, const void *b, int64_t size) {
    return memcmp(a, b, (size_t)size) == 0;
}

static tow_status split_elements(tow_call *call) {
    const tow_inner_loop loop = loop_of(divide, 8, TOW_MERGE_NEVER);
    const intptr_t count = 1 + draw_length();
    double *const left = draw_doubles(count), *const right = draw_doubles(count);
    double *const expected = NEW(double, count), *const out =
                                                     draw(2) ? left : new_output(count * 8);
    const intptr_t strides[] = {8, 8 * (draw(3) - 1), 8};
    char *operands[] = {(char *)left, (char *)(right + (strides[1] < 0) * (count - 1)), NULL};

    fesetround(draw(2) ? FE_UPWARD : FE_TONEAREST);
    feclearexcept(FE_ALL_EXCEPT);
    operands[2] = (char *)expected;
    divide(operands, &count, strides, NULL);
    const int expected_flags = fetestexcept(FE_DIVBYZERO | FE_INVALID);
    feclearexcept(FE_ALL_EXCEPT);
    operands[2] = (char *)out;
    const tow_status status = tow_split_loop(call, &loop, operands, strides, count);
    const int flags = fetestexcept(FE_DIVBYZERO | FE_INVALID);
    fesetround(FE_TONEAREST);
    TOW_TRY(status);
    CHECK_EQUAL(flags, expected_flags);
    CHECK(have_same_bytes(out, expected, count * 8));
    return TOW_OK;
}

static void overlaps_decline(void) {
    const tow_inner_loop loop = loop_of(divide, 8, TOW_MERGE_NEVER);
    static double values[1001], others[1000];
    char *const first = (char *)values, *const apart = (char *)others;
    tow_call call;
    tow_call_init(&call);
    const struct {
        char *operands[3];
        intptr_t strides[3];
    } cases[] = {
        {{first, apart, first + 8}, {8, 8, 8}},   /* As in `accumulate`. */
        {{first, apart, first}, {0, 8, 0}},       /* A reduction that cannot merge. */
        {{first + 800, apart, first}, {0, 8, 8}}, /* A scalar that is overwritten. */
        {{first + 7992, apart, first}, {-8, 8, 8}},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_EQUAL(tow_split_loop(&call, &loop, cases[i].operands, cases[i].strides, 1000),
                    TOW_DECLINED);
    CHECK(values[0] == 0 && values[1] == 0);
}

static tow_inner_loop draw_reducer(void) {
    const tow_inner_loop loops[] = {loop_of(add, 8, TOW_MERGE_PAIRWISE),
                                    loop_of(highest, 8, TOW_MERGE_EXTREMES),
                                    loop_of(multiply, 8, TOW_MERGE_FREELY)};
    return DRAW_FROM(loops);
}

static tow_status split_reduction(tow_call *call) {
    const tow_inner_loop loop = draw_reducer();
    const intptr_t count = draw_length(), strides[] = {0, 8, 0};
    double *const values = draw_doubles(count), expected = -1000.5, total = expected;
    if (loop.merging == TOW_MERGE_FREELY)
        for (int64_t i = 0; i < count; i++) ((char *)values)[i * 8] |= 1;
    loop.run((char *[]){(char *)&expected, (char *)values, (char *)&expected}, &count, strides,
             NULL);
    const tow_status status = tow_split_loop(
        call, &loop, (char *[]){(char *)&total, (char *)values, (char *)&total}, strides, count);
    if (status == TOW_DECLINED) {
        CHECK(total == -1000.5 && (isnan(expected) || expected == 0 || isinf(expected)));
        return TOW_OK;
    }
    TOW_TRY(status);
    CHECK(have_same_bytes(&total, &expected, 8));
    return TOW_OK;
}

static tow_status search(tow_call *call) {
    const tow_inner_loop loop = loop_of(either, 1, TOW_MERGE_SEARCH);
    const int64_t count = 1 + draw_length();
    const bool is_there = draw(2), was_found = draw(4) == 0;
    char *const marks = NEW(char, count), total = (char)was_found;
    marks[draw(count)] = (char)is_there;
    TOW_TRY(tow_split_reduction(call, &loop, &total, marks, 1, count));
    CHECK_EQUAL(total, is_there || was_found);
    return TOW_OK;
}

static tow_status reduce_lines(tow_call *call) {
    const tow_inner_loop loop = loop_of(add, 8, TOW_MERGE_PAIRWISE);
    const int64_t few = 1 + draw(3), many = 1 + draw_length();
    const bool are_long = draw(2), along = draw(2);
    const int64_t count = are_long ? few : many, length = are_long ? many : few;
    double *const values = NEW(double, count *length), *const totals = NEW(double, count);
    for (int64_t i = 0; i < count * length; i++) values[i] = (double)draw(1000) / 7;
    const tow_lines lines = {(char *)values,         TOW_F64, count,
                             along ? length * 8 : 8, length,  along ? 8 : count * 8};
    TOW_TRY(tow_reduce_lines(call, &loop, lines, along, (char *)totals));
    for (int64_t line = 0; line < count; line++) {
        double expected = along ? tow_pairwise_sum_f64(values + line * length, length) : 0;
        for (int64_t i = 0; !along && i < length; i++) expected += values[i * count + line];
        CHECK(totals[line] == expected);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(split_elements);
    RUN(overlaps_decline);
    RUN_TRIALS(split_reduction);
    RUN_TRIALS(reduce_lines);
    /* A search that ends in its first piece never asks whether it is interrupted. */
    trial_in_hand = search;
    RUN(try_every_configuration);
    return check_report();
}
