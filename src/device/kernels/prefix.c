#include "device/kernels/prefix.h"

#include "device/kernels/tile_steps.h"
#include "device/kernels/unsigned.h"

TOW_KERNEL(total_shares, tow_prefix_arguments) {
    const int64_t end = tow_share_end(arguments->shares);
    uint64_t own = 0;
    for (int64_t i = tow_share_begin(arguments->shares) + tow_thread_index(); i < end;
         i += TOW_MOST_THREADS)
        own += tow_unsigned_load(arguments->counts, tow_choice(TOW_PREFIX_WIDTH), i);
    const uint64_t total = tow_sum_threads(own).total;
    if (tow_thread_index() == 0) TOW_STORE(arguments->share_totals + tow_block_index(), total);
}

/* There are so few shares that each block adds up the earlier ones for itself. */
static inline uint64_t sum_earlier_shares(const uint64_t *share_totals) {
    if (tow_block_index() == 0) return 0;
    uint64_t own = 0;
    for (int64_t i = tow_thread_index(); i < tow_block_index(); i += TOW_MOST_THREADS)
        own += TOW_LOAD(share_totals + i);
    return tow_sum_threads(own).total;
}

TOW_KERNEL(prefix_shares, tow_prefix_arguments) {
    const int width = tow_choice(TOW_PREFIX_WIDTH);
    const int64_t end = tow_share_end(arguments->shares);
    uint64_t carried = sum_earlier_shares(arguments->share_totals);
    for (int64_t tile = tow_share_begin(arguments->shares); tile < end; tile += TOW_TILE) {
        /* A thread's counts are neighbours, which fill whole sectors of the cache. */
        const int64_t first = tile + (int64_t)tow_thread_index() * TOW_TILE_DEPTH;
        uint64_t before[TOW_TILE_DEPTH], own = 0;
        TOW_UNROLL
        for (int i = 0; i < TOW_TILE_DEPTH; i++) {
            before[i] = own;
            if (first + i < end) own += tow_unsigned_load(arguments->counts, width, first + i);
        }
        const tow_block_sums sums = tow_sum_threads(own);
        TOW_UNROLL
        for (int i = 0; i < TOW_TILE_DEPTH; i++)
            if (first + i < end)
                tow_unsigned_store(arguments->counts, width, first + i,
                                   carried + sums.before + before[i]);
        carried += sums.total;
    }
    if (end == arguments->shares.count && tow_thread_index() == 0)
        tow_unsigned_store(arguments->counts, width, end, carried);
}
