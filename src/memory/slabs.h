/* Small blocks of the heap. A slab is one chunk, cut into slots of one size. There are four sizes
 * to each doubling. Every function needs the heap's lock. */
#ifndef TOW_MEMORY_SLABS_H
#define TOW_MEMORY_SLABS_H

#include "memory/heap.h"

enum {
    TOW_SLAB_LEAST = 513, /* What describes a slab is smaller, and so comes from libc. */
    TOW_SLAB_MOST = TOW_CHUNK / 2,
    TOW_SLAB_SIZES = 44,
};

typedef struct tow_slab tow_slab;

typedef struct tow_slab_kind {
    tow_slab *open; /* Those with a free slot. */
    int64_t count;  /* Full or not. */
} tow_slab_kind;

/* By whether they must go page by page, and by size. Starts zeroed. */
typedef struct tow_slabs {
    tow_slab_kind kinds[2][TOW_SLAB_SIZES];
} tow_slabs;

/* A slot is aligned to every power of two that divides `size`. `fresh` is as tow_heap_take's. */
int tow_slabs_allocate(tow_slabs *slabs, tow_heap *heap, int64_t size, bool page_by_page,
                       void **block, int64_t *fresh);

void tow_slabs_free(tow_heap *heap, void *block);

int64_t tow_slab_width(const tow_slab *slab);

/* No slab that exists now hands out another slot. The empty ones go back to the heap. */
void tow_slabs_retire(tow_heap *heap);

#endif
