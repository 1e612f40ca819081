/* Which bin each number falls in, and how many fall in each. */
#ifndef TOW_OPS_BINS_H
#define TOW_OPS_BINS_H

#include "ops/call.h"

/* How many of the edges are at most each number, taken as a double: none, for NaN. There is at
 * least one edge, and they rise. */
TOW_CHECKED tow_status tow_count_edges(tow_call *call, tow_column column, const double *edges,
                                       int64_t edge_count, int64_t *out);

/* How many numbers, taken as doubles, lie in each bin: from its edge up to the next, which only the
 * last bin includes. There is at least one bin, and no edge is NaN or below the one before it. */
TOW_CHECKED tow_status tow_count_bins(tow_call *call, tow_column column, const double *edges,
                                      int64_t bin_count, int64_t *counts);

#endif
