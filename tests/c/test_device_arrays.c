/* The public C API on the emulator beside the CPU, so that the sanitizers see the array kernels. */
#include "check.h"

#include "compute/compute.h"
#include "device/arrays/describing.h"
#include "device/transfer.h"
#include "towpath/compute.h"

#define EMULATED tow_device_emulated(TOW_SPACE_DEVICE, 0)

static tow_error error;

static tow_array *moved(const tow_array *array, DLDevice device) {
    tow_call call;
    tow_array *copy = NULL;
    tow_call_init(&call);
    REQUIRE(tow_call_finish(&call, tow_transfer(&call, array, device, &copy), &error) == TOW_OK);
    return copy;
}

/* From -3 to 3, so that sums are exact in any order, and never 0. */
static tow_array *draw(tow_dtype dtype, int64_t rows, int64_t columns, uint64_t seed) {
    tow_array *small, *cast;
    REQUIRE(tow_array_new(TOW_I8, 2, (int64_t[]){rows, columns}, &small, &error) == TOW_OK);
    for (int64_t i = 0; i < rows * columns; i++) {
        const int64_t drawn = check_random(&seed, 6) - 3;
        ((int8_t *)small->data)[i] = (int8_t)(drawn + (drawn >= 0));
    }
    REQUIRE(tow_array_copy(small, dtype, &cast, &error) == TOW_OK);
    tow_array_free(small);
    return cast;
}

/* Frees both. */
static void check_same(tow_array *on_card, tow_array *expected) {
    CHECK(tow_device_equal(on_card->device, EMULATED));
    tow_array *const actual = moved(on_card, TOW_CPU);
    REQUIRE(actual->dtype == expected->dtype);
    REQUIRE(tow_array_size(actual) == tow_array_size(expected));
    CHECK(memcmp(actual->data, expected->data, (size_t)tow_array_bytes(actual)) == 0);
    tow_array_free(actual);
    tow_array_free(on_card);
    tow_array_free(expected);
}

/* Without Python the CPU borrows no loop of NumPy's, so the emulator has its bits throughout. */
static void every_function_maps_as_on_the_cpu(void) {
    int compared = 0;
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128; dtype++) {
        if (dtype == TOW_TEXT) continue;
        tow_array *hosts[TOW_MOST_INPUTS], *cards[TOW_MOST_INPUTS];
        for (int i = 0; i < TOW_MOST_INPUTS; i++) {
            hosts[i] = draw(dtype, i == 1 ? 1 : 3, 7, (uint64_t)i + 1);
            cards[i] = moved(hosts[i], EMULATED);
        }
        for (tow_function function = 0; function < TOW_FUNCTIONS; function++) {
            const char *const name = tow_functions[function].name;
            const int arity = tow_function_arity(function);
            tow_array *expected, *actual;
            const tow_status status =
                tow_array_map(name, (const tow_array **)hosts, arity, &expected, &error);
            REQUIRE(tow_array_map(name, (const tow_array **)cards, arity, &actual, &error) ==
                    status);
            if (status == TOW_OK) check_same(actual, expected);
            compared += status == TOW_OK;
        }
        for (int i = 0; i < TOW_MOST_INPUTS; i++) {
            tow_array_free(hosts[i]);
            tow_array_free(cards[i]);
        }
    }
    CHECK(compared > 12 * TOW_FUNCTIONS);
}

static void folds_and_scans_cross_parts_and_tiles(void) {
    static const int64_t shapes[][2] = {{1, 1}, {5, 130}, {1100, 2}, {1, 17000}};
    for (size_t trial = 0; trial < sizeof shapes / sizeof *shapes; trial++) {
        const bool is_long = shapes[trial][1] > 10000;
        tow_array *const host =
            draw(trial % 2 ? TOW_I16 : TOW_C128, shapes[trial][0], shapes[trial][1], trial + 1);
        tow_array *const card = moved(host, EMULATED), *expected, *actual;
        for (int32_t axis = is_long; axis < 2; axis++) {
            REQUIRE(tow_array_reduce("add", host, &axis, 1, &expected, &error) == TOW_OK);
            REQUIRE(tow_array_reduce("add", card, &axis, 1, &actual, &error) == TOW_OK);
            check_same(actual, expected);
            if (is_long) continue; /* Sanitizers make a warp's exchanges slow. */
            REQUIRE(tow_array_scan("add", host, axis, &expected, &error) == TOW_OK);
            REQUIRE(tow_array_scan("add", card, axis, &actual, &error) == TOW_OK);
            check_same(actual, expected);
        }
        tow_array_free(host);
        tow_array_free(card);
    }
}

/* No array in a test is large enough to need all 64 bits. */
static void an_axis_divides_any_index(void) {
    uint64_t seed = 1;
    for (int bits = 0; bits < 63; bits++) {
        const int64_t power = INT64_C(1) << bits;
        const int64_t lengths[] = {power, power + 1, power + check_random(&seed, power),
                                   power - 1 + power};
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            const int64_t length = lengths[i], last = INT64_MAX / length * length;
            const tow_axis axis = tow_axis_of((tow_walk_axis){.length = length});
            const int64_t indices[] = {0, length - 1, length, last - 1, last, INT64_MAX};
            for (size_t j = 0; j < sizeof indices / sizeof *indices; j++)
                CHECK_EQUAL(tow_axis_divide(&axis, indices[j]), indices[j] / length);
        }
    }
}

int main(void) {
    RUN(every_function_maps_as_on_the_cpu);
    RUN(folds_and_scans_cross_parts_and_tiles);
    RUN(an_axis_divides_any_index);
    return check_report();
}
