/* The values of a source, as the ops compare them. */
#ifndef TOW_INTEROP_QUERY_KEYS_H
#define TOW_INTEROP_QUERY_KEYS_H

#include "interop/query_source.h"
#include "ops/codes.h"

/* A column that equals and orders as the entries do: for numbers, the numbers themselves. Declines
 * intervals. */
TOW_CHECKED tow_status tow_source_values(tow_call *call, const tow_source *source,
                                         tow_column *values);

/* A code for each row, the same for equal values, and -1 for null. If `sorted`, they order as the
 * values do, or as the entries of an ordered dictionary first appear. */
TOW_CHECKED tow_status tow_source_number(tow_call *call, const tow_source *source, bool sorted,
                                         tow_codes *codes);

/* A column whose rows are equal, and null, where the source's are. A dictionary is not decoded. */
TOW_CHECKED tow_status tow_source_keys(tow_call *call, const tow_source *source, tow_column *keys);

/* Makes the entries of two sources alike, so that one can be appended to the other. Declines types
 * that do not compare exactly. */
TOW_CHECKED tow_status tow_source_reconcile(tow_call *call, tow_source *left, tow_source *right);

#endif
