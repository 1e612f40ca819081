#include "device/kernels/runs.h"

#include "device/kernels/unsigned.h"

static inline uint64_t word_of(tow_key_word word, uint32_t row) {
    return tow_unsigned_load(word.values, tow_key_width(word.bits), row);
}

static inline bool keys_differ(const tow_card_keys *keys, uint32_t row, uint32_t next_row) {
    /* NaNs come last, so the next is one too. */
    if (keys->lowest_nan && word_of(keys->words[0], row) >= keys->lowest_nan)
        return keys->nans_differ;
    for (int i = 0; i < keys->word_count; i++)
        if (word_of(keys->words[i], row) != word_of(keys->words[i], next_row)) return true;
    return false;
}

TOW_KERNEL(mark_runs, tow_runs_arguments) {
    const uint32_t *const rows = arguments->runs.rows;
    const int64_t count = arguments->keys.count;
    for (int64_t i = tow_grid_index(); i < count; i += tow_grid_count()) {
        const bool ends_run = i + 1 == count || keys_differ(&arguments->keys, TOW_LOAD(rows + i),
                                                            TOW_LOAD(rows + i + 1));
        TOW_STORE(arguments->runs.numbers + i, ends_run);
    }
}

TOW_KERNEL(start_runs, tow_runs_arguments) {
    const uint32_t *const numbers = arguments->runs.numbers;
    for (int64_t i = tow_grid_index(); i <= arguments->keys.count; i += tow_grid_count()) {
        const uint32_t run = TOW_LOAD(numbers + i);
        if (i == 0 || run != TOW_LOAD(numbers + i - 1))
            TOW_STORE(arguments->runs.starts + run, (uint32_t)i);
    }
}
