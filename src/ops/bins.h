/* Which bin each number falls in. */
#ifndef TOW_OPS_BINS_H
#define TOW_OPS_BINS_H

#include "ops/call.h"

/* How many of the edges are at most each number, taken as a double: none, for NaN. There is at
 * least one edge, and they rise. */
TOW_CHECKED tow_status tow_count_edges(tow_call *call, tow_column column, const double *edges,
                                       int64_t edge_count, int64_t *out);

#endif
