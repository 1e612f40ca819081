#include "device/card.h"

#include <stdatomic.h>

#include "os/thread.h"

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static tow_card cards[TOW_MOST_CARDS];
static _Atomic int card_count;
static int inherited_count;
static _Atomic int64_t transfers[2], transferred_bytes[2];

static void lock(void) {
    pthread_mutex_lock(&opening);
}

static void unlock(void) {
    pthread_mutex_unlock(&opening);
}

static void unlock_in_child(void) {
    inherited_count = card_count;
    unlock();
}

__attribute__((constructor(TOW_FORK_ORDER_DEVICE))) static void watch_forks(void) {
    pthread_atfork(lock, unlock, unlock_in_child);
}

/* The card's own memory, given any of its spaces. Another kind of device stays as it is. */
static DLDevice own_memory(DLDevice device) {
    if (tow_device_is_emulated(device))
        return tow_device_emulated(TOW_SPACE_DEVICE, tow_device_ordinal(device));
    return tow_device_space(device) == TOW_SPACE_DEVICE ? device
                                                        : (DLDevice){kDLCUDA, device.device_id};
}

const tow_card *tow_card_at(int index) {
    return index < card_count ? &cards[index] : NULL;
}

bool tow_card_is_inherited(const tow_card *card) {
    return card->index < inherited_count;
}

const tow_card *tow_card_find(DLDevice device) {
    for (int index = 0; index < card_count; index++)
        if (tow_device_equal(cards[index].device, own_memory(device))) return &cards[index];
    return NULL;
}

static tow_status open_new(DLDevice device, const tow_card **out, tow_error *error) {
    if (!tow_device_is_gpu(device))
        return TOW_REFUSE(error, "towpath has no driver for the device '%s'",
                          tow_device_name(device).text);
    tow_card card = {
        .driver = tow_device_is_emulated(device) ? &tow_emulator_driver : &tow_cuda_driver,
        .ordinal = tow_device_ordinal(device),
        .index = card_count,
        .device = device,
    };
    TOW_TRY(card.driver->open(card.ordinal, &card.facts, error));
    cards[card.index] = card;
    card_count++;
    *out = &cards[card.index];
    return TOW_OK;
}

tow_status tow_card_open(DLDevice device, const tow_card **out, tow_error *error) {
    *out = tow_card_find(device);
    if (*out) return TOW_OK;
    lock();
    *out = tow_card_find(device);
    const tow_status status = *out ? TOW_OK : open_new(own_memory(device), out, error);
    unlock();
    return status;
}

tow_status tow_card_order(const tow_card *card, tow_stream earlier, tow_stream later,
                          tow_error *error) {
    if (earlier == later) return TOW_OK;
    tow_event *event;
    TOW_TRY(card->driver->record(card->ordinal, earlier, &event, error));
    const tow_status status = card->driver->follow(card->ordinal, later, event, error);
    card->driver->forget(card->ordinal, event);
    return status;
}

tow_status tow_card_transfer(const tow_card *card, tow_direction direction, void *to,
                             const void *from, int64_t size, tow_error *error) {
    if (size == 0) return TOW_OK;
    TOW_TRY(card->driver->copy(card->ordinal, TOW_LEGACY_STREAM, to, from, size, error));
    TOW_TRY(tow_card_wait(card, TOW_LEGACY_STREAM, error));
    transfers[direction]++;
    transferred_bytes[direction] += size;
    return TOW_OK;
}

tow_traffic tow_card_traffic(tow_direction direction) {
    return (tow_traffic){transfers[direction], transferred_bytes[direction]};
}
