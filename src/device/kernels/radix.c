/* A pass ranks each tile's keys by votes within warps, and puts the tile in order in shared memory.
 * Neighbouring threads then write neighbouring places, which a direct scatter would not. */
#include "device/kernels/radix.h"

#include "device/kernels/tile_steps.h"
#include "device/kernels/unsigned.h"

_Static_assert((int)TOW_DIGITS == (int)TOW_MOST_THREADS, "a thread stands for a digit");

static inline uint64_t key_at(const void *keys, int64_t index) {
    return tow_unsigned_load(keys, tow_choice(TOW_RADIX_WIDTH), index);
}

static inline void put_key(void *keys, int64_t index, uint64_t key) {
    tow_unsigned_store(keys, tow_choice(TOW_RADIX_WIDTH), index, key);
}

static inline uint32_t row_at(const uint32_t *rows, int64_t index) {
    return rows ? TOW_LOAD(rows + index) : (uint32_t)index;
}

static inline uint32_t digit_of(const tow_radix_arguments *pass, uint64_t key) {
    return (uint32_t)(key >> pass->shift) % TOW_DIGITS;
}

static inline uint32_t *own_entry(const tow_radix_arguments *pass) {
    return pass->table + tow_thread_index() * tow_block_count() + tow_block_index();
}

TOW_KERNEL(count_digits, tow_radix_arguments) {
    TOW_SHARED(uint32_t, counts, TOW_DIGITS);
    TOW_STORE(counts + tow_thread_index(), 0);
    tow_barrier();
    const int64_t end = tow_share_end(arguments->shares);
    for (int64_t i = tow_share_begin(arguments->shares) + tow_thread_index(); i < end;
         i += TOW_MOST_THREADS)
        tow_atomic_add32(counts + digit_of(arguments, key_at(arguments->keys, i)), 1);
    tow_barrier();
    TOW_STORE(own_entry(arguments), TOW_LOAD(counts + tow_thread_index()));
}

/* Each lane that `has_key` learns how many with its digit came before in this warp, and is added to
 * the warp's `counts`. */
static inline uint32_t rank_in_warp(uint32_t *counts, uint32_t digit, bool has_key) {
    uint32_t peers = tow_warp_vote(has_key);
    TOW_UNROLL
    for (int bit = 0; bit < TOW_DIGIT_BITS; bit++) {
        const bool is_set = digit >> bit & 1;
        const uint32_t set = tow_warp_vote(is_set);
        peers &= is_set ? set : ~set;
    }
    const uint32_t lower_lanes = (UINT32_C(1) << tow_thread_index() % TOW_WARP) - 1;
    const uint32_t earlier = TOW_LOAD(counts + digit);
    tow_warp_barrier();
    if (has_key && !(peers & lower_lanes))
        TOW_STORE(counts + digit, earlier + (uint32_t)__builtin_popcount(peers));
    tow_warp_barrier();
    return earlier + (uint32_t)__builtin_popcount(peers & lower_lanes);
}

/* Where a digit lies in the ordered tile. */
typedef struct digit_span {
    uint32_t start;
    uint32_t count;
} digit_span;

/* Turns each warp's count of this thread's digit into where those keys start in the tile. */
static inline digit_span place_digit(uint32_t *by_warp) {
    uint32_t *const own = by_warp + tow_thread_index();
    uint32_t before[TOW_TILE_WARPS];
    digit_span span = {0, 0};
    TOW_UNROLL
    for (int64_t warp = 0; warp < TOW_TILE_WARPS; warp++) {
        before[warp] = span.count;
        span.count += TOW_LOAD(own + warp * TOW_DIGITS);
    }
    span.start = (uint32_t)tow_sum_threads(span.count).before;
    TOW_UNROLL
    for (int64_t warp = 0; warp < TOW_TILE_WARPS; warp++)
        TOW_STORE(own + warp * TOW_DIGITS, span.start + before[warp]);
    return span;
}

static inline void write_tile(const tow_radix_arguments *pass, const void *keys,
                              const uint32_t *rows, const uint32_t *displacements, int size) {
    for (int at = tow_thread_index(); at < size; at += TOW_MOST_THREADS) {
        const uint64_t key = key_at(keys, at);
        const uint32_t place = TOW_LOAD(displacements + digit_of(pass, key)) + (uint32_t)at;
        if (pass->new_keys) put_key(pass->new_keys, place, key);
        TOW_STORE(pass->new_rows + place, TOW_LOAD(rows + at));
    }
}

TOW_KERNEL(scatter_digits, tow_radix_arguments) {
    TOW_SHARED(uint32_t, by_warp, TOW_TILE_WARPS *TOW_DIGITS);
    TOW_SHARED(uint32_t, displacements, TOW_DIGITS); /* From the ordered tile to the result. */
    TOW_SHARED(uint64_t, tile_keys, TOW_TILE);
    TOW_SHARED(uint32_t, tile_rows, TOW_TILE);
    const int thread = tow_thread_index(), lane = thread % TOW_WARP, warp = thread / TOW_WARP;
    uint32_t *const counts = by_warp + (int64_t)warp * TOW_DIGITS;
    /* A warp takes a stretch of the tile, and its lanes take turns along it. */
    const int stretch = warp * TOW_WARP * TOW_TILE_DEPTH;
    const int64_t end = tow_share_end(arguments->shares);
    uint32_t next_place = TOW_LOAD(own_entry(arguments));

    for (int64_t tile = tow_share_begin(arguments->shares); tile < end; tile += TOW_TILE) {
        const int size = (int)tow_min(TOW_TILE, end - tile);
        uint64_t keys[TOW_TILE_DEPTH];
        uint32_t rows[TOW_TILE_DEPTH], ranks[TOW_TILE_DEPTH];
        TOW_UNROLL
        for (int i = 0; i < TOW_TILE_DEPTH; i++) {
            const int at = stretch + i * TOW_WARP + lane;
            keys[i] = at < size ? key_at(arguments->keys, tile + at) : 0;
            rows[i] = at < size ? row_at(arguments->rows, tile + at) : 0;
        }
        for (int digit = lane; digit < TOW_DIGITS; digit += TOW_WARP) TOW_STORE(counts + digit, 0);
        tow_warp_barrier();
        TOW_UNROLL
        for (int i = 0; i < TOW_TILE_DEPTH; i++) {
            const int left = size - stretch - i * TOW_WARP;
            ranks[i] =
                left > 0 ? rank_in_warp(counts, digit_of(arguments, keys[i]), lane < left) : 0;
        }
        tow_barrier();

        const digit_span span = place_digit(by_warp);
        TOW_STORE(displacements + thread, next_place - span.start);
        next_place += span.count;
        tow_barrier();

        TOW_UNROLL
        for (int i = 0; i < TOW_TILE_DEPTH; i++) {
            if (stretch + i * TOW_WARP + lane >= size) continue;
            const uint32_t at = TOW_LOAD(counts + digit_of(arguments, keys[i])) + ranks[i];
            put_key(tile_keys, at, keys[i]);
            TOW_STORE(tile_rows + at, rows[i]);
        }
        tow_barrier();

        write_tile(arguments, tile_keys, tile_rows, displacements, size);
    }
}

TOW_KERNEL(fetch_keys, tow_line_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const uint32_t row = TOW_LOAD(arguments->rows + i);
        put_key(arguments->out, i,
                arguments->keys ? key_at(arguments->keys, row) : row / arguments->line);
    }
}

TOW_KERNEL(rank_lines, tow_line_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const uint32_t own = (uint32_t)i, first = own - own % arguments->line;
        const uint64_t key = key_at(arguments->keys, own);
        uint32_t place = first;
        for (uint32_t other = first; other < first + arguments->line; other++) {
            const uint64_t other_key = key_at(arguments->keys, other);
            place += other_key < key || (other_key == key && other < own);
        }
        TOW_STORE((uint32_t *)arguments->out + place, row_at(arguments->rows, own));
    }
}
