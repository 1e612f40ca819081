#include "ops/time_read.h"

#include "ops/text_rows.h"

typedef struct read_job {
    tow_column text;
    tow_time_reader reader;
    int32_t offset;
    int64_t *out;
} read_job;

static tow_status read_piece(void *context, tow_piece piece) {
    const read_job *const job = context;
    tow_text_rows rows = tow_text_rows_at(job->text, piece.begin);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        tow_zoned_time time;
        const bool is_read =
            string.size > 0 &&
            tow_time_reader_read(&job->reader, (const char *)string.bytes, string.size, &time) &&
            (job->offset == TOW_ANY_OFFSET || job->offset == time.offset);
        job->out[row] = is_read ? time.ticks : TOW_NO_TIME;
    }
    return TOW_OK;
}

tow_status tow_times_read(tow_call *call, tow_column text, tow_time_syntax syntax, int32_t offset,
                          int64_t *out) {
    read_job job = {.text = text, .offset = offset};
    job.out = out;
    if (!tow_time_reader_init(&job.reader, syntax))
        return tow_decline_as(call, TOW_FOR_ARGUMENT, "an unusual format of times");
    return tow_for_rows(call, tow_column_length(text), read_piece, &job);
}
