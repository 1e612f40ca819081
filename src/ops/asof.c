/* A merge of the two sides, with a table of each group's latest right row. The left side is cut
 * into parts. A first pass finds the table as it stands at the start of each. */
#include "ops/asof.h"

typedef struct asof_job {
    tow_asof_search search;
    int64_t part_rows;
    int64_t table_stride;
    uint32_t *tables; /* For each part and group: a right row plus one, or 0. */
    int64_t *matches;
} asof_job;

static inline bool comes_before(const tow_asof_search *search, int64_t right, int64_t left) {
    const int64_t theirs = search->right.keys[right], ours = search->left.keys[left];
    return search->strict ? theirs < ours : theirs <= ours;
}

static inline void note_row(const tow_asof_search *search, uint32_t *table, int64_t right) {
    const uint32_t group = search->right.groups[right];
    if (group < search->group_count) table[group] = (uint32_t)right + 1;
}

/* How many right rows the parts before this one pass. */
static int64_t rows_passed(const asof_job *job, int64_t part) {
    int64_t low = 0;
    for (int64_t high = part ? job->search.right.length : 0; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (comes_before(&job->search, middle, part * job->part_rows - 1))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Notes the rows that a part passes in the next one's table. */
static tow_status look_ahead(void *context, tow_piece part) {
    const asof_job *const job = context;
    const tow_asof_search search = job->search;
    uint32_t *const table = job->tables + (part.index + 1) * job->table_stride;
    const int64_t end = rows_passed(job, part.index + 1);
    for (int64_t right = rows_passed(job, part.index); right < end; right++)
        note_row(&search, table, right);
    return TOW_OK;
}

static tow_status match_part(void *context, tow_piece part) {
    const asof_job *const job = context;
    const tow_asof_search search = job->search;
    uint32_t *const table = job->tables + part.index * job->table_stride;
    int64_t right = rows_passed(job, part.index);
    for (int64_t left = part.begin; left < part.end; left++) {
        for (; right < search.right.length && comes_before(&search, right, left); right++)
            note_row(&search, table, right);
        const uint32_t group = search.left.groups[left];
        const int64_t match = group < search.group_count ? (int64_t)table[group] - 1 : -1;
        const bool is_near =
            match >= 0 && (uint64_t)search.left.keys[left] - (uint64_t)search.right.keys[match] <=
                              search.tolerance;
        job->matches[left] = is_near ? match : -1;
    }
    return TOW_OK;
}

tow_status tow_asof(tow_call *call, tow_asof_search search, int64_t *matches) {
    const int64_t rows = search.left.length, size = search.group_count;
    TOW_TRY(tow_check_rows(call, search.right.length));
    /* Enough parts for every thread, and for an interruption to be heard, but each has a table. */
    int64_t parts = tow_max(call->caller.threads, rows / (256 * call->step));
    parts = tow_max(1, tow_min(parts, tow_min(rows / call->step, rows / (size + 1))));
    asof_job job = {search, tow_divide_up(rows, parts) + 1, size + 32, NULL, matches};
    parts = tow_max(1, tow_divide_up(rows, job.part_rows));
    TOW_TRY(TOW_ALLOCATE(call, job.tables, parts * job.table_stride));
    TOW_TRY(tow_fill(call, job.tables, parts * job.table_stride * 4, 0));
    TOW_TRY(tow_parallel_for(&call->caller, parts - 1, 1, look_ahead, &job));
    for (int64_t i = job.table_stride; i < parts * job.table_stride; i++)
        job.tables[i] = job.tables[i] ? job.tables[i] : job.tables[i - job.table_stride];
    return tow_parallel_for(&call->caller, rows, job.part_rows, match_part, &job);
}
