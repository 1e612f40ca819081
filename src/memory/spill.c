#include "memory/spill.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/integer.h"
#include "memory/budget.h"
#include "memory/evictor.h"
#include "memory/slabs.h"
#include "os/pages.h"
#include "os/process.h"
#include "os/thread.h"

_Atomic uintptr_t tow_spill_base, tow_spill_span;

static tow_heap heap = {.lock = PTHREAD_MUTEX_INITIALIZER};
static tow_slabs slabs;
static tow_evictor evictor = {.heap = &heap};

static void lock_heap(void) {
    pthread_mutex_lock(&heap.lock);
}

static void unlock_heap(void) {
    pthread_mutex_unlock(&heap.lock);
}

static tow_heap_chunk *chunk_at(const void *address) {
    return &heap.chunks[tow_heap_index(&heap, address)];
}

static int move_to(const char *folder) {
    if (strlen(folder) >= sizeof heap.folder) return ENAMETOOLONG;
    tow_scratch trial;
    int error = tow_scratch_open(&trial, folder, NULL);
    if (error) return error;
    tow_scratch_close(&trial);
    if (strcmp(folder, heap.folder) == 0) return 0;
    tow_slabs_retire(&heap);
    error = tow_heap_retire(&heap);
    if (!error) snprintf(heap.folder, sizeof heap.folder, "%s", folder);
    return error;
}

int tow_spill_start(int64_t limit, const char *folder) {
    tow_evictor_lock(&evictor);
    int error = move_to(folder);
    if (!error) error = tow_heap_init(&heap);
    if (!error) error = tow_heap_open(&heap);
    if (!error) {
        tow_spill_base = (uintptr_t)heap.base;
        tow_spill_span = (uintptr_t)heap.capacity * TOW_CHUNK;
        tow_budget_set(limit);
        evictor.room = tow_budget_review();
    }
    tow_evictor_unlock(&evictor);
    return error;
}

void tow_spill_stop(void) {
    tow_evictor_lock(&evictor);
    tow_budget_set(TOW_NO_LIMIT);
    tow_slabs_retire(&heap);
    tow_heap_close_unused(&heap, true);
    tow_evictor_unlock(&evictor);
}

/* A caller may well crash on NULL, or report it without the cause. */
static void complain_once(int error) {
    static atomic_flag has_complained = ATOMIC_FLAG_INIT;
    if (error != ENOMEM && !atomic_flag_test_and_set(&has_complained))
        tow_process_complain("the spill file cannot grow", error);
}

void *tow_spill_allocate(int64_t size, int64_t alignment, tow_heap_flags flags) {
    const int saved = errno;
    if (size < 0 || size > (int64_t)tow_spill_span || alignment > TOW_CHUNK) {
        errno = ENOMEM;
        return NULL;
    }
    const int64_t padded = tow_divide_up(tow_max(size, 1), alignment) * alignment;
    const bool is_small = padded <= TOW_SLAB_MOST;
    void *block = NULL;
    int64_t first = 0, fresh = 0;
    lock_heap();
    const int error =
        is_small
            ? tow_slabs_allocate(&slabs, &heap, padded, flags & TOW_PAGE_BY_PAGE, &block, &fresh)
            : tow_heap_take(&heap, tow_divide_up(padded, TOW_CHUNK), flags, &first, &fresh);
    const bool is_watched = evictor.is_running;
    unlock_heap();
    if (error) {
        complain_once(error);
        errno = ENOMEM;
        return NULL;
    }
    if (!is_small) block = tow_heap_address(&heap, first);
    if (fresh || !is_watched) tow_evictor_expect(&evictor, fresh * TOW_CHUNK);
    tow_evictor_pace(&evictor);
    if (is_small && flags & TOW_ZEROED) memset(block, 0, (size_t)size);
    errno = saved;
    return block;
}

int64_t tow_spill_size(const void *block) {
    lock_heap();
    const tow_heap_chunk *const chunk = chunk_at(block);
    const int64_t size = chunk->slab ? tow_slab_width(chunk->slab) : chunk->run * TOW_CHUNK;
    unlock_heap();
    return size;
}

bool tow_spill_resize(void *block, int64_t size) {
    const int64_t count = tow_divide_up(tow_max(size, 1), TOW_CHUNK);
    int64_t added = 0;
    bool is_done = true;
    lock_heap();
    tow_heap_chunk *const chunk = chunk_at(block);
    if (chunk->slab) {
        is_done = size <= tow_slab_width(chunk->slab) && size >= tow_slab_width(chunk->slab) / 4;
    } else if (count > chunk->run) {
        added = count - chunk->run;
        is_done = tow_heap_extend(&heap, chunk - heap.chunks, added);
    } else {
        tow_heap_give(&heap, chunk - heap.chunks + count, chunk->run - count);
        chunk->run = count;
        is_done = size >= TOW_CHUNK / 4;
    }
    unlock_heap();
    if (is_done && added) tow_evictor_expect(&evictor, added * TOW_CHUNK);
    return is_done;
}

void tow_spill_free(void *block) {
    const int saved = errno;
    lock_heap();
    const tow_heap_chunk *const chunk = chunk_at(block);
    if (chunk->slab)
        tow_slabs_free(&heap, block);
    else
        tow_heap_give(&heap, chunk - heap.chunks, chunk->run);
    unlock_heap();
    errno = saved;
}

/* Parts of blocks. */

typedef struct range {
    char *start;
    int64_t size;
} range;

static range widen(const void *start, int64_t size, int64_t unit) {
    const int64_t offset = (const char *)start - heap.base, first = offset / unit * unit;
    return (range){heap.base + first,
                   tow_divide_up(offset + tow_max(size, 1), unit) * unit - first};
}

bool tow_spill_holds(const void *start, int64_t size) {
    if (!tow_spill_owns(start) || size <= 0 || size > (int64_t)tow_spill_span) return false;
    const int64_t last = tow_heap_index(&heap, (const char *)start + size - 1);
    lock_heap();
    bool is_live = last < heap.count;
    for (int64_t i = tow_heap_index(&heap, start); is_live && i <= last; i++)
        is_live = heap.chunks[i].use == TOW_LIVE;
    unlock_heap();
    return is_live;
}

static bool is_out(range pages) {
    int64_t cached = 0;
    for (char *at = pages.start, *const end = at + pages.size; at < end;) {
        const tow_heap_file *const file = chunk_at(at)->file;
        if (!file) return false;
        const int64_t part = tow_min(end - at, TOW_CHUNK - (at - heap.base) % TOW_CHUNK);
        cached += tow_scratch_cached(&file->scratch, at, part);
        at += part;
    }
    return cached < pages.size / 2 && !tow_pages_any_mapped(pages.start, pages.size);
}

static bool is_pinned(range chunks) {
    for (int64_t at = 0; at < chunks.size; at += TOW_CHUNK)
        if (chunk_at(chunks.start + at)->pins) return true;
    return false;
}

bool tow_spill_evict(const void *start, int64_t size) {
    const range pages = widen(start, size, tow_pages_size());
    /* The system drops a huge page whole, or not at all. */
    const range chunks = widen(start, size, TOW_CHUNK);
    tow_evictor_lock(&evictor);
    const bool may_widen = !is_pinned(chunks);
    if (!may_widen || chunk_at(start)->is_page_by_page)
        tow_evictor_evict(&evictor, pages.start, pages.size);
    if (may_widen && (!chunk_at(start)->is_page_by_page || !is_out(pages)))
        tow_evictor_evict(&evictor, chunks.start, chunks.size);
    const bool is_done = is_out(pages);
    tow_evictor_unlock(&evictor);
    return is_done;
}

bool tow_spill_is_out(const void *start, int64_t size) {
    lock_heap();
    const bool answer = is_out(widen(start, size, tow_pages_size()));
    unlock_heap();
    return answer;
}

static void add_pins(const void *start, int64_t size, int32_t pins) {
    const range chunks = widen(start, size, TOW_CHUNK);
    lock_heap();
    for (int64_t at = 0; at < chunks.size; at += TOW_CHUNK)
        chunk_at(chunks.start + at)->pins += pins;
    unlock_heap();
}

void tow_spill_pin(const void *start, int64_t size) {
    add_pins(start, size, 1);
    const range pages = widen(start, size, tow_pages_size());
    tow_pages_touch(pages.start, pages.size);
}

void tow_spill_unpin(const void *start, int64_t size) {
    add_pins(start, size, -1);
}

void tow_spill_pace(void) {
    tow_evictor_pace(&evictor);
}

void tow_spill_on_thrashing(void (*report)(void)) {
    evictor.on_thrashing = report;
}

tow_spill_usage tow_spill_measure(void) {
    tow_spill_usage usage = {0};
    tow_evictor_lock(&evictor);
    tow_evictor_count(&evictor, 0, heap.count);
    for (int64_t i = 0; i < heap.count; i++) {
        const tow_heap_chunk *const chunk = &heap.chunks[i];
        usage.cached_bytes += chunk->cached;
        if (chunk->use != TOW_LIVE) continue;
        /* A frozen chunk may also hold private copies of its pages. */
        const int64_t present = chunk->is_frozen
                                    ? tow_scratch_present(tow_heap_address(&heap, i), TOW_CHUNK)
                                    : chunk->cached;
        usage.spilled_bytes += tow_max(chunk->filled - present, 0);
        usage.file_bytes += TOW_CHUNK;
    }
    tow_evictor_unlock(&evictor);
    return usage;
}

/* Forks. `subprocess` and `system` use vfork, which runs none of this. */

static int fork_error;

static void freeze_before_fork(void) {
    tow_evictor_lock(&evictor);
    tow_slabs_retire(&heap);
    fork_error = tow_heap_freeze(&heap);
}

static void resume_in_parent(void) {
    tow_evictor_unlock(&evictor);
}

static void resume_in_child(void) {
    if (fork_error)
        tow_process_fail(
            "a forked child exits, since it cannot have its own view of spilled memory "
            "(raise RLIMIT_DATA, or start processes by \"spawn\")",
            fork_error);
    tow_evictor_unlock(&evictor);
    tow_evictor_reset(&evictor);
}

__attribute__((constructor(TOW_FORK_ORDER_SPILL))) static void init_spill(void) {
    tow_evictor_reset(&evictor);
    pthread_atfork(freeze_before_fork, resume_in_parent, resume_in_child);
}
