/* The numbers on either side of a quantile, in each line of a matrix of doubles. */
#ifndef TOW_OPS_NEIGHBOURS_H
#define TOW_OPS_NEIGHBOURS_H

#include "kernels/summary.h"
#include "ops/call.h"

/* Either of 0.0 and -0.0 may stand for the other. Both are NaN if the line has no numbers. */
typedef struct tow_neighbours {
    int64_t count; /* Of the line's numbers, which leaves out NaN. */
    double place;  /* The share times one less than that. */
    double low;    /* The number whose rank is that, rounded down. */
    double high;   /* The next, or the same if it is the last. */
} tow_neighbours;

/* For each line, a result for each of the shares, which rise from 0 to 1. */
TOW_CHECKED tow_status tow_find_neighbours(tow_call *call, tow_lines lines, const double *shares,
                                           int64_t share_count, tow_neighbours *out);

#endif
