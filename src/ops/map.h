/* Applies an element-wise function to strided arrays. */
#ifndef TOW_OPS_MAP_H
#define TOW_OPS_MAP_H

#include "array/array.h"
#include "array/operation.h"
#include "ops/call.h"

/* The inputs, and the boolean `mask` unless it is NULL, broadcast to the shape of `out`. Each
 * either has exactly the items of `out` or overlaps none. Any may have any type, and is cast. Where
 * the mask is false nothing is computed or written. */
TOW_CHECKED tow_status tow_map(tow_call *call, const tow_operation *operation,
                               const tow_array *const *inputs, const tow_array *mask,
                               const tow_array *out);

#endif
