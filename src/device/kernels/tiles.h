/* For kernels that keep their items in order. Each block has TOW_MOST_THREADS threads, and takes
 * one share of the items, a tile at a time. No block waits for another. */
#ifndef TOW_DEVICE_KERNELS_TILES_H
#define TOW_DEVICE_KERNELS_TILES_H

#include "device/kernel.h"

enum {
    TOW_TILE_WARPS = TOW_MOST_THREADS / TOW_WARP,
    TOW_TILE_DEPTH = 8, /* The items that each thread holds in registers. */
    TOW_TILE = TOW_MOST_THREADS * TOW_TILE_DEPTH,
};

typedef struct tow_shares {
    int64_t count; /* Of all the items. */
    int64_t size;  /* Of each share but the last: whole tiles. */
} tow_shares;

#endif
