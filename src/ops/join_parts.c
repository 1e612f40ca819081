/* Both sides are partitioned by the same ranges of keys, and each left part is joined to its right
 * part alone. A part's pairs are in left order, so one pass over the left rows interleaves them. */
#include "ops/join_parts.h"

#include "ops/key_parts.h"
#include "ops/lookup.h"

typedef struct both_sides {
    tow_key_parts left;
    tow_key_parts right;
} both_sides;

/* It is the right side that must fit, so the splitters come from there. */
static tow_status partition_both(tow_call *call, tow_column left, tow_column right,
                                 int64_t most_parts, both_sides *sides) {
    tow_splitters splitters;
    TOW_TRY(tow_splitters_choose(call, right, most_parts, &splitters));
    TOW_TRY(tow_key_parts_init(call, &sides->left, splitters, left));
    return tow_key_parts_init(call, &sides->right, splitters, right);
}

/* The pairs of one part. */
typedef struct part_pairs {
    /* Where the pairs of each left row begin, and the end. NULL if each has exactly one. */
    uint32_t *starts;
    uint32_t *right;
} part_pairs;

typedef struct parts_job {
    both_sides sides;
    uint32_t *right_rows; /* At each place. */
    part_pairs *parts;
    int64_t *starts; /* Of each piece's pairs. */
    tow_pairs *pairs;
} parts_job;

typedef struct starts_job {
    tow_pairs pairs;
    int64_t left_length;
    uint32_t *starts;
} starts_job;

/* Each pair, and the end, is the start of the left rows that come after the previous pair's. */
static tow_status starts_piece(void *context, tow_piece piece) {
    const starts_job job = *(const starts_job *)context;
    int64_t row = piece.begin ? job.pairs.left[piece.begin - 1] + 1 : 0;
    for (int64_t pair = piece.begin; pair < piece.end; pair++) {
        const int64_t last = pair < job.pairs.count ? job.pairs.left[pair] : job.left_length;
        for (; row <= last; row++) job.starts[row] = (uint32_t)pair;
    }
    return TOW_OK;
}

static tow_status join_part(tow_call *call, parts_job *job, int64_t part, tow_join_kind kind) {
    const tow_chunk left = tow_key_parts_chunk(&job->sides.left, part);
    const tow_chunk right = tow_key_parts_chunk(&job->sides.right, part);
    const tow_join_keys keys = {&(tow_column){&left, 1}, &(tow_column){&right, 1}, 1};
    tow_pairs pairs;
    const int64_t scratch = tow_mark(call);
    /* Even a part with no left rows must show whether its right keys repeat. */
    TOW_TRY(tow_join(call, keys, kind, false, &pairs));
    const int64_t kept = tow_mark(call);
    TOW_TRY(tow_check_rows(call, pairs.count));

    part_pairs *const own = &job->parts[part];
    *own = (part_pairs){0};
    TOW_TRY(tow_key_parts_rows(call, &job->sides.right, part, job->right_rows, pairs.right,
                               pairs.count, &own->right));
    if (pairs.left) {
        TOW_TRY(TOW_ALLOCATE(call, own->starts, left.length + 1));
        starts_job starts = {pairs, left.length, own->starts};
        TOW_TRY(tow_for_rows(call, pairs.count + 1, starts_piece, &starts));
    }
    tow_free_between(call, scratch, kept);
    return TOW_OK;
}

/* The right rows of the piece's next left row. */
static inline tow_side next_side(const parts_job *job, tow_cursors *cursors, int64_t row) {
    const int64_t part = cursors->parts[row];
    const int64_t at = tow_next_place(cursors, row) - job->sides.left.partition.starts[part];
    const part_pairs own = job->parts[part];
    if (!own.starts) return (tow_side){own.right + at, 1};
    return (tow_side){own.right + own.starts[at], own.starts[at + 1] - own.starts[at]};
}

static tow_status attach_piece(void *context, tow_piece piece) {
    const parts_job *const job = context;
    tow_cursors cursors = tow_cursors_of(&job->sides.left.partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row++)
        job->pairs->right[row] = tow_row_or_none(*next_side(job, &cursors, row).rows);
    return TOW_OK;
}

static tow_status count_piece(void *context, tow_piece piece) {
    const parts_job *const job = context;
    tow_cursors cursors = tow_cursors_of(&job->sides.left.partition, piece);
    int64_t count = 0;
    for (int64_t row = piece.begin; row < piece.end; row++)
        count += next_side(job, &cursors, row).count;
    job->starts[piece.index] = count;
    return TOW_OK;
}

static void offer_piece(const void *context, tow_piece piece, tow_pair_writer writer) {
    const parts_job *const job = context;
    tow_cursors cursors = tow_cursors_of(&job->sides.left.partition, piece);
    for (int64_t row = piece.begin; row < piece.end && writer.room; row++) {
        const uint32_t left = (uint32_t)row;
        tow_pair_writer_cross(&writer, (tow_side){&left, 1}, next_side(job, &cursors, row));
    }
}

static tow_status interleave(tow_call *call, parts_job *job) {
    const tow_partition *const left = &job->sides.left.partition;
    bool one_each = true;
    for (int64_t part = 0; part < left->part_count; part++) one_each &= !job->parts[part].starts;
    if (one_each) {
        int64_t count = left->length;
        TOW_TRY(tow_pairs_allocate(call, &count, 1, false, job->pairs));
        return tow_for_rows(call, left->length, attach_piece, job);
    }
    TOW_TRY(tow_for_rows(call, left->length, count_piece, job));
    TOW_TRY(tow_pairs_allocate(call, job->starts, tow_divide_up(left->length, call->step), true,
                               job->pairs));
    return tow_pairs_write(
        call, (tow_pair_source){left->length, call->step, job->starts, offer_piece, job},
        job->pairs);
}

tow_status tow_join_in_parts(tow_call *call, tow_column left, tow_column right, tow_join_kind kind,
                             tow_pairs *pairs) {
    const int64_t scratch = tow_mark(call);
    parts_job job = {.pairs = pairs};
    /* Interleaving reads two streams from each part, as dealing text writes two. */
    TOW_TRY(partition_both(call, left, right, tow_streams(call) / 2, &job.sides));
    const int64_t part_count = job.sides.left.partition.part_count;
    TOW_TRY(tow_deal_rows(call, &job.sides.right.partition, &job.right_rows));
    TOW_TRY(TOW_ALLOCATE(call, job.parts, part_count));
    TOW_TRY(TOW_ALLOCATE(call, job.starts, tow_divide_up(tow_column_length(left), call->step)));
    for (int64_t part = 0; part < part_count; part++) TOW_TRY(join_part(call, &job, part, kind));
    tow_free(call, job.right_rows);
    tow_dealt_clear(call, &job.sides.right.dealt);
    tow_dealt_clear(call, &job.sides.left.dealt);

    const int64_t result = tow_mark(call);
    TOW_TRY(interleave(call, &job));
    tow_free_between(call, scratch, result);
    return TOW_OK;
}

tow_status tow_mark_members_in_parts(tow_call *call, tow_column column, tow_column members,
                                     uint8_t *marks) {
    const int64_t scratch = tow_mark(call);
    both_sides sides;
    TOW_TRY(partition_both(call, column, members, tow_most_parts(call, members), &sides));
    const tow_partition *const partition = &sides.left.partition;
    uint8_t *dealt;
    TOW_TRY(TOW_ALLOCATE(call, dealt, partition->length));
    for (int64_t part = 0; part < partition->part_count; part++) {
        const tow_chunk left = tow_key_parts_chunk(&sides.left, part);
        const tow_chunk right = tow_key_parts_chunk(&sides.right, part);
        if (left.length == 0) continue;
        const int64_t before = tow_mark(call);
        TOW_TRY(tow_mark_members(call, (tow_column){&left, 1}, (tow_column){&right, 1},
                                 dealt + partition->starts[part]));
        tow_free_since(call, before);
    }
    TOW_TRY(tow_collect(call, partition, dealt, 1, marks));
    tow_free_since(call, scratch);
    return TOW_OK;
}
