/* The table is searched from end to end: it has an entry for every two megabytes, so that costs
 * little beside the use of the chunks that it finds. */
#include "memory/heap.h"

#include <errno.h>
#include <string.h>

#include "base/integer.h"
#include "os/clock.h"
#include "os/pages.h"
#include "os/process.h"

#define MOST_BYTES ((int64_t)4 << 40)

static int64_t table_bytes(int64_t count) {
    const int64_t page = tow_pages_size();
    return tow_divide_up(count * (int64_t)sizeof(tow_heap_chunk), page) * page;
}

int tow_heap_init(tow_heap *heap) {
    int64_t count = tow_min(MOST_BYTES, tow_process_address_limit() / 2) / TOW_CHUNK;
    for (; !heap->base && count > 0; count /= 2) {
        heap->base = tow_pages_reserve(count * TOW_CHUNK + table_bytes(count), TOW_CHUNK);
        if (!heap->base) continue;
        heap->capacity = count;
        heap->chunks = (tow_heap_chunk *)(void *)tow_heap_address(heap, count);
    }
    return heap->base ? 0 : ENOMEM;
}

/* Chunks that it still backs stay valid, and are no longer counted or evicted. */
static void close_file(tow_heap *heap, tow_heap_file *file) {
    for (int64_t i = 0; i < heap->count; i++) {
        if (heap->chunks[i].file != file) continue;
        heap->chunks[i].file = NULL;
        heap->chunks[i].cached = heap->chunks[i].filled = 0;
    }
    tow_scratch_close(&file->scratch);
    *file = (tow_heap_file){0};
}

static tow_heap_file *least_used_file(tow_heap *heap) {
    tow_heap_file *least = heap->files;
    for (tow_heap_file *file = heap->files; file < heap->files + TOW_HEAP_FILES; file++) {
        if (!file->is_open) return file;
        if (file->live < least->live) least = file;
    }
    return least;
}

int tow_heap_open(tow_heap *heap) {
    if (heap->current) return 0;
    tow_heap_file *const file = least_used_file(heap); /* Freezing leaves one closed. */
    const int error = tow_scratch_open(&file->scratch, heap->folder, heap->base);
    if (error) return error;
    file->is_open = true;
    heap->current = file;
    return 0;
}

static void make_holes(tow_heap *heap, int64_t first, int64_t count) {
    tow_heap_file *const file = heap->current;
    if (!tow_scratch_discard(&file->scratch, tow_heap_address(heap, first), count * TOW_CHUNK))
        file->is_stale = true;
    for (int64_t i = first; i < first + count; i++)
        heap->chunks[i] = (tow_heap_chunk){.file = heap->chunks[i].file};
}

/* The start of the free run with the most idle chunks, and the lowest of those. It may go on past
 * the last chunk that has been used. */
static int64_t find_run(const tow_heap *heap, int64_t count, int64_t *most_idle) {
    int64_t best = -1, start = 0, idle = 0;
    *most_idle = -1;
    for (int64_t end = 0; end < heap->count && *most_idle < count; end++) {
        const tow_chunk_use use = heap->chunks[end].use;
        idle += use == TOW_IDLE;
        if (use == TOW_LIVE) {
            start = end + 1;
            idle = 0;
        }
        if (end + 1 - start > count) idle -= heap->chunks[start++].use == TOW_IDLE;
        if (end + 1 - start == count && idle > *most_idle) {
            best = start;
            *most_idle = idle;
        }
    }
    if (idle <= *most_idle) return best;
    *most_idle = idle;
    return start;
}

static int claim(tow_heap *heap, int64_t first, int64_t count, tow_heap_flags flags,
                 bool is_mapped) {
    const int64_t end = first + count;
    if (end > heap->capacity) return ENOMEM;
    if (end > heap->count && !tow_pages_commit(heap->chunks, table_bytes(end))) return ENOMEM;
    heap->count = tow_max(heap->count, end);

    char *const start = tow_heap_address(heap, first);
    if (flags) make_holes(heap, first, count);
    if (flags || !is_mapped) {
        const int error = tow_scratch_map(&heap->current->scratch, start, count * TOW_CHUNK,
                                          flags & TOW_PAGE_BY_PAGE);
        if (error) {
            make_holes(heap, first, count);
            return error;
        }
    }
    if (flags & TOW_ZEROED && heap->current->is_stale) memset(start, 0, (size_t)count * TOW_CHUNK);

    const int64_t now = tow_clock_now();
    for (tow_heap_chunk *chunk = heap->chunks + first; chunk < heap->chunks + end; chunk++)
        *chunk = (tow_heap_chunk){.use = TOW_LIVE,
                                  .is_page_by_page = flags & TOW_PAGE_BY_PAGE,
                                  .file = heap->current,
                                  .since = now,
                                  .cached = chunk->cached,
                                  .filled = chunk->cached};
    heap->current->live += count;
    return 0;
}

int tow_heap_take(tow_heap *heap, int64_t count, tow_heap_flags flags, int64_t *first,
                  int64_t *fresh) {
    if (count > heap->capacity) return ENOMEM;
    int error = tow_heap_open(heap);
    if (error) return error;
    int64_t idle;
    *first = find_run(heap, count, &idle);
    error = claim(heap, *first, count, flags, idle == count);
    if (error) {
        tow_heap_purge(heap, INT64_MAX, INT64_MAX);
        *first = find_run(heap, count, &idle);
        error = claim(heap, *first, count, flags, false);
    }
    if (!error) heap->chunks[*first].run = count;
    *fresh = flags ? count : count - idle;
    return error;
}

bool tow_heap_extend(tow_heap *heap, int64_t first, int64_t count) {
    const int64_t end = first + heap->chunks[first].run;
    for (int64_t i = end; i < tow_min(end + count, heap->count); i++)
        if (heap->chunks[i].use == TOW_LIVE) return false;
    if (tow_heap_open(heap) || claim(heap, end, count, 0, false)) return false;
    heap->chunks[first].run += count;
    return true;
}

/* Lets go of a retired file's pages, and with the last of them of the file. */
static void unmap(tow_heap *heap, int64_t first, int64_t count) {
    tow_pages_decommit(tow_heap_address(heap, first), count * TOW_CHUNK);
    for (int64_t i = first; i < first + count; i++) heap->chunks[i] = (tow_heap_chunk){0};
}

typedef enum fate { KEEP, MAKE_HOLE, UNMAP } fate;

/* A write to a page that is only on disk would first read it. */
static fate fate_of(const tow_heap *heap, const tow_heap_chunk *chunk) {
    if (!chunk->file || chunk->file != heap->current) return UNMAP;
    return chunk->cached < chunk->filled || chunk->is_page_by_page ? MAKE_HOLE : KEEP;
}

void tow_heap_give(tow_heap *heap, int64_t first, int64_t count) {
    const int64_t now = tow_clock_now();
    for (int64_t start = first, end = first; start < first + count; start = end) {
        const fate kind = fate_of(heap, &heap->chunks[start]);
        for (; end < first + count && fate_of(heap, &heap->chunks[end]) == kind; end++) {
            tow_heap_chunk *const chunk = &heap->chunks[end];
            if (chunk->file) chunk->file->live--;
            *chunk = (tow_heap_chunk){
                .use = TOW_IDLE, .file = chunk->file, .since = now, .cached = chunk->cached};
        }
        if (kind == MAKE_HOLE) make_holes(heap, start, end - start);
        if (kind == UNMAP) unmap(heap, start, end - start);
    }
}

/* Reading ahead brings even a hole into memory. */
static bool is_to_purge(const tow_heap_chunk *chunk, int64_t time) {
    return chunk->use == TOW_IDLE ? chunk->since < time : chunk->use == TOW_VACANT && chunk->cached;
}

int64_t tow_heap_purge(tow_heap *heap, int64_t time, int64_t bytes) {
    int64_t made = 0;
    for (int64_t end = heap->count; end > 0 && made < bytes; end--) {
        int64_t start = end;
        while (start > 0 && made < bytes && is_to_purge(&heap->chunks[start - 1], time))
            made += heap->chunks[--start].cached;
        if (start == end) continue;
        make_holes(heap, start, end - start);
        end = start + 1;
    }
    return made;
}

static bool is_shared(const tow_heap_chunk *chunk) {
    return chunk->use == TOW_LIVE && !chunk->is_frozen;
}

static void retire_current(tow_heap *heap) {
    tow_heap_purge(heap, INT64_MAX, INT64_MAX);
    heap->current = NULL;
    for (int64_t start = 0, end = 0; start < heap->count; start = ++end) {
        while (end < heap->count && heap->chunks[end].use == TOW_VACANT) end++;
        if (end > start) unmap(heap, start, end - start);
    }
}

static int make_private(tow_heap *heap) {
    for (int64_t start = 0, end = 1; start < heap->count; start = end++) {
        const tow_heap_chunk *const first = &heap->chunks[start];
        if (!is_shared(first)) continue;
        if (!first->file) return EBADF;
        while (end < heap->count && is_shared(&heap->chunks[end]) &&
               heap->chunks[end].file == first->file)
            end++;
        const int error = tow_scratch_make_private(
            &first->file->scratch, tow_heap_address(heap, start), (end - start) * TOW_CHUNK);
        if (error) return error;
        for (int64_t i = start; i < end; i++) heap->chunks[i].is_frozen = true;
    }
    return 0;
}

int tow_heap_freeze(tow_heap *heap) {
    /* Linux lets a mapping turn private past RLIMIT_DATA, and then refuses every new one. */
    int64_t shared = 0;
    for (int64_t i = 0; i < heap->count; i++) shared += is_shared(&heap->chunks[i]) ? TOW_CHUNK : 0;
    if (shared && shared + tow_process_measure().mapped > tow_process_data_limit() / 8 * 7)
        return ENOMEM;

    if (heap->current) retire_current(heap);
    const int error = make_private(heap);
    tow_heap_close_unused(heap, false);
    tow_heap_file *const least = least_used_file(heap);
    if (least->is_open) close_file(heap, least);
    return error;
}

int tow_heap_retire(tow_heap *heap) {
    if (least_used_file(heap)->is_open) return tow_heap_freeze(heap);
    if (heap->current) retire_current(heap);
    tow_heap_close_unused(heap, false);
    return 0;
}

bool tow_heap_close_unused(tow_heap *heap, bool even_current) {
    if (even_current && heap->current && !heap->current->live) retire_current(heap);
    bool any_open = false;
    for (tow_heap_file *file = heap->files; file < heap->files + TOW_HEAP_FILES; file++) {
        if (file->is_open && !file->live && file != heap->current) close_file(heap, file);
        any_open |= file->is_open;
    }
    return any_open;
}
