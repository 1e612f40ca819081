/* A sample sort. The rows are partitioned by ranges of the first key, every key is dealt, and each
 * part is sorted alone, so text is ranked and ties are settled within a part. Dealing keeps rows
 * in order, which keeps the sort stable. A part in which the first key cannot vary is sorted by
 * the others, so each level of recursion has fewer rows or fewer keys. */
#include "ops/sort_parts.h"

#include "ops/key_parts.h"

typedef struct parts_job {
    const tow_sort_key *keys;
    int64_t key_count;
    tow_splitters splitters;
    tow_key_parts first_key;
    tow_chunk *dealt; /* For each later key, at its own index. */
    uint32_t *dealt_rows;
    bool *has_ties;
} parts_job;

/* Sorts by the keys from `first` on. `order` is scratch for the positions in the part. */
static tow_status order_part(tow_call *call, const parts_job *job, int64_t part, int64_t first,
                             int64_t *order, uint32_t **rows) {
    const tow_partition *const partition = &job->first_key.partition;
    const int64_t scratch = tow_mark(call);
    tow_chunk *chunks;
    tow_sort_key *keys;
    TOW_TRY(TOW_ALLOCATE(call, chunks, job->key_count));
    TOW_TRY(TOW_ALLOCATE(call, keys, job->key_count));
    for (int64_t i = first; i < job->key_count; i++) {
        chunks[i] = tow_dealt_part(partition, i ? job->dealt[i] : job->first_key.dealt, part);
        keys[i] = job->keys[i];
        keys[i].column = (tow_column){&chunks[i], 1};
    }
    bool has_ties = false;
    TOW_TRY(tow_sort_rows(call, keys + first, job->key_count - first, order,
                          job->has_ties ? &has_ties : NULL));
    if (has_ties) *job->has_ties = true;
    tow_free_since(call, scratch);
    return tow_key_parts_rows(call, &job->first_key, part, job->dealt_rows, order,
                              tow_part_length(partition, part), rows);
}

static tow_status sort_part(tow_call *call, const parts_job *job, int64_t part, int64_t *out) {
    const tow_partition *const partition = &job->first_key.partition;
    const int64_t length = tow_part_length(partition, part), scratch = tow_mark(call);
    if (length <= 0) return TOW_OK;
    const int64_t first = tow_splitters_isolate(job->splitters, part);
    uint32_t *rows = job->dealt_rows + partition->starts[part];
    if (first < job->key_count) {
        TOW_TRY(order_part(call, job, part, first, out, &rows));
    } else if (job->has_ties && length > 1 && part < partition->part_count - 1) {
        *job->has_ties = true;
    }
    TOW_TRY(tow_widen_rows(call, rows, length, out));
    tow_free_since(call, scratch);
    return TOW_OK;
}

static tow_status deal_keys(tow_call *call, parts_job *job) {
    const tow_partition *const partition = &job->first_key.partition;
    int64_t most_parts = TOW_MOST_STREAMS;
    for (int64_t i = 0; i < job->key_count; i++)
        most_parts = tow_min(most_parts, tow_most_parts(call, job->keys[i].column));
    TOW_TRY(tow_splitters_choose(call, job->keys->column, most_parts, &job->splitters));
    TOW_TRY(tow_key_parts_init(call, &job->first_key, job->splitters, job->keys->column));
    TOW_TRY(TOW_ALLOCATE(call, job->dealt, job->key_count));
    for (int64_t i = 1; i < job->key_count; i++) {
        TOW_TRY(tow_deal_values(call, partition, job->keys[i].column, &job->dealt[i]));
        TOW_TRY(tow_deal_nulls(call, partition, job->keys[i].column, &job->dealt[i]));
    }
    return tow_deal_rows(call, partition, &job->dealt_rows);
}

tow_status tow_sort_in_parts(tow_call *call, const tow_sort_key *keys, int64_t key_count,
                             int64_t *rows, bool *has_ties) {
    const int64_t scratch = tow_mark(call);
    parts_job job = {.keys = keys, .key_count = key_count, .has_ties = has_ties};
    if (has_ties) *has_ties = false;
    TOW_TRY(deal_keys(call, &job));

    const tow_partition *const partition = &job.first_key.partition;
    const int64_t null_part = partition->part_count - 1;
    int64_t *out = rows + (keys->nulls_first ? tow_part_length(partition, null_part) : 0);
    for (int64_t i = 0; i < null_part; i++) {
        const int64_t part = keys->descending ? null_part - 1 - i : i;
        TOW_TRY(sort_part(call, &job, part, out));
        out += tow_part_length(partition, part);
    }
    TOW_TRY(sort_part(call, &job, null_part, keys->nulls_first ? rows : out));
    tow_free_since(call, scratch);
    return TOW_OK;
}
