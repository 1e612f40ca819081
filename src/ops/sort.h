/* The order of rows by one key or several. */
#ifndef TOW_OPS_SORT_H
#define TOW_OPS_SORT_H

#include "ops/call.h"

typedef struct tow_sort_key {
    tow_column column;
    bool descending;
    bool nulls_first; /* In either direction. */
} tow_sort_key;

/* Lists the rows in order. Rows that tie keep their order. The keys have one length.
 *
 * `has_ties` may be NULL, and must be with several keys. It is set if two rows that are not null
 * tie, which is when another algorithm might have ordered them differently. */
TOW_CHECKED tow_status tow_sort_rows(tow_call *call, const tow_sort_key *keys, int64_t key_count,
                                     int64_t *rows, bool *has_ties);

#endif
