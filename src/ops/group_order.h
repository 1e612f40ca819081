/* Ranks and quantiles within groups. */
#ifndef TOW_OPS_GROUP_ORDER_H
#define TOW_OPS_GROUP_ORDER_H

#include "ops/codes.h"
#include "ops/quantile_rule.h"

/* What rank equal values get. */
typedef enum tow_group_ties {
    TOW_GROUP_TIES_AVERAGE,
    TOW_GROUP_TIES_LOWEST,
    TOW_GROUP_TIES_HIGHEST,
    TOW_GROUP_TIES_IN_ORDER,
    TOW_GROUP_TIES_DENSE,
    TOW_GROUP_TIES_COUNT,
} tow_group_ties;

typedef struct tow_group_ranking {
    tow_group_ties ties;
    bool descending;
    bool as_share; /* Of the group's count of values, or of distinct ones if ties are dense. */
} tow_group_ranking;

/* Ranks numbers from 1. A row that is null, or in no group, gives NaN. */
TOW_CHECKED tow_status tow_group_rank(tow_call *call, const tow_codes *groups, tow_column values,
                                      tow_group_ranking ranking, double *out);

/* Each group's quantiles, side by side, of its values that are not null, or else NaN. No other
 * value may be NaN. Either of 0.0 and -0.0 may stand for the other. */
TOW_CHECKED tow_status tow_group_quantiles(tow_call *call, const tow_codes *groups,
                                           tow_column values, const double *shares,
                                           int64_t share_count, tow_between between, double *out);

#endif
