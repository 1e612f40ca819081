/* Makes a query's table, a column at a time. */
#ifndef TOW_INTEROP_QUERY_RESULT_H
#define TOW_INTEROP_QUERY_RESULT_H

#include "interop/table.h"
#include "ops/call.h"

enum { TOW_DRAFT_BUFFERS = 4 };

/* An Arrow array and its type, whose buffers are still the call's. */
typedef struct tow_draft_level {
    struct ArrowSchema type;
    int64_t length;
    int64_t null_count;
    int64_t buffer_count;
    const void *buffers[TOW_DRAFT_BUFFERS]; /* Each NULL, or an allocation in the call's arena. */
} tow_draft_level;

typedef struct tow_draft {
    tow_draft_level column;
    tow_draft_level dictionary; /* Only if the column's type has one, which this type replaces. */
} tow_draft;

typedef tow_status tow_draft_fn(tow_call *call, const void *job, int64_t column, tow_draft *draft);

/* Each column is drafted in an arena of its own, so its scratch is gone before the next begins. */
TOW_CHECKED tow_status tow_query_result(tow_call *call, const char *const *names, int64_t count,
                                        tow_draft_fn *draft, const void *job, tow_table **out);

/* "stem_suffix", in the call's arena. */
TOW_CHECKED tow_status tow_query_name(tow_call *call, const char *stem, const char *suffix,
                                      const char **name);

bool tow_query_has_name(const char *const *names, int64_t count, const char *name);

#endif
