/* System calls that may wait for the disk run outside the heap's lock. Their chunks may be freed
 * and taken again meanwhile, which does no harm: none of the calls changes what memory holds. */
#include "memory/evictor.h"

#include "base/integer.h"
#include "memory/budget.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/thread.h"

enum {
    BATCH = 8,        /* The most chunks that are cooled or dropped at once. */
    SURVEYED = 32,    /* The most that are counted at once. */
    SURVEY_SHARE = 8, /* Counting takes at most one part in this many of the time. */
    BUSY_NS = 4 * TOW_MILLISECOND,
    QUIET_NS = 32 * TOW_MILLISECOND,
    PATIENCE_NS = TOW_SECOND, /* The longest that anyone waits for room. */
    IDLE_NS = 2 * TOW_SECOND,
    FASTEST_BYTES_IN_NS = 4, /* At which pages are taken to come in. */
    THRASHING_RETURNS = 8,
};

static void lock_heap(tow_evictor *self) {
    pthread_mutex_lock(&self->heap->lock);
}

static void unlock_heap(tow_evictor *self) {
    pthread_mutex_unlock(&self->heap->lock);
}

void tow_evictor_reset(tow_evictor *self) {
    *self = (tow_evictor){.heap = self->heap,
                          .room = TOW_NO_LIMIT,
                          .overdue_at = INT64_MAX,
                          .epoch = 1,
                          .on_thrashing = self->on_thrashing};
    pthread_mutex_init(&self->turnstile, NULL);
    pthread_mutex_init(&self->files, NULL);
    tow_condition_init(&self->alarm);
    tow_condition_init(&self->progress);
}

void tow_evictor_lock(tow_evictor *self) {
    pthread_mutex_lock(&self->turnstile);
    pthread_mutex_lock(&self->files);
    pthread_mutex_unlock(&self->turnstile);
    lock_heap(self);
}

void tow_evictor_unlock(tow_evictor *self) {
    unlock_heap(self);
    pthread_mutex_unlock(&self->files);
}

/* Counting. */

static void record(tow_evictor *self, tow_heap_chunk *chunk, int64_t cached) {
    const int64_t gained = cached - chunk->cached;
    if (gained > 0 && chunk->use == TOW_LIVE) {
        if (chunk->cached < chunk->filled) {
            self->returned_bytes += gained;
            self->returned_chunks += chunk->returned_in != self->epoch;
            chunk->returned_in = self->epoch;
        }
        chunk->is_cooling = false;
        chunk->since = tow_clock_now();
        chunk->filled = (int32_t)tow_max(chunk->filled, cached);
    }
    chunk->cached = (int32_t)cached;
}

/* Halves a run of chunks until the system's count of its cached bytes equals the recorded one, or
 * is all or nothing. A gain that cancels a loss hides both, but only the system's own reclaiming
 * loses pages unseen. */
/* NOLINTNEXTLINE(misc-no-recursion): a run is at most SURVEYED long. */
static void count_run(tow_evictor *self, const tow_heap_file *file, int64_t first, int64_t end) {
    tow_heap *const heap = self->heap;
    const int64_t size = (end - first) * TOW_CHUNK;
    const int64_t cached = tow_scratch_cached(&file->scratch, tow_heap_address(heap, first), size);
    int64_t known = 0;
    for (int64_t i = first; i < end; i++) known += heap->chunks[i].cached;
    if (cached == known) return;
    if (cached == 0 || cached == size || size == TOW_CHUNK) {
        for (int64_t i = first; i < end; i++)
            record(self, &heap->chunks[i], cached / (end - first));
        return;
    }
    count_run(self, file, first, (first + end) / 2);
    count_run(self, file, (first + end) / 2, end);
}

void tow_evictor_count(tow_evictor *self, int64_t first, int64_t end) {
    const tow_heap_chunk *const chunks = self->heap->chunks;
    for (int64_t start = first, stop = first + 1; start < end; start = stop++) {
        const tow_heap_file *const file = chunks[start].file;
        if (!file) continue;
        while (stop < tow_min(end, start + SURVEYED) && chunks[stop].file == file) stop++;
        count_run(self, file, start, stop);
        unlock_heap(self);
        lock_heap(self);
    }
}

static void add_up(tow_evictor *self) {
    self->cached = self->cooling = 0;
    for (int64_t i = 0; i < self->heap->count; i++) {
        const tow_heap_chunk *const chunk = &self->heap->chunks[i];
        self->cached += chunk->cached;
        self->cooling += chunk->is_cooling ? chunk->cached : 0;
    }
}

/* Evicting. */

typedef struct span {
    const tow_heap_file *file;
    char *start;
    int64_t size;
    bool is_frozen;
} span;

static span span_of(const tow_heap *heap, char *start, int64_t size) {
    const tow_heap_chunk *const chunk = &heap->chunks[tow_heap_index(heap, start)];
    return (span){chunk->file, start, size, chunk->is_frozen};
}

static bool is_backed_alike(const tow_heap_chunk *a, const tow_heap_chunk *b) {
    return a->file == b->file && a->is_frozen == b->is_frozen;
}

static void cool(tow_evictor *self, span pages) {
    unlock_heap(self);
    tow_scratch_cool(&pages.file->scratch, pages.start, pages.size, pages.is_frozen);
    lock_heap(self);
}

static void drop(tow_evictor *self, span pages) {
    unlock_heap(self);
    const int error = tow_scratch_drop(&pages.file->scratch, pages.start, pages.size);
    if (error) tow_process_fail("stopping, since the spill file could not be written", error);
    lock_heap(self);
    tow_evictor_count(self, tow_heap_index(self->heap, pages.start),
                      tow_heap_index(self->heap, pages.start + pages.size - 1) + 1);
}

void tow_evictor_evict(tow_evictor *self, char *start, int64_t size) {
    const tow_heap *const heap = self->heap;
    const int64_t last = tow_heap_index(heap, start + size - 1);
    tow_evictor_count(self, tow_heap_index(heap, start), last + 1);
    for (char *at = start, *stop = start; at < start + size; at = stop) {
        int64_t end = tow_heap_index(heap, at) + 1;
        while (end <= last && is_backed_alike(&heap->chunks[end - 1], &heap->chunks[end])) end++;
        stop = end > last ? start + size : tow_heap_address(heap, end);
        const span pages = span_of(heap, at, stop - at);
        if (!pages.file) continue;
        cool(self, pages);
        drop(self, pages);
    }
}

static bool is_candidate(const tow_heap_chunk *chunk, bool is_cooling) {
    return chunk->use == TOW_LIVE && chunk->cached && !chunk->pins &&
           chunk->is_cooling == is_cooling;
}

/* The oldest chunk that is cooling, or that is not, with those after it that are nearly as old. */
static int64_t find_oldest(const tow_evictor *self, bool is_cooling, int64_t *first) {
    const tow_heap_chunk *const chunks = self->heap->chunks, *oldest = NULL;
    for (int64_t i = 0; i < self->heap->count; i++)
        if (is_candidate(&chunks[i], is_cooling) && (!oldest || chunks[i].since < oldest->since))
            oldest = &chunks[i];
    if (!oldest) return 0;
    *first = oldest - chunks;
    const int64_t latest = oldest->since + (tow_clock_now() - oldest->since) / 4;
    const int64_t most =
        tow_min(tow_min(BATCH, self->room / 16 / TOW_CHUNK), self->heap->count - *first);
    int64_t count = 1;
    while (count < most && is_candidate(&oldest[count], is_cooling) &&
           oldest[count].since <= latest && is_backed_alike(oldest, &oldest[count]))
        count++;
    return count;
}

static void mark(tow_evictor *self, int64_t first, int64_t count, bool is_cooling) {
    const int64_t now = tow_clock_now();
    for (tow_heap_chunk *chunk = self->heap->chunks + first; count-- > 0; chunk++) {
        if (chunk->use != TOW_LIVE) continue;
        chunk->is_cooling = is_cooling;
        chunk->since = now;
    }
}

/* Takes the oldest chunks one stage on. False if there are none. */
static bool advance(tow_evictor *self, bool from_cooling) {
    int64_t first;
    const int64_t count = find_oldest(self, from_cooling, &first);
    if (!count) return false;
    const span pages = span_of(self->heap, tow_heap_address(self->heap, first), count * TOW_CHUNK);
    mark(self, first, count, !from_cooling);
    /* Far over the budget, not even a page that is in use may stay. */
    if (!from_cooling || self->cached - self->room > self->room / 4) cool(self, pages);
    if (from_cooling) drop(self, pages);
    return true;
}

/* Cooling runs a quarter of the room ahead of dropping, which keeps the disk busy and gives pages
 * time to be touched. False if there was nothing to do. */
static bool step(tow_evictor *self) {
    add_up(self);
    const int64_t allowed = self->room - self->wanted;
    if (self->cached <= allowed) self->wanted = 0;
    const int64_t surplus = self->cached - self->cooling - (allowed - self->room / 4);
    bool worked = false;
    if (surplus > 0)
        worked =
            tow_heap_purge(self->heap, INT64_MAX, tow_min(surplus, (int64_t)BATCH * TOW_CHUNK)) > 0;
    if (surplus > 0 && !worked) worked = advance(self, false);
    const bool is_cool_enough = surplus <= 0 || !worked || self->cooling >= self->room / 8;
    if (self->cached > allowed && is_cool_enough) worked |= advance(self, true);

    self->is_stuck = !worked && self->cached > allowed;
    if (self->is_stuck) self->wanted = 0;
    return worked;
}

/* Lets others run for as long as they would need to fill the spare room and an eighth more. */
static void release_waiters(tow_evictor *self, int64_t asleep_until) {
    const bool is_behind = !self->is_stuck && self->cached - self->room > self->room / 16;
    const int64_t spare = tow_max(self->room / 8 - tow_max(self->cached - self->room, 0), 0) +
                          tow_max(self->room / 2 - self->cached / 2, 0);
    const int64_t from = tow_max(tow_clock_now(), asleep_until);
    self->overdue_at = is_behind ? 0 : from + BUSY_NS + spare / FASTEST_BYTES_IN_NS;
    pthread_cond_broadcast(&self->progress);
}

static void report_thrashing(tow_evictor *self) {
    if (self->returned_bytes / 2 < self->room ||
        self->returned_bytes / THRASHING_RETURNS < self->returned_chunks * TOW_CHUNK)
        return;
    void (*const report)(void) = atomic_exchange(&self->on_thrashing, NULL);
    if (!report) return;
    tow_evictor_unlock(self);
    report();
    tow_evictor_lock(self);
}

/* Returns when to survey again. */
static int64_t survey(tow_evictor *self) {
    const int64_t start = tow_clock_now(), used_before = tow_clock_used();
    self->room = tow_budget_review();
    tow_evictor_count(self, 0, self->heap->count);
    const int64_t took = tow_clock_used() - used_before;
    tow_heap_purge(self->heap, start - IDLE_NS, INT64_MAX);
    report_thrashing(self);
    const bool may_overflow = self->heap->count * TOW_CHUNK > self->room / 2;
    return start + tow_max(may_overflow ? BUSY_NS : QUIET_NS, took * SURVEY_SHARE);
}

static void *run(void *context) {
    tow_evictor *const self = context;
    int64_t next_survey = 0;
    tow_evictor_lock(self);
    while (tow_heap_close_unused(self->heap, tow_budget_limit() == TOW_NO_LIMIT)) {
        if (tow_clock_now() >= next_survey) next_survey = survey(self);
        const bool worked = step(self);
        release_waiters(self, worked ? 0 : next_survey);
        pthread_mutex_unlock(&self->files);
        if (!worked) tow_condition_wait_until(&self->alarm, &self->heap->lock, next_survey);
        unlock_heap(self);
        tow_evictor_lock(self);
    }
    self->is_running = false;
    self->overdue_at = INT64_MAX;
    self->wanted = 0;
    tow_evictor_unlock(self);
    return NULL;
}

/* The side of those who use memory. */

/* Starting a thread allocates, so that happens outside the lock. */
static void ensure_running(tow_evictor *self) {
    if (self->is_running) return;
    self->is_running = true;
    unlock_heap(self);
    pthread_t thread;
    const bool started = tow_thread_start(&thread, "towpath-evictor", run, self);
    if (started) pthread_detach(thread);
    lock_heap(self);
    if (!started) self->is_running = false;
}

static bool is_overdue(const tow_evictor *self) {
    return tow_clock_now() >= self->overdue_at;
}

static void wait_for_room(tow_evictor *self) {
    const int64_t deadline = tow_clock_now() + PATIENCE_NS;
    pthread_cond_signal(&self->alarm);
    while ((self->wanted || is_overdue(self)) && tow_clock_now() < deadline)
        tow_condition_wait_until(&self->progress, &self->heap->lock, deadline);
}

void tow_evictor_expect(tow_evictor *self, int64_t fresh) {
    lock_heap(self);
    if (fresh > TOW_CHUNK) {
        self->epoch++;
        self->returned_chunks = self->returned_bytes = 0;
    }
    ensure_running(self);
    const int64_t wanted = tow_min(fresh, self->room / 2);
    if (self->is_running && !self->is_stuck && self->cached > self->room - wanted) {
        self->wanted = tow_max(self->wanted, wanted);
        wait_for_room(self);
    }
    unlock_heap(self);
}

void tow_evictor_pace(tow_evictor *self) {
    if (!is_overdue(self)) return;
    lock_heap(self);
    wait_for_room(self);
    unlock_heap(self);
}
