/* Reductions and scans of strided arrays, by any function of two inputs. Both take their steps in
 * NumPy's order: a sum of floats is pairwise along the fastest axis, and anything else that rounds
 * goes from first to last. */
#ifndef TOW_OPS_FOLD_H
#define TOW_OPS_FOLD_H

#include "array/array.h"
#include "array/operation.h"
#include "ops/call.h"

/* Takes each item of `input` into the total that broadcasts to its place. `totals` has as many axes
 * as `input` and the loop's type, is aligned, and already holds the values to start from. */
TOW_CHECKED tow_status tow_fold(tow_call *call, const tow_operation *operation,
                                const tow_array *input, const tow_array *totals);

/* Writes the running totals along `axis` to `out`, which has the shape of `input`, has any type,
 * and does not overlap it. */
TOW_CHECKED tow_status tow_scan(tow_call *call, const tow_operation *operation,
                                const tow_array *input, int axis, const tow_array *out);

#endif
