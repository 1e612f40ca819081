/* Runs a trial of an op in every configuration, short of memory, and interrupted.
 *
 * A trial draws its input with `draw`, runs the op, and returns any status but TOW_OK at once.
 * Otherwise it checks the result against a plain reference. */
#ifndef TOW_TESTS_TRIALS_H
#define TOW_TESTS_TRIALS_H

#include "check.h"
#include "ops/call.h"
#include "runtime/cpu.h"

typedef tow_status trial_fn(tow_call *call);

#define RUN_TRIALS(trial) (trial_in_hand = (trial), check_run(run_trials, #trial))
/* For an op that must split its work where that outgrows the room. */
#define RUN_CRAMPED_TRIALS(trial)                                                                  \
    (trial_in_hand = (trial), check_run(run_cramped_trials, #trial " in little room"))
#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof *(array)))
#define DRAW_FROM(array) ((array)[draw(COUNT_OF(array))])

/* Zeroed items that last until the trial ends. The size is exact, so that ASan sees an overrun. */
#define NEW(type, count) ((type *)trial_allocate((count) * (int64_t)sizeof(type)))

static trial_fn *trial_in_hand;
static uint64_t trial_random;
static int64_t trial_fewest_rows, trial_most_rows = INT64_MAX;
static bool trial_is_cramped;
static int64_t trial_splits;
static void *trial_blocks[256];
static int64_t trial_block_count;

static inline int64_t draw(int64_t bound) {
    return check_random(&trial_random, bound);
}

static inline uint64_t draw_bits(void) {
    const uint64_t high = (uint64_t)draw(INT64_C(1) << 32);
    return high << 32 | (uint64_t)draw(INT64_C(1) << 32);
}

/* From empty to several blocks. */
static inline int64_t draw_length(void) {
    static const int64_t bounds[] = {1, 4, 40, 200, 200, 700, 700, 2600};
    const int64_t bound = DRAW_FROM(bounds);
    return trial_fewest_rows + draw(tow_min(bound, trial_most_rows));
}

static inline void *trial_allocate(int64_t size) {
    void *const block = calloc(1, (size_t)tow_max(size, 1));
    REQUIRE(block && trial_block_count < COUNT_OF(trial_blocks));
    return trial_blocks[trial_block_count++] = block;
}

/* An output in which a byte that the op fails to write shows. */
static inline void *new_output(int64_t size) {
    return memset(trial_allocate(size), 0xa5, (size_t)size);
}

static inline tow_status run_trial(uint64_t seed, tow_caller caller) {
    static const int64_t steps[] = {8, 8, 24, 64, 1024, TOW_DEFAULT_STEP};
    /* The least room makes parts split again, and the most leaves some inputs whole. */
    static const int64_t rooms[] = {100, 600, 600, 2000, 6000};
    const int64_t room = trial_is_cramped ? rooms[seed % COUNT_OF(rooms)] : INT64_MAX;
    const int failures = check_failures;
    trial_random = seed;
    tow_call call = {.caller = caller, .step = DRAW_FROM(steps), .room = room};
    const tow_status status = trial_in_hand(&call);
    trial_splits += call.splits;
    tow_call_clear(&call);
    while (trial_block_count) free(trial_blocks[--trial_block_count]);
    CHECK_EQUAL(tow_buffer_count(), 0);
    if (failures < 20 && (check_failures > failures || status == TOW_DECLINED))
        fprintf(stderr,
                "  with seed %" PRIu64 ", %d threads, %s, step %" PRId64 ", room %" PRId64 " %s\n",
                seed, caller.threads, tow_isa_name(tow_isa_get()), call.step, call.room,
                call.error.message);
    return status;
}

/* TOWPATH_TEST_SEEDS asks for a longer search. */
static inline void try_every_configuration(void) {
    static const int thread_counts[] = {1, 2, 7};
    const char *const asked = getenv("TOWPATH_TEST_SEEDS");
    const int64_t seeds = asked ? strtoll(asked, NULL, 10) : 30;
    uint64_t seed = 0;
    for (tow_isa isa = 0; isa < TOW_ISA_COUNT; isa++) {
        if (!tow_isa_set(isa)) continue;
        for (int64_t i = 0; i < seeds * COUNT_OF(thread_counts); i++)
            CHECK_EQUAL(run_trial(seed++, (tow_caller){.threads = thread_counts[i % 3]}), TOW_OK);
    }
    CHECK(tow_isa_set(tow_isa_default()));
}

/* An op may get by without an allocation, and the trial then checks its result. */
static inline void fail_every_allocation(void) {
    trial_most_rows = 100; /* Each input is drawn again for every allocation. */
    for (uint64_t seed = 0; seed < 10; seed++) {
        bool failed = true;
        for (int64_t successes = 0; failed; successes++) {
            tow_buffer_fail_after(successes);
            const tow_status status = run_trial(seed, (tow_caller){.threads = 1 + (int)(seed % 2)});
            failed = tow_buffer_fail_after(-1) < 0;
            CHECK(status == TOW_OK || (failed && status == TOW_NO_MEMORY));
        }
    }
    trial_most_rows = INT64_MAX;
}

static inline bool always_interrupted(void *context) {
    (void)context;
    return true;
}

static inline void interrupt_at_once(void) {
    trial_fewest_rows = 100;
    for (uint64_t seed = 0; seed < 10; seed++) {
        const tow_caller caller = {1 + (int)(seed % 2), always_interrupted, .next_poll_ns = 1};
        CHECK_EQUAL(run_trial(seed, caller), TOW_INTERRUPTED);
    }
    trial_fewest_rows = 0;
}

static inline void run_trials(void) {
    try_every_configuration();
    fail_every_allocation();
    interrupt_at_once();
}

static inline void run_cramped_trials(void) {
    trial_is_cramped = true;
    trial_splits = 0;
    try_every_configuration();
    CHECK(trial_splits > 0);

    trial_splits = 0;
    trial_fewest_rows = 120; /* Enough to fill the smallest hash table. */
    fail_every_allocation();
    CHECK(trial_splits > 0);
    interrupt_at_once();
    trial_is_cramped = false;
}

#endif
