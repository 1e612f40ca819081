/* Sizes are rounded up by an eighth at most, and only memory of the same rounded size is reused. */
#include "device/pool.h"

#include <stdlib.h>

#include "base/integer.h"

enum { FINEST_STEP = 512, COARSEST_STEP = 2 << 20, IDLE_SHARE = 4 };

typedef struct tow_idle_memory {
    void *address;
    int64_t capacity;
    bool was_shared;
    struct tow_idle_memory *next;
} idle;

static int64_t capacity_for(int64_t size) {
    const int64_t eighth = (INT64_C(1) << tow_bit_width((uint64_t)size)) / 16;
    const int64_t step = tow_min(tow_max(eighth, FINEST_STEP), COARSEST_STEP);
    return tow_divide_up(tow_max(size, 1), step) * step;
}

static idle **list_for(tow_device_pool *pool, int64_t capacity) {
    const int64_t bits = tow_bit_width((uint64_t)capacity);
    return &pool->lists[bits * 8 + (capacity >> (bits - 4) & 7)];
}

static void bound(const tow_card *card, void *address, int64_t size) {
    if (card->driver->bound) card->driver->bound(card->ordinal, address, size);
}

tow_status tow_device_pool_trim(tow_device_pool *pool, tow_error *error) {
    if (pool->idle_bytes == 0) return TOW_OK;
    TOW_TRY(tow_card_wait(pool->card, TOW_NO_STREAM, error));
    for (idle **list = pool->lists; list < pool->lists + TOW_DEVICE_POOL_LISTS; list++)
        while (*list) {
            idle *const first = *list;
            *list = first->next;
            pool->card->driver->free(pool->card->ordinal, TOW_SPACE_DEVICE, first->address);
            free(first);
        }
    pool->idle_bytes = 0;
    pool->is_unsettled = false;
    return TOW_OK;
}

static tow_status reuse(tow_device_pool *pool, idle **link, void **out, tow_error *error) {
    idle *const found = *link;
    if (found->was_shared && pool->is_unsettled) {
        TOW_TRY(tow_card_wait(pool->card, TOW_NO_STREAM, error));
        pool->is_unsettled = false;
    }
    *link = found->next;
    *out = found->address;
    pool->idle_bytes -= found->capacity;
    free(found);
    return TOW_OK;
}

/* Other libraries share the card, so the pool does not grow while much of it is idle. */
static tow_status grow(tow_device_pool *pool, int64_t capacity, void **out, tow_error *error) {
    const tow_card *const card = pool->card;
    if (!pool->most_idle_bytes) {
        tow_card_memory memory;
        TOW_TRY(card->driver->measure(card->ordinal, &memory, error));
        pool->most_idle_bytes = memory.total / IDLE_SHARE;
    }
    if (pool->idle_bytes > pool->most_idle_bytes) TOW_TRY(tow_device_pool_trim(pool, error));
    const tow_status status =
        card->driver->allocate(card->ordinal, TOW_SPACE_DEVICE, capacity, out, error);
    if (status != TOW_NO_MEMORY || pool->idle_bytes == 0) return status;
    TOW_TRY(tow_device_pool_trim(pool, error));
    return card->driver->allocate(card->ordinal, TOW_SPACE_DEVICE, capacity, out, error);
}

tow_status tow_device_pool_take(tow_device_pool *pool, int64_t size, void **out, tow_error *error) {
    const int64_t capacity = capacity_for(size);
    idle **link = list_for(pool, capacity);
    while (*link && (*link)->capacity != capacity) link = &(*link)->next;
    TOW_TRY(*link ? reuse(pool, link, out, error) : grow(pool, capacity, out, error));
    bound(pool->card, *out, size);
    return TOW_OK;
}

void tow_device_pool_give(tow_device_pool *pool, void *address, int64_t size, bool was_shared) {
    idle *const given = malloc(sizeof *given);
    if (!given) {
        if (tow_card_wait(pool->card, TOW_NO_STREAM, NULL) == TOW_OK)
            pool->card->driver->free(pool->card->ordinal, TOW_SPACE_DEVICE, address);
        return;
    }
    if (!was_shared) bound(pool->card, address, 0);
    const int64_t capacity = capacity_for(size);
    idle **const list = list_for(pool, capacity);
    *given = (idle){address, capacity, was_shared, *list};
    *list = given;
    pool->idle_bytes += capacity;
    pool->is_unsettled |= was_shared;
}
