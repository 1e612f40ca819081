#include "ops/time_layout.h"

#include <string.h>

#include "ops/text_rows.h"

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, FIELDS };
enum { MOST_DIGITS = 6 };
static const char letters[FIELDS + 1] = "YmdHMSf";

typedef struct layout_job {
    tow_column text;
    int64_t size;
    /* A byte fits its place if it exceeds `lowest` by no more than `slack`. */
    uint8_t lowest[TOW_LAYOUT_MAX], slack[TOW_LAYOUT_MAX];
    int begin[FIELDS], end[FIELDS];
    int64_t fraction_unit;
    int64_t *out;
} layout_job;

static int64_t days_in_month(uint32_t year, uint32_t month) {
    static const uint8_t days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* Counts in years that start in March, so that a leap day comes last. */
static int64_t days_since_1970(uint32_t year, uint32_t month, uint32_t day) {
    const uint32_t years = year - (month < 3), months = (month + 9) % 12;
    const uint32_t before_year = years * 365 + years / 4 - years / 100 + years / 400;
    return (int64_t)(before_year + (153 * months + 2) / 5 + day) - 719469;
}

static int64_t read_time(const layout_job *job, const uint8_t *bytes) {
    uint8_t misfits = 0;
    for (int64_t i = 0; i < job->size; i++)
        misfits |= (uint8_t)(bytes[i] - job->lowest[i]) > job->slack[i];
    if (misfits) return TOW_NO_TIME;

    uint32_t is[FIELDS] = {0};
    for (int field = 0; field < FIELDS; field++)
        for (int i = job->begin[field]; i < job->end[field]; i++)
            is[field] = is[field] * 10 + (bytes[i] & 15U);
    if (is[YEAR] < 1 || is[YEAR] > 9999 || is[MONTH] < 1 || is[MONTH] > 12 || is[DAY] < 1 ||
        is[DAY] > days_in_month(is[YEAR], is[MONTH]) || is[HOUR] > 23 || is[MINUTE] > 59 ||
        is[SECOND] > 59)
        return TOW_NO_TIME;
    const int64_t hours = days_since_1970(is[YEAR], is[MONTH], is[DAY]) * 24 + is[HOUR];
    const int64_t seconds = (hours * 60 + is[MINUTE]) * 60 + is[SECOND];
    return seconds * 1000000 + is[FRACTION] * job->fraction_unit;
}

static tow_status read_piece(void *context, tow_piece piece) {
    const layout_job *const job = context;
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_row_text string = tow_text_rows_next(&rows);
        job->out[row] = string.size == job->size ? read_time(job, string.bytes) : TOW_NO_TIME;
    }
    return TOW_OK;
}

tow_status tow_times_read(tow_call *call, tow_column text, const char *layout, int64_t *out) {
    layout_job job = {.text = text, .size = (int64_t)strlen(layout), .fraction_unit = 1000000};
    job.out = out;
    if (job.size > TOW_LAYOUT_MAX) return tow_decline(call, "a long date format");
    for (int i = 0; i < job.size; i++) {
        const char *const letter = strchr(letters, layout[i]);
        job.lowest[i] = letter ? '0' : (uint8_t)layout[i];
        if (!letter) continue;
        const ptrdiff_t field = letter - letters;
        job.slack[i] = 9;
        if (!job.end[field]) job.begin[field] = i;
        job.end[field] = i + 1;
        if (job.end[field] - job.begin[field] > MOST_DIGITS)
            return tow_decline(call, "a long field in a date");
        if (field == FRACTION) job.fraction_unit /= 10;
    }
    return tow_for_rows(call, tow_column_length(text), read_piece, &job);
}
