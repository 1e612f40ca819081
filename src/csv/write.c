/* First each field is surveyed: whether any of its bytes can need quoting, which most often none
 * can, and how many places its times need. Then each piece of rows gets room for the most that it
 * could take, the pieces are written on all threads, and the gaps between them are closed. */
#include "csv/write.h"

#include <string.h>

#include "csv/write_cells.h"
#include "text/format_float.h"
#include "text/format_time.h"

enum { SHORT_TEXT = 32, AROUND_CELL = 3 /* Two quotes and a separator. */ };

typedef struct survey {
    bool is_plain; /* No byte needs anything. */
    int places;
} survey;

typedef struct span {
    int64_t start;
    int64_t room;
    int64_t size;
} span;

typedef struct write_job {
    const tow_csv_style *style;
    const tow_csv_write_field *fields;
    int64_t field_count;
    int64_t rows;
    uint8_t needy[256]; /* The bytes that need something. */
    int needy_count;
    survey *surveys; /* For each field. */
    span *spans;     /* For each piece. */
    char *text;
} write_job;

static bool is_plain(const write_job *job, tow_csv_bytes text) {
    for (int i = 0; i < job->needy_count; i++)
        if (memchr(text.start, job->needy[i], (size_t)text.size)) return false;
    return true;
}

static tow_moment moment_at(const tow_csv_write_field *field, int64_t row) {
    return tow_moment_from_ticks(tow_cell_integer(&field->values, row), field->tick_places);
}

static int shared_places(const tow_csv_write_field *field, int64_t rows) {
    int places = field->form == TOW_CELL_ZONED ? 0 : TOW_DATE_ONLY;
    const int64_t end = field->first_row + rows;
    for (int64_t row = field->first_row; row < end && places < field->tick_places; row++)
        if (!tow_cell_is_null(&field->values, row))
            places = (int)tow_max(places, tow_moment_places(moment_at(field, row)));
    return places;
}

static int time_places(const tow_csv_write_field *field, int64_t rows) {
    if (field->form != TOW_CELL_DURATION)
        return field->digits == TOW_CSV_SHARED_PLACES ? shared_places(field, rows) : field->digits;
    const int shared = shared_places(field, rows);
    if (shared != TOW_DATE_ONLY && field->digits == TOW_CSV_OWN_PLACES) return field->digits;
    return shared == 3 ? 6 : shared;
}

static survey survey_field(const write_job *job, const tow_csv_write_field *field) {
    static const char in_numbers[] = "0123456789+-einfaTrueFls", in_times[] = "0123456789+-:. days";
    survey found = {.places = field->digits};
    switch (field->form) {
    case TOW_CELL_TEXT:
        found.is_plain = is_plain(job, tow_cell_text(&field->values, field->first_row, job->rows));
        break;
    case TOW_CELL_LABEL: {
        const tow_csv_bytes labels = tow_cell_text(&field->other, 0, field->other.length);
        found.is_plain = labels.size <= SHORT_TEXT * job->rows && is_plain(job, labels);
        break;
    }
    case TOW_CELL_TIME:
    case TOW_CELL_ZONED:
    case TOW_CELL_DURATION:
        found.is_plain = is_plain(job, (tow_csv_bytes){in_times, sizeof in_times - 1});
        found.places = time_places(field, job->rows);
        break;
    default:
        found.is_plain = !job->style->needs[(uint8_t)field->point] &&
                         is_plain(job, (tow_csv_bytes){in_numbers, sizeof in_numbers - 1});
    }
    return found;
}

static tow_status survey_piece(void *context, tow_piece piece) {
    const write_job *const job = context;
    for (int64_t i = piece.begin; i < piece.end; i++)
        job->surveys[i] = survey_field(job, &job->fields[i]);
    return TOW_OK;
}

static bool has_label(const tow_csv_write_field *field, int64_t code) {
    return code >= 0 && code < field->other.length;
}

/* The most that the values take, before any prefix. */
static int64_t values_size(const tow_csv_write_field *field, int64_t first, int64_t count) {
    if (field->form == TOW_CELL_TEXT) return tow_cell_text(&field->values, first, count).size;
    if (field->form != TOW_CELL_LABEL) return count * TOW_FORMAT_ROOM;
    int64_t size = 0;
    for (int64_t row = first; row < first + count; row++) {
        const int64_t code = tow_cell_integer(&field->values, row);
        if (has_label(field, code)) size += tow_cell_text(&field->other, code, 1).size;
    }
    return size;
}

static tow_status measure_piece(void *context, tow_piece piece) {
    const write_job *const job = context;
    const int64_t count = piece.end - piece.begin;
    const int64_t around = job->field_count * (AROUND_CELL + job->style->null.size);
    int64_t room = count * (around + job->style->line_end.size);
    for (int64_t i = 0; i < job->field_count; i++) {
        const tow_csv_write_field *const field = &job->fields[i];
        room += values_size(field, field->first_row + piece.begin, count) *
                (job->surveys[i].is_plain ? 1 : 2);
    }
    job->spans[piece.index].room = room;
    return TOW_OK;
}

/* The functions that put text return its end, or NULL if it cannot be written. */

static inline char *put_bytes(char *out, tow_csv_bytes text) {
    if (text.size == 1) {
        *out = *text.start;
    } else if (text.size) {
        memcpy(out, text.start, (size_t)text.size);
    }
    return out + text.size;
}

static char *put_checked(char *out, const tow_csv_style *style, tow_csv_bytes text, bool quoted) {
    const uint8_t *const bytes = (const uint8_t *)text.start;
    unsigned needs = quoted ? TOW_CSV_QUOTED : 0;
    for (int64_t i = 0; i < text.size; i++) needs |= style->needs[bytes[i]];
    if (needs & TOW_CSV_REFUSED) return NULL;
    if (needs & TOW_CSV_QUOTED) *out++ = style->quote;
    if (needs & TOW_CSV_PREFIXED) {
        for (int64_t i = 0; i < text.size; i++) {
            if (style->needs[bytes[i]] & TOW_CSV_PREFIXED) *out++ = (char)style->prefixes[bytes[i]];
            *out++ = (char)bytes[i];
        }
    } else {
        out = put_bytes(out, text);
    }
    if (needs & TOW_CSV_QUOTED) *out++ = style->quote;
    return out;
}

static inline char *put_text(char *out, const tow_csv_style *style,
                             const tow_csv_write_field *field, survey found, const tow_chunk *chunk,
                             int64_t row) {
    const tow_csv_bytes text = tow_cell_text(chunk, row, 1);
    if (!found.is_plain || field->is_quoted) return put_checked(out, style, text, field->is_quoted);
    if (text.size > SHORT_TEXT || chunk->offsets[row] > chunk->size - SHORT_TEXT)
        return put_bytes(out, text);
    memcpy(out, text.start, SHORT_TEXT);
    return out + text.size;
}

static char *put_time(char *out, const tow_csv_write_field *field, int places, int64_t row) {
    const tow_moment moment = moment_at(field, row);
    if (places == TOW_CSV_OWN_PLACES)
        places = moment.nanosecond ? (int)tow_max(tow_moment_places(moment), 6) : 0;
    if (field->form == TOW_CELL_DURATION) return tow_format_duration(out, moment, places);
    out = tow_format_moment(out, moment, places);
    if (!out || field->form != TOW_CELL_ZONED) return out;
    return tow_format_utc_offset(out, (int)tow_cell_integer(&field->other, row));
}

static inline char *put_number(char *out, const tow_csv_write_field *field, int places,
                               int64_t row) {
    static const char words[2][8] = {"False", "True"};
    const tow_chunk *const values = &field->values;
    switch (field->form) {
    case TOW_CELL_BOOL: {
        const bool is_true = tow_cell_integer(values, row);
        memcpy(out, words[is_true], sizeof *words);
        return out + 5 - is_true;
    }
    case TOW_CELL_INTEGER: {
        const int64_t value = tow_cell_integer(values, row);
        return values->dtype == TOW_U64 ? tow_format_unsigned(out, (uint64_t)value)
                                        : tow_format_signed(out, value);
    }
    case TOW_CELL_SHORTEST:
    case TOW_CELL_WIDENED: {
        const double value = tow_cell_float(values, row);
        return values->dtype == TOW_F32 && field->form == TOW_CELL_SHORTEST
                   ? tow_format_f32(out, (float)value, field->digits, field->point)
                   : tow_format_f64(out, value, field->digits, field->point);
    }
    case TOW_CELL_FIXED:
        return tow_format_fixed(out, tow_cell_float(values, row), places, field->point);
    default: return put_time(out, field, places, row);
    }
}

/* Another thread may change a code once it is measured, so a label is checked against `limit`. */
static inline char *put_cell(char *out, const char *limit, const tow_csv_style *style,
                             const tow_csv_write_field *field, survey found, int64_t row) {
    if (tow_cell_is_null(&field->values, row)) return put_bytes(out, style->null);
    if (field->form == TOW_CELL_TEXT)
        return put_text(out, style, field, found, &field->values, row);
    if (field->form == TOW_CELL_LABEL) {
        const int64_t code = tow_cell_integer(&field->values, row);
        if (!has_label(field, code)) return NULL;
        const int64_t size = tow_cell_text(&field->other, code, 1).size * (found.is_plain ? 1 : 2);
        return size <= limit - out ? put_text(out, style, field, found, &field->other, code) : NULL;
    }
    char aside[TOW_FORMAT_ROOM];
    const bool is_direct = found.is_plain && !field->is_quoted;
    char *const end = put_number(is_direct ? out : aside, field, found.places, row);
    if (is_direct || !end) return end;
    return put_checked(out, style, (tow_csv_bytes){aside, end - aside}, field->is_quoted);
}

static tow_status write_piece(void *context, tow_piece piece) {
    const write_job *const job = context;
    const tow_csv_style style = *job->style;
    span *const own = &job->spans[piece.index];
    char *const start = job->text + own->start, *out = start;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const char *const line = out;
        for (int64_t i = 0; i < job->field_count; i++) {
            const tow_csv_write_field *const field = &job->fields[i];
            out = put_cell(out, start + own->room, &style, field, job->surveys[i],
                           field->first_row + row);
            if (!out) return TOW_DECLINED;
            *out++ = style.separator;
        }
        if (--out == line) { /* A reader would skip a blank line, so its one cell is quoted. */
            if (!style.quote) return TOW_DECLINED;
            *out++ = style.quote;
            *out++ = style.quote;
        }
        out = put_bytes(out, style.line_end);
    }
    own->size = out - start;
    return TOW_OK;
}

static bool has_labels(const write_job *job) {
    for (int64_t i = 0; i < job->field_count; i++)
        if (job->fields[i].form == TOW_CELL_LABEL) return true;
    return false;
}

/* A label that has grown can end at its piece's limit, and then the rest needs as much again. */
static tow_status make_room(tow_call *call, write_job *job, int64_t pieces) {
    const int64_t copies = has_labels(job) ? 2 : 1;
    int64_t size = 0;
    for (int64_t i = 0; i < pieces; i++) {
        job->spans[i].start = size;
        if (!tow_add(size, copies * job->spans[i].room + SHORT_TEXT, &size)) return TOW_NO_MEMORY;
    }
    return TOW_ALLOCATE(call, job->text, size);
}

tow_status tow_csv_write(tow_call *call, const tow_csv_style *style,
                         const tow_csv_write_field *fields, int64_t field_count, int64_t rows,
                         tow_csv_bytes *lines) {
    write_job job = {.style = style, .fields = fields, .field_count = field_count, .rows = rows};
    for (int byte = 0; byte < 256; byte++)
        if (style->needs[byte]) job.needy[job.needy_count++] = (uint8_t)byte;
    tow_format_float_prepare();

    /* A cell takes many times longer to write than to survey or measure. But measuring visits every
     * field for each piece, so however wide the table, a piece has 16 rows by default. */
    const int64_t step = tow_max(tow_divide_up(call->step / TOW_STEP_UNIT, field_count),
                                 call->step / (TOW_DEFAULT_STEP / 16));
    const int64_t pieces = tow_divide_up(rows, step);
    const int64_t survey_step = tow_divide_up(2 * call->step, tow_max(rows, 1));
    tow_caller alone = {.threads = 1};
    TOW_TRY(TOW_ALLOCATE(call, job.surveys, field_count));
    TOW_TRY(TOW_ALLOCATE(call, job.spans, pieces));
    TOW_TRY(tow_parallel_for(&call->caller, field_count, survey_step, survey_piece, &job));
    TOW_TRY(tow_parallel_for(&alone, rows, step, measure_piece, &job));
    TOW_TRY(make_room(call, &job, pieces));
    const tow_status status = tow_parallel_for(&call->caller, rows, step, write_piece, &job);
    if (status == TOW_DECLINED) return tow_decline(call, "a value that the engine cannot write");
    TOW_TRY(status);

    *lines = (tow_csv_bytes){job.text, 0};
    for (int64_t i = 0; i < pieces; lines->size += job.spans[i++].size)
        memmove(job.text + lines->size, job.text + job.spans[i].start, (size_t)job.spans[i].size);
    return TOW_OK;
}
