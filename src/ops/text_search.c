#include "ops/text_search.h"

#include "ops/text_bytes.h"

typedef struct search_job {
    tow_column text;
    tow_span pattern;
    tow_text_place place;
    bool if_null;
    void *out;
} search_job;

static inline bool has(const search_job *job, tow_span string, const uint8_t *limit) {
    const tow_span pattern = job->pattern;
    const int64_t spare = string.size - pattern.size;
    if (spare < 0 || (spare > 0 && job->place == TOW_TEXT_WHOLE)) return false;
    if (pattern.size == 0) return true;
    if (job->place == TOW_TEXT_ANYWHERE) return tow_text_find(string, pattern, limit) >= 0;
    return tow_text_stands_at(string.bytes + (job->place == TOW_TEXT_END ? spare : 0), pattern);
}

static tow_status search_piece(void *context, tow_piece piece) {
    const search_job job = *(const search_job *)context;
    uint8_t *const out = job.out;
    tow_text_rows rows = tow_text_rows_at(job.text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        out[row] = string.size < 0 ? job.if_null : has(&job, string, rows.limit);
    }
    return TOW_OK;
}

tow_status tow_text_has(tow_call *call, tow_column text, tow_span pattern, tow_text_place place,
                        bool if_null, uint8_t *out) {
    search_job job = {.text = text, .pattern = pattern, .place = place, .if_null = if_null};
    job.out = out;
    return tow_for_rows(call, tow_column_length(text), search_piece, &job);
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const search_job *const job = context;
    int64_t *const out = job->out;
    const bool is_ascii = tow_text_is_ascii(job->text, piece.begin, piece.end);
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        out[row] = is_ascii || string.size < 0 ? string.size : tow_text_characters(string);
    }
    return TOW_OK;
}

tow_status tow_text_lengths(tow_call *call, tow_column text, int64_t *out) {
    search_job job = {.text = text};
    job.out = out;
    return tow_for_rows(call, tow_column_length(text), measure_piece, &job);
}

typedef struct compare_job {
    tow_column left, right;
    unsigned outcomes;
    uint8_t *out;
} compare_job;

/* Most pairs are settled by their first eight bytes, with no call. */
static inline int order_of(tow_span left, tow_span right, bool has_words) {
    const int64_t shared = tow_min(left.size, right.size);
    int order = 0;
    if (has_words) {
        const int unused = 32 - 4 * (int)tow_min(shared, 8);
        const uint64_t a = __builtin_bswap64(tow_load_word((const char *)left.bytes)) >> unused;
        const uint64_t b = __builtin_bswap64(tow_load_word((const char *)right.bytes)) >> unused;
        order = (a >> unused > b >> unused) - (a >> unused < b >> unused);
    }
    if (!has_words || (shared > 8 && !order))
        order = memcmp(left.bytes, right.bytes, (size_t)shared);
    return order ? order : (left.size > right.size) - (left.size < right.size);
}

static tow_status compare_piece(void *context, tow_piece piece) {
    const compare_job job = *(const compare_job *)context;
    tow_text_rows lefts = tow_text_rows_at(job.left, piece.begin);
    tow_text_rows rights = tow_text_rows_at(job.right, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span left = tow_text_rows_next(&lefts), right = tow_text_rows_next(&rights);
        unsigned outcome = TOW_TEXT_NULL;
        if (left.size >= 0 && right.size >= 0) {
            const bool has_words = lefts.limit - left.bytes >= 8 && rights.limit - right.bytes >= 8;
            const int order = order_of(left, right, has_words);
            outcome = (unsigned)TOW_TEXT_LESS << ((order >= 0) + (order > 0));
        }
        job.out[row] = (job.outcomes & outcome) != 0;
    }
    return TOW_OK;
}

tow_status tow_text_compare(tow_call *call, tow_column left, tow_column right, unsigned outcomes,
                            uint8_t *out) {
    compare_job job = {.left = left, .right = right, .outcomes = outcomes};
    job.out = out;
    return tow_for_rows(call, tow_column_length(left), compare_piece, &job);
}
