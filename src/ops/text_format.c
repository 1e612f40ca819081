#include "ops/text_format.h"

#include "text/format_float.h"
#include "text/time_writer.h"

enum { LONGEST_NUMBER = sizeof "-2.2250738585072014e-308" - 1 };

typedef enum source_kind { SIGNED, UNSIGNED, SINGLES, DOUBLES, TIMES } source_kind;

typedef struct format_job {
    source_kind kind;
    tow_column column;
    int digits; /* The whole digits of floats, or the places of a tick. */
    tow_time_writer writer;
    int64_t longest;
    char *drafts;
    int64_t *starts; /* For each piece, and the end of the last. */
    _Atomic int64_t null_count;
    tow_text *result;
} format_job;

static inline const void *read_values(const format_job *job, int64_t row, int64_t count,
                                      tow_block *block) {
    const tow_form floats = job->kind == SINGLES ? TOW_AS_F32 : TOW_AS_F64;
    const bool is_float = job->kind == SINGLES || job->kind == DOUBLES;
    return tow_column_read(job->column, row, count, is_float ? floats : TOW_AS_I64, block);
}

static inline char *put_value(const format_job *job, char *out, const void *values, int64_t i) {
    const int64_t *const integers = values;
    switch (job->kind) {
    case SIGNED: return tow_format_signed(out, integers[i]);
    case UNSIGNED: return tow_format_unsigned(out, (uint64_t)integers[i]);
    case SINGLES: return tow_format_f32(out, ((const float *)values)[i], job->digits, '.');
    case DOUBLES: return tow_format_f64(out, ((const double *)values)[i], job->digits, '.');
    default:
        return tow_time_writer_write(&job->writer, out,
                                     tow_moment_from_ticks(integers[i], job->digits));
    }
}

static char *draft_of(const format_job *job, tow_piece piece) {
    return job->drafts + piece.begin * job->longest + piece.index * TOW_FORMAT_ROOM;
}

static tow_status draft_piece(void *context, tow_piece piece) {
    format_job *const job = context;
    const tow_text result = *job->result;
    char *const draft = draft_of(job, piece), *out = draft;
    int64_t null_count = 0;
    memset(result.validity + piece.begin / 8, 0xFF,
           (size_t)tow_divide_up(piece.end - piece.begin, 8));
    for (int64_t first = piece.begin; first < piece.end; first += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, first);
        tow_block block;
        uint8_t nulls[TOW_BLOCK];
        const void *const values = read_values(job, first, count, &block);
        const bool has_nulls = tow_column_read_nulls(job->column, first, count, nulls);
        for (int64_t i = 0, row = first; i < count; i++, row++) {
            if (has_nulls && nulls[i]) {
                result.validity[row / 8] &= (uint8_t)~(1U << row % 8);
                null_count++;
            } else {
                out = put_value(job, out, values, i);
                if (!out) return TOW_DECLINED;
            }
            result.offsets[row + 1] = out - draft;
        }
    }
    job->starts[piece.index] = out - draft;
    job->null_count += null_count;
    return TOW_OK;
}

static tow_status place_piece(void *context, tow_piece piece) {
    const format_job *const job = context;
    const int64_t start = job->starts[piece.index], end = job->starts[piece.index + 1];
    int64_t *const offsets = job->result->offsets;
    memcpy(job->result->bytes + start, draft_of(job, piece), (size_t)(end - start));
    for (int64_t row = piece.begin; row < piece.end; row++) offsets[row + 1] += start;
    return TOW_OK;
}

static tow_status format(tow_call *call, format_job *job, tow_text *result) {
    const int64_t rows = tow_column_length(job->column), pieces = tow_divide_up(rows, call->step);
    *result = (tow_text){0};
    job->result = result;
    TOW_TRY(TOW_ALLOCATE(call, job->starts, pieces + 1));
    TOW_TRY(TOW_ALLOCATE(call, job->drafts, rows * job->longest + pieces * TOW_FORMAT_ROOM));
    TOW_TRY(TOW_ALLOCATE(call, result->offsets, rows + 1));
    TOW_TRY(TOW_ALLOCATE(call, result->validity, tow_divide_up(rows, 8)));
    const tow_status status = tow_for_rows(call, rows, draft_piece, job);
    if (status == TOW_DECLINED) return tow_decline(call, "a year without four digits");
    TOW_TRY(status);

    result->offsets[0] = 0;
    result->null_count = job->null_count;
    if (!result->null_count) result->validity = NULL;
    job->starts[pieces] = tow_prefix_sum(job->starts, pieces);
    TOW_TRY(TOW_ALLOCATE(call, result->bytes, job->starts[pieces]));
    return tow_for_rows(call, rows, place_piece, job);
}

tow_status tow_text_from_numbers(tow_call *call, tow_column numbers, int whole_digits,
                                 tow_text *result) {
    const tow_dtype dtype = tow_column_dtype(numbers);
    format_job job = {.kind = tow_dtype_is_signed(dtype) ? SIGNED : UNSIGNED,
                      .column = numbers,
                      .digits = whole_digits,
                      .longest = LONGEST_NUMBER};
    if (tow_dtype_is_float(dtype)) {
        job.kind = dtype == TOW_F32 ? SINGLES : DOUBLES;
        tow_format_float_prepare();
    }
    return format(call, &job, result);
}

tow_status tow_text_from_times(tow_call *call, tow_column ticks, tow_time_style style,
                               tow_text *result) {
    format_job job = {.kind = TIMES, .column = ticks, .digits = style.tick_places};
    if (!tow_time_writer_init(&job.writer, style.format, style.places))
        return tow_decline_as(call, TOW_FOR_ARGUMENT, "an unusual format of times");
    job.longest = job.writer.longest;
    return format(call, &job, result);
}
