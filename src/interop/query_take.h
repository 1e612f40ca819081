/* Copies chosen rows of a source into new Arrow buffers. Rows are in range, or -1 if they fill. */
#ifndef TOW_INTEROP_QUERY_TAKE_H
#define TOW_INTEROP_QUERY_TAKE_H

#include "interop/query_result.h"
#include "interop/query_source.h"
#include "ops/bitmap.h"

/* The first `width` bytes of each row's item, side by side. A missing row gets `fill`, or zeros if
 * that is NULL. Nulls are ignored. */
TOW_CHECKED tow_status tow_take_items(tow_call *call, tow_column column, int64_t width,
                                      tow_rows rows, const void *fill, void **items);

/* Of a source's entries. A missing row is null too. The bits are NULL if no row is. */
TOW_CHECKED tow_status tow_take_validity(tow_call *call, tow_column column, tow_rows rows,
                                         tow_bitmap *validity);

/* The result has the source's type, except that strings take 64-bit offsets, and a dictionary wider
 * indices, if they need them. */
TOW_CHECKED tow_status tow_source_take(tow_call *call, const tow_source *source, tow_rows rows,
                                       tow_draft *draft);

#endif
