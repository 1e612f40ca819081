#include "ops/text_edit.h"

#include "ops/text_bytes.h"

typedef enum edit_kind { SLICE, TRIM, PAD, REPLACE, SUBSTITUTE, CUT, CONCATENATE } edit_kind;

typedef struct edit_job {
    edit_kind kind;
    tow_column left, right;
    int64_t start, stop;
    bool empty_is_null;
    unsigned sides;
    const uint8_t *dropped;
    tow_padding padding;
    int64_t most;
    const tow_pattern *pattern;
    uint8_t *given_up; /* The rows that the matcher leaves. */
    const tow_text_bounds *bounds;
    tow_span literals[2];
    uint8_t short_literals[2][TOW_SHORT_TEXT]; /* Copies with room to read past their ends. */
    int64_t *starts;                           /* For each piece, and the end of the last. */
    int64_t *nulls;                            /* For each piece. */
    tow_text *result;
} edit_job;

static inline void put_literal(tow_text_writer *to, tow_span string) {
    if (string.size) tow_text_put(to, string, string.bytes + tow_max(string.size, TOW_SHORT_TEXT));
}

/* The byte at which a character starts, or the nearer end of the string if it has no such one. */
static inline int64_t find_character(tow_span string, int64_t position, bool is_ascii) {
    if (is_ascii || position >= string.size || position <= -string.size)
        return position < 0 ? tow_max(string.size + position, 0) : tow_min(position, string.size);
    int64_t at = position < 0 ? string.size : 0;
    while (position < 0 && at > 0) position += tow_text_starts_character(string.bytes[--at]);
    while (position > 0 && ++at < string.size)
        position -= tow_text_starts_character(string.bytes[at]);
    return at;
}

static inline tow_span slice(const edit_job *job, tow_span string, bool is_ascii) {
    const int64_t begin = find_character(string, job->start, is_ascii);
    const int64_t end = find_character(string, job->stop, is_ascii);
    return (tow_span){string.bytes + begin, tow_max(end - begin, 0)};
}

static inline bool is_printed(uint8_t byte) {
    return byte > ' ' && byte < 128;
}

/* Plain spaces go first, since other white space is rare. */
static inline tow_span trim_spaces(unsigned sides, tow_span string) {
    if (sides & TOW_SIDE_START) {
        while (string.size && *string.bytes == ' ') string = tow_text_from(string, 1);
        if (string.size && !is_printed(*string.bytes) && tow_text_space(string))
            string = tow_text_from(string, tow_text_leading_spaces(string));
    }
    if (sides & TOW_SIDE_END) {
        while (string.size && string.bytes[string.size - 1] == ' ') string.size--;
        if (string.size && !is_printed(string.bytes[string.size - 1]))
            string.size -= tow_text_trailing_spaces(string);
    }
    return string;
}

static inline tow_span trim(const edit_job *job, tow_span string) {
    if (!job->dropped) return trim_spaces(job->sides, string);
    const uint8_t *begin = string.bytes, *end = begin + string.size;
    while (job->sides & TOW_SIDE_START && begin < end && job->dropped[*begin]) begin++;
    while (job->sides & TOW_SIDE_END && begin < end && job->dropped[end[-1]]) end--;
    return (tow_span){begin, end - begin};
}

/* The rows of one piece, as they are read. */
typedef struct reader {
    tow_text_rows left, right;
    bool has_right;
    bool is_ascii;
} reader;

static inline void pad(tow_padding padding, tow_span string, const reader *from,
                       tow_text_writer *to) {
    const int64_t characters = from->is_ascii ? string.size : tow_text_characters(string);
    const int64_t lack = tow_max(padding.width - characters, 0);
    if (!to->bytes) {
        to->at += string.size + lack;
        return;
    }
    int64_t before = padding.sides & TOW_SIDE_START ? lack : 0;
    if (padding.sides & TOW_SIDE_END) before = (before + padding.width % 2) / 2;
    if (padding.keeps_sign && string.size && (*string.bytes == '-' || *string.bytes == '+')) {
        tow_text_repeat(to, *string.bytes, 1);
        string = tow_text_from(string, 1);
    }
    tow_text_repeat(to, padding.byte, before);
    tow_text_put(to, string, from->left.limit);
    if (lack > before) tow_text_repeat(to, padding.byte, lack - before);
}

/* Writes up to the last replacement, and returns the rest. */
static inline tow_span replace(const edit_job *job, tow_span string, const uint8_t *limit,
                               tow_text_writer *to) {
    for (int64_t done = 0; done != job->most; done++) {
        const int64_t found = tow_text_find(string, job->literals[0], limit);
        if (found < 0) break;
        tow_text_put(to, (tow_span){string.bytes, found}, limit);
        put_literal(to, job->literals[1]);
        string = tow_text_from(string, found + job->literals[0].size);
    }
    return string;
}

/* The second pass skips a row that the first has left, since it may have been written in part. */
static inline bool substitute(const edit_job *job, int64_t row, tow_span string,
                              const uint8_t *limit, tow_text_writer *to) {
    const int64_t start = to->at;
    if (job->given_up[row]) return false;
    if (tow_pattern_substitute(job->pattern, job->literals[0], string, limit, to)) return true;
    job->given_up[row] = 1;
    to->at = start;
    return false;
}

/* These three are inlined for each kind and each pass, so that neither is tested in the loop. */
#define SPECIALISED static inline __attribute__((always_inline))

/* False for a null. */
SPECIALISED bool edit_row(const edit_job *job, edit_kind kind, int64_t row, reader *from,
                          tow_text_writer *to) {
    tow_span left = tow_text_rows_next(&from->left);
    const tow_span right = from->has_right ? tow_text_rows_next(&from->right) : left;
    if (left.size < 0 || right.size < 0) return false;
    if (kind == PAD) {
        pad(job->padding, left, from, to);
        return true;
    }
    if (kind == SUBSTITUTE) return substitute(job, row, left, from->left.limit, to);
    if (kind == CUT) {
        const tow_text_bounds bounds = job->bounds[row];
        if (bounds.begin < 0 || bounds.begin > bounds.end || bounds.end > left.size) return false;
        left = (tow_span){left.bytes + bounds.begin, bounds.end - bounds.begin};
    }
    if (kind == SLICE) left = slice(job, left, from->is_ascii);
    if (kind == SLICE && job->empty_is_null && !left.size) return false;
    if (kind == TRIM) left = trim(job, left);
    if (kind == REPLACE) left = replace(job, left, from->left.limit, to);
    if (kind == CONCATENATE) put_literal(to, job->literals[0]);
    tow_text_put(to, left, from->left.limit);
    if (kind == CONCATENATE) put_literal(to, job->literals[1]);
    if (from->has_right) tow_text_put(to, right, from->right.limit);
    return true;
}

SPECIALISED tow_status edit_rows(edit_job job, tow_piece piece, edit_kind kind, bool writes) {
    const tow_text result = *job.result;
    reader from = {
        .left = tow_text_rows_at(job.left, piece.begin),
        .has_right = kind == CONCATENATE && job.right.chunk_count > 0,
        .is_ascii =
            (kind == SLICE || kind == PAD) && tow_text_is_ascii(job.left, piece.begin, piece.end),
    };
    if (from.has_right) from.right = tow_text_rows_at(job.right, piece.begin);
    int64_t *const start = &job.starts[piece.index];
    tow_text_writer to = {0};
    if (writes) to = (tow_text_writer){(uint8_t *)result.bytes, start[0], start[1]};
    int64_t nulls = 0;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const bool is_null = !edit_row(&job, kind, row, &from, &to);
        nulls += is_null;
        if (!writes) continue;
        if (is_null && result.validity) result.validity[row / 8] &= (uint8_t)~(1U << row % 8);
        result.offsets[row + 1] = to.at;
    }
    if (writes) return to.at == to.end && nulls == job.nulls[piece.index] ? TOW_OK : TOW_DECLINED;
    *start = to.at;
    job.nulls[piece.index] = nulls;
    return TOW_OK;
}

SPECIALISED tow_status edit_piece(const edit_job *job, tow_piece piece, bool writes) {
    switch (job->kind) {
    case SLICE: return edit_rows(*job, piece, SLICE, writes);
    case TRIM: return edit_rows(*job, piece, TRIM, writes);
    case PAD: return edit_rows(*job, piece, PAD, writes);
    case REPLACE: return edit_rows(*job, piece, REPLACE, writes);
    case SUBSTITUTE: return edit_rows(*job, piece, SUBSTITUTE, writes);
    case CUT: return edit_rows(*job, piece, CUT, writes);
    default: return edit_rows(*job, piece, CONCATENATE, writes);
    }
}

static tow_status measure_piece(void *job, tow_piece piece) {
    return edit_piece(job, piece, false);
}

/* An edit that only drops bytes, or only adds them, has changed no piece that keeps its size. */
static bool copy_if_unchanged(const edit_job *job, tow_piece piece) {
    const tow_text_rows from = tow_text_rows_at(job->left, piece.begin);
    const int64_t rows = piece.end - piece.begin, start = job->starts[piece.index];
    const int64_t size = job->starts[piece.index + 1] - start, first = from.offsets[0];
    const bool may_differ =
        job->kind == REPLACE || job->kind == SUBSTITUTE || job->kind == CONCATENATE;
    if (may_differ || job->nulls[piece.index] || !size || rows > from.last_offset - from.offsets ||
        from.offsets[rows] - first != size)
        return false;
    memcpy(job->result->bytes + start, from.bytes + first, (size_t)size);
    int64_t *const offsets = job->result->offsets + piece.begin;
    for (int64_t i = 1; i <= rows; i++) offsets[i] = from.offsets[i] - first + start;
    return true;
}

static tow_status write_piece(void *job, tow_piece piece) {
    return copy_if_unchanged(job, piece) ? TOW_OK : edit_piece(job, piece, true);
}

static tow_status edit(tow_call *call, edit_job *job, tow_text *result) {
    const int64_t rows = tow_column_length(job->left), step = tow_text_step(call);
    const int64_t pieces = tow_divide_up(rows, step);
    *result = (tow_text){0};
    job->result = result;
    for (int i = 0; i < 2; i++) {
        tow_span *const literal = &job->literals[i];
        if (literal->size && literal->size < TOW_SHORT_TEXT)
            literal->bytes = memcpy(job->short_literals[i], literal->bytes, (size_t)literal->size);
    }
    TOW_TRY(TOW_ALLOCATE(call, job->starts, pieces + 1));
    TOW_TRY(TOW_ALLOCATE(call, job->nulls, pieces));
    TOW_TRY(tow_parallel_for(&call->caller, rows, step, measure_piece, job));

    for (int64_t i = 0; i < pieces; i++) result->null_count += job->nulls[i];
    job->starts[pieces] = tow_prefix_sum(job->starts, pieces);
    TOW_TRY(TOW_ALLOCATE(call, result->bytes, job->starts[pieces]));
    TOW_TRY(TOW_ALLOCATE(call, result->offsets, rows + 1));
    result->offsets[0] = 0;
    if (result->null_count) {
        TOW_TRY(TOW_ALLOCATE(call, result->validity, tow_divide_up(rows, 8)));
        TOW_TRY(tow_fill(call, result->validity, tow_divide_up(rows, 8), 0xFF));
    }
    const tow_status status = tow_parallel_for(&call->caller, rows, step, write_piece, job);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}

tow_status tow_text_slice(tow_call *call, tow_column text, int64_t start, int64_t stop,
                          bool empty_is_null, tow_text *result) {
    edit_job job = {
        .kind = SLICE, .left = text, .start = start, .stop = stop, .empty_is_null = empty_is_null};
    return edit(call, &job, result);
}

tow_status tow_text_trim(tow_call *call, tow_column text, unsigned sides, const uint8_t *dropped,
                         tow_text *result) {
    edit_job job = {.kind = TRIM, .left = text, .sides = sides, .dropped = dropped};
    return edit(call, &job, result);
}

tow_status tow_text_pad(tow_call *call, tow_column text, tow_padding padding, tow_text *result) {
    edit_job job = {.kind = PAD, .left = text, .padding = padding};
    return edit(call, &job, result);
}

tow_status tow_text_replace(tow_call *call, tow_column text, tow_span old, tow_span new,
                            int64_t most, tow_text *result) {
    edit_job job = {.kind = REPLACE, .left = text, .most = most, .literals = {old, new}};
    return edit(call, &job, result);
}

tow_status tow_text_substitute(tow_call *call, tow_column text, const tow_pattern *pattern,
                               tow_span replacement, uint8_t *left, tow_text *result) {
    if (!tow_pattern_accepts(pattern, replacement))
        return tow_decline_as(call, TOW_FOR_ARGUMENT,
                              "a replacement that names no group of the pattern");
    TOW_TRY(tow_fill(call, left, tow_column_length(text), 0));
    edit_job job = {.kind = SUBSTITUTE,
                    .left = text,
                    .pattern = pattern,
                    .given_up = left,
                    .literals = {replacement}};
    return edit(call, &job, result);
}

tow_status tow_text_cut(tow_call *call, tow_column text, const tow_text_bounds *bounds,
                        tow_text *result) {
    edit_job job = {.kind = CUT, .left = text, .bounds = bounds};
    return edit(call, &job, result);
}

tow_status tow_text_concatenate(tow_call *call, tow_span before, tow_column left, tow_span between,
                                tow_column right, tow_text *result) {
    edit_job job = {
        .kind = CONCATENATE, .left = left, .right = right, .literals = {before, between}};
    return edit(call, &job, result);
}
