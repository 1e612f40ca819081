/* The work is cut by columns, and into ranges of rows. For a statistic that rounds as it goes, a
 * range takes the whole of each group that starts in it. For the others a range may begin anywhere,
 * and first reads its window, so ranges are several windows long. */
#include "ops/window.h"

#include "ops/layout.h"
#include "ops/slide.h"

typedef struct window_job window_job;
struct window_job {
    const tow_windows *windows;
    void (*visit)(const window_job *job, const tow_stretch *stretch, int thread);
    bool keeps_groups_whole;
    int64_t range_rows;
    int64_t range_count;
    int64_t column_count;
    const double *const *columns;
    double *out;
    tow_window_statistic statistic;
    char *scratch; /* For each thread, or else for each piece if those are fewer. */
    bool scratch_by_thread;
    int64_t capacity;
    int64_t *longest; /* For each thread. */
    int64_t *begins;
    int64_t *ends;
};

tow_row_span tow_window_before(const tow_stretch *stretch) {
    const tow_windows *const windows = stretch->windows;
    const int64_t row = stretch->rows.begin;
    int64_t low = stretch->group.begin;
    for (int64_t high = row; windows->times && low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (tow_time_between(windows->times, middle, row) > windows->behind)
            low = middle + 1;
        else
            high = middle;
    }
    return (tow_row_span){low, low};
}

static tow_status visit_piece(void *context, tow_piece piece) {
    const window_job *const job = context;
    const tow_windows *const windows = job->windows;
    const int64_t rows = tow_windows_rows(windows), column = piece.index / job->range_count;
    const int64_t begin = piece.index % job->range_count * job->range_rows;
    const int64_t end = tow_min(rows, begin + job->range_rows);
    tow_stretch stretch = {.windows = windows, .statistic = &job->statistic};
    if (job->columns) {
        stretch.values = job->columns[column];
        stretch.out = job->out + column * rows;
    }
    if (job->scratch) {
        const int64_t owner = job->scratch_by_thread ? piece.thread : piece.index;
        stretch.scratch = job->scratch + owner * job->capacity * TOW_SLIDE_BYTES;
        stretch.capacity = job->capacity;
    }

    const uint32_t *start = tow_start_from(windows->starts, windows->group_count, begin);
    if (!job->keeps_groups_whole && *start > begin) start--;
    for (; *start < end; start++) {
        stretch.rows = stretch.group = (tow_row_span){start[0], start[1]};
        if (!job->keeps_groups_whole)
            stretch.rows = (tow_row_span){tow_max(begin, start[0]), tow_min(end, start[1])};
        job->visit(job, &stretch, piece.thread);
    }
    return TOW_OK;
}

static window_job plan_job(const tow_windows *windows, int64_t range_rows, int64_t column_count) {
    return (window_job){.windows = windows,
                        .range_rows = range_rows,
                        .range_count = tow_divide_up(tow_windows_rows(windows), range_rows),
                        .column_count = column_count};
}

static tow_status run_job(tow_call *call, window_job *job) {
    return tow_parallel_for(&call->caller, job->column_count * job->range_count, 1, visit_piece,
                            job);
}

static void store_bounds(const window_job *job, const tow_stretch *stretch, int thread) {
    (void)thread;
    const tow_windows windows = *job->windows;
    tow_row_span window = tow_window_before(stretch);
    for (int64_t row = stretch->rows.begin; row < stretch->rows.end; row++) {
        window = tow_window_advance(&windows, stretch->group, row, window);
        job->begins[row] = window.begin;
        job->ends[row] = window.end;
    }
}

/* A window of time that looks past its row is found by reading it, so it is found only once. */
static bool is_slow_to_find(const tow_windows *windows) {
    return windows->times && !windows->stops_at_row;
}

tow_status tow_window_bounds(tow_call *call, const tow_windows *windows, int64_t *begins,
                             int64_t *ends) {
    window_job job = plan_job(windows, call->step, 1);
    job.visit = store_bounds;
    job.keeps_groups_whole = is_slow_to_find(windows);
    job.begins = begins;
    job.ends = ends;
    return run_job(call, &job);
}

static void measure_windows(const window_job *job, const tow_stretch *stretch, int thread) {
    const tow_windows windows = *job->windows;
    int64_t longest = 0;
    if (windows.times) {
        tow_row_span window = tow_window_before(stretch);
        for (int64_t row = stretch->rows.begin; row < stretch->rows.end; row++) {
            window = tow_window_advance(&windows, stretch->group, row, window);
            longest = tow_max(longest, window.end - window.begin);
        }
    } else {
        const int64_t size = stretch->group.end - stretch->group.begin;
        longest = tow_min(size, tow_min(size, windows.behind) + windows.ahead + 1);
    }
    if (longest > job->longest[thread]) job->longest[thread] = longest;
}

static tow_status find_longest(tow_call *call, const tow_windows *windows, int64_t *longest) {
    window_job job = plan_job(windows, call->step, 1);
    job.visit = measure_windows;
    job.keeps_groups_whole = is_slow_to_find(windows);
    TOW_TRY(TOW_ALLOCATE(call, job.longest, call->caller.threads));
    for (int i = 0; i < call->caller.threads; i++) job.longest[i] = 0;
    TOW_TRY(run_job(call, &job));
    for (int i = 0; i < call->caller.threads; i++) *longest = tow_max(*longest, job.longest[i]);
    return TOW_OK;
}

static void slide_window(const window_job *job, const tow_stretch *stretch, int thread) {
    (void)thread;
    static void (*const slides[TOW_WINDOW_KIND_COUNT])(const tow_stretch *) = {
        [TOW_WINDOW_SUM] = tow_slide_sum,
        [TOW_WINDOW_MEAN] = tow_slide_mean,
        [TOW_WINDOW_VARIANCE] = tow_slide_variance,
        [TOW_WINDOW_DEVIATION] = tow_slide_variance,
        [TOW_WINDOW_DECAYING_MEAN] = tow_slide_decaying_mean,
        [TOW_WINDOW_LOWEST] = tow_slide_lowest,
        [TOW_WINDOW_HIGHEST] = tow_slide_highest,
        [TOW_WINDOW_QUANTILE] = tow_slide_quantile,
    };
    slides[job->statistic.kind](stretch);
}

tow_status tow_window_apply(tow_call *call, const tow_windows *windows,
                            tow_window_statistic statistic, const double *const *columns,
                            int64_t column_count, double *out) {
    const bool is_of_order = statistic.kind >= TOW_WINDOW_LOWEST;
    int64_t longest = 0;
    if (is_of_order) TOW_TRY(find_longest(call, windows, &longest));
    window_job job = plan_job(windows, call->step + 4 * longest, column_count);
    job.visit = slide_window;
    job.keeps_groups_whole = !is_of_order;
    job.statistic = statistic;
    job.columns = columns;
    job.out = out;
    if (is_of_order) {
        const int64_t pieces = column_count * job.range_count;
        const int64_t owners = tow_min(pieces, call->caller.threads);
        job.scratch_by_thread = owners < pieces;
        /* At least enough to keep the threads off each other's cache lines. */
        job.capacity = INT64_C(1) << tow_bit_width((uint64_t)longest | 63);
        TOW_TRY(TOW_ALLOCATE(call, job.scratch, owners * job.capacity * TOW_SLIDE_BYTES));
    }
    return run_job(call, &job);
}
