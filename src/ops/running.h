/* Ops whose result for a row depends on the rows of its group that come before it.
 *
 * Each is one pass over the rows, with a state for every group. It runs on one thread: the pass is
 * bound by memory, and threads that shared out the groups would all write to every cache line.
 * If the states outgrow the room, there is a pass for each range of groups. */
#ifndef TOW_OPS_RUNNING_H
#define TOW_OPS_RUNNING_H

#include "ops/codes.h"

typedef enum tow_running_kind {
    TOW_RUNNING_SUM, /* Floats are compensated as Kahan does it, and integers wrap. */
    TOW_RUNNING_PRODUCT,
    TOW_RUNNING_LOWEST, /* The first of equals. */
    TOW_RUNNING_HIGHEST,
    TOW_RUNNING_KIND_COUNT,
} tow_running_kind;

typedef struct tow_running {
    tow_running_kind kind;
    tow_form form; /* TOW_AS_I64, TOW_AS_F32 or TOW_AS_F64: of the arithmetic, and of `out`. */
    const tow_column *columns;
    int64_t column_count;
    void *out; /* The results of one row lie side by side. */
} tow_running;

/* Null rows are skipped. A row in no group gives NaN or 0, and so does a null row of a sum or a
 * product. A null row of the others gives its own value. */
TOW_CHECKED tow_status tow_group_running(tow_call *call, const tow_codes *groups,
                                         tow_running running);

/* For each row, the one that comes `periods` before it in its group, or -1. `periods` is not 0, and
 * a negative one looks ahead. Declines if the groups' histories would far outweigh the rows. */
TOW_CHECKED tow_status tow_group_shift(tow_call *call, const tow_codes *groups, int32_t periods,
                                       int64_t *sources);

/* For each row, the latest of its group, itself included, whose value is not null. That is -1 if
 * there is none, or if it is more than `limit` of the group's rows away. */
TOW_CHECKED tow_status tow_group_fill(tow_call *call, const tow_codes *groups, tow_column values,
                                      bool backward, uint32_t limit, int64_t *sources);

#endif
