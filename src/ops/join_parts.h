/* Looks keys up in a column that outgrows the call's room, which has several keys. */
#ifndef TOW_OPS_JOIN_PARTS_H
#define TOW_OPS_JOIN_PARTS_H

#include "ops/join.h"

/* As tow_join on one key, in left order. */
TOW_CHECKED tow_status tow_join_in_parts(tow_call *call, tow_column left, tow_column right,
                                         tow_join_kind kind, tow_pairs *pairs);

/* As tow_mark_members. */
TOW_CHECKED tow_status tow_mark_members_in_parts(tow_call *call, tow_column column,
                                                 tow_column members, uint8_t *marks);

#endif
