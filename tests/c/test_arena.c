#include "check.h"
#include "memory/arena.h"
#include "memory/pool.h"

static void allocations_are_aligned_and_distinct(void) {
    enum { COUNT = 200 };
    tow_arena arena = {0};
    int32_t *arrays[COUNT];
    for (int i = 0; i < COUNT; i++) {
        arrays[i] = tow_arena_allocate(&arena, i, sizeof(int32_t));
        REQUIRE(arrays[i]);
        CHECK_EQUAL((uintptr_t)arrays[i] % TOW_BUFFER_ALIGNMENT, 0);
        for (int j = 0; j < i; j++) arrays[i][j] = i;
    }
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQUAL(tow_arena_buffer(&arena, arrays[i])->size, 4 * i);
        for (int j = 0; j < i; j++) CHECK_EQUAL(arrays[i][j], i);
    }
    tow_arena_clear(&arena);
    CHECK_EQUAL(tow_buffer_count(), 0);
}

static void bad_sizes_are_refused(void) {
    tow_arena arena = {0};
    CHECK(!tow_arena_allocate(&arena, -1, 8));
    CHECK(!tow_arena_allocate(&arena, 8, -1));
    CHECK(!tow_arena_allocate(&arena, -1, -1));
    CHECK(!tow_arena_allocate(&arena, INT64_C(1) << 61, 8));
    CHECK(!tow_arena_allocate(&arena, INT64_MAX, 1));
    CHECK_EQUAL(arena.count, 0);
    tow_arena_clear(&arena);
}

static void a_retained_buffer_outlives_the_arena(void) {
    tow_arena arena = {0};
    char *result = tow_arena_allocate(&arena, TOW_POOL_MIN_BYTES, 1);
    REQUIRE(result && tow_arena_allocate(&arena, 100, 8));
    result[7] = 'x';
    tow_buffer *kept = tow_buffer_retain(tow_arena_buffer(&arena, result));
    tow_arena_clear(&arena);
    CHECK_EQUAL(tow_buffer_count(), 1);
    CHECK(kept->data == result && result[7] == 'x');
    tow_buffer_release(kept);
    CHECK_EQUAL(tow_buffer_count(), 0);
}

static void freeing_early_leaves_the_others(void) {
    tow_arena arena = {0};
    void *empty[3];
    for (int i = 0; i < 3; i++) empty[i] = tow_arena_allocate(&arena, 0, 8);
    tow_arena_free(&arena, NULL);
    CHECK_EQUAL(tow_buffer_count(), 3);
    tow_arena_free(&arena, empty[0]);
    CHECK_EQUAL(tow_buffer_count(), 2);
    CHECK(!tow_arena_buffer(&arena, empty[0]));
    for (int i = 1; i < 3; i++) CHECK(tow_arena_buffer(&arena, empty[i])->data == empty[i]);
    tow_arena_clear(&arena);
}

static void a_failure_at_any_point_leaks_nothing(void) {
    enum { COUNT = 40 };
    tow_arena arena = {0};
    for (int failing = 0; failing < COUNT; failing++) {
        tow_buffer_fail_after(failing);
        for (int i = 0; i < COUNT; i++)
            CHECK_EQUAL(tow_arena_allocate(&arena, i, 1 << 15) == NULL, i == failing);
        CHECK_EQUAL(tow_buffer_count(), COUNT - 1);
        tow_arena_clear(&arena);
        CHECK_EQUAL(tow_buffer_count(), 0);
        CHECK_EQUAL(tow_pool_measure().live_bytes, 0);
    }
}

int main(void) {
    RUN(allocations_are_aligned_and_distinct);
    RUN(bad_sizes_are_refused);
    RUN(a_retained_buffer_outlives_the_arena);
    RUN(freeing_early_leaves_the_others);
    RUN(a_failure_at_any_point_leaks_nothing);
    return check_report();
}
