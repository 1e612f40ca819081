/* The memory of one call. Scratch and results both come from here, and whatever is not kept is
 * freed at once when the call ends, so an error path has nothing to free. One thread uses it. */
#ifndef TOW_MEMORY_ARENA_H
#define TOW_MEMORY_ARENA_H

#include <stdint.h>

#include "memory/buffer.h"

/* Starts zeroed. */
typedef struct tow_arena {
    tow_buffer **buffers;
    int64_t count;
    int64_t capacity;
    int64_t recent; /* Where to start looking. */
} tow_arena;

/* `count` uninitialised items of `width` bytes, aligned as a buffer is. NULL if there is no memory,
 * or if the size is negative or overflows. */
void *tow_arena_allocate(tow_arena *arena, int64_t count, int64_t width);

/* The buffer behind an allocation, still the arena's: retain it to keep it past the call. */
tow_buffer *tow_arena_buffer(tow_arena *arena, const void *data);

/* Frees an allocation early, to lower the call's peak. NULL is allowed. */
void tow_arena_free(tow_arena *arena, const void *data);

/* Releases every allocation, and leaves the arena ready for use. */
void tow_arena_clear(tow_arena *arena);

#endif
