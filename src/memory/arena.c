#include "memory/arena.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

enum { FIRST_CAPACITY = 16 };

static bool grow(tow_arena *arena) {
    const int64_t capacity = tow_max(2 * arena->capacity, FIRST_CAPACITY);
    tow_buffer **buffers = realloc(arena->buffers, (size_t)capacity * sizeof(tow_buffer *));
    if (!buffers) return false;
    arena->buffers = buffers;
    arena->capacity = capacity;
    return true;
}

/* Searches outwards from the last allocation or find, since an op that has thousands goes through
 * them in order. NULL if `data` is not here. */
static tow_buffer **find(tow_arena *arena, const void *data) {
    const int64_t start = tow_min(arena->recent, arena->count);
    for (int64_t step = 0; data && step < 2 * arena->count; step++) {
        const int64_t i = step % 2 ? start - 1 - step / 2 : start + step / 2;
        if (i < 0 || i >= arena->count || arena->buffers[i]->data != data) continue;
        arena->recent = i;
        return &arena->buffers[i];
    }
    return NULL;
}

void *tow_arena_allocate(tow_arena *arena, int64_t count, int64_t width) {
    int64_t size = 0;
    if (count < 0 || width < 0 || !tow_multiply(count, width, &size)) return NULL;
    if (arena->count == arena->capacity && !grow(arena)) return NULL;
    tow_buffer *buffer = tow_buffer_new(size);
    if (!buffer) return NULL;
    arena->recent = arena->count;
    arena->buffers[arena->count++] = buffer;
    return buffer->data;
}

tow_buffer *tow_arena_buffer(tow_arena *arena, const void *data) {
    tow_buffer **slot = find(arena, data);
    return slot ? *slot : NULL;
}

void tow_arena_free(tow_arena *arena, const void *data) {
    tow_buffer **slot = find(arena, data);
    if (!slot) return;
    tow_buffer_release(*slot);
    memmove(slot, slot + 1,
            (size_t)(arena->buffers + --arena->count - slot) * sizeof(tow_buffer *));
}

void tow_arena_clear(tow_arena *arena) {
    for (int64_t i = 0; i < arena->count; i++) tow_buffer_release(arena->buffers[i]);
    free(arena->buffers);
    *arena = (tow_arena){0};
}
