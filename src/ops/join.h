/* Pairs the rows of two tables whose keys are equal. Null equals null. */
#ifndef TOW_OPS_JOIN_H
#define TOW_OPS_JOIN_H

#include "ops/pairs.h"

/* A right join is a left join with the sides exchanged. */
typedef enum tow_join_kind { TOW_JOIN_INNER, TOW_JOIN_LEFT, TOW_JOIN_OUTER } tow_join_kind;

enum { TOW_JOIN_MUCH_LONGER = 8 };

typedef struct tow_join_keys {
    const tow_column *left; /* `count` of each, pairwise comparable, and of one length a side. */
    const tow_column *right;
    int64_t count;
} tow_join_keys;

/* The pairs come by left row and then by right row, but first by key, nulls last, if `sorted`. An
 * outer join is always sorted. A result that cannot fit is refused with its size in the message.
 *
 * A left join that is not sorted lists its left rows only if a right key repeats, or if the
 * right side is TOW_JOIN_MUCH_LONGER times as long. */
TOW_CHECKED tow_status tow_join(tow_call *call, tow_join_keys keys, tow_join_kind kind, bool sorted,
                                tow_pairs *pairs);

/* A view of a key's left rows and then its right ones. */
TOW_CHECKED tow_status tow_join_stack(tow_call *call, tow_column left, tow_column right,
                                      tow_column *both);

#endif
