/* Arrays on the emulated device: transfers, the pool and spilling. */
#include "check.h"

#include <pthread.h>

#include "device/allocation.h"
#include "device/emulator/emulator.h"
#include "device/transfer.h"

#define EMULATED tow_device_emulated(TOW_SPACE_DEVICE, 0)

enum { SIZE = 4096, ROOM = 4 };

static const tow_card *card;

static tow_status try_transfer(const tow_array *source, DLDevice device, tow_array **out) {
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_transfer(&call, source, device, out), NULL);
}

static tow_array *transfer(const tow_array *source, DLDevice device) {
    tow_array *copy;
    REQUIRE(try_transfer(source, device, &copy) == TOW_OK);
    return copy;
}

static tow_array *noise(int64_t size, uint64_t seed) {
    tow_array *array;
    REQUIRE(tow_array_new(TOW_U8, 1, &size, &array, NULL) == TOW_OK);
    for (int64_t i = 0; i < size; i++)
        ((uint8_t *)array->data)[i] = (uint8_t)check_random(&seed, 256);
    return array;
}

static tow_array *noise_on(DLDevice device, uint64_t seed) {
    tow_array *const host = noise(SIZE, seed), *const moved = transfer(host, device);
    tow_array_free(host);
    return moved;
}

static void check_same(const tow_array *a, const tow_array *b) {
    tow_array *const left = transfer(a, TOW_CPU), *const right = transfer(b, TOW_CPU);
    CHECK(memcmp(left->data, right->data, (size_t)tow_array_bytes(a)) == 0);
    tow_array_free(left);
    tow_array_free(right);
}

static void check_noise(const tow_array *array, uint64_t seed) {
    tow_array *const expected = noise(SIZE, seed);
    check_same(array, expected);
    tow_array_free(expected);
}

static void set_capacity(int64_t bytes) {
    REQUIRE(tow_allocation_trim(card, NULL) == TOW_OK);
    tow_emulator_set_capacity(bytes);
}

static void check_all_freed(void) {
    const tow_card_usage usage = tow_allocation_usage(card);
    CHECK(usage.resident == 0 && usage.pinned == 0 && usage.spilled == 0);
    CHECK_EQUAL(tow_buffer_count(), 0);
    CHECK_EQUAL(tow_card_wait(card, TOW_NO_STREAM, NULL), TOW_OK);
    set_capacity(INT32_MAX);
}

static void any_view_crosses_between_any_devices(void) {
    static const tow_dtype dtypes[] = {TOW_U8, TOW_I16, TOW_F32, TOW_I64, TOW_C128};
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        DLDevice ends[2];
        for (int i = 0; i < 2; i++)
            ends[i] = check_random(&seed, 4)
                          ? tow_device_emulated((tow_space)check_random(&seed, TOW_SPACES),
                                                (int)check_random(&seed, 2))
                          : TOW_CPU;
        int64_t shape[3], strides[3];
        tow_array view = {.shape = shape,
                          .strides = strides,
                          .ndim = (int32_t)check_random(&seed, 4),
                          .dtype = dtypes[check_random(&seed, 5)],
                          .device = TOW_CPU};
        const int64_t unit = check_random(&seed, 3) ? tow_dtype_width(view.dtype) : 1;
        const int64_t offset = SIZE / 2 + unit * check_random(&seed, 3);
        for (int axis = 0; axis < 3; axis++) {
            shape[axis] = check_random(&seed, 7);
            strides[axis] = unit * (check_random(&seed, 13) - 6);
        }
        tow_array *const host = noise(SIZE, seed), *const whole = transfer(host, ends[0]);
        tow_array there = view;
        view.data = (char *)host->data + offset;
        there.data = (char *)whole->data + offset;
        there.device = ends[0];
        tow_array *const moved = transfer(&there, ends[1]);
        CHECK(tow_device_equal(moved->device, ends[1]) && tow_array_is(moved, TOW_C_ORDER));
        check_same(moved, &view);
        tow_array_free(moved);
        tow_array_free(whole);
        tow_array_free(host);
    }
    check_all_freed();
}

static void the_coldest_spills_and_comes_back(void) {
    tow_array *arrays[ROOM + 1];
    set_capacity((int64_t)ROOM * SIZE);
    for (int i = 0; i < ROOM; i++) arrays[i] = noise_on(EMULATED, (uint64_t)i);
    void *address;
    REQUIRE(tow_allocation_pin(arrays[0]->data, TOW_PIN_FOR_EXPORT, &address, NULL) == TOW_OK);
    check_noise(arrays[1], 1);
    arrays[ROOM] = noise_on(EMULATED, ROOM);
    for (int i = 0; i <= ROOM; i++) CHECK_EQUAL(tow_allocation_is_spilled(arrays[i]->data), i == 2);
    CHECK_EQUAL(tow_allocation_usage(card).spilled, SIZE);
    CHECK_EQUAL(tow_allocation_usage(card).pinned, SIZE);

    /* Spilling all the others would not make room for this, so none of them goes. */
    tow_array *too_large;
    CHECK_EQUAL(
        tow_array_new_on(EMULATED, TOW_U8, 1, &(int64_t){(int64_t)ROOM * SIZE}, &too_large, NULL),
        TOW_NO_MEMORY);
    CHECK_EQUAL(tow_allocation_usage(card).spilled, SIZE);

    tow_allocation_unpin(arrays[0]->data);
    for (int i = 0; i <= ROOM; i++) check_noise(arrays[i], (uint64_t)i);
    for (int i = 0; i <= ROOM; i++) tow_array_free(arrays[i]);
    check_all_freed();
}

static void freed_memory_is_reused(void) {
    tow_array_free(noise_on(EMULATED, 0));
    CHECK_EQUAL(tow_allocation_usage(card).pooled, SIZE);
    tow_array *const again = noise_on(EMULATED, 0);
    CHECK_EQUAL(tow_allocation_usage(card).pooled, 0);
    tow_array_free(again);
    check_all_freed();
}

/* Under each failure of the driver or of the host's memory in turn, while arrays spill. */
static void failures_lose_nothing(void) {
    int64_t (*const fail_after[])(int64_t) = {tow_emulator_fail_after, tow_buffer_fail_after};
    for (int kind = 0; kind < 2; kind++)
        for (int64_t count = 0, left = -1; left < 0; count++) {
            set_capacity(INT64_C(2) * SIZE);
            tow_array *arrays[3], *copy = NULL;
            for (int i = 0; i < 3; i++) arrays[i] = noise_on(EMULATED, (uint64_t)i);
            tow_array stepped = *arrays[0];
            stepped.shape = &(int64_t){SIZE / 2};
            stepped.strides = &(int64_t){2};
            fail_after[kind](count);
            const tow_status status =
                try_transfer(&stepped, tow_device_emulated(TOW_SPACE_DEVICE, 1), &copy);
            left = fail_after[kind](-1);
            CHECK_EQUAL(status, left >= 0 ? TOW_OK : (kind ? TOW_NO_MEMORY : TOW_DEVICE_FAILED));
            tow_array_free(copy);
            for (int i = 0; i < 3; i++) check_noise(arrays[i], (uint64_t)i);
            for (int i = 0; i < 3; i++) tow_array_free(arrays[i]);
            check_all_freed();
        }
}

static void *churn(void *first_seed) {
    const uint64_t seed = *(const uint64_t *)first_seed;
    tow_array *arrays[ROOM];
    for (int i = 0; i < ROOM; i++) arrays[i] = noise_on(EMULATED, seed + (uint64_t)i);
    for (int i = 0; i < 40; i++) {
        tow_array *const copy = transfer(arrays[i % ROOM], EMULATED);
        check_noise(copy, seed + (uint64_t)(i % ROOM));
        tow_array_free(arrays[i % ROOM]);
        arrays[i % ROOM] = copy;
    }
    for (int i = 0; i < ROOM; i++) tow_array_free(arrays[i]);
    return NULL;
}

static void use_in_child(void) {
    tow_emulator_set_capacity(INT32_MAX);
    churn(&(uint64_t){7});
}

static void threads_spill_one_another_and_fork(void) {
    enum { THREADS = 3 };
    pthread_t threads[THREADS];
    uint64_t seeds[THREADS] = {100, 200, 300};
    set_capacity(INT64_C(2) * THREADS * SIZE);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churn, &seeds[i]) == 0);
#ifndef __SANITIZE_ADDRESS__ /* Its allocator's locks do not survive a fork. */
    check_in_child(use_in_child);
#endif
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    check_all_freed();
    check_in_child(use_in_child);
}

int main(void) {
    REQUIRE(tow_card_open(EMULATED, &card, NULL) == TOW_OK);
    RUN(any_view_crosses_between_any_devices);
    RUN(the_coldest_spills_and_comes_back);
    RUN(freed_memory_is_reused);
    RUN(failures_lose_nothing);
    RUN(threads_spill_one_another_and_fork);
    return check_report();
}
