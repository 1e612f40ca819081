/* A radix sort from the lowest digit of the last word to the highest of the first, and then by
 * line. A pass counts the digits of each block's share, sums the counts, and scatters. Only one
 * word moves with the rows at a time, and the next is fetched by them. */
#include "device/radix.h"

#include "base/integer.h"
#include "device/kernels/prefix.h"
#include "device/kernels/radix.h"

/* Up to this length, comparing all of a line's pairs reads less than the passes would move. */
enum { SHORT_LINE = 64 };

/* A launch with a block for each share. */
static tow_launch share_out(const tow_work *work, const void *arguments, int64_t count,
                            tow_shares *shares) {
    const int64_t most_blocks = tow_work_spread(work, NULL, NULL, count).blocks;
    *shares = (tow_shares){count, TOW_TILE * tow_divide_up(count, most_blocks * TOW_TILE)};
    return (tow_launch){.arguments = arguments,
                        .blocks = tow_divide_up(count, shares->size),
                        .threads = TOW_MOST_THREADS};
}

static tow_status launch_as(tow_work *work, tow_launch launch, const tow_device_kernel *kernel) {
    launch.kernel = kernel;
    return tow_work_launch(work, &launch);
}

tow_status tow_work_prefix_sum(tow_work *work, void *counts, int32_t width, int64_t count) {
    tow_prefix_arguments prefix = {.counts = counts};
    tow_launch launch = share_out(work, &prefix, count, &prefix.shares);
    launch.choices[TOW_PREFIX_WIDTH] = width;
    if (launch.blocks > 1) {
        TOW_TRY(TOW_SCRATCH(work, prefix.share_totals, launch.blocks));
        TOW_TRY(launch_as(work, launch, &tow_kernel_total_shares));
    }
    TOW_TRY(launch_as(work, launch, &tow_kernel_prefix_shares));
    tow_work_free(work, prefix.share_totals);
    return TOW_OK;
}

/* A sort under way. Each step frees what it has read, and the pool hands that to the next. */
typedef struct sorter {
    tow_work *work;
    int64_t count;
    uint32_t line;
    uint32_t *rows;   /* NULL until the first step. */
    const void *keys; /* The present word of each of those rows. */
    void *own_keys;   /* The same, unless they are the caller's. */
    int32_t width;
} sorter;

static void replace_keys(sorter *sort, void *keys) {
    tow_work_free(sort->work, sort->own_keys);
    sort->keys = sort->own_keys = keys;
}

static void replace_rows(sorter *sort, uint32_t *rows) {
    tow_work_free(sort->work, sort->rows);
    sort->rows = rows;
}

static tow_status run_on_lines(const sorter *sort, const tow_device_kernel *kernel, void *out) {
    const tow_line_arguments lines = {sort->keys, sort->rows, out, sort->count, sort->line};
    return tow_work_each(sort->work, kernel, &lines, sort->count, sort->width);
}

static tow_status fetch_word(sorter *sort, tow_key_word word) {
    sort->keys = word.values;
    sort->width = tow_key_width(word.bits);
    if (!sort->rows) return TOW_OK;
    void *keys;
    TOW_TRY(tow_work_scratch(sort->work, sort->count * sort->width, &keys));
    TOW_TRY(run_on_lines(sort, &tow_kernel_fetch_keys, keys));
    replace_keys(sort, keys);
    return TOW_OK;
}

static tow_status order_by_digit(sorter *sort, int32_t shift, bool is_last) {
    tow_work *const work = sort->work;
    tow_radix_arguments pass = {.keys = sort->keys, .rows = sort->rows, .shift = shift};
    tow_launch launch = share_out(work, &pass, sort->count, &pass.shares);
    launch.choices[TOW_RADIX_WIDTH] = sort->width;
    const int64_t entries = TOW_DIGITS * launch.blocks;
    TOW_TRY(TOW_SCRATCH(work, pass.table, entries + 1));
    TOW_TRY(TOW_SCRATCH(work, pass.new_rows, sort->count));
    if (!is_last) TOW_TRY(tow_work_scratch(work, sort->count * sort->width, &pass.new_keys));

    TOW_TRY(launch_as(work, launch, &tow_kernel_count_digits));
    TOW_TRY(tow_work_prefix_sum(work, pass.table, sizeof *pass.table, entries));
    TOW_TRY(launch_as(work, launch, &tow_kernel_scatter_digits));
    tow_work_free(work, pass.table);
    replace_keys(sort, pass.new_keys);
    replace_rows(sort, pass.new_rows);
    return TOW_OK;
}

static tow_status order_short_lines(sorter *sort) {
    uint32_t *rows;
    TOW_TRY(TOW_SCRATCH(sort->work, rows, sort->count));
    TOW_TRY(run_on_lines(sort, &tow_kernel_rank_lines, rows));
    replace_keys(sort, NULL);
    replace_rows(sort, rows);
    return TOW_OK;
}

static tow_status order_by_word(sorter *sort, tow_key_word word) {
    TOW_TRY(fetch_word(sort, word));
    if (sort->line <= SHORT_LINE) return order_short_lines(sort);
    const int64_t passes = tow_max(tow_divide_up(word.bits, TOW_DIGIT_BITS), 1);
    for (int32_t pass = 0; pass < passes; pass++)
        TOW_TRY(order_by_digit(sort, pass * TOW_DIGIT_BITS, pass + 1 == passes));
    return TOW_OK;
}

tow_status tow_work_order(tow_work *work, const tow_card_keys *keys, int64_t line,
                          uint32_t **rows) {
    sorter sort = {.work = work, .count = keys->count, .line = (uint32_t)line};
    for (int i = keys->word_count - 1; i >= 0; i--) TOW_TRY(order_by_word(&sort, keys->words[i]));
    if (line > SHORT_LINE && line < keys->count) {
        const uint64_t last_line = (uint64_t)(keys->count / line) - 1;
        TOW_TRY(order_by_word(&sort, (tow_key_word){NULL, tow_bit_width(last_line)}));
    }
    *rows = sort.rows;
    return TOW_OK;
}

tow_status tow_work_find_runs(tow_work *work, const tow_card_keys *keys, tow_card_runs *runs) {
    tow_runs_arguments found = {.keys = *keys};
    const int64_t rows = keys->count;
    TOW_TRY(tow_work_order(work, keys, rows, &found.runs.rows));
    TOW_TRY(TOW_SCRATCH(work, found.runs.numbers, rows + 1));
    TOW_TRY(tow_work_each(work, &tow_kernel_mark_runs, &found, rows, 0));
    TOW_TRY(tow_work_prefix_sum(work, found.runs.numbers, sizeof(uint32_t), rows));

    uint32_t count;
    TOW_TRY(tow_work_download(work, &count, found.runs.numbers + rows, sizeof count));
    found.runs.count = count;
    TOW_TRY(TOW_SCRATCH(work, found.runs.starts, found.runs.count + 1));
    *runs = found.runs;
    return tow_work_each(work, &tow_kernel_start_runs, &found, rows + 1, 0);
}
