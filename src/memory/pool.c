/* A block spans whole units of address space, each the size of a huge page. A unit is live (in the
 * ledger), idle (in the ranges), or in the hands of the one thread that is moving it. One lock
 * guards both lists, and is never held while pages are mapped, cleared or unmapped.
 *
 * Idle memory is never left without a reaper: a thread that unmaps each range when its time is up,
 * and ends when it finds none. If there can be no reaper, freed blocks are unmapped at once. */
#include "memory/pool.h"

#include <string.h>

#include "base/integer.h"
#include "memory/budget.h"
#include "memory/ledger.h"
#include "memory/poison.h"
#include "memory/ranges.h"
#include "memory/spill.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/pages.h"
#include "os/roster.h"
#include "os/thread.h"

enum {
    UNIT = TOW_POOL_ALIGNMENT,
    IDLE_SHARE = 8,
    IDLE_NS = 2 * TOW_SECOND,
    /* A larger zeroed block may well stay sparse, and clearing it would make all of it resident. */
    CLEARED_MAX_BYTES = 32 << 20,
};

static struct {
    pthread_mutex_t lock;
    tow_ledger live;
    int64_t live_bytes; /* In whole units, as idle bytes are. */
    tow_ranges idle;
    pthread_t reaper;
    pthread_cond_t reaper_alarm;
    enum { REAPER_NONE, REAPER_RUNNING, REAPER_ENDED } reaper_state; /* Ended, but not joined. */
    bool forking;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_pool(void) {
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void) {
    pthread_mutex_unlock(&pool.lock);
}

/* An empty block takes a unit too, so that its address is its own. */
static int64_t span_of(int64_t size) {
    return tow_divide_up(tow_max(size, 1), UNIT) * UNIT;
}

static void unmap(char *start, int64_t size) {
    TOW_UNPOISON(start, size); /* Or the next mapping at this address would inherit the poison. */
    tow_pages_unmap(start, size);
}

/* Unmaps up to `bytes` of idle memory, oldest first. Needs the lock, and drops it meanwhile. */
static void evict(int64_t bytes) {
    while (bytes > 0 && pool.idle.count > 0) {
        tow_range *oldest = tow_ranges_oldest(&pool.idle);
        const int64_t size = tow_min(oldest->size, bytes);
        char *start = tow_ranges_take(&pool.idle, oldest, size);
        unlock_pool();
        unmap(start, size);
        lock_pool();
        bytes -= size;
    }
}

static void *reap(void *unused) {
    (void)unused;
    lock_pool();
    while (pool.idle.count > 0 && !pool.forking) {
        const tow_range *oldest = tow_ranges_oldest(&pool.idle);
        const int64_t deadline = oldest->idle_since + IDLE_NS;
        if (tow_clock_now() < deadline)
            tow_condition_wait_until(&pool.reaper_alarm, &pool.lock, deadline);
        else
            evict(oldest->size);
    }
    pool.reaper_state = REAPER_ENDED;
    unlock_pool();
    return NULL;
}

/* Needs the lock. */
static bool ensure_reaper(void) {
    if (pool.forking) return false;
    if (pool.reaper_state == REAPER_RUNNING) return true;
    if (pool.reaper_state == REAPER_ENDED) pthread_join(pool.reaper, NULL);
    const bool started = tow_thread_start(&pool.reaper, "towpath-reaper", reap, NULL);
    pool.reaper_state = started ? REAPER_RUNNING : REAPER_NONE;
    return started;
}

/* Takes back units that are in neither list. */
static void recycle(char *start, int64_t size) {
    const int64_t memory = tow_min(tow_machine_memory() / tow_roster_count(), tow_budget_limit());
    const int64_t bound = memory / IDLE_SHARE / UNIT * UNIT;
    const int64_t wanted = tow_min(size, bound);
    TOW_POISON(start, wanted);

    lock_pool();
    const bool kept = wanted > 0 && ensure_reaper() &&
                      tow_ranges_add(&pool.idle, (tow_range){start, wanted, tow_clock_now()});
    evict(pool.idle.bytes - bound);
    unlock_pool();

    if (kept)
        unmap(start + wanted, size - wanted);
    else
        unmap(start, size);
}

/* Idle units, or NULL after making room for as many fresh ones. */
static char *reuse_or_evict(int64_t span, bool may_reuse) {
    lock_pool();
    tow_range *fit = may_reuse ? tow_ranges_best_fit(&pool.idle, span) : NULL;
    char *block = fit ? tow_ranges_take(&pool.idle, fit, span) : NULL;
    if (!block) evict(span);
    unlock_pool();
    return block;
}

static bool record(const char *block, int64_t size) {
    lock_pool();
    const bool added = tow_ledger_add(&pool.live, block, size);
    if (added) pool.live_bytes += span_of(size);
    unlock_pool();
    return added;
}

/* Whole units take huge pages. A last, partial one does not, or one byte could cost all of it. */
static void advise(char *block, int64_t size) {
    const int64_t whole = size / UNIT * UNIT;
    tow_pages_prefer_huge(block, whole, true);
    tow_pages_prefer_huge(block + whole, span_of(size) - whole, false);
}

static void *try_allocate(int64_t size, bool zeroed) {
    const int64_t span = span_of(size);
    char *reused = reuse_or_evict(span, !zeroed || size <= CLEARED_MAX_BYTES);
    if (!reused && !tow_budget_grant(span))
        return tow_spill_allocate(span, UNIT, zeroed ? TOW_ZEROED : 0);
    char *block = reused ? reused : tow_pages_map(span, UNIT);
    if (!block) return NULL;
    if (!record(block, size)) {
        unmap(block, span);
        return NULL;
    }
    advise(block, size);
    if (reused) TOW_UNPOISON(block, size);
    TOW_POISON(block + size, span - size);
    if (reused && zeroed) memset(block, 0, (size_t)size);
    return block;
}

static void *allocate(int64_t size, bool zeroed) {
    if (size < 0 || size > INT64_MAX - UNIT) return NULL;
    void *block = try_allocate(size, zeroed);
    if (block) return block;
    tow_pool_trim();
    return try_allocate(size, zeroed);
}

void *tow_pool_allocate(int64_t size) {
    return allocate(size, false);
}

void *tow_pool_allocate_zeroed(int64_t size) {
    return allocate(size, true);
}

int64_t tow_pool_size(const void *block) {
    if (!tow_pool_may_own(block)) return -1;
    if (tow_spill_owns(block)) return tow_spill_size(block);
    lock_pool();
    const tow_ledger_entry *entry = tow_ledger_find(&pool.live, block);
    const int64_t size = entry ? entry->size : -1;
    unlock_pool();
    return size;
}

/* A small result may live long, and should not hold on to a whole huge page. */
static void discard_slack(char *block, int64_t size) {
    const int64_t page = tow_pages_size();
    const int64_t used = tow_divide_up(size, page) * page;
    advise(block, size);
    tow_pages_discard(block + used, UNIT - used);
}

void tow_pool_shrink(void *block, int64_t size) {
    if (tow_spill_owns(block)) {
        tow_spill_resize(block, size);
        return;
    }
    lock_pool();
    tow_ledger_entry *entry = tow_ledger_find(&pool.live, block);
    if (!entry || size < 0 || size >= entry->size) {
        unlock_pool();
        return;
    }
    const int64_t span = span_of(size);
    const int64_t spare = span_of(entry->size) - span;
    entry->size = size;
    pool.live_bytes -= spare;
    unlock_pool();

    char *start = block;
    TOW_POISON(start + size, span - size);
    if (size < TOW_POOL_MIN_BYTES) discard_slack(start, size);
    if (spare > 0) recycle(start + span, spare);
}

bool tow_pool_free(void *block) {
    if (!tow_pool_may_own(block)) return false;
    if (tow_spill_owns(block)) {
        tow_spill_free(block);
        return true;
    }
    lock_pool();
    tow_ledger_entry *entry = tow_ledger_find(&pool.live, block);
    if (!entry) {
        unlock_pool();
        return false;
    }
    const int64_t span = span_of(entry->size);
    tow_ledger_remove(&pool.live, entry);
    pool.live_bytes -= span;
    unlock_pool();

    recycle(block, span);
    return true;
}

void tow_pool_trim(void) {
    lock_pool();
    evict(pool.idle.bytes);
    pthread_cond_signal(&pool.reaper_alarm);
    unlock_pool();
}

tow_pool_usage tow_pool_measure(void) {
    lock_pool();
    const tow_pool_usage usage = {.live_bytes = pool.live_bytes, .idle_bytes = pool.idle.bytes};
    unlock_pool();
    return usage;
}

/* Forks. Idle pages would be shared with the child, and then cost more to reuse than fresh ones. */

/* Two threads may fork at once, and the pool's lock is dropped while one of them joins. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

static void stop_before_fork(void) {
    pthread_mutex_lock(&fork_lock);
    lock_pool();
    pool.forking = true;
    const bool had_reaper = pool.reaper_state != REAPER_NONE;
    unlock_pool();
    tow_pool_trim();
    if (had_reaper) pthread_join(pool.reaper, NULL);
    lock_pool();
    pool.reaper_state = REAPER_NONE;
}

static void resume_after_fork(void) {
    pool.forking = false;
    unlock_pool();
    pthread_mutex_unlock(&fork_lock);
}

__attribute__((constructor(TOW_FORK_ORDER_MEMORY))) static void init_pool(void) {
    tow_condition_init(&pool.reaper_alarm);
    pthread_atfork(stop_before_fork, resume_after_fork, resume_after_fork);
}
