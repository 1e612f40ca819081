/* Statistics of a window that moves along rows, and stays within each group of them. */
#ifndef TOW_OPS_WINDOW_H
#define TOW_OPS_WINDOW_H

#include "ops/call.h"
#include "ops/quantile_rule.h"

/* A row's window holds the rows of its group from `behind` before it to `ahead` after it. */
typedef struct tow_windows {
    const uint32_t
        *starts; /* Rising from 0: where each group starts, and then the last one ends. */
    int64_t group_count;
    /* If not NULL, distances are in these, and not in rows. They must not fall within a group. */
    const int64_t *times;
    int64_t behind;    /* From 0 to 2**62. */
    int64_t ahead;     /* From -1 to 2**62. */
    bool stops_at_row; /* With times: later rows are left out, even if they tie. */
} tow_windows;

typedef enum tow_window_kind {
    /* These round as they go, and so depend on every row since the group began. */
    TOW_WINDOW_SUM,
    TOW_WINDOW_MEAN,
    TOW_WINDOW_VARIANCE,
    TOW_WINDOW_DEVIATION,
    TOW_WINDOW_DECAYING_MEAN, /* Of all the group's rows so far, whatever the window. */
    /* These depend on the window alone. */
    TOW_WINDOW_LOWEST, /* The last of equals. */
    TOW_WINDOW_HIGHEST,
    TOW_WINDOW_QUANTILE, /* Either of 0.0 and -0.0 may stand for the other. */
    TOW_WINDOW_KIND_COUNT,
} tow_window_kind;

typedef struct tow_decay {
    double alpha;   /* Weights shrink by this share at each row. */
    bool adjusts;   /* A new row weighs 1 against the sum so far, not alpha against 1 - alpha. */
    bool ages_gaps; /* Weights shrink at a missing row too. */
} tow_decay;

typedef struct tow_window_statistic {
    tow_window_kind kind;
    int64_t fewest; /* A window with fewer values gives NaN. */
    int64_t ddof;
    tow_quantile_rule quantile;
    tow_decay decay;
} tow_window_statistic;

static inline int64_t tow_windows_rows(const tow_windows *windows) {
    return windows->starts[windows->group_count];
}

/* Values that are not finite are missing. The columns' results go one after the other in `out`. */
TOW_CHECKED tow_status tow_window_apply(tow_call *call, const tow_windows *windows,
                                        tow_window_statistic statistic,
                                        const double *const *columns, int64_t column_count,
                                        double *out);

/* Each window's first row, and the row after its last. */
TOW_CHECKED tow_status tow_window_bounds(tow_call *call, const tow_windows *windows,
                                         int64_t *begins, int64_t *ends);

#endif
