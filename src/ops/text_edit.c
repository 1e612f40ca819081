#include "ops/text_edit.h"

#include <string.h>

enum { SHORT = 32 }; /* Strings up to this size are copied without a call. */

typedef enum edit_kind { SLICE, TRIM, CONCATENATE } edit_kind;

typedef struct edit_job {
    edit_kind kind;
    tow_column left, right;
    int64_t start, stop;
    const uint8_t *sides;
    bool only_ascii;
    uint8_t short_between[2][SHORT]; /* Copies with room to read past their ends. */
    tow_row_text between[2];
    int64_t *starts; /* For each piece, and the end of the last. */
    int64_t *nulls;  /* For each piece. */
    tow_text *result;
} edit_job;

/* Where one piece is written. With no `bytes`, it is only measured. */
typedef struct writer {
    uint8_t *bytes;
    int64_t at, end;
} writer;

/* The source may be read up to `limit`. Nothing is written past the piece's end. */
static inline void put(writer *to, tow_row_text string, const uint8_t *limit) {
    const int64_t room = to->end - to->at;
    if (to->bytes && string.size <= SHORT && room >= SHORT && limit - string.bytes >= SHORT)
        memcpy(to->bytes + to->at, string.bytes, SHORT);
    else if (to->bytes && string.size <= room)
        memcpy(to->bytes + to->at, string.bytes, (size_t)string.size);
    to->at += string.size;
}

static inline void put_between(writer *to, tow_row_text string) {
    if (string.size) put(to, string, string.bytes + tow_max(string.size, SHORT));
}

/* The byte at which a character starts, or the nearer end of the string if it has no such one. */
static inline int64_t find_character(tow_row_text string, int64_t position, bool is_ascii) {
    if (is_ascii || position >= string.size || position <= -string.size)
        return position < 0 ? tow_max(string.size + position, 0) : tow_min(position, string.size);
    int64_t at = position < 0 ? string.size : 0;
    while (position < 0 && at > 0) position += tow_text_starts_character(string.bytes[--at]);
    while (position > 0 && ++at < string.size)
        position -= tow_text_starts_character(string.bytes[at]);
    return at;
}

static inline tow_row_text slice(const edit_job *job, tow_row_text string, bool is_ascii) {
    const int64_t begin = find_character(string, job->start, is_ascii);
    const int64_t end = find_character(string, job->stop, is_ascii);
    return (tow_row_text){string.bytes + begin, tow_max(end - begin, 0)};
}

static inline tow_row_text trim(const uint8_t *sides, tow_row_text string) {
    const uint8_t *begin = string.bytes, *end = begin + string.size;
    while (begin < end && sides[*begin] & TOW_TRIM_START) begin++;
    while (begin < end && sides[end[-1]] & TOW_TRIM_END) end--;
    return (tow_row_text){begin, end - begin};
}

/* The rows of one piece, as they are read. */
typedef struct reader {
    tow_text_rows left, right;
    bool has_right;
    bool is_ascii;
    uint8_t edges; /* The bits of the first and last bytes of what was trimmed. */
} reader;

/* These two are inlined for each kind and each pass, so that neither is tested in the loop. */
#define SPECIALISED static inline __attribute__((always_inline))

/* False for a null. */
SPECIALISED bool edit_row(const edit_job *job, edit_kind kind, reader *from, writer *to) {
    tow_row_text left = tow_text_rows_next(&from->left);
    const tow_row_text right = from->has_right ? tow_text_rows_next(&from->right) : left;
    if (left.size < 0 || right.size < 0) return false;
    if (kind == SLICE) left = slice(job, left, from->is_ascii);
    if (kind == TRIM) {
        left = trim(job->sides, left);
        if (left.size) from->edges |= left.bytes[0] | left.bytes[left.size - 1];
    }
    if (kind == CONCATENATE) put_between(to, job->between[0]);
    put(to, left, from->left.limit);
    if (kind == CONCATENATE) put_between(to, job->between[1]);
    if (from->has_right) put(to, right, from->right.limit);
    return true;
}

SPECIALISED tow_status edit_rows(edit_job job, tow_piece piece, edit_kind kind, bool writes) {
    const tow_text result = *job.result;
    reader from = {
        .left = tow_text_rows_at(job.left, piece.begin),
        .has_right = kind == CONCATENATE && job.right.chunk_count > 0,
        .is_ascii = kind == SLICE && tow_text_is_ascii(job.left, piece.begin, piece.end),
    };
    if (from.has_right) from.right = tow_text_rows_at(job.right, piece.begin);
    int64_t *const start = &job.starts[piece.index];
    writer to = writes ? (writer){(uint8_t *)result.bytes, start[0], start[1]} : (writer){0};
    int64_t nulls = 0;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const bool is_null = !edit_row(&job, kind, &from, &to);
        nulls += is_null;
        if (!writes) continue;
        if (is_null && result.validity) result.validity[row / 8] &= (uint8_t)~(1U << row % 8);
        result.offsets[row + 1] = to.at;
    }
    if (writes) return to.at == to.end && nulls == job.nulls[piece.index] ? TOW_OK : TOW_DECLINED;
    *start = to.at;
    job.nulls[piece.index] = nulls;
    return job.only_ascii && from.edges >= 128 ? TOW_DECLINED : TOW_OK;
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const edit_job *const job = context;
    if (job->kind == SLICE) return edit_rows(*job, piece, SLICE, false);
    if (job->kind == TRIM) return edit_rows(*job, piece, TRIM, false);
    return edit_rows(*job, piece, CONCATENATE, false);
}

static tow_status write_piece(void *context, tow_piece piece) {
    const edit_job *const job = context;
    if (job->kind == SLICE) return edit_rows(*job, piece, SLICE, true);
    if (job->kind == TRIM) return edit_rows(*job, piece, TRIM, true);
    return edit_rows(*job, piece, CONCATENATE, true);
}

static tow_status edit(tow_call *call, edit_job *job, tow_text *result) {
    const int64_t rows = tow_column_length(job->left), pieces = tow_divide_up(rows, call->step);
    *result = (tow_text){0};
    job->result = result;
    TOW_TRY(TOW_ALLOCATE(call, job->starts, pieces + 1));
    TOW_TRY(TOW_ALLOCATE(call, job->nulls, pieces));
    tow_status status = tow_for_rows(call, rows, measure_piece, job);
    if (status == TOW_DECLINED) return tow_decline(call, "text that is not ASCII");
    TOW_TRY(status);

    for (int64_t i = 0; i < pieces; i++) result->null_count += job->nulls[i];
    job->starts[pieces] = tow_prefix_sum(job->starts, pieces);
    TOW_TRY(TOW_ALLOCATE(call, result->bytes, job->starts[pieces]));
    TOW_TRY(TOW_ALLOCATE(call, result->offsets, rows + 1));
    result->offsets[0] = 0;
    if (result->null_count) {
        TOW_TRY(TOW_ALLOCATE(call, result->validity, tow_divide_up(rows, 8)));
        TOW_TRY(tow_fill(call, result->validity, tow_divide_up(rows, 8), 0xFF));
    }
    status = tow_for_rows(call, rows, write_piece, job);
    return status == TOW_DECLINED ? tow_decline_changed(call) : status;
}

tow_status tow_text_slice(tow_call *call, tow_column text, int64_t start, int64_t stop,
                          tow_text *result) {
    edit_job job = {.kind = SLICE, .left = text, .start = start, .stop = stop};
    return edit(call, &job, result);
}

tow_status tow_text_trim(tow_call *call, tow_column text, const uint8_t sides[256], bool only_ascii,
                         tow_text *result) {
    edit_job job = {.kind = TRIM, .left = text, .sides = sides, .only_ascii = only_ascii};
    return edit(call, &job, result);
}

tow_status tow_text_concatenate(tow_call *call, tow_row_text before, tow_column left,
                                tow_row_text between, tow_column right, tow_text *result) {
    edit_job job = {
        .kind = CONCATENATE, .left = left, .right = right, .between = {before, between}};
    for (int i = 0; i < 2; i++) {
        tow_row_text *const part = &job.between[i];
        if (part->size < SHORT)
            part->bytes = memcpy(job.short_between[i], part->bytes, (size_t)part->size);
    }
    return edit(call, &job, result);
}

typedef struct case_job {
    const uint8_t *bytes;
    uint8_t first_letter; /* Of the case that changes. */
    uint8_t *out;
} case_job;

static tow_status change_case_piece(void *context, tow_piece piece) {
    const case_job job = *(const case_job *)context;
    uint8_t bits = 0;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        const uint8_t byte = job.bytes[i];
        job.out[i] = byte ^ ((uint8_t)(byte - job.first_letter) < 26 ? 'a' - 'A' : 0);
        bits |= byte;
    }
    return bits < 128 ? TOW_OK : TOW_DECLINED;
}

tow_status tow_text_change_case(tow_call *call, tow_row_text bytes, bool to_upper, uint8_t *out) {
    case_job job = {.bytes = bytes.bytes, .first_letter = to_upper ? 'a' : 'A'};
    job.out = out;
    const tow_status status =
        tow_parallel_for(&call->caller, bytes.size, 8 * call->step, change_case_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, "text that is not ASCII") : status;
}
