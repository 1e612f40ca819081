/* The sums from which pandas finds the covariance and the correlation of every two columns. */
#ifndef TOW_OPS_COVARY_H
#define TOW_OPS_COVARY_H

#include "ops/call.h"

/* Over the rows in which both numbers are finite. */
typedef struct tow_covariation {
    double rows;
    double xy, xx, yy; /* Sums of products of distances from the means. x is the later column. */
} tow_covariation;

/* Fills a symmetric square of `count` by `count`, for at least one column of numbers, all of one
 * length. Nulls other than NaN are not seen. */
TOW_CHECKED tow_status tow_covary(tow_call *call, const tow_column *columns, int64_t count,
                                  tow_covariation *out);

#endif
