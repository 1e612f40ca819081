/* Element-wise functions, reductions and scans of strided arrays, each against a loop over the
 * items. Python compares every function's bits with NumPy's. */
#include <complex.h>
#include <math.h>

#include "compute/compute.h"
#include "towpath/compute.h"
#include "trials.h"

enum { AXES = 3 };

static int64_t *draw_shape(void) {
    static const int64_t lengths[] = {1, 1, 2, 3, 17};
    int64_t *const shape = NEW(int64_t, AXES);
    for (int axis = 0; axis < AXES; axis++)
        shape[axis] = trial_fewest_rows ? 2 : DRAW_FROM(lengths);
    shape[draw(AXES)] = draw_length() % 600 + trial_fewest_rows * 700;
    return shape;
}

/* The same, but for some axes that broadcast. */
static int64_t *narrowed(const int64_t *shape) {
    int64_t *const part = NEW(int64_t, AXES);
    for (int axis = 0; axis < AXES; axis++) part[axis] = draw(4) ? shape[axis] : 1;
    return part;
}

/* Random bits, whose axes lie in any order and direction, with or without gaps. */
static tow_array draw_array(const int64_t *shape, tow_dtype dtype) {
    int64_t *const strides = NEW(int64_t, AXES);
    int64_t reach = tow_dtype_width(dtype), start = draw(4) ? 0 : 1;
    const int64_t turn = draw(2) ? 1 : AXES - 1;
    for (int64_t i = 0, axis = draw(AXES); i < AXES; i++, axis = (axis + turn) % AXES) {
        strides[axis] = reach + (draw(4) ? 0 : draw(4));
        reach = strides[axis] * tow_max(shape[axis], 1);
        if (draw(5) || shape[axis] == 0) continue;
        start += strides[axis] * (shape[axis] - 1);
        strides[axis] = -strides[axis];
    }
    uint8_t *const bytes = NEW(uint8_t, reach + 1);
    for (int64_t i = 0; i <= reach; i++) bytes[i] = (uint8_t)draw(dtype == TOW_BOOL ? 2 : 256);
    return (tow_array){bytes + start, shape, strides, AXES, dtype, TOW_CPU, false, NULL};
}

/* The item that broadcasts to place `index` of `shape`, in C order. */
static int64_t item_at(const tow_array *array, const int64_t *shape, int64_t index) {
    const char *item = array->data;
    for (int axis = AXES - 1; axis >= 0; index /= shape[axis--])
        if (array->shape[axis] > 1) item += index % shape[axis] * array->strides[axis];
    union {
        int8_t tiny;
        int16_t small;
        int64_t large;
    } number = {0};
    memcpy(&number, item, (size_t)tow_dtype_width(array->dtype));
    if (array->dtype == TOW_I64) return number.large;
    return array->dtype == TOW_I16 ? number.small : number.tiny;
}

static tow_status maps(tow_call *call) {
    const int64_t *const shape = draw_shape();
    const tow_array first = draw_array(shape, TOW_I16),
                    mask = draw_array(narrowed(shape), TOW_BOOL);
    const tow_array second = draw_array(narrowed(shape), draw(2) ? TOW_I8 : TOW_I16);
    const bool is_masked = draw(2);
    tow_operation operation;
    TOW_TRY(tow_operation_plan(TOW_FN_SUBTRACT, (tow_dtype[]){first.dtype, second.dtype}, 2,
                               &operation, &call->error));
    tow_array *result;
    TOW_TRY(tow_compute_map(call, &operation, (const tow_array *[]){&first, &second},
                            is_masked ? &mask : NULL, &result));
    CHECK(tow_array_is(result, TOW_DENSE));
    for (int64_t i = 0; i < tow_array_size(&first); i++) {
        const int16_t difference =
            (int16_t)(item_at(&first, shape, i) - item_at(&second, shape, i));
        CHECK_EQUAL(item_at(result, shape, i),
                    !is_masked || item_at(&mask, shape, i) ? difference : 0);
    }
    tow_array_free(result);
    return TOW_OK;
}

/* Adds to an array its own mirror image, which must be read before it is written. */
static tow_status maps_over_an_input(tow_call *call) {
    const int64_t *const shape = draw_shape();
    const tow_array out = draw_array(shape, TOW_I16);
    const int64_t size = tow_array_size(&out);
    int64_t strides[AXES];
    tow_array mirror = out;
    mirror.strides = strides;
    for (int axis = 0; axis < AXES; axis++) {
        strides[axis] = -out.strides[axis];
        if (size) mirror.data = (char *)mirror.data + out.strides[axis] * (shape[axis] - 1);
    }
    int16_t *const sums = NEW(int16_t, size);
    for (int64_t i = 0; i < size; i++)
        sums[i] = (int16_t)(item_at(&out, shape, i) + item_at(&mirror, shape, i));
    tow_operation operation;
    TOW_TRY(tow_operation_plan(TOW_FN_ADD, (tow_dtype[]){TOW_I16, TOW_I16}, 2, &operation,
                               &call->error));
    TOW_TRY(
        tow_compute_map_into(call, &operation, (const tow_array *[]){&out, &mirror}, NULL, &out));
    for (int64_t i = 0; i < size; i++) CHECK_EQUAL(item_at(&out, shape, i), sums[i]);
    return TOW_OK;
}

/* Where place `index` of `shape` goes among totals of the shape `kept`. */
static int64_t total_of(const int64_t *shape, const int64_t *kept, int64_t index) {
    int64_t place = 0, step = 1;
    for (int axis = AXES - 1; axis >= 0; step *= kept[axis], index /= shape[axis--])
        if (kept[axis] > 1) place += index % shape[axis] * step;
    return place;
}

/* A sum may be grouped in any way, and a difference must go from first to last. */
static tow_status reduces(tow_call *call) {
    const int64_t *const shape = draw_shape();
    const tow_array input = draw_array(shape, TOW_I16);
    const bool subtracts = draw(3) == 0;
    const tow_array initial = tow_scalar_array(&(int64_t){7}, TOW_I64);
    const uint64_t axes = subtracts ? UINT64_C(1) << draw(AXES) : 1 + (uint64_t)draw(7);
    tow_operation operation;
    TOW_TRY(tow_operation_plan_fold(subtracts ? TOW_FN_SUBTRACT : TOW_FN_ADD, input.dtype, TOW_I64,
                                    &operation, &call->error));
    tow_array *result;
    TOW_TRY(tow_compute_reduce(call, &operation, &input, (tow_reducing){axes, true, &initial},
                               &result));
    int64_t *const sums = NEW(int64_t, tow_array_size(result));
    for (int64_t i = 0; i < tow_array_size(&input); i++)
        sums[total_of(shape, result->shape, i)] += item_at(&input, shape, i);
    for (int64_t i = 0; i < tow_array_size(result); i++)
        CHECK_EQUAL(item_at(result, result->shape, i), subtracts ? 7 - sums[i] : 7 + sums[i]);
    tow_array_free(result);
    return TOW_OK;
}

static tow_status scans(tow_call *call) {
    const int64_t *const shape = draw_shape();
    const tow_array input = draw_array(shape, TOW_I16);
    const int axis = (int)draw(AXES);
    const bool adds = draw(2);
    tow_operation operation;
    TOW_TRY(tow_operation_plan_fold(adds ? TOW_FN_ADD : TOW_FN_MAXIMUM, input.dtype, TOW_ANY_DTYPE,
                                    &operation, &call->error));
    tow_array *result;
    TOW_TRY(tow_compute_scan(call, &operation, &input, axis, &result));
    int64_t step = 1;
    for (int faster = axis + 1; faster < AXES; faster++) step *= shape[faster];
    for (int64_t i = 0; i < tow_array_size(&input); i++) {
        int64_t expected = item_at(&input, shape, i);
        if (i / step % shape[axis] > 0) {
            const int64_t before = item_at(result, shape, i - step);
            expected = adds ? expected + before : tow_max(expected, before);
        }
        CHECK_EQUAL(item_at(result, shape, i), expected);
    }
    tow_array_free(result);
    return TOW_OK;
}

static tow_status joins(tow_call *call) {
    const int64_t *const shape = draw_shape();
    const tow_array first = draw_array(shape, TOW_I16), second = draw_array(shape, TOW_I8);
    tow_array *joined;
    TOW_TRY(tow_compute_join(call, (const tow_array *[]){&first, &second}, 2, 0, TOW_ANY_DTYPE,
                             &joined));
    const int64_t size = tow_array_size(&first);
    CHECK_EQUAL(tow_array_size(joined), 2 * size);
    for (int64_t i = 0; i < size; i++) {
        CHECK_EQUAL(item_at(joined, joined->shape, i), item_at(&first, shape, i));
        CHECK_EQUAL(item_at(joined, joined->shape, size + i), item_at(&second, shape, i));
    }
    tow_array_free(joined);
    return TOW_OK;
}

static bool agrees(double actual, double expected, double scale) {
    if (!isfinite(expected)) return isnan(expected) ? isnan(actual) : actual == expected;
    return fabs(actual - expected) <= 1e-14 * scale;
}

/* Python gives these to NumPy, so only a C program and a device run our own. */
static void complex_functions_match_the_c_library(void) {
    static const struct {
        const char *name;
        double complex (*reference)(double complex);
    } functions[] = {{"acos", cacos}, {"acosh", cacosh}, {"asin", casin}, {"asinh", casinh},
                     {"atan", catan}, {"atanh", catanh}, {"cos", ccos},   {"cosh", ccosh},
                     {"exp", cexp},   {"log", clog},     {"sin", csin},   {"sinh", csinh},
                     {"sqrt", csqrt}, {"tan", ctan},     {"tanh", ctanh}};
    static const double parts[] = {0.0,  -0.0, 1e-200, 1e-9,  -0.3,     0.999,     1,
                                   -1.5, 30,   -700,   1e200, INFINITY, -INFINITY, NAN};
    for (int64_t f = 0; f < COUNT_OF(functions); f++) {
        for (int64_t i = 0; i < COUNT_OF(parts) * COUNT_OF(parts); i++) {
            const double pair[] = {parts[i / COUNT_OF(parts)], parts[i % COUNT_OF(parts)]};
            double complex number;
            memcpy(&number, pair, sizeof number);
            const tow_array input = tow_scalar_array(&number, TOW_C128);
            tow_array *result;
            REQUIRE(tow_array_map(functions[f].name, (const tow_array *[]){&input}, 1, &result,
                                  NULL) == TOW_OK);
            double complex actual = *(double complex *)result->data;
            double complex expected = functions[f].reference(number);
            tow_array_free(result);
            /* C leaves the sign open where the other part is NaN. */
            const bool is_open = isnan(creal(expected)) || isnan(cimag(expected));
            const double scale = isfinite(cabs(expected)) ? cabs(expected) : 4;
            double got[2], wanted[2];
            memcpy(got, &actual, sizeof got);
            memcpy(wanted, &expected, sizeof wanted);
            for (int part = 0; part < 2; part++)
                if (!CHECK(is_open ? agrees(fabs(got[part]), fabs(wanted[part]), scale)
                                   : agrees(got[part], wanted[part], scale)))
                    fprintf(stderr, "  %s(%g, %g) has %.17g, not %.17g\n", functions[f].name,
                            pair[0], pair[1], got[part], wanted[part]);
        }
    }
}

static void public_functions_follow_numpys_rules(void) {
    int8_t numbers[] = {1, 2, 3, 100, 100, 100};
    const tow_array matrix = {
        numbers, (int64_t[]){2, 3}, (int64_t[]){3, 1}, 2, TOW_I8, TOW_CPU, true, NULL};
    const tow_array half = tow_scalar_array(&(float){0.5F}, TOW_F32);
    tow_array *product, *sums, *total, *running;
    REQUIRE(tow_array_map("multiply", (const tow_array *[]){&matrix, &half}, 2, &product, NULL) ==
            TOW_OK);
    REQUIRE(tow_array_reduce("add", &matrix, (int32_t[]){-1}, 1, &sums, NULL) == TOW_OK);
    REQUIRE(tow_array_reduce("maximum", product, NULL, 0, &total, NULL) == TOW_OK);
    REQUIRE(tow_array_scan("add", &matrix, 0, &running, NULL) == TOW_OK);
    CHECK(product->dtype == TOW_F32 && ((float *)product->data)[2] == 1.5F);
    CHECK(sums->ndim == 1 && sums->dtype == TOW_I64 && ((int64_t *)sums->data)[1] == 300);
    CHECK(total->ndim == 0 && *(float *)total->data == 50);
    CHECK_EQUAL(((int64_t *)running->data)[5], 103);
    tow_array_free(product);
    tow_array_free(sums);
    tow_array_free(total);
    tow_array_free(running);
}

static void public_functions_name_what_is_wrong(void) {
    double numbers[3] = {0};
    const tow_array three = {numbers, (int64_t[]){3}, (int64_t[]){8}, 1,
                             TOW_F64, TOW_CPU,        true,           NULL};
    tow_array two = three, none = three, *out = NULL;
    two.shape = (int64_t[]){2};
    none.shape = (int64_t[]){0};
    const tow_array *const pair[] = {&three, &two};
    tow_error error;
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(error.message, words) && !out)
    FAILS(tow_array_map("plus", pair, 2, &out, &error), TOW_REFUSED, "named 'plus'");
    FAILS(tow_array_map(NULL, pair, 2, &out, &error), TOW_REFUSED, "NULL");
    FAILS(tow_array_map("sqrt", pair, 2, &out, &error), TOW_REFUSED, "takes 1 inputs");
    FAILS(tow_array_map("add", pair, 2, &out, &error), TOW_REFUSED, "(3,) and (2,)");
    FAILS(tow_array_map("bitwise_invert", pair, 1, &out, &error), TOW_DECLINED, "float64");
    FAILS(tow_array_reduce("add", &two, (int32_t[]){0, -1}, 2, &out, &error), TOW_REFUSED, "twice");
    FAILS(tow_array_reduce("maximum", &none, NULL, 0, &out, &error), TOW_REFUSED, "maximum");
    FAILS(tow_array_scan("add", &two, 1, &out, &error), TOW_REFUSED, "no axis 1");
#undef FAILS
    CHECK_EQUAL(tow_buffer_count(), 0);
}

int main(void) {
    RUN_TRIALS(maps);
    RUN_TRIALS(maps_over_an_input);
    RUN_TRIALS(reduces);
    RUN_TRIALS(scans);
    RUN_TRIALS(joins);
    RUN(complex_functions_match_the_c_library);
    RUN(public_functions_follow_numpys_rules);
    RUN(public_functions_name_what_is_wrong);
    return check_report();
}
