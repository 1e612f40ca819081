/* Turns several keys into one. */
#ifndef TOW_OPS_COMBINE_H
#define TOW_OPS_COMBINE_H

#include "ops/codes.h"

/* One code for each combination of `count` codes of the same length, or -1 if any is. The codes
 * are not dense: while the product of the sizes fits 63 bits, they are the digits of a number, the
 * first key highest. Past that they still order as the combinations do if `sorted`. */
TOW_CHECKED tow_status tow_combine(tow_call *call, const tow_codes *keys, int64_t count,
                                   bool sorted, tow_codes *combined);

#endif
