/* Copies each row to a place of its own: the reverse of a take. */
#ifndef TOW_OPS_SCATTER_H
#define TOW_OPS_SCATTER_H

#include "kernels/gather.h"
#include "ops/codes.h"

/* out[places[i]] = items[i], for items of 1, 2, 4 or 8 bytes. `out` is aligned, and has room for
 * `places->size` of them. A row whose place is outside that is skipped, and a place that no row has
 * is left as it was. Of rows that share a place, any one may be kept. */
TOW_CHECKED tow_status tow_scatter(tow_call *call, tow_items items, const tow_codes *places,
                                   void *out);

#endif
