/* Facts about a column, each from one pass that stops as soon as it can. */
#ifndef TOW_OPS_MEASURE_H
#define TOW_OPS_MEASURE_H

#include "ops/call.h"

typedef struct tow_extent {
    uint64_t lowest; /* Of the keys of the rows that are not null; 0 if there are none. */
    uint64_t span;   /* The highest key minus the lowest. */
    bool has_nulls;
} tow_extent;

/* For numbers. Stops once the span is known to exceed `widest`, and then only that fact holds. */
TOW_CHECKED tow_status tow_measure_extent(tow_call *call, tow_column column, uint64_t widest,
                                          tow_extent *extent);

typedef enum tow_trend {
    TOW_UNORDERED, /* Also text, and a column with a null. */
    TOW_RISING,    /* No key is below the one before it. Also a constant column. */
    TOW_FALLING,
} tow_trend;

/* `has_ties` is set if two neighbours are equal, and means nothing for an unordered column. */
TOW_CHECKED tow_status tow_measure_trend(tow_call *call, tow_column column, tow_trend *trend,
                                         bool *has_ties);

#endif
