/* The memory that towpath holds on cards. Any thread may call.
 *
 * When a card is full, its least recently used allocations that are not pinned spill to the host,
 * and they come back at another address. So the `data` of an array in such memory is a *handle*: a
 * number that names the allocation and an offset in it. Views add to it as to any pointer, but
 * neither the host nor a kernel can follow it. Pinning gives the real address.
 *
 * Pinned host memory, managed memory and other libraries' memory never move, and have no handles.
 */
#ifndef TOW_DEVICE_ALLOCATION_H
#define TOW_DEVICE_ALLOCATION_H

#include "device/card.h"
#include "memory/buffer.h"

/* Uninitialised bytes in any of a card's spaces. `*owner` has one reference, and frees them. */
TOW_CHECKED tow_status tow_allocation_new(DLDevice device, int64_t size, tow_buffer **owner,
                                          void **data, tow_error *error);

static inline bool tow_is_handle(const void *data) {
    return (uintptr_t)data >> 62 == 1;
}

typedef enum tow_pin_kind {
    TOW_PIN_FOR_WORK,
    TOW_PIN_FOR_EXPORT, /* Streams that towpath does not know may use it, even after it is freed. */
    TOW_PIN_FOR_LIFE,   /* The same, and it is never undone. */
} tow_pin_kind;

/* Brings the allocation back if it has spilled, and gives the address that `handle` stands for.
 * Until it is unpinned, by any handle into it, it neither moves nor is freed. */
TOW_CHECKED tow_status tow_allocation_pin(const void *handle, tow_pin_kind kind, void **address,
                                          tow_error *error);
void tow_allocation_unpin(const void *handle);

/* Spills it now, unless it is pinned. */
TOW_CHECKED tow_status tow_allocation_spill(const void *handle, tow_error *error);
bool tow_allocation_is_spilled(const void *handle);

/* In bytes. */
typedef struct tow_card_usage {
    int64_t resident; /* In use on the card, managed memory included. */
    int64_t pinned;   /* The part of that which cannot spill. */
    int64_t spilled;
    int64_t pooled;
} tow_card_usage;

tow_card_usage tow_allocation_usage(const tow_card *card);

/* Returns the pool's idle memory to the driver. */
TOW_CHECKED tow_status tow_allocation_trim(const tow_card *card, tow_error *error);

/* Frees some memory for the driver's own use: the pool's, or else the coldest allocation's. If
 * there is none it gives TOW_NO_MEMORY, and leaves the message alone. */
TOW_CHECKED tow_status tow_allocation_yield(const tow_card *card, tow_error *error);

#endif
