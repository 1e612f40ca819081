/* A long line is scanned in one pass, which reads and writes each item once. Each block scans a
 * tile in registers, and learns the total before it from records that earlier blocks publish.
 *
 * The records form a tree with a warp's worth of children to a node. A tile publishes its own
 * total, and that of each node which it completes. What precedes it is the earlier siblings of each
 * of its ancestors. So no chain of waits is longer than the tree is deep, and floats are grouped
 * the same way on every run, whichever blocks finish first. */
#include "device/kernels/scan.h"

enum { LAST_LANE = TOW_WARP - 1 };

#define PUBLISHED (UINT64_C(1) << 32)

typedef struct line {
    const char *input;
    char *out;
} line;

TOW_INLINE line find_line(const tow_scan_arguments *arguments, int64_t number) {
    const tow_offsets at = tow_axes_locate(arguments->axes, arguments->axis_count, number);
    const line found = {arguments->input + at.of[TOW_SCAN_INPUT],
                        arguments->out + at.of[TOW_SCAN_OUT]};
    return found;
}

/* Every `step`th item from `first`, as they are in memory, and zeros past the line's end. */
TOW_INLINE void load_batch(const tow_axis *along, line own, int64_t first, int64_t step,
                           tow_number *batch) {
    const int32_t form = tow_choice(TOW_SCAN_FORMS + TOW_SCAN_INPUT);
    TOW_UNROLL
    for (int i = 0; i < tow_scan_batch(tow_chosen_loop()); i++) {
        const int64_t place = first + i * step;
        batch[i] = place < along->length
                       ? tow_number_load(own.input + place * along->strides[TOW_SCAN_INPUT], form)
                       : tow_number_of(0, 0);
    }
}

TOW_INLINE tow_number prepare(tow_number loaded) {
    const int32_t form = tow_choice(TOW_SCAN_FORMS + TOW_SCAN_INPUT);
    return tow_number_cast(loaded, tow_form_dtype(form), tow_chosen_loop());
}

TOW_INLINE void store_total(const tow_axis *along, line own, int64_t place, tow_number total) {
    const int32_t form = tow_choice(TOW_SCAN_FORMS + TOW_SCAN_OUT);
    if (place >= along->length) return;
    tow_number_store(own.out + place * along->strides[TOW_SCAN_OUT], form,
                     tow_number_cast(total, tow_chosen_loop(), tow_form_dtype(form)));
}

TOW_KERNEL(scan_lines, tow_scan_arguments) {
    const int count = tow_scan_batch(tow_chosen_loop());
    for (int64_t number = tow_grid_index(); number < arguments->lines; number += tow_grid_count()) {
        const line own = find_line(arguments, number);
        tow_number total = tow_number_of(0, 0), batch[TOW_SCAN_MOST_BATCH];
        for (int64_t first = 0; first < arguments->along.length; first += count) {
            load_batch(&arguments->along, own, first, 1, batch);
            TOW_UNROLL
            for (int i = 0; i < count; i++) {
                const tow_number item = prepare(batch[i]);
                total = i > 0 || first > 0 ? tow_number_combine(total, item) : item;
                store_total(&arguments->along, own, first + i, total);
            }
        }
    }
}

TOW_INLINE int own_lane(void) {
    return tow_thread_index() & LAST_LANE;
}

TOW_INLINE tow_number of_lane(tow_number number, int lane) {
    return tow_number_of_lane(number, tow_dtype_width(tow_chosen_loop()), lane & LAST_LANE);
}

TOW_INLINE tow_number scan_warp(tow_number number) {
    TOW_UNROLL
    for (int distance = 1; distance < TOW_WARP; distance *= 2) {
        const tow_number earlier = of_lane(number, own_lane() - distance);
        if (own_lane() >= distance) number = tow_number_combine(earlier, number);
    }
    return number;
}

/* Each word of a record says for itself that it is published, so no fence has to order them. */
TOW_INLINE void publish(uint64_t *record, tow_number number) {
    TOW_UNROLL
    for (int i = 0; i < tow_scan_record_words(tow_chosen_loop()); i++) {
        const uint64_t word = i < 2 ? number.words.low : number.words.high;
        tow_atomic_swap(record + i, PUBLISHED | (uint32_t)(word >> (i % 2 * 32)));
    }
}

TOW_INLINE tow_number await(const uint64_t *record) {
    for (;;) {
        uint64_t all = PUBLISHED, low = 0, high = 0;
        TOW_UNROLL
        for (int i = 0; i < tow_scan_record_words(tow_chosen_loop()); i++) {
            const uint64_t word = tow_atomic_load(record + i);
            const uint64_t bits = (uint64_t)(uint32_t)word << (i % 2 * 32);
            all &= word;
            low |= i < 2 ? bits : 0;
            high |= i < 2 ? 0 : bits;
        }
        if (all) return tow_number_of(low, high);
    }
}

/* One warp publishes what the tile completes, and gives the total before it, if any. The levels of
 * the line's tree lie one after another from `level`, the leaves first. */
TOW_INLINE tow_number look_back(uint64_t *level, int64_t nodes, int64_t node, tow_number own) {
    const int words = tow_scan_record_words(tow_chosen_loop());
    tow_number before = own;
    bool has_before = false, completes = true;
    for (;; level += nodes * words, nodes = tow_divide_up(nodes, TOW_WARP), node /= TOW_WARP) {
        if (completes && own_lane() == 0)
            publish(level + node * words, has_before ? tow_number_combine(before, own) : own);
        if (node == 0) return before;
        const int elders = (int)(node & LAST_LANE);
        completes &= elders == LAST_LANE;
        if (elders == 0) continue;
        const tow_number sibling =
            own_lane() < elders ? await(level + (node - elders + own_lane()) * words) : own;
        const tow_number earlier = of_lane(scan_warp(sibling), elders - 1);
        before = has_before ? tow_number_combine(earlier, before) : earlier;
        has_before = true;
    }
}

/* Blocks take tiles in the order in which they start, so none waits for one that cannot run. */
TOW_INLINE int32_t take_turn(const tow_scan_arguments *arguments) {
    TOW_SHARED(int32_t, turn, 1);
    if (arguments->tiles == 1) return (int32_t)tow_block_index();
    if (tow_thread_index() == 0) TOW_STORE(turn, (int32_t)tow_atomic_add(arguments->started, 1));
    tow_barrier();
    return TOW_LOAD(turn);
}

/* The total of the line's items before this warp's, if it has any. */
TOW_INLINE tow_number find_start(const tow_scan_arguments *arguments, int64_t number, int64_t tile,
                                 tow_number warp_total) {
    TOW_SHARED(tow_number, totals, TOW_MOST_THREADS / TOW_WARP);
    TOW_SHARED(tow_number, starts, TOW_MOST_THREADS / TOW_WARP);
    const int warp = tow_thread_index() / TOW_WARP, warps = tow_thread_count() / TOW_WARP;
    if (own_lane() == 0) TOW_STORE(&totals[warp], warp_total);
    tow_barrier();
    if (warp == 0) {
        const bool has_warp = own_lane() < warps;
        const tow_number through = scan_warp(has_warp ? TOW_LOAD(&totals[own_lane()]) : warp_total);
        tow_number start = of_lane(through, own_lane() - 1);
        if (arguments->tiles > 1) {
            const int64_t words = 2 * arguments->tiles * tow_scan_record_words(tow_chosen_loop());
            const tow_number before =
                look_back(arguments->records + number * words, arguments->tiles, tile,
                          of_lane(through, warps - 1));
            if (tile > 0) start = own_lane() > 0 ? tow_number_combine(before, start) : before;
        }
        if (has_warp) TOW_STORE(&starts[own_lane()], start);
    }
    tow_barrier();
    return TOW_LOAD(&starts[warp]);
}

/* A warp has a stretch of the tile, and goes through it a row of lanes at a time. */
TOW_KERNEL(scan_tiles, tow_scan_arguments) {
    const int count = tow_scan_batch(tow_chosen_loop());
    const int32_t turn = take_turn(arguments), lines = (int32_t)arguments->lines;
    const int64_t tile = turn / lines, number = turn % lines;
    const int64_t stretch = (tile * tow_thread_count() + tow_thread_index() - own_lane()) * count;
    const line own = find_line(arguments, number);

    tow_number total = tow_number_of(0, 0), batch[TOW_SCAN_MOST_BATCH];
    load_batch(&arguments->along, own, stretch + own_lane(), TOW_WARP, batch);
    TOW_UNROLL
    for (int i = 0; i < count; i++) {
        if (stretch + (int64_t)i * TOW_WARP >= arguments->along.length) continue;
        const tow_number in_row = scan_warp(prepare(batch[i]));
        batch[i] = i > 0 ? tow_number_combine(total, in_row) : in_row;
        total = of_lane(batch[i], LAST_LANE);
    }

    const tow_number start = find_start(arguments, number, tile, total);
    TOW_UNROLL
    for (int i = 0; i < count; i++)
        store_total(&arguments->along, own, stretch + (int64_t)i * TOW_WARP + own_lane(),
                    stretch > 0 ? tow_number_combine(start, batch[i]) : batch[i]);
}
