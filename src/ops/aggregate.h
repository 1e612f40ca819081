/* One result for each group. */
#ifndef TOW_OPS_AGGREGATE_H
#define TOW_OPS_AGGREGATE_H

#include "kernels/reduce.h"
#include "ops/codes.h"

typedef struct tow_aggregation {
    tow_reduction reduction;
    /* As many as the reduction reads, each as long as the groups. A row is left out if the first is
     * null there, so a reduction that reads none may still be given one. */
    const tow_column *inputs;
    int64_t input_count;
    int64_t option;
    char *out; /* One aligned result for each group, `out_stride` bytes apart. */
    int64_t out_stride;
} tow_aggregation;

TOW_CHECKED tow_status tow_aggregate(tow_call *call, const tow_codes *groups,
                                     tow_aggregation aggregation);

#endif
