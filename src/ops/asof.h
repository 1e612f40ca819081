/* Matches each left row to the last right row of its group whose key is not above its own. */
#ifndef TOW_OPS_ASOF_H
#define TOW_OPS_ASOF_H

#include "ops/call.h"

typedef struct tow_asof_side {
    const int64_t *keys; /* They do not fall. */
    const uint32_t *groups;
    int64_t length;
} tow_asof_side;

typedef struct tow_asof_search {
    tow_asof_side left;
    tow_asof_side right;
    int64_t group_count; /* A row whose group is not below this matches none. */
    bool strict;         /* Equal keys do not match. */
    uint64_t tolerance;  /* Keys further apart do not match. */
} tow_asof_search;

/* Gives each left row its right row, or -1. */
TOW_CHECKED tow_status tow_asof(tow_call *call, tow_asof_search search, int64_t *matches);

#endif
