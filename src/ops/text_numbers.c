#include "ops/text_numbers.h"

#include <math.h>

#include "ops/text_rows.h"

enum { LONGEST = 40 };

typedef struct numbers_job {
    tow_column text;
    tow_number_syntax syntax;
    void *out;
    _Atomic bool has_fractions;
} numbers_job;

typedef struct spare_room {
    char bytes[LONGEST + TOW_PARSE_SLACK];
} spare_room;

/* The string where a parser may read past its end, or NULL if it is null, empty or long. */
static inline const char *with_slack(tow_span string, const uint8_t *limit, spare_room *spare) {
    if (string.size < 1 || string.size > LONGEST) return NULL;
    if (limit - string.bytes >= string.size + TOW_PARSE_SLACK) return (const char *)string.bytes;
    *spare = (spare_room){0};
    return memcpy(spare->bytes, string.bytes, (size_t)string.size);
}

static tow_status integers_piece(void *context, tow_piece piece) {
    const numbers_job *const job = context;
    int64_t *const out = job->out;
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    spare_room spare;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        const char *const text = with_slack(string, rows.limit, &spare);
        if (!text || !tow_parse_plain_integer(text, string.size, &out[row])) return TOW_DECLINED;
    }
    return TOW_OK;
}

tow_status tow_text_to_integers(tow_call *call, tow_column text, int64_t *out) {
    numbers_job job = {.text = text};
    job.out = out;
    const tow_status status = tow_for_rows(call, tow_column_length(text), integers_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, "text other than integers") : status;
}

static inline tow_number_kind read_plain(const tow_number_syntax *syntax, const char *text,
                                         int64_t size, tow_parsed_number *number) {
    if (!text || !tow_is_digit(text[size - 1])) return TOW_NUMBER_NONE;
    const tow_number_kind kind = tow_parse_short_number('.', text, size, number);
    if (kind != TOW_NUMBER_NONE || !(tow_is_digit(*text) || *text == '-' || *text == '.'))
        return kind;
    return tow_parse_number(syntax, text, size, number);
}

static tow_status floats_piece(void *context, tow_piece piece) {
    numbers_job *const job = context;
    double *const out = job->out;
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    spare_room spare;
    bool has_fractions = false;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        tow_parsed_number number;
        const tow_number_kind kind =
            read_plain(&job->syntax, with_slack(string, rows.limit, &spare), string.size, &number);
        const bool is_read =
            (kind == TOW_NUMBER_INTEGER || kind == TOW_NUMBER_REAL) && isfinite(number.real);
        out[row] = is_read ? number.real : NAN;
        has_fractions |= is_read && kind == TOW_NUMBER_REAL;
    }
    if (has_fractions) job->has_fractions = true;
    return TOW_OK;
}

tow_status tow_text_to_floats(tow_call *call, tow_column text, tow_rounding rounding, double *out,
                              bool *has_fractions) {
    numbers_job job = {.text = text};
    job.out = out;
    tow_number_syntax_init(&job.syntax, '.', 0, rounding);
    TOW_TRY(tow_for_rows(call, tow_column_length(text), floats_piece, &job));
    *has_fractions = job.has_fractions;
    return TOW_OK;
}
