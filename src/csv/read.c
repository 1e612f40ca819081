/* Each thread takes a part that fits its cache, finds the fields, and converts them a column at a
 * time. The first pass has given every part its rows, so numbers go straight to their place. Text
 * waits in a shared stash until the size of its column is known, and is then gathered.
 *
 * A file that outgrows the room goes in rounds of parts, so that the stash stays in memory, and the
 * size of a column is then a guess from the rounds so far. Every array of the result is a stream,
 * which holds some memory while it is written. A table with too many for the room is read again
 * for each batch of its columns. */
#include "csv/read.h"

#include <string.h>

#include "csv/read_rows.h"

/* The text of one column of one part. */
typedef struct fragment {
    const char *bytes;
    int64_t size;
    int64_t start; /* In its column. */
} fragment;

typedef struct read_job {
    const tow_csv_source *source;
    tow_csv_table *table;
    tow_csv_rows *workers; /* For each thread. */
    int64_t text_count;    /* The columns that hold text. */
    int64_t *text_sizes;   /* For each of those, its bytes so far. */
    /* The round in hand. */
    const tow_csv_cut *cuts;
    int64_t parts;
    tow_csv_fault *faults; /* For each part. */
    fragment *fragments;   /* For each part, those of its columns that hold text. */
    char *stash;
    _Atomic int64_t stashed;
} read_job;

static bool holds_text(const tow_csv_column *column) {
    return column->type == TOW_CSV_TEXT || column->type == TOW_CSV_RAW;
}

static uint32_t convert(const tow_csv_column *column, tow_csv_run run, int64_t row) {
    switch (column->type) {
    case TOW_CSV_INTEGER: return tow_csv_read_integers(run, (int64_t *)column->values + row);
    case TOW_CSV_REAL: return tow_csv_read_reals(run, (double *)column->values + row);
    case TOW_CSV_BOOL: return tow_csv_read_bools(run, (uint8_t *)column->values + row);
    case TOW_CSV_TIME: return tow_csv_read_times(run, (int64_t *)column->values + row);
    case TOW_CSV_TEXT: return tow_csv_classify(run);
    case TOW_CSV_RAW: break;
    }
    return 0;
}

static fragment stash_text(read_job *job, tow_csv_column *column, tow_csv_run run, int64_t row) {
    int64_t size = column->type == TOW_CSV_RAW ? 2 * run.count : 0;
    for (int64_t i = 0; i < run.count; i++) size += run.fields[i].size;
    char *const out = job->stash + atomic_fetch_add(&job->stashed, size + TOW_CSV_SLACK);
    if (column->type == TOW_CSV_RAW) {
        tow_csv_read_raw(run, job->source->marks.delimiter, out);
    } else if (run.count) {
        int64_t *const ends = column->offsets + 1 + row;
        column->null_count += tow_csv_read_text(run, out, ends, column->validity, row);
        size = ends[run.count - 1];
    }
    return (fragment){out, size, 0};
}

/* The first section that ends after `row`. */
static int64_t section_of(const tow_csv_table *table, int64_t row) {
    int64_t low = 0;
    for (int64_t high = table->section_count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (table->sections[middle] > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static tow_status read_piece(void *context, tow_piece piece) {
    read_job *const job = context;
    const tow_csv_table *const table = job->table;
    const tow_csv_cut *const cuts = job->cuts + piece.index;
    tow_csv_rows *const rows = &job->workers[piece.thread];
    job->faults[piece.index] = tow_csv_rows_load(rows, job->source, cuts, table->width, table->pad);
    if (job->faults[piece.index]) return TOW_DECLINED;
    fragment *fragments = job->fragments + piece.index * job->text_count;
    const int64_t first_section = section_of(table, cuts[0].row);
    for (int64_t i = 0; i < table->column_count; i++) {
        tow_csv_column *const column = &table->columns[i];
        const char quote = (char)(column->type == TOW_CSV_RAW ? 0 : job->source->marks.quote);
        tow_csv_run run = {rows->window.text, tow_csv_rows_column(rows, column->position, quote),
                           rows->count, column->nulls, table->syntax};
        if (holds_text(column)) *fragments++ = stash_text(job, column, run, cuts[0].row);
        for (int64_t row = cuts[0].row, section = first_section; row < cuts[1].row; section++) {
            run.count = tow_min(table->sections[section], cuts[1].row) - row;
            uint32_t seen = run.count ? convert(column, run, row) : 0;
            const bool opens = row == (section ? table->sections[section - 1] : 0);
            if (opens && (seen & (TOW_SAW_WORD | TOW_SAW_DOUBTFUL)) == TOW_SAW_WORD)
                seen |= TOW_SAW_EARLY_WORD;
            table->seen[i * table->section_count + section] |= seen;
            run.fields += run.count;
            row += run.count;
        }
    }
    return TOW_OK;
}

static tow_status gather_piece(void *context, tow_piece piece) {
    const read_job *const job = context;
    const tow_csv_table *const table = job->table;
    const int64_t first = job->cuts[piece.index].row, end = job->cuts[piece.index + 1].row;
    const fragment *fragments = job->fragments + piece.index * job->text_count;
    for (int64_t i = 0; i < table->column_count; i++) {
        const tow_csv_column *const column = &table->columns[i];
        if (!holds_text(column)) continue;
        const fragment text = *fragments++;
        memcpy(column->bytes + text.start, text.bytes, (size_t)text.size);
        if (column->type == TOW_CSV_TEXT)
            for (int64_t row = first; row < end; row++) column->offsets[row + 1] += text.start;
    }
    return TOW_OK;
}

static tow_status prepare_text(tow_call *call, read_job *job) {
    const tow_csv_table *const table = job->table;
    const int64_t rows = table->cuts[table->cut_count - 1].row;
    TOW_TRY(TOW_ALLOCATE(call, job->text_sizes, table->column_count));
    for (int64_t i = 0; i < table->column_count; i++) {
        tow_csv_column *const column = &table->columns[i];
        if (!holds_text(column)) continue;
        job->text_sizes[job->text_count++] = 0;
        column->bytes = NULL;
        if (column->type == TOW_CSV_RAW) continue;
        TOW_TRY(TOW_ALLOCATE(call, column->offsets, rows + 1));
        TOW_TRY(TOW_ALLOCATE(call, column->validity, tow_divide_up(rows, 8)));
        column->offsets[0] = 0;
        TOW_TRY(tow_fill(call, (void *)column->validity, tow_divide_up(rows, 8), 0xff));
    }
    return TOW_OK;
}

/* Only the part of it that is written takes up memory. */
static int64_t stash_size(const read_job *job) {
    const tow_csv_cut first = job->cuts[0], end = job->cuts[job->parts];
    int64_t size = end.offset - first.offset + job->text_count * job->parts * TOW_CSV_SLACK;
    for (int64_t i = 0; i < job->table->column_count; i++)
        if (job->table->columns[i].type == TOW_CSV_RAW) size += 2 * (end.row - first.row);
    return job->text_count ? size : 0;
}

/* Makes room for a column that holds `held` bytes, and will have `size` after this round. */
static tow_status reserve_text(tow_call *call, const read_job *job, tow_csv_column *column,
                               int64_t held, int64_t size) {
    const tow_csv_cut *const cuts = job->table->cuts;
    const int64_t done = job->cuts[job->parts].offset - cuts[0].offset;
    const int64_t total = cuts[job->table->cut_count - 1].offset - cuts[0].offset;
    const char *const old = column->bytes;
    if (!old || tow_arena_buffer(&call->arena, old)->size < size) {
        const int64_t guess =
            done < total ? (int64_t)(1.25 * (double)size * (double)total / (double)done) : size;
        TOW_TRY(TOW_ALLOCATE(call, column->bytes, guess));
        if (old) memcpy(column->bytes, old, (size_t)held);
        tow_free(call, old);
    }
    if (done == total) tow_buffer_shrink(tow_arena_buffer(&call->arena, column->bytes), size);
    return TOW_OK;
}

static tow_status gather_text(tow_call *call, read_job *job) {
    for (int64_t i = 0, text = 0; i < job->table->column_count; i++) {
        tow_csv_column *const column = &job->table->columns[i];
        if (!holds_text(column)) continue;
        int64_t size = job->text_sizes[text];
        for (int64_t part = 0; part < job->parts; part++) {
            fragment *const each = &job->fragments[part * job->text_count + text];
            each->start = size;
            size += each->size;
        }
        TOW_TRY(reserve_text(call, job, column, job->text_sizes[text], size));
        job->text_sizes[text++] = size;
    }
    return tow_parallel_for(&call->caller, job->text_count ? job->parts : 0, 1, gather_piece, job);
}

static tow_status read_round(tow_call *call, read_job *job) {
    const int threads = call->caller.threads;
    TOW_TRY(TOW_ALLOCATE(call, job->faults, job->parts));
    TOW_TRY(TOW_ALLOCATE(call, job->fragments, job->parts * job->text_count));
    TOW_TRY(TOW_ALLOCATE(call, job->stash, stash_size(job)));
    job->stashed = 0;
    for (int i = 0; i < threads; i++) job->workers[i] = (tow_csv_rows){0};
    const tow_status status = tow_parallel_for(&call->caller, job->parts, 1, read_piece, job);
    for (int i = 0; i < threads; i++) {
        job->table->has_indent |= job->workers[i].has_indent;
        tow_csv_rows_clear(&job->workers[i]);
    }
    /* Every part before the lowest that failed has run. */
    for (int64_t i = 0; status == TOW_DECLINED && i < job->parts; i++)
        TOW_TRY(tow_csv_report(call, job->faults[i]));
    TOW_TRY(status);
    TOW_TRY(gather_text(call, job));
    tow_free(call, job->stash);
    tow_free(call, job->fragments);
    tow_free(call, job->faults);
    return TOW_OK;
}

/* The stash, the columns that it is copied to, and the numbers beside them all share the room. */
static int64_t parts_in_round(const tow_call *call, const tow_csv_cut *first,
                              const tow_csv_cut *last) {
    const tow_csv_cut *end = first;
    while (end < last && end->offset - first->offset <= call->room / 4) end++;
    return end - first;
}

static tow_status read_columns(tow_call *call, const tow_csv_source *source, tow_csv_table *table) {
    const tow_csv_cut *const last = table->cuts + table->cut_count - 1;
    read_job job = {.source = source, .table = table, .cuts = table->cuts};
    TOW_TRY(prepare_text(call, &job));
    TOW_TRY(TOW_ALLOCATE(call, job.workers, call->caller.threads));
    do {
        job.parts = parts_in_round(call, job.cuts, last);
        TOW_TRY(read_round(call, &job));
        job.cuts += job.parts;
        call->splits += job.cuts < last;
    } while (job.cuts < last);
    return TOW_OK;
}

/* How many of the columns from `first` can be read at once. */
static int64_t batch_size(const tow_call *call, const tow_csv_table *table, int64_t first) {
    const int64_t rows = table->cuts[table->cut_count - 1].row;
    /* A short array holds no more than itself. */
    const int64_t stream_size = tow_min(rows * (int64_t)sizeof(int64_t) + 1, TOW_STREAM_BYTES);
    const int64_t most_streams = tow_max(call->room / stream_size, TOW_FEWEST_STREAMS);
    int64_t end = first;
    for (int64_t streams = 0; end < table->column_count; end++) {
        streams += holds_text(&table->columns[end]) ? 2 : 1;
        if (streams > most_streams) break;
    }
    return end - first;
}

tow_status tow_csv_read(tow_call *call, const tow_csv_source *source, tow_csv_table *table) {
    tow_csv_table batch = *table;
    for (int64_t first = 0;; call->splits++) {
        batch.column_count = batch_size(call, table, first);
        TOW_TRY(read_columns(call, source, &batch));
        first += batch.column_count;
        if (first == table->column_count) break;
        batch.columns += batch.column_count;
        batch.seen += batch.column_count * batch.section_count;
    }
    table->has_indent = batch.has_indent;
    return TOW_OK;
}
