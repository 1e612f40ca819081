#include "memory/buffer.h"

#include <stdbool.h>
#include <stdlib.h>

#include "memory/poison.h"
#include "memory/pool.h"
#include "memory/spill.h"
#include "os/pages.h"

/* One allocation holds the header and, unless they lie apart, the bytes. */
typedef struct storage {
    tow_buffer buffer;
    bool is_apart; /* In the pool or the spill file. */
    char room[];   /* The bytes start at its first aligned address. */
} storage;

typedef struct guard {
    tow_buffer buffer;
    void (*release)(void *context);
    void *context;
    struct guard *next; /* In the list of those put off. */
} guard;

static _Atomic int64_t buffer_count;
static _Atomic int64_t successes_left = -1;

static bool should_fail(void) {
    return successes_left >= 0 && atomic_fetch_sub(&successes_left, 1) == 0;
}

/* malloc has a quick path for small blocks, which an aligned allocation would miss. */
static storage *new_storage(int64_t size) {
    const size_t total = sizeof(storage) + TOW_BUFFER_ALIGNMENT + (size_t)size;
    storage *const self = malloc(total);
    if (self) return self;
    tow_pool_trim();
    return malloc(total);
}

/* At least one byte of the room is left over, so no other buffer's data starts where this does. */
static void *place_bytes(storage *self, int64_t size) {
    const int64_t before = (int64_t)(-(uintptr_t)self->room % TOW_BUFFER_ALIGNMENT);
    TOW_POISON(self->room, before);
    TOW_POISON(self->room + before + size, TOW_BUFFER_ALIGNMENT - before);
    return self->room + before;
}

/* With no `allocate`, the bytes follow the header. */
static tow_buffer *new_buffer(int64_t size, void *(*allocate)(int64_t size)) {
    if (size < 0 || should_fail()) return NULL;
    storage *self = new_storage(allocate ? 0 : size);
    if (!self) return NULL;
    void *data = allocate ? allocate(size) : place_bytes(self, size);
    if (!data) {
        free(self);
        return NULL;
    }
    self->is_apart = allocate != NULL;
    self->buffer.data = data;
    self->buffer.size = size;
    atomic_init(&self->buffer.references, 1);
    buffer_count++;
    return &self->buffer;
}

tow_buffer *tow_buffer_new(int64_t size) {
    return new_buffer(size, size >= TOW_POOL_MIN_BYTES ? tow_pool_allocate : NULL);
}

/* On pages that it shares with no other block, and that move without their neighbours. */
static void *allocate_spillable(int64_t size) {
    return tow_spill_allocate(size, tow_pages_size(), size <= TOW_CHUNK / 2 ? TOW_PAGE_BY_PAGE : 0);
}

tow_buffer *tow_buffer_new_spillable(int64_t size) {
    return new_buffer(size, allocate_spillable);
}

tow_buffer *tow_buffer_guard(void (*release)(void *context), void *context) {
    guard *const self = should_fail() ? NULL : malloc(sizeof *self);
    if (!self) {
        if (release) release(context);
        return NULL;
    }
    *self = (guard){{.references = 1}, release, context, NULL};
    buffer_count++;
    return &self->buffer;
}

tow_buffer *tow_buffer_retain(tow_buffer *buffer) {
    atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

static void run_guard(guard *self) {
    if (self->release) self->release(self->context);
    free(self);
    buffer_count--;
}

/* Data that goes back and forth between libraries leaves a chain of guards, each releasing the
 * next. Past some depth they are put off to the outermost, so that no chain can overflow the stack.
 */
static void end_guard(guard *self) {
    enum { MOST_DEPTH = 16 };
    static _Thread_local int depth;
    static _Thread_local guard *put_off;
    if (depth == MOST_DEPTH) {
        self->next = put_off;
        put_off = self;
        return;
    }
    depth++;
    run_guard(self);
    while (depth == 1 && put_off) {
        guard *const next = put_off;
        put_off = next->next;
        run_guard(next);
    }
    depth--;
}

void tow_buffer_release(tow_buffer *buffer) {
    if (!buffer || --buffer->references > 0) return;
    if (!buffer->data) {
        end_guard((guard *)buffer);
        return;
    }
    if (((storage *)buffer)->is_apart && !tow_pool_free(buffer->data)) tow_spill_free(buffer->data);
    free(buffer);
    buffer_count--;
}

void tow_buffer_shrink(tow_buffer *buffer, int64_t size) {
    if (size < 0 || size >= buffer->size) return;
    if (((storage *)buffer)->is_apart)
        tow_pool_shrink(buffer->data, size);
    else
        TOW_POISON((char *)buffer->data + size, buffer->size - size);
    buffer->size = size;
}

int64_t tow_buffer_count(void) {
    return buffer_count;
}

int64_t tow_buffer_fail_after(int64_t count) {
    return atomic_exchange(&successes_left, count);
}
