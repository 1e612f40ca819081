/* A large take is bound by memory, and the rows are wider than most columns. So each piece of them
 * is read once, and stays in the cache for every column. But scattered rows of a large table miss
 * the cache less if each column has it to itself, and go a column at a time. Results too large for
 * the cache are built a block at a time and streamed out, which spares reading the lines that they
 * overwrite. */
#include "ops/take.h"

#include <string.h>

#include "kernels/kernels.h"
#include "ops/take_slices.h"

enum {
    STREAMING_STEPS = 16, /* A result of this many steps of rows is too large for the cache. */
    /* Listing a column's strings pays if each is read this often, or else for scattered rows, if at
     * least one in this many is read. */
    READS_TO_LIST = 8,
    SCATTERED_SHARE_TO_LIST = 2,
};

typedef struct take_job {
    tow_table_take table;
    tow_rows rows;
    int64_t step;
    bool streams;
    tow_row_scratch scratch; /* `step` of each for each thread, as of `strings`. */
    tow_string *strings;
    tow_text_taker *takers;
} take_job;

/* A constant width makes the commonest case one move. */
static inline void copy_item(char *out, const char *item, int64_t width) {
    if (width == 8) {
        memcpy(out, item, 8);
    } else {
        memcpy(out, item, (size_t)width);
    }
}

static void take_column(const take_job *job, tow_items items, const char *fill, char *out,
                        const tow_row_piece *read) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const int64_t rows = read->piece.end - read->piece.begin, width = items.width;
    const uint32_t *missing = read->missing, *const missing_end = missing + read->missing_count;
    tow_block block;
    const bool streams = job->streams && width <= (int64_t)sizeof block / 8;
    const int64_t block_rows = streams ? (int64_t)sizeof block / width : rows;
    for (int64_t at = 0; at < rows; at += block_rows) {
        const int64_t count = tow_min(block_rows, rows - at);
        char *const to = streams ? (char *)&block : out;
        gather->take(to, items, read->rows + at, count);
        for (; missing < missing_end && *missing < at + count; missing++)
            copy_item(to + (*missing - at) * width, fill, width);
        if (streams) gather->stream(out + at * width, &block, count * width);
    }
}

static void take_fixed(const take_job *job, const tow_fixed_take *fixed,
                       const tow_row_piece *read) {
    tow_items items = fixed->first_column;
    for (int64_t column = 0; column < fixed->column_count; column++) {
        items.first = fixed->first_column.first + column * fixed->column_stride;
        take_column(job, items, fixed->fill,
                    fixed->out + (column * job->rows.count + read->piece.begin) * items.width,
                    read);
    }
}

static tow_status take_piece(void *context, tow_piece piece) {
    const take_job *const job = context;
    const int64_t own = piece.thread * job->step;
    const tow_row_scratch scratch = {job->scratch.rows + own, job->scratch.missing + own};
    tow_row_piece read;
    if (!tow_rows_read(job->rows, piece, job->table.length, scratch, &read)) {
        for (int64_t i = 0; i < job->table.text_count; i++)
            tow_text_taker_skip(&job->takers[i], piece);
        return TOW_DECLINED;
    }
    for (int64_t i = 0; i < job->table.text_count; i++)
        tow_text_taker_run(&job->takers[i], &read, job->strings + own, job->streams);
    for (int64_t i = 0; i < job->table.fixed_count; i++)
        take_fixed(job, &job->table.fixed[i], &read);
    if (job->streams) tow_kernels()->gather->finish_streaming();
    return TOW_OK;
}

/* Runs again, for the text alone, as long as a column's bytes outgrow the room that was guessed. */
static tow_status run_passes(tow_call *call, take_job *job) {
    for (bool finished = false; !finished;) {
        const tow_status status =
            tow_parallel_for(&call->caller, job->rows.count, job->step, take_piece, job);
        if (status != TOW_OK)
            return status == TOW_DECLINED ? tow_decline(call, TOW_OUT_OF_RANGE) : status;
        job->table.fixed_count = 0;
        finished = true;
        for (int64_t i = 0; i < job->table.text_count; i++) {
            TOW_TRY(tow_text_taker_end_pass(call, &job->takers[i]));
            finished &= job->takers[i].finished;
        }
    }
    return TOW_OK;
}

static tow_status job_init(tow_call *call, take_job *job, tow_rows rows, int64_t text_count) {
    *job = (take_job){.rows = rows,
                      .step = tow_divide_up(call->step, 64) * 8, /* Whole bytes of validity. */
                      .streams = rows.count >= STREAMING_STEPS * call->step};
    const int64_t scratch_rows = call->caller.threads * job->step;
    TOW_TRY(TOW_ALLOCATE(call, job->scratch.rows, scratch_rows));
    TOW_TRY(TOW_ALLOCATE(call, job->scratch.missing, scratch_rows));
    TOW_TRY(TOW_ALLOCATE(call, job->strings, text_count ? scratch_rows : 0));
    return TOW_ALLOCATE(call, job->takers, text_count);
}

static void job_clear(tow_call *call, take_job *job) {
    tow_free(call, job->takers);
    tow_free(call, job->strings);
    tow_free(call, job->scratch.missing);
    tow_free(call, job->scratch.rows);
}

static tow_status take_columns(tow_call *call, take_job job, tow_table_take table, bool list_text) {
    job.table = table;
    for (int64_t i = 0; i < table.text_count; i++)
        TOW_TRY(tow_text_taker_init(call, &job.takers[i], table.text[i].column, job.rows, list_text,
                                    &table.text[i].result));
    return run_passes(call, &job);
}

tow_status tow_take_together(tow_call *call, tow_table_take table, tow_rows rows, bool list_text) {
    take_job job;
    TOW_TRY(job_init(call, &job, rows, table.text_count));
    TOW_TRY(take_columns(call, job, table, list_text));
    job_clear(call, &job);
    return TOW_OK;
}

static tow_status take_each(tow_call *call, tow_table_take table, tow_rows rows) {
    const bool list_text = table.length <= SCATTERED_SHARE_TO_LIST * rows.count;
    take_job job;
    TOW_TRY(job_init(call, &job, rows, table.text_count));
    for (int64_t i = 0; i < table.text_count; i++)
        TOW_TRY(take_columns(call, job, (tow_table_take){table.length, NULL, 0, &table.text[i], 1},
                             list_text));
    for (int64_t i = 0; i < table.fixed_count; i++) {
        for (int64_t column = 0; column < table.fixed[i].column_count; column++) {
            const tow_fixed_take one = tow_fixed_take_column(table.fixed[i], column, rows.count);
            TOW_TRY(
                take_columns(call, job, (tow_table_take){table.length, &one, 1, NULL, 0}, false));
        }
    }
    job_clear(call, &job);
    return TOW_OK;
}

tow_status tow_take(tow_call *call, tow_table_take table, tow_rows rows) {
    if (table.length == 0 && rows.count > 0) return tow_decline(call, TOW_EMPTY_SOURCE);
    if (tow_take_outgrows_room(call, table, rows)) return tow_take_within_room(call, table, rows);
    if (table.fixed_count + table.text_count > 0 && table.length > call->step &&
        tow_rows_are_scattered(rows))
        return take_each(call, table, rows);
    return tow_take_together(call, table, rows, table.length <= rows.count / READS_TO_LIST);
}
