/* Several keys are first reduced to one, by numbering each over both sides together. A join in
 * left order then looks each left key up among the right ones. If the right side is much the
 * longer, the table holds the left keys, and only the right rows that have one are grouped by it. A
 * sorted join groups both sides by the key's rank, and pairs them group by group. Both count before
 * they write. */
#include "ops/join.h"

#include <string.h>

#include "ops/combine.h"
#include "ops/factorize.h"
#include "ops/join_parts.h"
#include "ops/layout.h"
#include "ops/lookup.h"
#include "ops/measure.h"

/* A key's rows: if it has none and the join keeps the other side's, one that is -1. */
static inline tow_side side_of(tow_grouped_rows grouped, int64_t key, bool padded) {
    static const uint32_t none = TOW_NO_ROW;
    const uint32_t start = grouped.starts[key], count = grouped.starts[key + 1] - start;
    return count || !padded ? (tow_side){grouped.rows + start, count} : (tow_side){&none, 1};
}

/* Joins in left order. */

typedef struct probe_job {
    tow_lookup lookup;
    tow_column left;
    tow_column right;
    bool keep_unmatched;
    bool holds_left;       /* The lookup has the left side's keys, not the right's. */
    tow_codes right_slots; /* These two only if `holds_left`, or if right keys repeat. */
    tow_grouped_rows by_slot;
    uint32_t *matches; /* For each left row: its right row, or with `by_slot` its slot. */
    int64_t *starts;
    tow_pairs *pairs;
} probe_job;

/* A left join to unique keys has one pair for each left row, so there is nothing to count. */
static tow_status attach_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        int64_t *const right = job->pairs->right + row;
        uint32_t matches[TOW_BLOCK];
        tow_lookup_rows(&job->lookup, job->left, row, count, matches);
        for (int64_t i = 0; i < count; i++) right[i] = tow_row_or_none(matches[i]);
    }
    return TOW_OK;
}

static tow_status match_unique_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    uint32_t found = 0;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t *const matches = job->matches + row;
        tow_lookup_rows(&job->lookup, job->left, row, count, matches);
        for (int64_t i = 0; i < count; i++) found += matches[i] != TOW_NO_ROW;
    }
    job->starts[piece.index] = found;
    return TOW_OK;
}

static tow_status pair_unique_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    const uint32_t *const matches = job->matches;
    int64_t *const left = job->pairs->left, *const right = job->pairs->right;
    /* Every row is written, and the next overwrites one that has no match. So the piece must end
     * on a match, or it would write into its neighbour. */
    while (piece.end > piece.begin && matches[piece.end - 1] == TOW_NO_ROW) piece.end--;
    int64_t at = job->starts[piece.index];
    for (int64_t row = piece.begin; row < piece.end; row++) {
        if (left) left[at] = row;
        right[at] = matches[row];
        at += matches[row] != TOW_NO_ROW;
    }
    return TOW_OK;
}

static tow_status list_slots_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK)
        tow_dictionary_slots(&job->lookup.dictionary, row, tow_block_rows(piece, row),
                             tow_codes_at(&job->right_slots, row));
    return TOW_OK;
}

/* A right row that no left one matches gets -1. */
static tow_status find_slots_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    const uint32_t *const row_of = job->lookup.row_of;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t *restrict const slots = tow_codes_at(&job->right_slots, row);
        tow_dictionary_find(&job->lookup.dictionary, job->right, row, count, slots);
        for (int64_t i = 0; i < count; i++) slots[i] |= -(uint32_t)(row_of[slots[i]] == TOW_NO_ROW);
    }
    return TOW_OK;
}

static tow_status group_right_rows(tow_call *call, probe_job *job) {
    const tow_dictionary *const dictionary = &job->lookup.dictionary;
    const int64_t rows = tow_column_length(job->right);
    job->right_slots = (tow_codes){dictionary->row_slots, TOW_I32, rows, dictionary->slot_count};
    if (tow_dictionary_is_hashed(dictionary) && !job->holds_left)
        return tow_group_rows(call, &job->right_slots, &job->by_slot);

    uint32_t *slots;
    TOW_TRY(TOW_ALLOCATE(call, slots, rows));
    job->right_slots.values = slots;
    TOW_TRY(tow_for_rows(call, rows, job->holds_left ? find_slots_piece : list_slots_piece, job));
    TOW_TRY(tow_group_rows(call, &job->right_slots, &job->by_slot));
    tow_free(call, slots);
    return TOW_OK;
}

static tow_status match_repeated_piece(void *context, tow_piece piece) {
    const probe_job *const job = context;
    int64_t found = 0;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint32_t *const slots = job->matches + row;
        tow_dictionary_find(&job->lookup.dictionary, job->left, row, count, slots);
        for (int64_t i = 0; i < count; i++)
            found += side_of(job->by_slot, slots[i], job->keep_unmatched).count;
    }
    job->starts[piece.index] = found;
    return TOW_OK;
}

static void offer_repeated(const void *context, tow_piece piece, tow_pair_writer writer) {
    enum { AHEAD = 16 };
    const probe_job *const job = context;
    const tow_grouped_rows by_slot = job->by_slot;
    const uint32_t *const slots = job->matches;
    for (int64_t row = piece.begin; row < piece.end && writer.room; row++) {
        if (row + AHEAD + AHEAD < piece.end) {
            __builtin_prefetch(&by_slot.starts[slots[row + AHEAD + AHEAD]]);
            __builtin_prefetch(&by_slot.rows[by_slot.starts[slots[row + AHEAD]]]);
        }
        const uint32_t left = (uint32_t)row;
        tow_pair_writer_cross(&writer, (tow_side){&left, 1},
                              side_of(by_slot, slots[row], job->keep_unmatched));
    }
}

/* Each left row jumps to its key's right rows, if keys repeat. */
static bool groups_outgrow_room(const tow_call *call, const tow_lookup *lookup) {
    const int64_t items =
        tow_column_length(lookup->dictionary.column) + lookup->dictionary.slot_count;
    return !lookup->unique && lookup->key_count > 1 &&
           items > call->room / (int64_t)sizeof(uint32_t);
}

static tow_status choose_side(tow_call *call, probe_job *job) {
    const int64_t rows = tow_column_length(job->right);
    job->holds_left =
        call->room == INT64_MAX && tow_column_length(job->left) < rows / TOW_JOIN_MUCH_LONGER;
    if (!job->holds_left || !tow_dtype_is_integer(tow_column_dtype(job->right))) return TOW_OK;
    /* Integers that lie close and may all differ, as a table's own numbers do, need no hashing and
     * no grouping. */
    const uint64_t widest = 4 * (uint64_t)rows;
    tow_extent extent;
    TOW_TRY(tow_measure_extent(call, job->right, widest, &extent));
    job->holds_left = extent.span > widest || extent.span < (uint64_t)rows - 1;
    return TOW_OK;
}

static tow_status join_in_left_order(tow_call *call, tow_column left, tow_column right,
                                     tow_join_kind kind, tow_pairs *pairs) {
    const int64_t rows = tow_column_length(left), pieces = tow_divide_up(rows, call->step);
    probe_job job = {
        .left = left, .right = right, .keep_unmatched = kind == TOW_JOIN_LEFT, .pairs = pairs};
    TOW_TRY(tow_check_rows(call, tow_max(rows, tow_column_length(right))));
    TOW_TRY(choose_side(call, &job));
    TOW_TRY(tow_lookup_init(call, &job.lookup, job.holds_left ? left : right,
                            job.holds_left ? tow_column_length(right) : rows));
    if (job.lookup.dictionary.outgrown) return tow_join_in_parts(call, left, right, kind, pairs);
    if (groups_outgrow_room(call, &job.lookup)) {
        tow_lookup_clear(call, &job.lookup);
        return tow_join_in_parts(call, left, right, kind, pairs);
    }
    const bool unique = job.lookup.unique && !job.holds_left;
    if (unique && job.keep_unmatched) {
        int64_t count = rows;
        TOW_TRY(tow_pairs_allocate(call, &count, 1, false, pairs));
        return tow_for_rows(call, rows, attach_piece, &job);
    }

    if (!unique) TOW_TRY(group_right_rows(call, &job));
    TOW_TRY(TOW_ALLOCATE(call, job.matches, rows));
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces));
    TOW_TRY(tow_for_rows(call, rows, unique ? match_unique_piece : match_repeated_piece, &job));
    tow_lookup_clear(call, &job.lookup);

    int64_t matched = 0;
    for (int64_t i = 0; i < pieces && unique; i++) matched += job.starts[i];
    TOW_TRY(tow_pairs_allocate(call, job.starts, pieces, !unique || matched < rows, pairs));
    if (unique) return tow_for_rows(call, rows, pair_unique_piece, &job);
    return tow_pairs_write(
        call, (tow_pair_source){rows, call->step, job.starts, offer_repeated, &job}, pairs);
}

/* Sorted joins. */

typedef struct sorted_job {
    tow_grouped_rows left;
    tow_grouped_rows right;
    tow_join_kind kind;
    int64_t *starts;
} sorted_job;

static tow_status count_sorted_piece(void *context, tow_piece piece) {
    const sorted_job *const job = context;
    int64_t total = 0, count;
    for (int64_t key = piece.begin; key < piece.end; key++) {
        const tow_side left = side_of(job->left, key, job->kind == TOW_JOIN_OUTER);
        const tow_side right = side_of(job->right, key, job->kind != TOW_JOIN_INNER);
        if (!tow_multiply(left.count, right.count, &count) || !tow_add(total, count, &total))
            total = INT64_MAX;
    }
    job->starts[piece.index] = total;
    return TOW_OK;
}

static void offer_sorted(const void *context, tow_piece piece, tow_pair_writer writer) {
    const sorted_job *const job = context;
    for (int64_t key = piece.begin; key < piece.end && writer.room; key++)
        tow_pair_writer_cross(&writer, side_of(job->left, key, job->kind == TOW_JOIN_OUTER),
                              side_of(job->right, key, job->kind != TOW_JOIN_INNER));
}

/* Every code belongs to a row of at least one side. */
static tow_status join_sorted(tow_call *call, const tow_codes *left, const tow_codes *right,
                              tow_join_kind kind, tow_pairs *pairs) {
    const int64_t keys = left->size;
    const int64_t step = tow_max(1, call->step * keys / tow_max(left->length + right->length, 1));
    const int64_t pieces = tow_divide_up(keys, step);
    sorted_job job = {.kind = kind};
    TOW_TRY(tow_group_rows(call, left, &job.left));
    TOW_TRY(tow_group_rows(call, right, &job.right));
    tow_free(call, left->values);
    TOW_TRY(TOW_ALLOCATE(call, job.starts, pieces));
    TOW_TRY(tow_parallel_for(&call->caller, keys, step, count_sorted_piece, &job));
    TOW_TRY(tow_pairs_allocate(call, job.starts, pieces, true, pairs));
    return tow_pairs_write(call, (tow_pair_source){keys, step, job.starts, offer_sorted, &job},
                           pairs);
}

/* One key for both sides. */

static tow_status number_column(tow_call *call, tow_column column, bool sorted, tow_codes *codes) {
    tow_factors factors;
    TOW_TRY(tow_factorize(call, column,
                          (tow_factorize_options){.sorted = sorted, .keep_nulls = true}, &factors));
    tow_free(call, factors.first_rows);
    *codes = factors.codes;
    return TOW_OK;
}

tow_status tow_join_stack(tow_call *call, tow_column left, tow_column right, tow_column *both) {
    const int64_t count = left.chunk_count + right.chunk_count;
    tow_chunk *chunks;
    TOW_TRY(TOW_ALLOCATE(call, chunks, count));
    memcpy(chunks, left.chunks, (size_t)left.chunk_count * sizeof *chunks);
    for (int64_t i = 0; i < right.chunk_count; i++) {
        chunks[left.chunk_count + i] = right.chunks[i];
        chunks[left.chunk_count + i].start += tow_column_length(left);
    }
    *both = (tow_column){chunks, count};
    return TOW_OK;
}

static tow_status number_both_sides(tow_call *call, tow_column left, tow_column right, bool sorted,
                                    tow_codes *codes) {
    tow_column both;
    TOW_TRY(tow_join_stack(call, left, right, &both));
    return number_column(call, both, sorted, codes);
}

/* Codes for the left rows and then the right ones. They are dense if sorted. */
static tow_status number_keys(tow_call *call, tow_join_keys keys, bool sorted, tow_codes *codes) {
    if (keys.count == 1) return number_both_sides(call, *keys.left, *keys.right, sorted, codes);
    tow_codes *each;
    TOW_TRY(TOW_ALLOCATE(call, each, keys.count));
    for (int64_t i = 0; i < keys.count; i++)
        TOW_TRY(number_both_sides(call, keys.left[i], keys.right[i], sorted, &each[i]));
    TOW_TRY(tow_combine(call, each, keys.count, sorted, codes));
    for (int64_t i = 0; i < keys.count; i++) tow_free(call, each[i].values);
    if (!sorted) return TOW_OK;

    const tow_chunk combined = tow_codes_chunk(codes);
    TOW_TRY(number_column(call, (tow_column){&combined, 1}, true, codes));
    tow_free(call, combined.values);
    return TOW_OK;
}

tow_status tow_join(tow_call *call, tow_join_keys keys, tow_join_kind kind, bool sorted,
                    tow_pairs *pairs) {
    sorted |= kind == TOW_JOIN_OUTER;
    if (keys.count == 1 && !sorted)
        return join_in_left_order(call, *keys.left, *keys.right, kind, pairs);

    tow_codes both;
    TOW_TRY(number_keys(call, keys, sorted, &both));
    tow_codes left = both, right = both;
    left.length = tow_column_length(*keys.left);
    right.length -= left.length;
    right.values = tow_codes_at(&both, left.length);
    if (sorted) return join_sorted(call, &left, &right, kind, pairs);

    const tow_chunk chunks[2] = {tow_codes_chunk(&left), tow_codes_chunk(&right)};
    return join_in_left_order(call, (tow_column){&chunks[0], 1}, (tow_column){&chunks[1], 1}, kind,
                              pairs);
}
