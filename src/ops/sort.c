/* A radix sort of the keys' packed words. */
#include "ops/sort.h"

#include "ops/packing.h"
#include "ops/radix.h"
#include "ops/sort_parts.h"

typedef struct sort_job {
    tow_packing packing;
    tow_sort_item *items;
    uint64_t *later_words; /* Word 1 of every row, then word 2, and so on. */
    int64_t *rows;
    bool check_ties;
    _Atomic bool has_ties;
} sort_job;

static uint64_t *later_word(const sort_job *job, int64_t word) {
    return job->later_words + (word - 1) * job->packing.row_count;
}

static tow_status pack_piece(void *context, tow_piece piece) {
    const sort_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint64_t first[TOW_BLOCK];
        tow_packing_read(&job->packing, 0, row, count, first);
        for (int64_t i = 0; i < count; i++)
            job->items[row + i] = (tow_sort_item){first[i], (uint32_t)(row + i)};
        for (int64_t word = 1; word < job->packing.word_count; word++)
            tow_packing_read(&job->packing, word, row, count, later_word(job, word) + row);
    }
    return TOW_OK;
}

static bool refill(const void *source, tow_sort_item *items, int64_t count, int64_t depth) {
    const sort_job *const job = source;
    if (depth == job->packing.word_count) return false;
    const uint64_t *const words = later_word(job, depth);
    for (int64_t i = 0; i < count; i++) items[i].key = words[items[i].row];
    return true;
}

static tow_status report_piece(void *context, tow_piece piece) {
    sort_job *const job = context;
    const tow_sort_item *const items = job->items;
    for (int64_t i = piece.begin; i < piece.end; i++) job->rows[i] = items[i].row;
    if (!job->check_ties) return TOW_OK;

    const bool has_nulls = job->packing.fields->extent.has_nulls;
    const uint64_t null = tow_field_null(job->packing.fields);
    for (int64_t i = tow_max(piece.begin, 1); i < piece.end; i++) {
        if (items[i].key == items[i - 1].key && !(has_nulls && items[i].key == null)) {
            atomic_store(&job->has_ties, true);
            break;
        }
    }
    return TOW_OK;
}

typedef struct count_job {
    int64_t *rows;
    int64_t first;
    int64_t step;
} count_job;

static tow_status count_piece(void *context, tow_piece piece) {
    const count_job job = *(const count_job *)context;
    for (int64_t i = piece.begin; i < piece.end; i++) job.rows[i] = job.first + i * job.step;
    return TOW_OK;
}

/* Handles one key that is in order already, or in reverse with no ties to keep in place. */
static tow_status try_presorted(tow_call *call, tow_sort_key key, int64_t *rows, bool *has_ties) {
    const int64_t count = tow_column_length(key.column);
    tow_trend trend;
    bool tied;
    TOW_TRY(tow_measure_trend(call, key.column, &trend, &tied));
    const bool in_order = trend == (key.descending ? TOW_FALLING : TOW_RISING);
    if (trend == TOW_UNORDERED || (!in_order && tied)) return TOW_DECLINED;
    if (has_ties) *has_ties = tied;
    count_job job = {rows, in_order ? 0 : count - 1, in_order ? 1 : -1};
    return tow_for_rows(call, count, count_piece, &job);
}

/* The radix sort scatters items between two arrays, and looks up the later keys' words. */
static bool outgrows_room(const tow_call *call, int64_t row_count, int64_t key_count) {
    const int64_t row_size =
        2 * (int64_t)sizeof(tow_sort_item) + (key_count - 1) * (int64_t)sizeof(uint64_t);
    return row_count > 1 && row_count > call->room / row_size;
}

tow_status tow_sort_rows(tow_call *call, const tow_sort_key *keys, int64_t key_count, int64_t *rows,
                         bool *has_ties) {
    const tow_status status =
        key_count == 1 ? try_presorted(call, *keys, rows, has_ties) : TOW_DECLINED;
    if (status != TOW_DECLINED) return status;
    if (outgrows_room(call, tow_column_length(keys->column), key_count))
        return tow_sort_in_parts(call, keys, key_count, rows, has_ties);

    sort_job job = {.rows = rows, .check_ties = has_ties != NULL};
    TOW_TRY(tow_packing_plan(call, keys, key_count, &job.packing));
    const int64_t count = job.packing.row_count, later_words = job.packing.word_count - 1;
    TOW_TRY(TOW_ALLOCATE(call, job.items, count));
    TOW_TRY(TOW_ALLOCATE(call, job.later_words, later_words * count));
    TOW_TRY(tow_for_rows(call, count, pack_piece, &job));
    TOW_TRY(tow_radix_sort(call, job.items, count,
                           (tow_sort_words){later_words ? refill : NULL, &job}));
    TOW_TRY(tow_for_rows(call, count, report_piece, &job));
    if (has_ties) *has_ties = job.has_ties;
    return TOW_OK;
}
