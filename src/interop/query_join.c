/* The join op pairs the rows, and each column is then taken by its side of the pairs. A key that
 * appears once comes from the side that is never missing: in an outer join, from both end to end.
 */
#include <string.h>

#include "interop/query.h"
#include "interop/query_keys.h"
#include "interop/query_take.h"
#include "ops/join.h"

enum { LEFT, RIGHT, SIDES };
enum { NONE = -1 };

typedef struct origin {
    int64_t columns[SIDES]; /* In each table, or NONE. */
} origin;

typedef struct join_job {
    tow_join_query query;
    origin *keys;
    int64_t count; /* The result's columns. */
    origin *origins;
    const char **names;
    tow_rows rows[SIDES];
} join_job;

static tow_status find_keys(tow_call *call, join_job *job) {
    const tow_join_query query = job->query;
    TOW_TRY(TOW_ALLOCATE(call, job->keys, query.key_count));
    for (int64_t i = 0; i < query.key_count; i++) {
        const tow_join_key key = query.keys[i];
        int64_t *const columns = job->keys[i].columns;
        TOW_TRY(
            tow_source_find(call, query.tables[LEFT], "the left table", key.left, &columns[LEFT]));
        TOW_TRY(tow_source_find(call, query.tables[RIGHT], "the right table",
                                key.right ? key.right : key.left, &columns[RIGHT]));
    }
    return TOW_OK;
}

/* The left column that a right one merges into, or NONE. */
static int64_t find_twin(const join_job *job, int64_t column) {
    const char *const name = tow_source_name(job->query.tables[RIGHT], column);
    for (const origin *key = job->keys; key < job->keys + job->query.key_count; key++)
        if (key->columns[RIGHT] == column && strcmp(job->names[key->columns[LEFT]], name) == 0)
            return key->columns[LEFT];
    return NONE;
}

static tow_status plan_columns(tow_call *call, join_job *job) {
    const tow_table *const left = job->query.tables[LEFT], *const right = job->query.tables[RIGHT];
    const int64_t left_count = tow_table_column_count(left),
                  right_count = tow_table_column_count(right);
    TOW_TRY(TOW_ALLOCATE(call, job->origins, left_count + right_count));
    TOW_TRY(TOW_ALLOCATE(call, job->names, left_count + right_count));
    for (int64_t i = 0; i < left_count; i++) {
        job->origins[job->count] = (origin){{i, NONE}};
        job->names[job->count++] = tow_source_name(left, i);
    }
    for (int64_t i = 0; i < right_count; i++) {
        const int64_t twin = find_twin(job, i);
        if (twin == NONE) {
            job->origins[job->count] = (origin){{NONE, i}};
            job->names[job->count++] = tow_source_name(right, i);
        } else {
            job->origins[twin].columns[RIGHT] = i;
        }
    }
    for (int64_t i = left_count; i < job->count; i++) {
        const char *name = job->names[i];
        if (!tow_query_has_name(job->names, left_count, name)) continue;
        while (tow_query_has_name(job->names, job->count, name))
            TOW_TRY(tow_query_name(call, name, "right", &name));
        job->names[i] = name;
    }
    return TOW_OK;
}

static tow_status read_both(tow_call *call, const join_job *job, origin key,
                            tow_source sources[SIDES]) {
    for (int side = LEFT; side < SIDES; side++)
        TOW_TRY(tow_source_read(call, job->query.tables[side], key.columns[side], &sources[side]));
    return tow_source_reconcile(call, &sources[LEFT], &sources[RIGHT]);
}

/* If either side has a dictionary, both are numbered together, and joined by those numbers. */
static tow_status read_key(tow_call *call, const join_job *job, origin key, tow_column *left,
                           tow_column *right) {
    tow_source sources[SIDES];
    TOW_TRY(read_both(call, job, key, sources));
    if (!sources[LEFT].positions && !sources[RIGHT].positions) {
        TOW_TRY(tow_source_values(call, &sources[LEFT], left));
        return tow_source_values(call, &sources[RIGHT], right);
    }
    tow_source both = sources[LEFT];
    tow_codes codes;
    tow_chunk *chunks;
    TOW_TRY(tow_source_append(call, &both, &sources[RIGHT]));
    TOW_TRY(tow_source_number(call, &both, job->query.type == TOW_OUTER_JOIN, &codes));
    TOW_TRY(TOW_ALLOCATE(call, chunks, SIDES));
    for (int side = LEFT; side < SIDES; side++) {
        codes.length = sources[side].length;
        chunks[side] = tow_codes_chunk(&codes);
        codes.values = tow_codes_at(&codes, codes.length);
    }
    *left = (tow_column){&chunks[LEFT], 1};
    *right = (tow_column){&chunks[RIGHT], 1};
    return TOW_OK;
}

static tow_status count_piece(void *rows, tow_piece piece) {
    for (int64_t row = piece.begin; row < piece.end; row++) ((int64_t *)rows)[row] = row;
    return TOW_OK;
}

static tow_status pair_rows(tow_call *call, join_job *job) {
    static const tow_join_kind kinds[] = {[TOW_INNER_JOIN] = TOW_JOIN_INNER,
                                          [TOW_LEFT_JOIN] = TOW_JOIN_LEFT,
                                          [TOW_RIGHT_JOIN] = TOW_JOIN_LEFT,
                                          [TOW_OUTER_JOIN] = TOW_JOIN_OUTER};
    const tow_join_type type = job->query.type;
    const int64_t count = job->query.key_count;
    tow_column *keys[SIDES];
    for (int side = LEFT; side < SIDES; side++) TOW_TRY(TOW_ALLOCATE(call, keys[side], count));
    for (int64_t i = 0; i < count; i++)
        TOW_TRY(read_key(call, job, job->keys[i], &keys[LEFT][i], &keys[RIGHT][i]));

    const int first = type == TOW_RIGHT_JOIN ? RIGHT : LEFT, second = LEFT + RIGHT - first;
    tow_pairs pairs;
    TOW_TRY(tow_join(call, (tow_join_keys){keys[first], keys[second], count}, kinds[type], false,
                     &pairs));
    if (!pairs.left) {
        TOW_TRY(TOW_ALLOCATE(call, pairs.left, pairs.count));
        TOW_TRY(tow_for_rows(call, pairs.count, count_piece, pairs.left));
    }
    job->rows[first] =
        (tow_rows){pairs.left, pairs.count,
                   type == TOW_OUTER_JOIN ? TOW_NEGATIVES_FILL : TOW_NEGATIVES_DECLINE};
    job->rows[second] =
        (tow_rows){pairs.right, pairs.count,
                   type == TOW_INNER_JOIN ? TOW_NEGATIVES_DECLINE : TOW_NEGATIVES_FILL};
    return TOW_OK;
}

typedef struct either_job {
    const int64_t *left;
    const int64_t *right;
    int64_t left_length;
    int64_t *rows;
} either_job;

static tow_status either_piece(void *context, tow_piece piece) {
    const either_job job = *(const either_job *)context;
    for (int64_t i = piece.begin; i < piece.end; i++)
        job.rows[i] = job.left[i] >= 0 ? job.left[i] : job.left_length + job.right[i];
    return TOW_OK;
}

static tow_status take_either(tow_call *call, const join_job *job, origin key, tow_draft *draft) {
    const int64_t count = job->rows[LEFT].count;
    tow_source sources[SIDES];
    TOW_TRY(read_both(call, job, key, sources));
    either_job either = {job->rows[LEFT].values, job->rows[RIGHT].values, sources[LEFT].length,
                         NULL};
    TOW_TRY(TOW_ALLOCATE(call, either.rows, count));
    TOW_TRY(tow_for_rows(call, count, either_piece, &either));
    TOW_TRY(tow_source_append(call, &sources[LEFT], &sources[RIGHT]));
    return tow_source_take(call, &sources[LEFT],
                           (tow_rows){either.rows, count, TOW_NEGATIVES_DECLINE}, draft);
}

static tow_status draft_column(tow_call *call, const void *context, int64_t column,
                               tow_draft *draft) {
    const join_job *const job = context;
    const origin from = job->origins[column];
    int side = from.columns[LEFT] == NONE ? RIGHT : LEFT;
    if (side == LEFT && from.columns[RIGHT] != NONE) {
        if (job->query.type == TOW_OUTER_JOIN) return take_either(call, job, from, draft);
        if (job->query.type == TOW_RIGHT_JOIN) side = RIGHT;
    }
    tow_source source;
    TOW_TRY(tow_source_read(call, job->query.tables[side], from.columns[side], &source));
    return tow_source_take(call, &source, job->rows[side], draft);
}

tow_status tow_query_join(tow_call *call, tow_join_query query, tow_table **out) {
    if (query.key_count < 1) return TOW_REFUSE(&call->error, "a join needs at least one key");
    if ((unsigned)query.type > TOW_OUTER_JOIN)
        return TOW_REFUSE(&call->error, "%d is not a type of join", (int)query.type);
    join_job job = {.query = query};
    TOW_TRY(find_keys(call, &job));
    TOW_TRY(plan_columns(call, &job));
    TOW_TRY(pair_rows(call, &job));
    return tow_query_result(call, job.names, job.count, draft_column, &job, out);
}

tow_status tow_table_join(const tow_table *left, const tow_table *right, const tow_join_key *keys,
                          int64_t key_count, tow_join_type type, tow_table **out,
                          tow_error *error) {
    const tow_join_query query = {{left, right}, keys, key_count, type};
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_query_join(&call, query, out), error);
}
