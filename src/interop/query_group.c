/* Each key is numbered, and several are combined and numbered again. A key's column in the result
 * is then the first row of each group. */
#include <inttypes.h>

#include "interop/query.h"
#include "interop/query_keys.h"
#include "interop/query_summary.h"
#include "interop/query_take.h"
#include "ops/combine.h"
#include "ops/factorize.h"

typedef struct group_job {
    tow_group_query query;
    const char **names; /* Of the result's columns: the keys, and then the summaries. */
    int64_t *columns;   /* The table's column that each reads, if it reads one. */
    tow_source *keys;
    tow_factors groups;
} group_job;

static tow_status plan_summary(tow_call *call, const tow_table *table, tow_summary summary,
                               const char **name, int64_t *column) {
    static const char *const statistics[] = {
        [TOW_STAT_SIZE] = "size", [TOW_STAT_COUNT] = "count",   [TOW_STAT_SUM] = "sum",
        [TOW_STAT_MEAN] = "mean", [TOW_STAT_MEDIAN] = "median", [TOW_STAT_VARIANCE] = "variance",
        [TOW_STAT_MIN] = "min",   [TOW_STAT_MAX] = "max",       [TOW_STAT_FIRST] = "first",
        [TOW_STAT_LAST] = "last",
    };
    if ((size_t)summary.statistic >= sizeof statistics / sizeof *statistics)
        return TOW_REFUSE(&call->error, "%d is not a statistic", (int)summary.statistic);
    *name = summary.name ? summary.name : statistics[summary.statistic];
    if (summary.statistic == TOW_STAT_SIZE) return TOW_OK;
    TOW_TRY(tow_source_find(call, table, "the table", summary.column, column));
    return summary.name ? TOW_OK : tow_query_name(call, summary.column, *name, name);
}

static tow_status plan(tow_call *call, group_job *job, int64_t count) {
    const tow_group_query query = job->query;
    TOW_TRY(TOW_ALLOCATE(call, job->names, count));
    TOW_TRY(TOW_ALLOCATE(call, job->columns, count));
    for (int64_t i = 0; i < count; i++) {
        if (i < query.key_count) {
            job->names[i] = query.keys[i];
            TOW_TRY(
                tow_source_find(call, query.table, "the table", query.keys[i], &job->columns[i]));
        } else {
            TOW_TRY(plan_summary(call, query.table, query.summaries[i - query.key_count],
                                 &job->names[i], &job->columns[i]));
        }
        if (tow_query_has_name(job->names, i, job->names[i]))
            return TOW_REFUSE(&call->error, "the result would have two columns named \"%s\"",
                              job->names[i]);
    }
    return TOW_OK;
}

static tow_status find_groups(tow_call *call, group_job *job) {
    const tow_factorize_options options = {.keep_nulls = true};
    const int64_t count = job->query.key_count;
    tow_codes *codes;
    TOW_TRY(TOW_ALLOCATE(call, job->keys, count));
    TOW_TRY(TOW_ALLOCATE(call, codes, count));
    for (int64_t i = 0; i < count; i++) {
        tow_column keys;
        TOW_TRY(tow_source_read(call, job->query.table, job->columns[i], &job->keys[i]));
        TOW_TRY(tow_source_keys(call, &job->keys[i], &keys));
        TOW_TRY(tow_factorize(call, keys, options, &job->groups));
        if (count == 1) return TOW_OK;
        tow_free(call, job->groups.first_rows);
        codes[i] = job->groups.codes;
    }

    tow_codes combined;
    TOW_TRY(tow_combine(call, codes, count, false, &combined));
    for (int64_t i = 0; i < count; i++) tow_free(call, codes[i].values);
    const tow_chunk chunk = tow_codes_chunk(&combined);
    TOW_TRY(tow_factorize(call, (tow_column){&chunk, 1}, options, &job->groups));
    tow_free(call, combined.values);
    return TOW_OK;
}

static tow_status draft_column(tow_call *call, const void *context, int64_t column,
                               tow_draft *draft) {
    const group_job *const job = context;
    const tow_group_query query = job->query;
    const tow_rows first_rows = {job->groups.first_rows, job->groups.codes.size,
                                 TOW_NEGATIVES_DECLINE};
    if (column < query.key_count)
        return tow_source_take(call, &job->keys[column], first_rows, draft);

    const tow_statistic statistic = query.summaries[column - query.key_count].statistic;
    tow_source source;
    if (statistic != TOW_STAT_SIZE)
        TOW_TRY(tow_source_read(call, query.table, job->columns[column], &source));
    return tow_summarise(call, &job->groups.codes, statistic, &source, draft);
}

tow_status tow_query_group_by(tow_call *call, tow_group_query query, tow_table **out) {
    if (query.key_count < 1) return TOW_REFUSE(&call->error, "a group-by needs at least one key");
    if (query.summary_count < 0)
        return TOW_REFUSE(&call->error, "the number of summaries is negative: %" PRId64,
                          query.summary_count);
    const int64_t count = query.key_count + query.summary_count;
    group_job job = {.query = query};
    TOW_TRY(plan(call, &job, count));
    TOW_TRY(find_groups(call, &job));
    return tow_query_result(call, job.names, count, draft_column, &job, out);
}

tow_status tow_table_group_by(const tow_table *table, const char *const *keys, int64_t key_count,
                              const tow_summary *summaries, int64_t summary_count, tow_table **out,
                              tow_error *error) {
    const tow_group_query query = {table, keys, key_count, summaries, summary_count};
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_query_group_by(&call, query, out), error);
}
