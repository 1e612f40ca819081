/* Factorizes numbers that seldom repeat, for which one shared table would outgrow the cache. */
#ifndef TOW_OPS_FACTORIZE_BUCKETS_H
#define TOW_OPS_FACTORIZE_BUCKETS_H

#include "ops/factorize.h"

/* As tow_factorize, if `done` is set. It is cleared for a column, or options, that do not suit. */
TOW_CHECKED tow_status tow_factorize_in_buckets(tow_call *call, tow_column column,
                                                tow_factorize_options options, tow_factors *factors,
                                                bool *done);

#endif
