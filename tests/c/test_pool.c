#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "check.h"
#include "memory/ledger.h"
#include "memory/poison.h"
#include "memory/pool.h"
#include "memory/ranges.h"
#include "os/machine.h"
#include "os/pages.h"

#define UNIT ((int64_t)TOW_POOL_ALIGNMENT)

#define CHECK_UNITS(live, idle)                                                                    \
    (CHECK_EQUAL(tow_pool_measure().live_bytes, (live) * UNIT),                                    \
     CHECK_EQUAL(tow_pool_measure().idle_bytes, (idle) * UNIT))

static char *allocate(int64_t size) {
    char *block = tow_pool_allocate(size);
    REQUIRE(tow_pool_may_own(block));
    return block;
}

/* Leaves one idle range and nothing else, and gives its start. */
static char *start_with_idle(int64_t units) {
    tow_pool_trim();
    char *block = allocate(units * UNIT);
    CHECK(tow_pool_free(block));
    CHECK_UNITS(0, units);
    return block;
}

static int64_t resident_bytes(char *start, int64_t size) {
    const int64_t page = tow_pages_size();
    int64_t bytes = 0;
    for (int64_t offset = 0; offset < size; offset += page) {
        unsigned char resident = 0;
        if (mincore(start + offset, (size_t)page, &resident) == 0) bytes += (resident & 1) * page;
    }
    return bytes;
}

static void the_ledger_agrees_with_an_array(void) {
    enum { COUNT = 100000 };
    static bool present[COUNT]; /* Each element's address is also its key. */
    tow_ledger ledger = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 5 * COUNT; step++) {
        const int64_t i = check_random(&seed, step < COUNT ? 60 : COUNT);
        tow_ledger_entry *entry = tow_ledger_find(&ledger, &present[i]);
        CHECK_EQUAL(entry ? entry->size : -1, present[i] ? i : -1);
        if (entry)
            tow_ledger_remove(&ledger, entry);
        else
            CHECK(tow_ledger_add(&ledger, &present[i], i));
        present[i] = !present[i];
    }
    int64_t count = 0;
    for (int i = 0; i < COUNT; i++) count += present[i];
    CHECK_EQUAL(ledger.count, count);
    free(ledger.slots);
}

/* The ranges must be exactly the ones in `idle`, which ends with a zero. */
static void check_ranges(const tow_ranges *ranges, const char *idle, int64_t size) {
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++) {
        if (!idle[i]) continue;
        REQUIRE(count < ranges->count);
        CHECK(ranges->items[count].start == idle + i && ranges->items[count].size == 1);
        count++;
    }
    CHECK_EQUAL(ranges->count, count);
    CHECK_EQUAL(ranges->bytes, count);
}

/* The start of the shortest run of at least `size` ones, and the first of those. */
static const char *shortest_run(const char *idle, int64_t length, size_t size) {
    const char *best = NULL;
    for (const char *run = idle; run < idle + length; run += strlen(run) + 1)
        if (strlen(run) >= size && (!best || strlen(run) < strlen(best))) best = run;
    return best;
}

static void ranges_agree_with_a_map(void) {
    enum { SIZE = 300 };
    char idle[SIZE + 1] = {0};
    tow_ranges ranges = {0};
    uint64_t seed = 2;
    for (int step = 0; step < 10000; step++) {
        char *byte = &idle[check_random(&seed, SIZE)];
        const int64_t size = 1 + check_random(&seed, 6);
        tow_range *fit = tow_ranges_best_fit(&ranges, size);
        CHECK((fit ? fit->start : NULL) == shortest_run(idle, SIZE, (size_t)size));
        if (!*byte) {
            CHECK(tow_ranges_add(&ranges, (tow_range){byte, 1, step}));
            *byte = 1;
        } else if (fit && step % 3 == 0) {
            memset(tow_ranges_take(&ranges, fit, size), 0, (size_t)size);
        }
        check_ranges(&ranges, idle, SIZE);
    }
    free(ranges.items);
}

static void neighbours_keep_their_own_ages(void) {
    char bytes[6];
    tow_ranges ranges = {0};
    CHECK(!tow_ranges_oldest(&ranges));
    CHECK(tow_ranges_add(&ranges, (tow_range){bytes, 2, 20}));
    CHECK(tow_ranges_add(&ranges, (tow_range){bytes + 2, 3, 10}));
    CHECK(tow_ranges_take(&ranges, tow_ranges_best_fit(&ranges, 3), 3) == bytes);
    CHECK(tow_ranges_add(&ranges, (tow_range){bytes, 3, 30}));
    const tow_range *oldest = tow_ranges_oldest(&ranges);
    CHECK(oldest->start == bytes + 3 && oldest->size == 2 && oldest->idle_since == 10);
    free(ranges.items);
}

static void foreign_pointers_are_left_alone(void) {
    char *block = allocate(2 * UNIT);
    char *foreign[] = {NULL, block + 64, block + UNIT};
    for (int i = 0; i < 3; i++) {
        CHECK_EQUAL(tow_pool_size(foreign[i]), -1);
        tow_pool_shrink(foreign[i], 0);
        CHECK(!tow_pool_free(foreign[i]));
    }
    CHECK_EQUAL(tow_pool_size(block), 2 * UNIT);
    CHECK(tow_pool_free(block));
    CHECK(!tow_pool_free(block));
}

static void idle_ranges_split_and_merge(void) {
    char *whole = start_with_idle(6);
    char *a = allocate(2 * UNIT + 1), *b = allocate(0), *c = allocate(2 * UNIT);
    CHECK(a == whole && b == whole + 3 * UNIT && c == whole + 4 * UNIT);
    CHECK_UNITS(6, 0);
    tow_pool_free(a);
    tow_pool_free(c);
    CHECK(allocate(UNIT) == c); /* The smaller range, not the first. */
    tow_pool_free(c);
    tow_pool_free(b);
    CHECK(allocate(6 * UNIT) == whole);
    tow_pool_free(whole);
}

static void a_miss_returns_as_many_idle_bytes(void) {
    start_with_idle(7);
    char *a = allocate(3 * UNIT), *wall = allocate(UNIT);
    tow_pool_free(a);
    char *fresh = allocate(4 * UNIT);
    CHECK_UNITS(5, 2);
    tow_pool_free(fresh);
    tow_pool_free(wall);
}

static void idle_memory_is_bounded(void) {
    const int64_t bound = tow_machine_memory() / 8 / UNIT;
    tow_pool_trim();
    char *small = allocate(UNIT), *large = allocate((bound + 3) * UNIT);
    tow_pool_free(small);
    tow_pool_free(large);
    CHECK(tow_pool_measure().idle_bytes <= bound * UNIT);
    tow_pool_trim();
    CHECK_UNITS(0, 0);
}

static void shrinking_gives_back_the_rest(void) {
    tow_pool_trim();
    char *block = memset(allocate(4 * UNIT), 7, 4 * UNIT);
    tow_pool_shrink(block, 5 * UNIT);
    CHECK_EQUAL(tow_pool_size(block), 4 * UNIT);
    tow_pool_shrink(block, UNIT + 1);
    CHECK_EQUAL(tow_pool_size(block), UNIT + 1);
    CHECK_EQUAL(block[UNIT], 7);
    CHECK_UNITS(2, 2);
    tow_pool_shrink(block, 10);
    CHECK_EQUAL(block[9], 7);
    CHECK_UNITS(1, 3);
    CHECK_EQUAL(resident_bytes(block, UNIT), tow_pages_size());
    tow_pool_free(block);
}

static void a_partial_unit_takes_no_huge_page(void) {
    tow_pool_trim();
    const int64_t size = UNIT + 2 * tow_pages_size();
    char *block = memset(allocate(size), 1, (size_t)size);
    CHECK_EQUAL(resident_bytes(block, 2 * UNIT), size);
    tow_pool_free(block);
}

static void zeroed_blocks_are_cleared_or_fresh(void) {
    char *dirty = start_with_idle(20);
    tow_pool_free(memset(allocate(UNIT), 1, UNIT));
    char *small = tow_pool_allocate_zeroed(UNIT);
    REQUIRE(small == dirty);
    CHECK(small[0] == 0 && memcmp(small, small + 1, UNIT - 1) == 0);
    small[0] = 1;
    tow_pool_free(small);

    char *big = tow_pool_allocate_zeroed(17 * UNIT);
    REQUIRE(big);
    CHECK_EQUAL(resident_bytes(big, 17 * UNIT), 0);
    CHECK(big[0] == 0 && big[17 * UNIT - 1] == 0);
    tow_pool_free(big);
}

#ifdef TOW_POISONS
static void idle_bytes_and_slack_are_poisoned(void) {
    char *block = start_with_idle(2);
    CHECK(__asan_address_is_poisoned(block));
    REQUIRE(allocate(UNIT + 5) == block);
    CHECK(__asan_region_is_poisoned(block, 2 * UNIT) == block + UNIT + 5);
    tow_pool_shrink(block, 100);
    CHECK(__asan_region_is_poisoned(block, 2 * UNIT) == block + 100);
    tow_pool_free(block);
    tow_pool_trim();
    CHECK(!__asan_region_is_poisoned(block, 2 * UNIT));
}
#endif

static void expect_nothing_idle(void) {
    CHECK_UNITS(0, 0);
}

static void the_reaper_empties_the_pool_and_ends(void) {
    check_in_child(expect_nothing_idle); /* The fork ends any earlier reaper. */
    char *block = start_with_idle(2);
    const int64_t threads = check_process_status("Threads:");
    memset(allocate(UNIT), 1, UNIT);
    tow_pool_free(block);
    CHECK_EVENTUALLY(tow_pool_measure().idle_bytes == 0);
    CHECK_EVENTUALLY(resident_bytes(block, UNIT) == 0);
    CHECK_EVENTUALLY(check_process_status("Threads:") < threads);
}

static void a_fork_keeps_live_blocks_private_and_drops_idle_ones(void) {
    start_with_idle(3);
    char *block = memset(allocate(UNIT), 5, UNIT);
    const pid_t child = check_fork();
    CHECK_UNITS(1, 0);
    CHECK_EQUAL(block[0], 5);
    if (child == 0) {
        block[0] = 6;
        CHECK(tow_pool_free(block));
        CHECK_UNITS(0, 1);
    }
    check_join(child);
    CHECK_EQUAL(block[0], 5);
    tow_pool_free(block);
}

static void impossible_sizes_are_refused(void) {
    CHECK(!tow_pool_allocate(-1));
    CHECK(!tow_pool_allocate(INT64_MAX));
    CHECK(!tow_pool_allocate(INT64_MAX - UNIT));
    CHECK(!tow_pool_allocate_zeroed(INT64_C(1) << 60));
    CHECK_EQUAL(tow_pool_measure().live_bytes, 0);
}

static void allocate_under_a_limit(void) {
    start_with_idle(60);
    const rlim_t limit = (rlim_t)check_process_status("VmSize:") * 1024 + UNIT * 3 / 4;
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);

    /* This must be fresh, and its own size in idle bytes leaves no room to align it. */
    char *block = tow_pool_allocate_zeroed(20 * UNIT);
    CHECK(block);
    CHECK_UNITS(20, 0);
    CHECK(!tow_pool_allocate(100 * UNIT));
    CHECK_UNITS(20, 0);
    CHECK(tow_pool_free(block));
}

static void the_address_space_limit_holds(void) {
    check_in_child(allocate_under_a_limit);
}

static void free_without_a_reaper(void) {
    pthread_attr_t absurd;
    pthread_attr_init(&absurd);
    pthread_attr_setstacksize(&absurd, (size_t)1 << 60);
    REQUIRE(pthread_setattr_default_np(&absurd) == 0);
    CHECK(tow_pool_free(allocate(UNIT)));
    CHECK_UNITS(0, 0);
}

static void nothing_stays_idle_without_a_reaper(void) {
    check_in_child(free_without_a_reaper);
}

/* Marks the start of each unit of its blocks, so that any overlap with another block shows. */
static void *churn(void *seed) {
    enum { SLOTS = 4, STEPS = 300 };
    struct {
        char *block;
        int64_t size;
        char mark;
    } slots[SLOTS] = {0}, *slot = NULL;

    for (int step = 0; step < STEPS; step++) {
        slot = &slots[check_random(seed, SLOTS)];
        if (!slot->block) {
            slot->size = 1 + check_random(seed, 3 * UNIT);
            slot->mark = (char)(1 + check_random(seed, 127));
            slot->block = allocate(slot->size);
            for (int64_t i = 0; i < slot->size; i += UNIT) slot->block[i] = slot->mark;
            continue;
        }
        CHECK_EQUAL(tow_pool_size(slot->block), slot->size);
        for (int64_t i = 0; i < slot->size; i += UNIT) CHECK_EQUAL(slot->block[i], slot->mark);
        if (check_random(seed, 4) == 0) {
            slot->size = check_random(seed, slot->size + 1);
            tow_pool_shrink(slot->block, slot->size);
        } else {
            CHECK(tow_pool_free(slot->block));
            slot->block = NULL;
        }
        if (check_random(seed, 50) == 0) tow_pool_trim();
    }
    for (int i = 0; i < SLOTS; i++) tow_pool_free(slots[i].block);
    return NULL;
}

static void threads_never_share_a_unit(void) {
    pthread_t threads[4];
    uint64_t seeds[4] = {1, 2, 3, 4};
    for (int i = 0; i < 4; i++) REQUIRE(!pthread_create(&threads[i], NULL, churn, &seeds[i]));
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    tow_pool_trim();
    CHECK_UNITS(0, 0);
}

int main(void) {
    RUN(the_ledger_agrees_with_an_array);
    RUN(ranges_agree_with_a_map);
    RUN(neighbours_keep_their_own_ages);
    RUN(foreign_pointers_are_left_alone);
    RUN(idle_ranges_split_and_merge);
    RUN(a_miss_returns_as_many_idle_bytes);
    RUN(idle_memory_is_bounded);
    RUN(shrinking_gives_back_the_rest);
    RUN(a_partial_unit_takes_no_huge_page);
    RUN(zeroed_blocks_are_cleared_or_fresh);
#ifdef TOW_POISONS
    RUN(idle_bytes_and_slack_are_poisoned);
#endif
    RUN(the_reaper_empties_the_pool_and_ends);
    RUN(a_fork_keeps_live_blocks_private_and_drops_idle_ones);
    RUN(impossible_sizes_are_refused);
    RUN_UNLESS_EMULATED(the_address_space_limit_holds);
    RUN(nothing_stays_idle_without_a_reaper);
    RUN(threads_never_share_a_unit);
    return check_report();
}
