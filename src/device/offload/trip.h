/* The way to the card and back. The bus is the slowest part, so keys go up packed and rows come
 * down in 32 bits. Both go in batches, which bounds the host's scratch and lets Ctrl-C through. */
#ifndef TOW_DEVICE_OFFLOAD_TRIP_H
#define TOW_DEVICE_OFFLOAD_TRIP_H

#include "device/offload/offload.h"
#include "device/radix.h"
#include "ops/packing.h"

typedef struct tow_trip {
    tow_call *call;
    tow_work work;
    tow_packing packing;
    tow_card_keys keys;
    int64_t batch; /* The rows in one. */
    void *staging; /* Room for a batch of keys. */
} tow_trip;

/* Declines text, whose ranks would cost the CPU as much as the whole op. */
TOW_CHECKED tow_status tow_trip_require_numbers(tow_call *call, tow_column column);

/* Packs nothing yet, so the caller may still decline for what `packing` shows. */
TOW_CHECKED tow_status tow_trip_plan(tow_trip *trip, tow_call *call, tow_offload to,
                                     const tow_sort_key *keys, int64_t key_count);

/* Uploads the keys, runs `steps`, and frees all that is on the card. */
TOW_CHECKED tow_status tow_trip_make(tow_trip *trip, tow_status (*steps)(tow_trip *, void *job),
                                     void *job);

/* UINT32_MAX becomes -1. */
TOW_CHECKED tow_status tow_trip_download_rows(tow_trip *trip, const uint32_t *rows, int64_t count,
                                              int64_t *out);

#endif
