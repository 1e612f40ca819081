/* A loop lives on its caller's stack, and waits in a queue while it has seats for more threads. A
 * worker takes a seat under the lock, then claims pieces without it, by one atomic add each. The
 * caller returns once the loop is out of the queue and every worker has left it.
 *
 * A claimed piece always runs, which the relay depends on: a thread looks for a reason to stop
 * before it claims, never after. No thread holds the lock while it runs a piece or a callback.
 * A piece must not fork, since a fork waits for the pieces that workers are running. */
#include "runtime/parallel.h"

#include <stdatomic.h>
#include <stddef.h>

#include "base/integer.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/roster.h"
#include "os/thread.h"
#include "runtime/relay.h"

enum {
    /* About the cost of a sleep and a wake, and longer than the gap between the loops of an op. */
    SPIN_NS = 50 * TOW_MICROSECOND,
    POLL_NS = 50 * TOW_MILLISECOND,
    LOCK_ATTEMPTS = 100,
};

typedef struct loop {
    tow_piece_fn *run;
    void *job;
    void (*pace)(void);
    int64_t count;
    int64_t step;
    int64_t pieces;
    _Atomic int64_t next_piece;

    /* These change only under the lock. */
    struct loop *_Atomic next_in_queue;
    int seats;
    int seats_taken;     /* Never falls, so a seat's number is its thread's alone. */
    _Atomic int helpers; /* The workers that are still inside. */
    int64_t failed_piece;
    tow_status failure;
} loop;

/* Everything changes only under `lock`. What is atomic is also read without it. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t loop_posted;
    pthread_cond_t helpers_left;
    loop *_Atomic queue;
    _Atomic bool stopping;
    int spinning;
    int worker_count;
    pthread_t workers[TOW_THREADS_MAX - 1];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic int thread_setting;

int tow_threads_get(void) {
    const int setting = thread_setting;
    const int most =
        (int)tow_min(setting > 0 ? setting : tow_machine_processors(), TOW_THREADS_MAX);
    const int callers = tow_roster_count();
    if (callers == 1) return most;
    /* A team shares the processors, or as many threads as were asked for if that is more. */
    return (int)tow_max(1, tow_min(most, tow_max(most, tow_machine_processors()) / callers));
}

void tow_threads_set(int count) {
    thread_setting = count;
}

/* Spinning workers all arrive at once, and hold the lock for far less time than a sleep takes. */
static void lock_pool(void) {
    for (int attempt = 0, turns = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (pthread_mutex_trylock(&pool.lock) == 0) return;
        tow_spin(&turns);
    }
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void) {
    pthread_mutex_unlock(&pool.lock);
}

/* Needs the lock. The loop may have left the queue already. */
static void dequeue(const loop *self) {
    loop *_Atomic *link = &pool.queue;
    while (*link && *link != self) link = &(*link)->next_in_queue;
    if (*link) *link = self->next_in_queue;
}

static tow_status run_piece(const loop *self, int64_t index, int thread) {
    const int64_t begin = index * self->step;
    const int64_t end = begin + tow_min(self->step, self->count - begin);
    if (self->pace) self->pace();
    return self->run(self->job, (tow_piece){index, begin, end, thread});
}

static void cancel_unclaimed(loop *self) {
    self->next_piece = self->pieces;
}

/* False if no piece is left to claim. */
static bool run_next_piece(loop *self, int thread) {
    const int64_t index = atomic_fetch_add_explicit(&self->next_piece, 1, memory_order_relaxed);
    if (index >= self->pieces) return false;
    const tow_status status = run_piece(self, index, thread);
    if (status == TOW_OK) return true;

    cancel_unclaimed(self);
    lock_pool();
    if (self->failure == TOW_OK || index < self->failed_piece) {
        self->failure = status;
        self->failed_piece = index;
    }
    unlock_pool();
    return false;
}

/* The workers' side. */

/* Needs the lock, and drops it meanwhile. */
static void help_with(loop *self) {
    const int seat = self->seats_taken++;
    if (self->seats_taken == self->seats) dequeue(self);
    self->helpers++;
    unlock_pool();

    while (!pool.stopping && run_next_piece(self, seat)) continue;

    lock_pool();
    dequeue(self);
    /* The caller may return as soon as this reaches zero, and the loop is then gone. */
    if (--self->helpers == 0) pthread_cond_broadcast(&pool.helpers_left);
}

/* Needs the lock, and drops it meanwhile. */
static void spin_for_loop(int64_t deadline) {
    pool.spinning++;
    unlock_pool();
    for (int turns = 0; !pool.queue && tow_clock_now() < deadline;) tow_spin(&turns);
    lock_pool();
    pool.spinning--;
}

static void *work(void *unused) {
    (void)unused;
    int64_t sleep_at = 0;
    lock_pool();
    while (!pool.stopping) {
        if (pool.queue) {
            help_with(pool.queue);
        } else if (tow_clock_now() < sleep_at) {
            /* Losing the race for a seat earns no more time, so spare workers fall asleep. */
            spin_for_loop(sleep_at);
            continue;
        } else {
            pthread_cond_wait(&pool.loop_posted, &pool.lock);
        }
        sleep_at = tow_clock_now() + SPIN_NS;
    }
    unlock_pool();
    return NULL;
}

/* The caller's side. */

static bool is_interrupted(tow_caller *caller) {
    if (!caller->interrupted) return false;
    const int64_t now = tow_clock_now();
    if (!caller->next_poll_ns) caller->next_poll_ns = now + POLL_NS;
    if (now < caller->next_poll_ns) return false;

    const bool interrupted = caller->interrupted(caller->context);
    /* The callback may be slow, and its time does not count as work. */
    caller->next_poll_ns = tow_clock_now() + POLL_NS;
    return interrupted;
}

static void post(loop *self) {
    lock_pool();
    while (!pool.stopping && pool.worker_count < self->seats - 1 &&
           tow_thread_start(&pool.workers[pool.worker_count], "towpath-worker", work, NULL))
        pool.worker_count++;

    /* Loops further up the queue have the first claim on the workers that are awake. */
    int64_t awake = pool.spinning;
    loop *_Atomic *link = &pool.queue;
    for (; *link; link = &(*link)->next_in_queue) awake -= (*link)->seats - (*link)->seats_taken;
    const int64_t wanted = self->seats - 1 - tow_max(awake, 0);
    const bool wake_all = wanted >= pool.worker_count - pool.spinning;
    *link = self;
    unlock_pool();

    if (wake_all)
        pthread_cond_broadcast(&pool.loop_posted);
    else
        for (int64_t i = 0; i < wanted; i++) pthread_cond_signal(&pool.loop_posted);
}

/* Returns when no worker is inside the loop, or sooner, so that the caller can poll. */
static void wait_for_helpers(const loop *self) {
    const int64_t start = tow_clock_now();
    for (int turns = 0; tow_clock_now() < start + SPIN_NS; tow_spin(&turns))
        if (!self->helpers) return;
    lock_pool();
    if (self->helpers) tow_condition_wait_until(&pool.helpers_left, &pool.lock, start + POLL_NS);
    unlock_pool();
}

static tow_status run_together(tow_caller *caller, loop *self) {
    post(self);
    bool interrupted = is_interrupted(caller);
    while (!interrupted && run_next_piece(self, 0)) interrupted = is_interrupted(caller);
    cancel_unclaimed(self);

    lock_pool();
    dequeue(self);
    unlock_pool();
    while (self->helpers) {
        wait_for_helpers(self);
        interrupted = interrupted || is_interrupted(caller);
    }
    return interrupted ? TOW_INTERRUPTED : self->failure;
}

static tow_status run_alone(tow_caller *caller, const loop *self) {
    for (int64_t index = 0; index < self->pieces; index++) {
        if (is_interrupted(caller)) return TOW_INTERRUPTED;
        TOW_TRY(run_piece(self, index, 0));
    }
    return TOW_OK;
}

tow_status tow_parallel_for(tow_caller *caller, int64_t count, int64_t step, tow_piece_fn *run,
                            void *job) {
    const int64_t pieces = tow_divide_up(count, step);
    loop self = {
        .run = run,
        .job = job,
        .pace = caller->pace,
        .count = count,
        .step = step,
        .pieces = pieces,
        .seats = (int)tow_min(tow_min(caller->threads, TOW_THREADS_MAX), pieces),
        .seats_taken = 1,
    };
    return self.seats > 1 ? run_together(caller, &self) : run_alone(caller, &self);
}

/* Forks. With the workers joined, every unfinished piece of a loop is its caller's to run, in
 * whichever process that caller exists. */

/* Two threads may fork at once, and the pool's lock is dropped while one of them joins. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

static void stop_before_fork(void) {
    pthread_mutex_lock(&fork_lock);
    lock_pool();
    pool.stopping = true;
    pthread_cond_broadcast(&pool.loop_posted);
    unlock_pool();
    for (int i = 0; i < pool.worker_count; i++) pthread_join(pool.workers[i], NULL);
    lock_pool();
    pool.worker_count = 0;
}

static void resume_after_fork(void) {
    pool.stopping = false;
    unlock_pool();
    pthread_mutex_unlock(&fork_lock);
}

static void init_conditions(void) {
    tow_condition_init(&pool.loop_posted);
    tow_condition_init(&pool.helpers_left);
}

static void resume_in_child(void) {
    pool.queue = NULL; /* Its loops may be on the stacks of threads that the child lacks. */
    init_conditions();
    resume_after_fork();
}

__attribute__((constructor(TOW_FORK_ORDER_WORKERS))) static void init_pool(void) {
    init_conditions();
    pthread_atfork(stop_before_fork, resume_after_fork, resume_in_child);
}
