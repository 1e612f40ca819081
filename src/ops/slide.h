/* The loop that moves a window along one group, and the statistics that it keeps up to date. */
#ifndef TOW_OPS_SLIDE_H
#define TOW_OPS_SLIDE_H

#include <math.h>

#include "kernels/variant.h"
#include "ops/window.h"

typedef struct tow_row_span {
    int64_t begin;
    int64_t end;
} tow_row_span;

/* Some consecutive rows of one group, in one column. */
typedef struct tow_stretch {
    const tow_windows *windows;
    const tow_window_statistic *statistic;
    tow_row_span group;
    tow_row_span rows;
    const double *values;
    double *out;
    /* For statistics of order: TOW_SLIDE_BYTES for each of `capacity` rows, which is a power of two
     * and is meant to exceed the longest window. If it does not, only the results are wrong. */
    void *scratch;
    int64_t capacity;
} tow_stretch;

enum { TOW_SLIDE_BYTES = 24 };

void tow_slide_sum(const tow_stretch *stretch);
void tow_slide_mean(const tow_stretch *stretch);
void tow_slide_variance(const tow_stretch *stretch);
void tow_slide_decaying_mean(const tow_stretch *stretch);
void tow_slide_lowest(const tow_stretch *stretch);
void tow_slide_highest(const tow_stretch *stretch);
void tow_slide_quantile(const tow_stretch *stretch);

static inline int64_t tow_time_between(const int64_t *times, int64_t earlier, int64_t later) {
    return (int64_t)((uint64_t)times[later] - (uint64_t)times[earlier]);
}

/* An empty window, from which `tow_window_advance` soon finds that of the stretch's first row. */
tow_row_span tow_window_before(const tow_stretch *stretch);

/* The window of `row`, given that of the row before. Neither bound ever falls. */
static inline tow_row_span tow_window_advance(const tow_windows *windows, tow_row_span group,
                                              int64_t row, tow_row_span window) {
    const int64_t *const times = windows->times;
    if (!times)
        return (tow_row_span){tow_max(group.begin, row - windows->behind),
                              tow_min(group.end, row + windows->ahead + 1)};
    while (window.begin < row && tow_time_between(times, window.begin, row) > windows->behind)
        window.begin++;
    if (windows->stops_at_row) return (tow_row_span){window.begin, row + 1};
    window.end = tow_max(window.begin, window.end);
    while (window.end < group.end && tow_time_between(times, row, window.end) <= windows->ahead)
        window.end++;
    return window;
}

/* What a statistic does as the window moves. It hears only of rows that have a value. */
typedef struct tow_tracker {
    void (*clear)(void *state);
    void (*add)(void *state, int64_t row, double value);
    void (*remove)(void *state, int64_t row, double value);
    double (*result)(void *state, tow_row_span window);
} tow_tracker;

/* Rows leave before others enter, and a window that shares none with the last starts afresh. The
 * bits of a running sum depend on both. */
SPECIALISED void tow_slide(const tow_stretch *stretch, tow_tracker tracker, void *state) {
    const tow_windows windows = *stretch->windows;
    const tow_row_span group = stretch->group, rows = stretch->rows;
    const double *const values = stretch->values;
    double *const out = stretch->out;
    tow_row_span held = tow_window_before(stretch);
    for (int64_t row = rows.begin; row < rows.end; row++) {
        const tow_row_span window = tow_window_advance(&windows, group, row, held);
        if (window.begin >= held.end) {
            tracker.clear(state);
            held = (tow_row_span){window.begin, window.begin};
        }
        for (int64_t i = held.begin; i < window.begin; i++)
            if (isfinite(values[i])) tracker.remove(state, i, values[i]);
        for (int64_t i = held.end; i < window.end; i++)
            if (isfinite(values[i])) tracker.add(state, i, values[i]);
        out[row] = tracker.result(state, window);
        held = window;
    }
}

#endif
