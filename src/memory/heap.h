/* Addresses that spill files back, handed out in runs of chunks.
 *
 * All of them are reserved once, so a block never moves and is known by its address. What describes
 * a chunk lies in ordinary memory, so taking or freeing one reads nothing from disk.
 *
 * New chunks come from the current file. Freezing maps every live chunk privately and retires that
 * file, which from then on nobody writes: so two processes can share it. Every function needs the
 * heap's lock. One that returns an int gives 0 or an error of `os/scratch.h`. */
#ifndef TOW_MEMORY_HEAP_H
#define TOW_MEMORY_HEAP_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/scratch.h"

enum { TOW_CHUNK = 2 << 20, TOW_HEAP_FILES = 6 };

typedef enum tow_chunk_use {
    TOW_VACANT, /* Free, and a hole in the file. */
    TOW_IDLE,   /* Free, and still in memory, where it is quicker to use again. */
    TOW_LIVE,
} tow_chunk_use;

typedef struct tow_heap_file {
    tow_scratch scratch;
    bool is_open;
    bool is_stale; /* It has failed to make a hole, so a vacant chunk may hold anything. */
    int64_t live;  /* In chunks. */
} tow_heap_file;

typedef struct tow_heap_chunk {
    tow_chunk_use use;
    bool is_frozen;
    bool is_page_by_page;
    tow_heap_file *file;   /* NULL if it was never mapped, or its file has been given up. */
    struct tow_slab *slab; /* If it is cut into small blocks. */
    int64_t run;           /* In a block's first chunk, how many it has. */
    int64_t since;         /* When it was last freed, taken, cooled or seen in use. */

    /* The evictor's. */
    bool is_cooling;
    int32_t pins;
    int32_t cached;      /* Bytes, as last seen. */
    int32_t filled;      /* The most that there have been. */
    int64_t returned_in; /* The last epoch in which it came back from disk. */
} tow_heap_chunk;

typedef struct tow_heap {
    pthread_mutex_t lock;
    char *base;
    int64_t capacity; /* In chunks, as `count` is. */
    int64_t count;    /* No later one has been used. */
    tow_heap_chunk *chunks;
    tow_heap_file files[TOW_HEAP_FILES];
    tow_heap_file *current; /* NULL until one is needed. */
    char folder[PATH_MAX];
} tow_heap;

typedef unsigned tow_heap_flags;
enum {
    TOW_ZEROED = 1,
    TOW_PAGE_BY_PAGE = 2, /* Each page can leave memory, and come back, without its neighbours. */
};

static inline char *tow_heap_address(const tow_heap *heap, int64_t chunk) {
    return heap->base + chunk * TOW_CHUNK;
}

static inline int64_t tow_heap_index(const tow_heap *heap, const void *address) {
    return ((const char *)address - heap->base) / TOW_CHUNK;
}

/* Reserves the addresses, unless that has been done. */
int tow_heap_init(tow_heap *heap);

/* Makes sure of a current file. */
int tow_heap_open(tow_heap *heap);

/* Takes a run of chunks, with as many idle ones as it can. `fresh` is how many were not. */
int tow_heap_take(tow_heap *heap, int64_t count, tow_heap_flags flags, int64_t *first,
                  int64_t *fresh);

/* Adds `count` chunks to the end of the block at `first`, if those are free. */
bool tow_heap_extend(tow_heap *heap, int64_t first, int64_t count);

/* Takes back any live chunks. */
void tow_heap_give(tow_heap *heap, int64_t first, int64_t count);

/* Frees the memory and disk of free chunks last used before `time`, until that makes `bytes` of
 * memory. Returns how much it made. */
int64_t tow_heap_purge(tow_heap *heap, int64_t time, int64_t bytes);

/* Makes new chunks come from a new file. Live ones stay shared, unless that would keep too many
 * files open. No one may be using a file meanwhile. */
int tow_heap_retire(tow_heap *heap);

/* After a failure, some live chunks are still shared. No one may be using a file meanwhile. */
int tow_heap_freeze(tow_heap *heap);

/* Closes each retired file that has no live chunk, and the current one too if `even_current`. No
 * one may be using a file meanwhile. Returns whether any is still open. */
bool tow_heap_close_unused(tow_heap *heap, bool even_current);

#endif
