/* Sums and extremes of each line of a matrix. */
#ifndef TOW_OPS_SUMMARIZE_H
#define TOW_OPS_SUMMARIZE_H

#include "kernels/summary.h"
#include "ops/call.h"

/* NumPy sums pairwise along the axis that runs fastest in memory, and in turn along any other. */
typedef struct tow_summarizing {
    tow_tally_kind kind;
    bool pairwise;
    const double *centres; /* For squares, a finite one for each line. */
} tow_summarizing;

TOW_CHECKED tow_status tow_summarize(tow_call *call, tow_lines lines, tow_summarizing how,
                                     tow_tally *out);

#endif
