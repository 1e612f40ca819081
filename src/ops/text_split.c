#include "ops/text_split.h"

#include "ops/text_bytes.h"

typedef struct split_job {
    tow_column text;
    tow_split_rule rule;
    int64_t *counts;
    int64_t *first_parts, *first_bytes; /* For each piece, and the end of the last. */
    tow_text *parts;
} split_job;

typedef struct span {
    int64_t begin, end;
} span;

/* The first part from byte `*at` on. False if there is none. */
static inline bool next_part(tow_span separator, tow_span string, const uint8_t *limit, int64_t *at,
                             span *part) {
    if (*at > string.size) return false;
    if (separator.size) {
        const int64_t found = tow_text_find(tow_text_from(string, *at), separator, limit);
        *part = (span){*at, found < 0 ? string.size : *at + found};
        *at = part->end + separator.size;
        return true;
    }
    const int64_t begin = *at + tow_text_leading_spaces(tow_text_from(string, *at));
    *at = begin + tow_text_before_space(tow_text_from(string, begin), limit);
    *part = (span){begin, *at};
    return begin < string.size;
}

/* Where one piece is written. With no `offsets`, it is only measured. */
typedef struct writer {
    tow_text_writer bytes;
    int64_t *offsets;
    int64_t part, end_part;
} writer;

static inline void put_part(writer *to, tow_span string, span part, const uint8_t *limit) {
    tow_text_put(&to->bytes, (tow_span){string.bytes + part.begin, part.end - part.begin}, limit);
    if (to->part < to->end_part) to->offsets[to->part + 1] = to->bytes.at;
    to->part++;
}

static inline void split_row(const tow_split_rule *rule, tow_span string, const uint8_t *limit,
                             writer *to) {
    int64_t at = 0, cuts_left = rule->most_cuts;
    span part = {0};
    if (rule->cuts_last && cuts_left >= 0) {
        int64_t uncut = -cuts_left;
        while (next_part(rule->separator, string, limit, &at, &part)) uncut++;
        at = 0;
        for (int64_t i = 0; i < uncut; i++) next_part(rule->separator, string, limit, &at, &part);
        if (uncut > 0) put_part(to, string, (span){0, part.end}, limit);
        cuts_left = -1;
    }
    while (next_part(rule->separator, string, limit, &at, &part)) {
        const bool is_last = cuts_left-- == 0;
        put_part(to, string, (span){part.begin, is_last ? string.size : part.end}, limit);
        if (is_last) break;
    }
}

static inline __attribute__((always_inline)) void split_rows(split_job job, tow_piece piece,
                                                             writer *to) {
    tow_text_rows rows = tow_text_rows_at(job.text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        const int64_t before = to->part;
        if (string.size >= 0) split_row(&job.rule, string, rows.limit, to);
        if (to->offsets) job.counts[row] = string.size < 0 ? -1 : to->part - before;
    }
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const split_job *const job = context;
    writer to = {0};
    split_rows(*job, piece, &to);
    job->first_parts[piece.index] = to.part;
    job->first_bytes[piece.index] = to.bytes.at;
    return TOW_OK;
}

static tow_status write_piece(void *context, tow_piece piece) {
    const split_job *const job = context;
    const int64_t *const parts = &job->first_parts[piece.index];
    const int64_t *const bytes = &job->first_bytes[piece.index];
    writer to = {{(uint8_t *)job->parts->bytes, bytes[0], bytes[1]},
                 job->parts->offsets,
                 parts[0],
                 parts[1]};
    split_rows(*job, piece, &to);
    return to.part == to.end_part && to.bytes.at == to.bytes.end ? TOW_OK : TOW_DECLINED;
}

tow_status tow_text_split(tow_call *call, tow_column text, tow_split_rule rule, int64_t *counts,
                          tow_text *parts) {
    const int64_t rows = tow_column_length(text), step = tow_text_step(call);
    const int64_t pieces = tow_divide_up(rows, step);
    split_job job = {.text = text, .rule = rule, .parts = parts};
    job.counts = counts;
    *parts = (tow_text){0};
    TOW_TRY(TOW_ALLOCATE(call, job.first_parts, pieces + 1));
    TOW_TRY(TOW_ALLOCATE(call, job.first_bytes, pieces + 1));
    TOW_TRY(tow_parallel_for(&call->caller, rows, step, measure_piece, &job));
    job.first_parts[pieces] = tow_prefix_sum(job.first_parts, pieces);
    job.first_bytes[pieces] = tow_prefix_sum(job.first_bytes, pieces);
    TOW_TRY(TOW_ALLOCATE(call, parts->offsets, job.first_parts[pieces] + 1));
    TOW_TRY(TOW_ALLOCATE(call, parts->bytes, job.first_bytes[pieces]));
    parts->offsets[0] = 0;
    const tow_status status = tow_parallel_for(&call->caller, rows, step, write_piece, &job);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}
