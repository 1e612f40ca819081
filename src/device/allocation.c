/* One lock covers every card's books, and is held while an allocation spills or comes back. */
#include "device/allocation.h"

#include <inttypes.h>
#include <stdlib.h>

#include "device/pool.h"
#include "os/thread.h"

enum { OFFSET_BITS = 40, SLOT_BITS = 22 };

typedef struct allocation {
    struct books *books;
    tow_space space;
    int64_t size;
    void *address;       /* NULL while it is spilled. */
    tow_buffer *spilled; /* NULL while it is not. */
    int32_t slot;
    int64_t pins;
    bool was_shared;
    bool is_pinned_for_life;
    bool is_released; /* Its owner has gone, and only pins keep it. */
    /* Neighbours in the ring of those that can spill. */
    struct allocation *colder;
    struct allocation *warmer;
} allocation;

typedef struct books {
    tow_device_pool pool;
    tow_card_usage usage;
    int64_t managed_bytes;
    allocation ring; /* Warmer than it is the coldest, and colder than it the warmest. */
} books;

typedef union slot {
    allocation *taken;
    int32_t next_empty;
} slot;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static books all_books[TOW_MOST_CARDS];
static slot *slots;
static int32_t slot_count, first_empty;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor(TOW_FORK_ORDER_DEVICE))) static void watch_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

static books *books_of(const tow_card *card) {
    books *const found = &all_books[card->index];
    if (!found->pool.card) {
        found->pool.card = card;
        found->ring.colder = found->ring.warmer = &found->ring;
    }
    return found;
}

static bool ensure_empty_slot(void) {
    if (first_empty < slot_count) return true;
    const int32_t count = slot_count ? 2 * slot_count : 64;
    slot *const grown =
        count <= 1 << SLOT_BITS ? realloc(slots, (size_t)count * sizeof *slots) : NULL;
    if (!grown) return false;
    for (slots = grown; slot_count < count; slot_count++)
        slots[slot_count].next_empty = slot_count + 1;
    return true;
}

static void *handle_of(const allocation *self) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)((UINT64_C(1) << SLOT_BITS | (uint64_t)self->slot) << OFFSET_BITS);
}

static allocation *find(const void *handle) {
    return slots[(uintptr_t)handle >> OFFSET_BITS & ((1U << SLOT_BITS) - 1)].taken;
}

static void join_ring(allocation *self) {
    self->warmer = &self->books->ring;
    self->colder = self->warmer->colder;
    self->warmer->colder = self->colder->warmer = self;
}

static void leave_ring(allocation *self) {
    self->warmer->colder = self->colder;
    self->colder->warmer = self->warmer;
}

static void vacate(allocation *self) {
    leave_ring(self);
    tow_device_pool_give(&self->books->pool, self->address, self->size, self->was_shared);
    self->books->usage.resident -= self->size;
    self->address = NULL;
    self->was_shared = false;
}

static void drop_spilled(allocation *self) {
    tow_buffer_release(self->spilled);
    self->spilled = NULL;
    self->books->usage.spilled -= self->size;
}

static tow_status spill(allocation *self, tow_error *error) {
    const tow_card *const card = self->books->pool.card;
    if (self->was_shared) TOW_TRY(tow_card_wait(card, TOW_NO_STREAM, error));
    tow_buffer *const copy = tow_buffer_new(self->size);
    if (!copy) return TOW_LACK_MEMORY(error);
    const tow_status status =
        tow_card_transfer(card, TOW_TO_HOST, copy->data, self->address, self->size, error);
    if (status != TOW_OK) {
        tow_buffer_release(copy);
        return status;
    }
    vacate(self);
    self->spilled = copy;
    self->books->usage.spilled += self->size;
    return TOW_OK;
}

static tow_status report_full(const books *of, int64_t size, tow_error *error) {
    tow_error_set(error,
                  "no room for %" PRId64 " bytes on the device '%s', where %" PRId64
                  " bytes cannot spill because they are in use or exported",
                  size, tow_device_name(of->pool.card->device).text, of->usage.pinned);
    return TOW_NO_MEMORY;
}

/* Spills others to make room, unless even all of them would not be enough. */
static tow_status occupy(allocation *self, tow_error *error) {
    books *const of = self->books;
    const tow_card *const card = of->pool.card;
    for (;;) {
        const tow_status status =
            tow_device_pool_take(&of->pool, self->size, &self->address, error);
        if (status == TOW_OK) break;
        self->address = NULL;
        if (status != TOW_NO_MEMORY) return status;
        tow_card_memory memory;
        TOW_TRY(card->driver->measure(card->ordinal, &memory, error));
        if (of->ring.warmer == &of->ring || self->size > memory.total - of->usage.pinned)
            return report_full(of, self->size, error);
        TOW_TRY(spill(of->ring.warmer, error));
    }
    of->usage.resident += self->size;
    join_ring(self);
    return TOW_OK;
}

static tow_status bring_back(allocation *self, tow_error *error) {
    TOW_TRY(occupy(self, error));
    const tow_status status =
        tow_card_transfer(self->books->pool.card, TOW_TO_DEVICE, self->address, self->spilled->data,
                          self->size, error);
    if (status == TOW_OK)
        drop_spilled(self);
    else
        vacate(self);
    return status;
}

/* The driver would page it in and out without limit. It does not count managed memory that the card
 * has yet to touch, so all of ours is counted again here. */
static tow_status check_managed_room(books *of, int64_t size, tow_error *error) {
    const tow_card *const card = of->pool.card;
    tow_card_memory memory;
    TOW_TRY(tow_device_pool_trim(&of->pool, error));
    TOW_TRY(card->driver->measure(card->ordinal, &memory, error));
    if (size <= memory.free - of->managed_bytes) return TOW_OK;
    tow_error_set(error,
                  "%" PRId64 " bytes of managed memory are more than the device '%s' has free",
                  size, tow_device_name(card->device).text);
    return TOW_NO_MEMORY;
}

static void count_managed(books *of, int64_t change) {
    of->managed_bytes += change;
    of->usage.resident += change;
    of->usage.pinned += change;
}

static tow_status provide(allocation *self, tow_error *error) {
    const tow_card *const card = self->books->pool.card;
    if (self->size >= INT64_C(1) << OFFSET_BITS) return report_full(self->books, self->size, error);
    if (self->space == TOW_SPACE_DEVICE) {
        if (!ensure_empty_slot()) return TOW_LACK_MEMORY(error);
        TOW_TRY(occupy(self, error));
        self->slot = first_empty;
        first_empty = slots[self->slot].next_empty;
        slots[self->slot].taken = self;
        return TOW_OK;
    }
    if (self->space == TOW_SPACE_MANAGED)
        TOW_TRY(check_managed_room(self->books, self->size, error));
    TOW_TRY(card->driver->allocate(card->ordinal, self->space, self->size + !self->size,
                                   &self->address, error));
    if (self->space == TOW_SPACE_MANAGED) count_managed(self->books, self->size);
    return TOW_OK;
}

/* For one in the device's own space that is not pinned. */
static void discard(allocation *self) {
    if (self->spilled)
        drop_spilled(self);
    else
        vacate(self);
    slots[self->slot].next_empty = first_empty;
    first_empty = self->slot;
    free(self);
}

static void unpin(allocation *self) {
    if (--self->pins > 0) return;
    self->books->usage.pinned -= self->size;
    join_ring(self);
    if (self->is_released) discard(self);
}

/* Its address was never hidden, so any stream may still be using it. */
static void release_fixed(allocation *self) {
    const tow_card *const card = self->books->pool.card;
    card->driver->wait(card->ordinal, TOW_NO_STREAM, NULL);
    card->driver->free(card->ordinal, self->space, self->address);
    lock();
    if (self->space == TOW_SPACE_MANAGED) count_managed(self->books, -self->size);
    unlock();
    free(self);
}

static void release(void *context) {
    allocation *const self = context;
    if (self->space != TOW_SPACE_DEVICE) {
        release_fixed(self);
        return;
    }
    lock();
    self->is_released = true;
    if (self->is_pinned_for_life)
        unpin(self);
    else if (self->pins == 0)
        discard(self);
    unlock();
}

tow_status tow_allocation_new(DLDevice device, int64_t size, tow_buffer **owner, void **data,
                              tow_error *error) {
    const tow_card *card;
    TOW_TRY(tow_card_open(device, &card, error));
    allocation *const self = malloc(sizeof *self);
    if (!self) return TOW_LACK_MEMORY(error);
    lock();
    *self = (allocation){.books = books_of(card), .space = tow_device_space(device), .size = size};
    const tow_status status = provide(self, error);
    unlock();
    if (status != TOW_OK) {
        free(self);
        return status;
    }
    *data = self->space == TOW_SPACE_DEVICE ? handle_of(self) : self->address;
    *owner = tow_buffer_guard(release, self);
    return *owner ? TOW_OK : TOW_LACK_MEMORY(error);
}

static tow_status pin(allocation *self, tow_pin_kind kind, tow_error *error) {
    if (self->spilled) TOW_TRY(bring_back(self, error));
    self->was_shared |= kind != TOW_PIN_FOR_WORK;
    if (kind == TOW_PIN_FOR_LIFE) {
        if (self->is_pinned_for_life) return TOW_OK;
        self->is_pinned_for_life = true;
    }
    if (self->pins++ == 0) {
        leave_ring(self);
        self->books->usage.pinned += self->size;
    }
    return TOW_OK;
}

tow_status tow_allocation_pin(const void *handle, tow_pin_kind kind, void **address,
                              tow_error *error) {
    lock();
    allocation *const self = find(handle);
    const tow_status status = pin(self, kind, error);
    if (status == TOW_OK)
        *address = (char *)self->address + ((uintptr_t)handle - (uintptr_t)handle_of(self));
    unlock();
    return status;
}

void tow_allocation_unpin(const void *handle) {
    lock();
    unpin(find(handle));
    unlock();
}

tow_status tow_allocation_spill(const void *handle, tow_error *error) {
    lock();
    allocation *const self = find(handle);
    const tow_status status = self->pins || self->spilled ? TOW_OK : spill(self, error);
    unlock();
    return status;
}

bool tow_allocation_is_spilled(const void *handle) {
    lock();
    const bool is_spilled = find(handle)->spilled;
    unlock();
    return is_spilled;
}

tow_card_usage tow_allocation_usage(const tow_card *card) {
    lock();
    tow_card_usage usage = books_of(card)->usage;
    usage.pooled = books_of(card)->pool.idle_bytes;
    unlock();
    return usage;
}

tow_status tow_allocation_trim(const tow_card *card, tow_error *error) {
    lock();
    const tow_status status = tow_device_pool_trim(&books_of(card)->pool, error);
    unlock();
    return status;
}

static tow_status yield(books *of, tow_error *error) {
    if (of->pool.idle_bytes == 0) {
        if (of->ring.warmer == &of->ring) return TOW_NO_MEMORY;
        TOW_TRY(spill(of->ring.warmer, error));
    }
    return tow_device_pool_trim(&of->pool, error);
}

tow_status tow_allocation_yield(const tow_card *card, tow_error *error) {
    lock();
    const tow_status status = yield(books_of(card), error);
    unlock();
    return status;
}
