/* The public queries, inside a call that the caller has set up. */
#ifndef TOW_INTEROP_QUERY_H
#define TOW_INTEROP_QUERY_H

#include "ops/call.h"
#include "towpath/query.h"

typedef struct tow_group_query {
    const tow_table *table;
    const char *const *keys;
    int64_t key_count;
    const tow_summary *summaries;
    int64_t summary_count;
} tow_group_query;

TOW_CHECKED tow_status tow_query_group_by(tow_call *call, tow_group_query query, tow_table **out);

typedef struct tow_join_query {
    const tow_table *tables[2]; /* The left one, and the right. */
    const tow_join_key *keys;
    int64_t key_count;
    tow_join_type type;
} tow_join_query;

TOW_CHECKED tow_status tow_query_join(tow_call *call, tow_join_query query, tow_table **out);

#endif
