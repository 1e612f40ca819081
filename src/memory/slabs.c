/* The map of taken slots lies outside the slab, so that freeing one reads nothing from disk. */
#include "memory/slabs.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "base/integer.h"

enum { NARROWEST = 640, WORDS = TOW_CHUNK / NARROWEST / 64 + 1 };

struct tow_slab {
    tow_slab *next, **link; /* In the list of open slabs. `link` is NULL outside it. */
    tow_slab_kind *kind;    /* NULL once it is retired. */
    char *start;
    int32_t width;
    int32_t used;
    int32_t first_word; /* None before it has a free slot. */
    uint64_t taken[WORDS];
};

static_assert(sizeof(tow_slab) < TOW_SLAB_LEAST, "the heap must not be asked for its own records");

/* Rounds up to five, six, seven or eight times a power of two. */
static int64_t width_for(int64_t size, int *rank) {
    const uint64_t last = (uint64_t)tow_max(size, TOW_SLAB_LEAST) - 1;
    const int shift = tow_bit_width(last) - 3;
    const int64_t multiple = (int64_t)(last >> shift) + 1;
    *rank = (shift - 7) * 4 + (int)multiple - 5;
    return multiple << shift;
}

static void enlist(tow_slab *slab) {
    slab->next = slab->kind->open;
    if (slab->next) slab->next->link = &slab->next;
    slab->link = &slab->kind->open;
    *slab->link = slab;
}

static void delist(tow_slab *slab) {
    if (!slab->link) return;
    *slab->link = slab->next;
    if (slab->next) slab->next->link = slab->link;
    slab->link = NULL;
}

/* A size that is seldom asked for must not hold a whole huge page, so its first slab has none. */
static int add_slab(tow_slab_kind *kind, tow_heap *heap, int64_t width, bool page_by_page,
                    int64_t *fresh) {
    tow_slab *const slab = calloc(1, sizeof *slab);
    if (!slab) return ENOMEM;
    int64_t chunk;
    const tow_heap_flags flags = page_by_page || !kind->count ? TOW_PAGE_BY_PAGE : 0;
    const int error = tow_heap_take(heap, 1, flags, &chunk, fresh);
    if (error) {
        free(slab);
        return error;
    }
    slab->kind = kind;
    kind->count++;
    slab->start = tow_heap_address(heap, chunk);
    slab->width = (int32_t)width;
    heap->chunks[chunk].slab = slab;
    enlist(slab);
    return 0;
}

static void retire(tow_slab *slab) {
    delist(slab);
    if (slab->kind) slab->kind->count--;
    slab->kind = NULL;
}

static void remove_slab(tow_slab *slab, tow_heap *heap) {
    retire(slab);
    tow_heap_give(heap, tow_heap_index(heap, slab->start), 1);
    free(slab);
}

int tow_slabs_allocate(tow_slabs *slabs, tow_heap *heap, int64_t size, bool page_by_page,
                       void **block, int64_t *fresh) {
    int rank;
    const int64_t width = width_for(size, &rank);
    tow_slab_kind *const kind = &slabs->kinds[page_by_page][rank];
    *fresh = 0;
    const int error = kind->open ? 0 : add_slab(kind, heap, width, page_by_page, fresh);
    if (error) return error;

    tow_slab *const slab = kind->open;
    while (slab->taken[slab->first_word] == UINT64_MAX) slab->first_word++;
    uint64_t *const word = &slab->taken[slab->first_word];
    const int bit = __builtin_ctzll(~*word);
    *word |= UINT64_C(1) << bit;
    *block = slab->start + ((int64_t)slab->first_word * 64 + bit) * width;
    if (++slab->used == TOW_CHUNK / width) delist(slab);
    return 0;
}

void tow_slabs_free(tow_heap *heap, void *block) {
    tow_slab *const slab = heap->chunks[tow_heap_index(heap, block)].slab;
    const int64_t slot = ((char *)block - slab->start) / slab->width;
    slab->taken[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    slab->first_word = (int32_t)tow_min(slab->first_word, slot / 64);
    slab->used--;
    if (slab->kind && !slab->link) enlist(slab);
    /* The only open slab stays, or a loop that takes and frees one slot would search the heap. */
    const bool is_only = slab->kind && slab->kind->open == slab && !slab->next;
    if (!slab->used && !is_only) remove_slab(slab, heap);
}

int64_t tow_slab_width(const tow_slab *slab) {
    return slab->width;
}

void tow_slabs_retire(tow_heap *heap) {
    for (int64_t i = 0; i < heap->count; i++) {
        tow_slab *const slab = heap->chunks[i].slab;
        if (!slab) continue;
        retire(slab);
        if (!slab->used) remove_slab(slab, heap);
    }
}
