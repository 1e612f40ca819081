/* The device's prefix sums, radix sort and runs, on the emulator, beside plain references. */
#include "check.h"

#include <math.h>

#include "device/allocation.h"
#include "device/emulator/emulator.h"
#include "device/kernels/tiles.h"
#include "device/radix.h"
#include "device/sort.h"
#include "device/transfer.h"

#define EMULATED tow_device_emulated(TOW_SPACE_DEVICE, 0)

/* So many that some of the emulator's 16 blocks take two tiles. Sanitizers make fibers slow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { MANY = TOW_TILE + 77 };
#else
enum { MANY = 17 * TOW_TILE + 77 };
#endif

static tow_work work;
static tow_error error;

static void begin(void) {
    REQUIRE(tow_work_begin(&work, EMULATED, &error) == TOW_OK);
}

static void succeed(tow_status status) {
    if (status != TOW_OK) fprintf(stderr, "%s\n", error.message);
    REQUIRE(status == TOW_OK);
}

static void end(void) {
    succeed(tow_work_end(&work, tow_card_wait(work.card, TOW_NO_STREAM, &error)));
    CHECK_EQUAL(tow_allocation_usage(work.card).pinned, 0);
}

static void *upload(const void *bytes, int64_t size) {
    void *address;
    succeed(tow_work_scratch(&work, size, &address));
    succeed(tow_work_upload(&work, address, bytes, size));
    return address;
}

static void prefix_sums_cross_tiles_and_shares(void) {
    static uint64_t counts[MANY + 1], sums[MANY + 1];
    static const int64_t lengths[] = {1, TOW_TILE, MANY};
    uint64_t seed = 1;
    for (size_t trial = 0; trial < sizeof lengths / sizeof *lengths; trial++) {
        const int64_t length = lengths[trial], size = (length + 1) * (int64_t)sizeof *counts;
        for (int64_t i = 0; i < length; i++)
            counts[i] = (uint64_t)check_random(&seed, INT64_C(1) << 40);
        begin();
        void *const address = upload(counts, size);
        succeed(tow_work_prefix_sum(&work, address, sizeof *counts, length));
        succeed(tow_work_download(&work, sums, address, size));
        end();
        CHECK_EQUAL(sums[0], 0);
        for (int64_t i = 0; i < length; i++) CHECK_EQUAL(sums[i + 1], sums[i] + counts[i]);
    }
}

/* Keys of a narrow word and then a wide one. */
static uint32_t narrow[MANY], rows[MANY];
static uint64_t wide[MANY];

static tow_card_keys draw_keys(int64_t count, int32_t narrow_bits, int32_t wide_bits) {
    uint64_t seed = (uint64_t)count;
    for (int64_t i = 0; i < count; i++) {
        narrow[i] = (uint32_t)check_random(&seed, INT64_C(1) << narrow_bits);
        wide[i] =
            wide_bits ? (uint64_t)check_random(&seed, 4) * (UINT64_MAX / 3) >> (64 - wide_bits) : 0;
    }
    return (tow_card_keys){.count = count,
                           .word_count = wide_bits ? 2 : 1,
                           .words = {{upload(narrow, count * (int64_t)sizeof *narrow), narrow_bits},
                                     {upload(wide, count * (int64_t)sizeof *wide), wide_bits}}};
}

static bool rows_tie(uint32_t a, uint32_t b) {
    return narrow[a] == narrow[b] && wide[a] == wide[b];
}

/* Rising strictly, and each in its own line, they can only be the one stable order. */
static void check_order(const uint32_t *found, int64_t count, int64_t line) {
    succeed(tow_work_download(&work, rows, found, count * (int64_t)sizeof *rows));
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(rows[i] / line == i / line);
        if (i % line == 0) continue;
        const uint32_t a = rows[i - 1], b = rows[i];
        CHECK(rows_tie(a, b)
                  ? a < b
                  : narrow[a] < narrow[b] || (narrow[a] == narrow[b] && wide[a] < wide[b]));
    }
}

static void rows_come_in_stable_order(void) {
    static const struct {
        int64_t lines, line;
        int32_t narrow_bits, wide_bits;
    } cases[] = {{1, 1, 0, 0},   {1, 100, 0, 0},   {5, 64, 3, 64},
                 {3, 65, 3, 33}, {1, MANY, 11, 0}, {MANY / 100, 100, 2, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const int64_t count = cases[i].lines * cases[i].line;
        begin();
        const tow_card_keys keys = draw_keys(count, cases[i].narrow_bits, cases[i].wide_bits);
        uint32_t *found;
        succeed(tow_work_order(&work, &keys, cases[i].line, &found));
        check_order(found, count, cases[i].line);
        end();
    }
}

static void runs_are_numbered(void) {
    enum { COUNT = 300 };
    uint32_t numbers[COUNT + 1], starts[COUNT + 1];
    begin();
    const tow_card_keys keys = draw_keys(COUNT, 5, 34);
    tow_card_runs runs;
    succeed(tow_work_find_runs(&work, &keys, &runs));
    check_order(runs.rows, COUNT, COUNT);
    succeed(tow_work_download(&work, numbers, runs.numbers, sizeof numbers));
    succeed(
        tow_work_download(&work, starts, runs.starts, (runs.count + 1) * (int64_t)sizeof *starts));
    end();
    int64_t count = 0;
    for (int64_t i = 0; i < COUNT; i++) {
        if (i == 0 || !rows_tie(rows[i - 1], rows[i])) CHECK_EQUAL(starts[count++], i);
        CHECK_EQUAL(numbers[i], count - 1);
    }
    CHECK_EQUAL(runs.count, count);
    CHECK_EQUAL(starts[count], COUNT);
}

static tow_array *new_array(tow_dtype dtype, int32_t ndim, const int64_t *shape,
                            const void *items) {
    tow_array *array;
    void *address;
    succeed(tow_work_new_array(&work, dtype, ndim, shape, &array, &address));
    succeed(tow_work_upload(&work, address, items, tow_array_bytes(array)));
    return array;
}

/* It frees the array. */
static void check_items(tow_array *array, const void *expected, size_t size) {
    char found[256];
    void *address;
    REQUIRE(tow_array_bytes(array) == (int64_t)size && size <= sizeof found);
    succeed(tow_work_use(&work, array, &address));
    succeed(tow_work_download(&work, found, address, (int64_t)size));
    CHECK(memcmp(found, expected, size) == 0);
    tow_array_free(array);
}

#define CHECK_ITEMS(array, type, ...)                                                              \
    check_items(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static tow_array *sorted(const tow_array *array, int axis, bool descending, bool places) {
    tow_array *out;
    succeed(tow_work_sort(&work, array, (tow_sort_options){axis, descending, places}, &out));
    return out;
}

static void arrays_sort_as_in_numpy(void) {
    begin();
    tow_array *const reals =
        new_array(TOW_F32, 1, &(int64_t){6}, (float[]){NAN, 0.0F, -NAN, INFINITY, -0.0F, -2});
    CHECK_ITEMS(sorted(reals, 0, false, false), float, -2, 0.0F, -0.0F, INFINITY, NAN, -NAN);
    CHECK_ITEMS(sorted(reals, 0, true, true), int64_t, 0, 2, 3, 1, 4, 5);
    tow_array *const table =
        new_array(TOW_I8, 2, (int64_t[]){3, 2}, (int8_t[]){5, -1, -128, 127, 0, -1});
    CHECK_ITEMS(sorted(table, 0, false, false), int8_t, -128, -1, 0, -1, 5, 127);
    CHECK_ITEMS(sorted(table, 0, false, true), int64_t, 1, 0, 2, 2, 0, 1);
    CHECK_ITEMS(sorted(table, 1, false, true), int64_t, 1, 0, 0, 1, 1, 0);
    tow_array *const pairs =
        new_array(TOW_C128, 1, &(int64_t){5}, (double[]){NAN, 1, 0, NAN, 3, 2, 3, -2, NAN, NAN});
    CHECK_ITEMS(sorted(pairs, 0, false, true), int64_t, 3, 2, 1, 0, 4);
    tow_array_free(pairs);
    tow_array_free(table);
    tow_array_free(reals);
    end();
}

static const bool all_parts[TOW_UNIQUE_PARTS] = {true, true, true, true};

static void nans_are_one_item_or_many(void) {
    begin();
    tow_array *parts[TOW_UNIQUE_PARTS];
    tow_array *const array =
        new_array(TOW_F64, 2, (int64_t[]){2, 3}, (double[]){NAN, 7, -0.0, 0, NAN, 7});
    succeed(tow_work_unique(&work, array, true, all_parts, parts));
    CHECK_EQUAL(parts[TOW_UNIQUE_INVERSE]->ndim, 2);
    CHECK_ITEMS(parts[TOW_UNIQUE_VALUES], double, -0.0, 7, NAN);
    CHECK_ITEMS(parts[TOW_UNIQUE_INDICES], int64_t, 2, 1, 0);
    CHECK_ITEMS(parts[TOW_UNIQUE_INVERSE], int64_t, 2, 1, 0, 0, 2, 1);
    CHECK_ITEMS(parts[TOW_UNIQUE_COUNTS], int64_t, 2, 2, 2);
    succeed(tow_work_unique(&work, array, false,
                            (bool[TOW_UNIQUE_PARTS]){[TOW_UNIQUE_COUNTS] = true}, parts));
    CHECK(!parts[TOW_UNIQUE_VALUES]);
    CHECK_ITEMS(parts[TOW_UNIQUE_COUNTS], int64_t, 2, 2, 1, 1);
    tow_array_free(array);
    end();
}

static void a_failure_leaks_nothing(void) {
    begin();
    tow_array *const array = new_array(TOW_U8, 1, &(int64_t){3}, "aba");
    end();
    for (int64_t count = 0, left = -1; left < 0; count++) {
        tow_array *parts[TOW_UNIQUE_PARTS];
        succeed(tow_allocation_trim(work.card, &error));
        begin();
        tow_emulator_fail_after(count);
        const tow_status status = tow_work_unique(&work, array, true, all_parts, parts);
        left = tow_emulator_fail_after(-1);
        CHECK_EQUAL(status, left < 0 ? TOW_DEVICE_FAILED : TOW_OK);
        for (int part = 0; part < TOW_UNIQUE_PARTS && left >= 0; part++)
            tow_array_free(parts[part]);
        end();
        CHECK_EQUAL(tow_allocation_usage(work.card).resident, 3);
    }
    tow_array_free(array);
}

int main(void) {
    RUN(prefix_sums_cross_tiles_and_shares);
    RUN(rows_come_in_stable_order);
    RUN(runs_are_numbered);
    RUN(arrays_sort_as_in_numpy);
    RUN(nans_are_one_item_or_many);
    RUN(a_failure_leaks_nothing);
    return check_report();
}
