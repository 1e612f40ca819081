#include <errno.h>
#include <pthread.h>

#include "base/integer.h"
#include "check.h"
#include "memory/budget.h"
#include "memory/slabs.h"
#include "memory/spill.h"

#define FOLDER "/var/tmp"
#define MIB ((int64_t)1 << 20)

static char *allocate(int64_t size, char fill) {
    char *const block = tow_spill_allocate(size, 1, 0);
    REQUIRE(block && tow_spill_owns(block));
    return memset(block, fill, (size_t)size);
}

/* One byte in each few hundred shows an overlap or a lost page, and is quick under TSan. */
static bool holds_only(const char *block, int64_t size, char fill) {
    for (int64_t at = 0; at < size; at += 509)
        if (block[at] != fill) return false;
    return block[size - 1] == fill;
}

static void a_bad_folder_changes_nothing(void) {
    CHECK_EQUAL(tow_spill_start(MIB, "/no/such/folder"), ENOENT);
    CHECK_EQUAL(tow_spill_start(MIB, "/dev/shm"), TOW_SCRATCH_IN_MEMORY);
    CHECK_EQUAL(tow_budget_limit(), TOW_NO_LIMIT);
    CHECK(tow_budget_grant(INT64_MAX));
    CHECK(!tow_spill_owns(NULL));
}

static void blocks_have_their_size_and_alignment(void) {
    for (int64_t size = 1; size < 3 * (int64_t)TOW_CHUNK; size += size / 3 + 1) {
        for (int64_t alignment = 16; alignment <= TOW_CHUNK; alignment *= 8) {
            void *const block = tow_spill_allocate(size, alignment, 0);
            REQUIRE(block);
            CHECK_EQUAL((uintptr_t)block % (uintptr_t)alignment, 0);
            CHECK(tow_spill_size(block) >= size);
            CHECK(tow_spill_holds(block, size));
            tow_spill_free(block);
        }
    }
}

static void impossible_requests_are_refused(void) {
    CHECK(!tow_spill_allocate(-1, 1, 0));
    CHECK(!tow_spill_allocate(INT64_MAX, 1, 0));
    CHECK(!tow_spill_allocate(1, 2 * (int64_t)TOW_CHUNK, 0));
    CHECK_EQUAL(errno, ENOMEM);
}

static void a_used_block_comes_back_zeroed(void) {
    for (int64_t size = TOW_SLAB_LEAST; size < 16 * MIB; size *= 7) {
        tow_spill_free(allocate(size, 1));
        char *const block = tow_spill_allocate(size, 1, TOW_ZEROED);
        REQUIRE(block);
        CHECK(holds_only(block, size, 0));
        tow_spill_free(block);
    }
}

static void a_block_grows_where_it_is_until_it_meets_another(void) {
    char *const block = allocate(8 * MIB, 1);
    CHECK(tow_spill_resize(block, 2 * MIB));
    CHECK(!tow_spill_holds(block, 2 * MIB + 1));
    CHECK(tow_spill_resize(block, 6 * MIB));
    CHECK(holds_only(block, 2 * MIB, 1));
    char *const next = allocate(64 * MIB, 2);
    CHECK(next > block && !tow_spill_resize(block, next - block + 1));
    CHECK(holds_only(next, MIB, 2));
    tow_spill_free(next);
    tow_spill_free(block);
}

static void a_pinned_block_stays_while_others_leave(void) {
    enum { COUNT = 24 };
    char *blocks[COUNT];
    for (int i = 0; i < COUNT; i++) {
        blocks[i] = allocate(4 * MIB, (char)i);
        if (i == 0) tow_spill_pin(blocks[0], 4 * MIB);
    }
    CHECK_EVENTUALLY(tow_spill_is_out(blocks[1], 4 * MIB));
    CHECK_EVENTUALLY(tow_spill_measure().cached_bytes <= tow_budget_limit());
    CHECK(!tow_spill_is_out(blocks[0], 4 * MIB));
    tow_spill_unpin(blocks[0], 4 * MIB);
    for (int i = 0; i < COUNT; i++) {
        CHECK(holds_only(blocks[i], 4 * MIB, (char)i));
        tow_spill_free(blocks[i]);
    }
}

typedef struct held {
    char *block;
    int64_t size;
    char fill;
} held;

static void change(held *own, uint64_t *seed) {
    const int64_t size = 1 + check_random(seed, INT64_C(1) << (10 + check_random(seed, 14)));
    const int64_t choice = check_random(seed, 8);
    if (choice == 0) {
        tow_spill_evict(own->block, own->size);
    } else if (choice == 1 && tow_spill_resize(own->block, size)) {
        CHECK(holds_only(own->block, tow_min(size, own->size), own->fill));
        memset(own->block, own->fill, (size_t)(own->size = size));
    } else {
        tow_spill_free(own->block);
        own->fill = (char)check_random(seed, 128);
        own->block = allocate(own->size = size, own->fill);
    }
}

static void *churn(void *context) {
    enum { HELD = 32, STEPS = 300 };
    uint64_t *const seed = context;
    held all[HELD];
    for (int i = 0; i < HELD; i++) all[i] = (held){allocate(1, 0), 1, 0};
    for (int step = 0; step < STEPS; step++) {
        held *const own = &all[check_random(seed, HELD)];
        CHECK(holds_only(own->block, own->size, own->fill));
        change(own, seed);
    }
    for (int i = 0; i < HELD; i++) {
        CHECK(holds_only(all[i].block, all[i].size, all[i].fill));
        tow_spill_free(all[i].block);
    }
    return NULL;
}

static void write_in_a_child(char *block, int64_t size) {
    const pid_t child = check_fork();
    if (child == 0) {
        CHECK(holds_only(block, size, 1));
        memset(block, 2, (size_t)size);
        tow_spill_evict(block, size);
        CHECK(holds_only(block, size, 2));
        tow_spill_free(block);
        tow_spill_free(allocate(size, 3));
    }
    check_join(child);
    CHECK(holds_only(block, size, 1));
}

static void a_child_has_its_own_view(void) {
    for (int64_t size = 1000; size < 16 * MIB; size *= 100) {
        char *const block = allocate(size, 1);
        write_in_a_child(block, size);
        tow_spill_free(block);
    }
}

static void threads_keep_their_bytes_through_eviction_and_forks(void) {
    enum { THREADS = 3, FORKS = 2 * TOW_HEAP_FILES };
    pthread_t threads[THREADS];
    uint64_t seeds[THREADS] = {1, 2, 3};
    for (int i = 0; i < THREADS; i++) REQUIRE(!pthread_create(&threads[i], NULL, churn, &seeds[i]));
    for (int i = 0; i < FORKS; i++) {
        tow_clock_sleep(INT64_C(20) * TOW_MILLISECOND);
        check_join(check_fork());
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void blocks_outlive_the_limit(void) {
    char *const block = allocate(4 * MIB, 1);
    CHECK(tow_spill_evict(block, 4 * MIB));
    tow_spill_stop();
    CHECK(holds_only(block, 4 * MIB, 1));
    tow_spill_free(block);
    CHECK_EVENTUALLY(tow_spill_measure().file_bytes == 0);
}

int main(void) {
    RUN(a_bad_folder_changes_nothing);
    REQUIRE(tow_spill_start(32 * MIB, FOLDER) == 0);
    RUN(a_block_grows_where_it_is_until_it_meets_another);
    RUN(blocks_have_their_size_and_alignment);
    RUN(impossible_requests_are_refused);
    RUN(a_used_block_comes_back_zeroed);
    RUN(a_pinned_block_stays_while_others_leave);
    RUN_UNLESS_EMULATED(a_child_has_its_own_view);
    RUN(threads_keep_their_bytes_through_eviction_and_forks);
    RUN(blocks_outlive_the_limit);
    return check_report();
}
