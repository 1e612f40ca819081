/* What the kernels that work in tiles share. */
#ifndef TOW_DEVICE_KERNELS_TILE_STEPS_H
#define TOW_DEVICE_KERNELS_TILE_STEPS_H

#include "base/integer.h"
#include "device/dialect.h"
#include "device/kernels/tiles.h"

static inline int64_t tow_share_begin(tow_shares shares) {
    return tow_block_index() * shares.size;
}

static inline int64_t tow_share_end(tow_shares shares) {
    return tow_min(tow_share_begin(shares) + shares.size, shares.count);
}

typedef struct tow_block_sums {
    uint64_t before; /* Of the threads before this one. */
    uint64_t total;
} tow_block_sums;

/* Every thread of the block gives a value. It ends with a barrier. */
static inline tow_block_sums tow_sum_threads(uint64_t value) {
    TOW_SHARED(uint64_t, warp_totals, TOW_TILE_WARPS);
    const int lane = tow_thread_index() % TOW_WARP, warp = tow_thread_index() / TOW_WARP;
    uint64_t running = value;
    TOW_UNROLL
    for (int reach = 1; reach < TOW_WARP; reach *= 2) {
        const uint64_t earlier = tow_warp_read(running, lane + TOW_WARP - reach);
        if (lane >= reach) running += earlier;
    }
    if (lane == TOW_WARP - 1) TOW_STORE(warp_totals + warp, running);
    tow_barrier();

    tow_block_sums sums = {running - value, 0};
    TOW_UNROLL
    for (int other = 0; other < TOW_TILE_WARPS; other++) {
        const uint64_t total = TOW_LOAD(warp_totals + other);
        if (other < warp) sums.before += total;
        sums.total += total;
    }
    tow_barrier();
    return sums;
}

#endif
