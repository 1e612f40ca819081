/* Sorts more rows than fit the call's room. */
#ifndef TOW_OPS_SORT_PARTS_H
#define TOW_OPS_SORT_PARTS_H

#include "ops/sort.h"

/* As tow_sort_rows. */
TOW_CHECKED tow_status tow_sort_in_parts(tow_call *call, const tow_sort_key *keys,
                                         int64_t key_count, int64_t *rows, bool *has_ties);

#endif
