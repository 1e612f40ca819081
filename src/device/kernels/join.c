#include "device/kernels/join.h"

#include "device/dialect.h"

TOW_KERNEL(split_runs, tow_join_arguments) {
    const tow_card_runs runs = arguments->runs;
    for (int64_t run = tow_grid_index(); run < runs.count; run += tow_grid_count()) {
        const uint32_t end = TOW_LOAD(runs.starts + run + 1);
        uint32_t low = TOW_LOAD(runs.starts + run), high = end;
        while (low < high) {
            const uint32_t middle = low + (high - low) / 2;
            if (TOW_LOAD(runs.rows + middle) < arguments->left_count)
                low = middle + 1;
            else
                high = middle;
        }
        TOW_STORE(arguments->splits + run, low);
        if (end - low > 1 && !tow_atomic_load(arguments->repeats))
            tow_atomic_or(arguments->repeats, 1);
    }
}

TOW_KERNEL(count_pairs, tow_join_arguments) {
    const tow_card_runs runs = arguments->runs;
    for (int64_t place = tow_grid_index(); place < arguments->row_count;
         place += tow_grid_count()) {
        const int64_t run = TOW_LOAD(runs.numbers + place);
        const uint32_t split = TOW_LOAD(arguments->splits + run);
        if (place < split) {
            const uint32_t partners = TOW_LOAD(runs.starts + run + 1) - split;
            const int64_t source = arguments->places ? TOW_LOAD(runs.rows + place) : place;
            TOW_STORE(arguments->offsets + source, partners ? partners : arguments->keeps_left);
            if (arguments->places) TOW_STORE(arguments->places + source, (uint32_t)place);
        } else if (!arguments->places) {
            TOW_STORE(arguments->offsets + place,
                      arguments->keeps_right && split == TOW_LOAD(runs.starts + run));
        }
    }
}

/* The last source whose pairs start at or before this one, which passes over those with none. */
static inline int64_t source_of(const tow_join_arguments *join, uint64_t pair) {
    int64_t source = 0;
    for (int64_t count = join->source_count; count > 1; count -= count / 2)
        if (TOW_LOAD(join->offsets + source + count / 2) <= pair) source += count / 2;
    return source;
}

/* A thread for each pair, so that one common key still keeps the whole card busy. */
TOW_KERNEL(write_pairs, tow_join_arguments) {
    const tow_card_runs runs = arguments->runs;
    for (int64_t i = tow_grid_index(); i < arguments->pair_count; i += tow_grid_count()) {
        const uint64_t pair = (uint64_t)(arguments->first_pair + i);
        const int64_t source = source_of(arguments, pair);
        const int64_t place = arguments->places ? TOW_LOAD(arguments->places + source) : source;
        const int64_t run = TOW_LOAD(runs.numbers + place);
        const int64_t split = TOW_LOAD(arguments->splits + run);
        const bool is_left = place < split;
        const int64_t right_place =
            is_left ? split + (int64_t)(pair - TOW_LOAD(arguments->offsets + source)) : place;
        TOW_STORE(arguments->left + i, is_left ? TOW_LOAD(runs.rows + place) : UINT32_MAX);
        TOW_STORE(arguments->right + i,
                  right_place < TOW_LOAD(runs.starts + run + 1)
                      ? TOW_LOAD(runs.rows + right_place) - arguments->left_count
                      : UINT32_MAX);
    }
}
