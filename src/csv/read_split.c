/* A part is the lines that start within a fixed stretch of bytes. Whether a line feed is inside
 * quotes depends on all that comes before, so each thread guesses that the first of its stretch is
 * not, and counts from there. One thread then follows the parts in order, and counts again any that
 * does not start where the one before ended. A guess reads a bounded number of bytes, so the time
 * is linear whatever the quotes. */
#include "csv/read_split.h"

#include <string.h>

enum { BYTES_PER_STEP = 2, BYTES_PER_FIELD = 256 };

typedef struct part {
    int64_t begin, end; /* An end of 0 marks a part that is not known. */
    int64_t rows;
} part;

typedef struct split_job {
    tow_call *call;
    const tow_csv_source *source;
    tow_csv_range range;
    int64_t stretch;
    tow_csv_window *windows; /* For each thread. */
    part *guesses;           /* For each stretch, or NULL. */
    tow_csv_cut *cuts;
    int64_t count;
} split_job;

/* Takes the scanned lines that start before `stop`, if the window holds all of them. */
static part count_rows(const split_job *job, const tow_csv_window *window, int64_t begin,
                       int64_t stop, int64_t most_rows) {
    const tow_punctuation marks = job->source->marks;
    int64_t at = 0, rows = 0;
    for (int64_t line = 0; begin + at < stop && rows < most_rows; line++) {
        if (line == window->found.lines) return (part){0};
        rows += job->range.every_line || tow_csv_is_row(window->text + at, marks);
        at = (int64_t)window->found.ends[line] + 1;
    }
    return (part){begin, tow_min(begin + at, job->source->size), rows};
}

static int64_t overlap(const split_job *job) {
    return job->stretch / 16;
}

static tow_status guess_piece(void *context, tow_piece piece) {
    const split_job *const job = context;
    tow_csv_window *const window = &job->windows[piece.thread];
    const int64_t from = job->range.begin + piece.begin - (piece.index > 0);
    const int64_t stop = job->range.begin + piece.end;
    job->guesses[piece.index] = (part){0};
    tow_csv_fault fault =
        tow_csv_load(window, job->source, from, tow_min(stop + overlap(job), job->source->size));
    if (!fault) {
        const char *const feed = memchr(window->text, '\n', (size_t)window->size);
        if (!feed) return TOW_OK;
        const int64_t skip = piece.index ? feed + 1 - window->text : 0;
        fault = tow_csv_scan(window, job->source->marks, skip, false);
        if (!fault)
            job->guesses[piece.index] = count_rows(job, window, from + skip, stop, INT64_MAX);
    }
    return fault == TOW_CSV_NO_MEMORY ? TOW_NO_MEMORY : TOW_OK;
}

static tow_csv_fault find_part(const split_job *job, tow_csv_cut from, int64_t stop, part *found) {
    for (int64_t size = stop - from.offset + overlap(job);; size *= 2) {
        const int64_t end = tow_min(from.offset + size, job->source->size);
        tow_csv_fault fault = tow_csv_load(job->windows, job->source, from.offset, end);
        if (!fault) fault = tow_csv_scan(job->windows, job->source->marks, 0, false);
        if (fault) return fault;
        *found = count_rows(job, job->windows, from.offset, stop, job->range.most_rows - from.row);
        if (found->end) return TOW_CSV_SOUND;
        if (end == job->source->size) return TOW_CSV_OPEN_QUOTE;
    }
}

static tow_status follow_piece(void *context, tow_piece piece) {
    split_job *const job = context;
    const tow_csv_cut last = job->cuts[job->count - 1];
    const int64_t stop = job->range.begin + piece.end;
    if (last.offset >= stop || last.row == job->range.most_rows) return TOW_OK;
    part next = job->guesses ? job->guesses[piece.index] : (part){0};
    if (!next.end || next.begin != last.offset)
        TOW_TRY(tow_csv_report(job->call, find_part(job, last, stop, &next)));
    job->cuts[job->count++] = (tow_csv_cut){next.end, last.row + next.rows};
    return TOW_OK;
}

static tow_status find_cuts(split_job *job) {
    const int64_t size = job->range.end - job->range.begin;
    const int64_t stretches = tow_divide_up(size, job->stretch);
    TOW_TRY(TOW_ALLOCATE(job->call, job->cuts, stretches + 1));
    job->cuts[job->count++] = (tow_csv_cut){job->range.begin, 0};
    /* With a limit on the rows, guesses would read what is not wanted. */
    if (job->range.most_rows == INT64_MAX && job->call->caller.threads > 1) {
        TOW_TRY(TOW_ALLOCATE(job->call, job->guesses, stretches));
        TOW_TRY(tow_parallel_for(&job->call->caller, size, job->stretch, guess_piece, job));
    }
    tow_caller alone = job->call->caller;
    alone.threads = 1;
    return tow_parallel_for(&alone, size, job->stretch, follow_piece, job);
}

tow_status tow_csv_split(tow_call *call, const tow_csv_source *source, tow_csv_range range,
                         tow_csv_cut **cuts, int64_t *count) {
    const int64_t stretch = tow_max(call->step * BYTES_PER_STEP,
                                    range.width * BYTES_PER_FIELD * call->step / TOW_DEFAULT_STEP);
    split_job job = {.call = call, .source = source, .range = range, .stretch = stretch};
    const int threads = call->caller.threads;
    TOW_TRY(TOW_ALLOCATE(call, job.windows, threads));
    for (int i = 0; i < threads; i++) job.windows[i] = (tow_csv_window){0};
    const tow_status status = find_cuts(&job);
    for (int i = 0; i < threads; i++) tow_csv_window_clear(&job.windows[i]);
    *cuts = job.cuts;
    *count = job.count;
    return status;
}
