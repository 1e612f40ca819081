#include <pthread.h>
#include <sched.h>

#include "base/integer.h"
#include "check.h"
#include "memory/pool.h"
#include "os/clock.h"
#include "runtime/parallel.h"
#include "runtime/relay.h"

enum { THREADS = 7, ITEMS_MAX = 3000 };

/* A loop that checks all that a piece is promised. `visits` is not atomic, so that ThreadSanitizer
 * sees whether the caller's reads are ordered after the workers' writes. */
typedef struct census {
    int64_t count;
    int64_t step;
    int threads;
    _Atomic bool busy[THREADS];
    int visits[ITEMS_MAX];
} census;

static tow_status visit(void *job, tow_piece piece) {
    census *self = job;
    REQUIRE(piece.thread >= 0 && piece.thread < self->threads);
    CHECK(!atomic_exchange_explicit(&self->busy[piece.thread], true, memory_order_relaxed));
    CHECK_EQUAL(piece.begin, piece.index * self->step);
    CHECK_EQUAL(piece.end, tow_min(piece.begin + self->step, self->count));
    for (int64_t i = piece.begin; i < piece.end; i++) self->visits[i]++;
    if (piece.index % 64 == 1) sched_yield(); /* Lets workers in, however few the processors. */
    atomic_store_explicit(&self->busy[piece.thread], false, memory_order_relaxed);
    return TOW_OK;
}

static void take_census(tow_caller *caller, int64_t count, int64_t step) {
    census job = {.count = count, .step = step, .threads = caller->threads};
    CHECK_EQUAL(tow_parallel_for(caller, count, step, visit, &job), TOW_OK);
    int64_t wrong = 0;
    for (int64_t i = 0; i < ITEMS_MAX; i++) wrong += job.visits[i] != (i < count);
    CHECK_EQUAL(wrong, 0);
}

static void take_random_census(uint64_t *seed) {
    tow_caller caller = {.threads = 1 + (int)check_random(seed, THREADS)};
    const int64_t count = check_random(seed, ITEMS_MAX);
    take_census(&caller, count, 1 + check_random(seed, 200));
}

static void every_item_is_visited_once(void) {
    for (int threads = 1; threads <= THREADS; threads++)
        for (int64_t count = 0; count <= 20; count++)
            for (int64_t step = 1; step <= 5; step++)
                take_census(&(tow_caller){.threads = threads}, count, step);
}

static tow_status add_length(void *total, tow_piece piece) {
    *(_Atomic int64_t *)total += piece.end - piece.begin;
    return TOW_OK;
}

static void the_largest_range_does_not_overflow(void) {
    _Atomic int64_t total = 0;
    tow_caller caller = {.threads = 2};
    CHECK_EQUAL(tow_parallel_for(&caller, INT64_MAX, INT64_MAX / 3 * 2, add_length, &total),
                TOW_OK);
    CHECK_EQUAL(total, INT64_MAX);
}

static tow_status meet(void *job, tow_piece piece) {
    (void)piece;
    _Atomic int *absent = job;
    --*absent;
    CHECK_EVENTUALLY(*absent == 0);
    return TOW_OK;
}

/* Passes only if `threads` threads are inside one loop at once. */
static void hold_meeting(int threads) {
    _Atomic int absent = threads;
    CHECK_EQUAL(tow_parallel_for(&(tow_caller){.threads = threads}, threads, 1, meet, &absent),
                TOW_OK);
}

static void spinning_and_sleeping_workers_both_come(void) {
    for (int threads = THREADS; threads > 1; threads--) {
        hold_meeting(threads);
        hold_meeting(threads);
        tow_clock_sleep(INT64_C(5) * TOW_MILLISECOND);
    }
}

static void *run_many_loops(void *seed) {
    for (int i = 0; i < 300; i++) take_random_census(seed);
    return NULL;
}

static void callers_run_at_once(void) {
    pthread_t callers[4];
    uint64_t seeds[4] = {1, 2, 3, 4};
    for (int i = 0; i < 4; i++)
        REQUIRE(!pthread_create(&callers[i], NULL, run_many_loops, &seeds[i]));
    for (int i = 0; i < 4; i++) pthread_join(callers[i], NULL);
}

static tow_status run_inner_loop(void *unused, tow_piece piece) {
    (void)unused;
    take_random_census(&(uint64_t){(uint64_t)piece.index});
    return TOW_OK;
}

static void loops_nest(void) {
    CHECK_EQUAL(tow_parallel_for(&(tow_caller){.threads = 3}, 50, 1, run_inner_loop, NULL), TOW_OK);
}

/* Piece 0 fails after piece 1 has. */
static tow_status fail_out_of_order(void *job, tow_piece piece) {
    _Atomic int *started = job;
    ++*started;
    if (piece.index > 0) return TOW_NO_MEMORY;
    CHECK_EVENTUALLY(*started > 1);
    tow_clock_sleep(INT64_C(2) * TOW_MILLISECOND);
    return TOW_DECLINED;
}

static tow_status fail_from_ten(void *started, tow_piece piece) {
    ++*(_Atomic int *)started;
    if (piece.index < 10) return TOW_OK;
    return piece.index == 10 ? TOW_DECLINED : TOW_NO_MEMORY;
}

static void the_lowest_failure_is_reported(void) {
    for (int threads = 1; threads <= THREADS; threads++) {
        tow_caller caller = {.threads = threads};
        _Atomic int started = 0;
        CHECK_EQUAL(tow_parallel_for(&caller, 1000, 1, fail_from_ten, &started), TOW_DECLINED);
        CHECK(started > 10 && started <= 10 + threads);
        if (threads == 1) continue;
        started = 0;
        CHECK_EQUAL(tow_parallel_for(&caller, 1000, 1, fail_out_of_order, &started), TOW_DECLINED);
    }
}

typedef struct polls {
    pthread_t caller;
    int64_t last_ns; /* Of the last poll, or of the start. */
    int stop_at;
    _Atomic int count;
    _Atomic bool worker_inside;
} polls;

static bool count_poll(void *context) {
    polls *self = context;
    CHECK(pthread_equal(pthread_self(), self->caller));
    CHECK(tow_clock_now() - self->last_ns >= INT64_C(50) * TOW_MILLISECOND);
    take_census(&(tow_caller){.threads = 3}, 100, 1);
    self->last_ns = tow_clock_now();
    return ++self->count == self->stop_at;
}

static tow_status doze(void *unused, tow_piece piece) {
    (void)unused, (void)piece;
    tow_clock_sleep(TOW_MILLISECOND);
    return TOW_OK;
}

static void an_endless_loop_is_interrupted(void) {
    for (int threads = 1; threads <= 3; threads += 2) {
        polls seen = {.caller = pthread_self(), .last_ns = tow_clock_now(), .stop_at = 2};
        tow_caller caller = {.threads = threads, .interrupted = count_poll, .context = &seen};
        CHECK_EQUAL(tow_parallel_for(&caller, INT64_MAX / 2, 1, doze, NULL), TOW_INTERRUPTED);
        CHECK_EQUAL(seen.count, 2);
    }
}

static void short_loops_add_up_to_a_poll(void) {
    polls seen = {.caller = pthread_self(), .last_ns = tow_clock_now(), .stop_at = 1};
    tow_caller caller = {.threads = 2, .interrupted = count_poll, .context = &seen};
    tow_status status = TOW_OK;
    for (int i = 0; i < 1000 && status == TOW_OK; i++)
        status = tow_parallel_for(&caller, 1, 1, doze, NULL);
    CHECK_EQUAL(status, TOW_INTERRUPTED);
}

/* The worker's piece fails, and not until the caller, with nothing left to do, has polled. */
static tow_status outlast_caller(void *job, tow_piece piece) {
    polls *seen = job;
    if (piece.thread == 0) {
        CHECK_EVENTUALLY(seen->worker_inside);
        return TOW_OK;
    }
    seen->worker_inside = true;
    CHECK_EVENTUALLY(seen->count == seen->stop_at);
    return TOW_DECLINED;
}

static void a_waiting_caller_polls_and_its_interruption_wins(void) {
    polls seen = {.caller = pthread_self(), .last_ns = tow_clock_now(), .stop_at = 2};
    tow_caller caller = {.threads = 2, .interrupted = count_poll, .context = &seen};
    CHECK_EQUAL(tow_parallel_for(&caller, 2, 1, outlast_caller, &seen), TOW_INTERRUPTED);
}

static tow_status pass_index(void *relay, tow_piece piece) {
    if (piece.index % 16 == 0) sched_yield();
    CHECK_EQUAL(tow_relay_pass(relay, piece.index, piece.index),
                piece.index * (piece.index - 1) / 2);
    return piece.index < 300 ? TOW_OK : TOW_DECLINED;
}

static void the_relay_runs_in_order_and_survives_a_failure(void) {
    tow_caller caller = {.threads = THREADS};
    tow_relay whole = {0}, failing = {0};
    CHECK_EQUAL(tow_parallel_for(&caller, 300, 1, pass_index, &whole), TOW_OK);
    CHECK_EQUAL(whole.total, 300 * 299 / 2);
    CHECK_EQUAL(tow_parallel_for(&caller, 1000, 1, pass_index, &failing), TOW_DECLINED);
}

static void pin_to_one_processor(void) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(sched_getcpu(), &set);
    REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
    CHECK_EQUAL(tow_threads_get(), 1);
}

static void the_thread_count_follows_the_setting_and_the_affinity(void) {
    const int usual = tow_threads_get();
    tow_threads_set(5);
    CHECK_EQUAL(tow_threads_get(), 5);
    tow_threads_set(TOW_THREADS_MAX + 1);
    CHECK_EQUAL(tow_threads_get(), TOW_THREADS_MAX);
    tow_threads_set(-1);
    CHECK_EQUAL(tow_threads_get(), usual);
    check_in_child(pin_to_one_processor);
}

static void meet_in_threes(void) {
    hold_meeting(3);
}

static void a_fork_ends_the_workers_and_both_sides_start_more(void) {
    hold_meeting(THREADS);
    const int64_t threads = check_process_status("Threads:");
    check_in_child(meet_in_threes);
    CHECK_EVENTUALLY(check_process_status("Threads:") <= threads - (THREADS - 1));
    meet_in_threes();
}

static void refuse_threads(void) {
    pthread_attr_t absurd;
    pthread_attr_init(&absurd);
    pthread_attr_setstacksize(&absurd, (size_t)1 << 60);
    REQUIRE(pthread_setattr_default_np(&absurd) == 0);
    const int64_t threads = check_process_status("Threads:");
    take_census(&(tow_caller){.threads = THREADS}, 100, 1);
    CHECK_EQUAL(check_process_status("Threads:"), threads);
}

static void a_loop_finishes_without_workers(void) {
    check_in_child(refuse_threads);
}

/* Pieces that wait for each other and for the memory pool, both of which a fork holds up. */
static tow_status allocate_and_pass(void *relay, tow_piece piece) {
    CHECK(tow_pool_free(tow_pool_allocate(TOW_POOL_MIN_BYTES)));
    CHECK_EQUAL(tow_relay_pass(relay, piece.index, 1), piece.index);
    return TOW_OK;
}

static void run_allocating_loop(void) {
    tow_relay relay = {0};
    CHECK_EQUAL(tow_parallel_for(&(tow_caller){.threads = 3}, 20, 1, allocate_and_pass, &relay),
                TOW_OK);
    CHECK_EQUAL(relay.total, 20);
}

static void *loop_until(void *done) {
    while (!*(_Atomic bool *)done) run_allocating_loop();
    return NULL;
}

static void *fork_repeatedly(void *unused) {
    for (int i = 0; i < 10; i++) {
        tow_clock_sleep(INT64_C(2) * TOW_MILLISECOND);
        check_in_child(run_allocating_loop);
    }
    return unused;
}

static void two_threads_fork_while_a_third_loops(void) {
    _Atomic bool done = false;
    pthread_t looper, forker;
    REQUIRE(!pthread_create(&looper, NULL, loop_until, &done));
    REQUIRE(!pthread_create(&forker, NULL, fork_repeatedly, NULL));
    fork_repeatedly(NULL);
    pthread_join(forker, NULL);
    done = true;
    pthread_join(looper, NULL);
}

static bool fork_once(void *context) {
    pid_t *child = context;
    if (*child < 0) *child = check_fork();
    return false;
}

static void both_sides_finish_a_loop_whose_callback_forks(void) {
    for (int i = 0; i < 10; i++) {
        hold_meeting(THREADS);
        pid_t child = -1;
        tow_caller caller = {.threads = THREADS, .interrupted = fork_once, .context = &child};
        caller.next_poll_ns = 1; /* Long overdue. */
        take_census(&caller, ITEMS_MAX, 1);
        REQUIRE(child >= 0);
        meet_in_threes();
        check_join(child);
    }
}

int main(void) {
    RUN(every_item_is_visited_once);
    RUN(the_largest_range_does_not_overflow);
    RUN(spinning_and_sleeping_workers_both_come);
    RUN(callers_run_at_once);
    RUN(loops_nest);
    RUN(the_lowest_failure_is_reported);
    RUN(an_endless_loop_is_interrupted);
    RUN(short_loops_add_up_to_a_poll);
    RUN(a_waiting_caller_polls_and_its_interruption_wins);
    RUN(the_relay_runs_in_order_and_survives_a_failure);
    RUN(the_thread_count_follows_the_setting_and_the_affinity);
    RUN(a_fork_ends_the_workers_and_both_sides_start_more);
    RUN(a_loop_finishes_without_workers);
    RUN_UNLESS_EMULATED(two_threads_fork_while_a_third_loops);
    /* This one leaves workers behind, so that the exit is tested too. */
    RUN(both_sides_finish_a_loop_whose_callback_forks);
    return check_report();
}
