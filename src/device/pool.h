/* Device memory that is kept for reuse, since the driver is slow to allocate and waits to free.
 * Work runs in order, so memory can be handed out again while earlier work on it is still queued. A
 * pool has no lock of its own. */
#ifndef TOW_DEVICE_POOL_H
#define TOW_DEVICE_POOL_H

#include "device/card.h"

enum { TOW_DEVICE_POOL_LISTS = 64 * 8 };

/* Starts zeroed but for its card. */
typedef struct tow_device_pool {
    const tow_card *card;
    struct tow_idle_memory *lists[TOW_DEVICE_POOL_LISTS];
    int64_t idle_bytes;
    int64_t most_idle_bytes; /* 0 until the card has been measured. */
    bool is_unsettled;       /* Another library's streams may still be using idle memory. */
} tow_device_pool;

/* TOW_NO_MEMORY if the card is full even without the idle memory. */
TOW_CHECKED tow_status tow_device_pool_take(tow_device_pool *pool, int64_t size, void **out,
                                            tow_error *error);

/* `size` is what it was taken with. `was_shared` says that another library has had its address. */
void tow_device_pool_give(tow_device_pool *pool, void *address, int64_t size, bool was_shared);

/* Returns all idle memory to the driver. */
TOW_CHECKED tow_status tow_device_pool_trim(tow_device_pool *pool, tow_error *error);

#endif
