/* Reads one Arrow array that is not nested as a chunk: in place if the ops can, or else a copy. */
#ifndef TOW_INTEROP_QUERY_CHUNK_H
#define TOW_INTEROP_QUERY_CHUNK_H

#include "interop/arrow_format.h"
#include "ops/call.h"

/* The array belongs to a table, or has no rows. Its dictionary is ignored. `tow_source` says what
 * each type becomes. */
TOW_CHECKED tow_status tow_chunk_from_arrow(tow_call *call, const struct ArrowSchema *type,
                                            const struct ArrowArray *array, tow_chunk *chunk);

/* The type whose values equal and order as the items do. TOW_ANY_DTYPE if there is none. */
tow_dtype tow_item_dtype(const struct ArrowSchema *type);

#endif
