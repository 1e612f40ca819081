/* Steps that treat each of many stretches of one array as an array of its own, in NumPy's order of
 * arithmetic. A segment is a group whose rows lie side by side, or a window. */
#ifndef TOW_OPS_SEGMENT_H
#define TOW_OPS_SEGMENT_H

#include "ops/call.h"

/* They may overlap, leave gaps, or be empty. */
typedef struct tow_segments {
    const int64_t *begins;
    const int64_t *ends;
    int64_t count;
    int64_t total; /* Of their lengths. */
    int64_t longest;
} tow_segments;

/* Integers wrap. The extremes of floats skip NaN, and either zero may stand for the other. */
typedef enum tow_segment_fold {
    TOW_FOLD_SUM,
    TOW_FOLD_PRODUCT,
    TOW_FOLD_LOWEST,
    TOW_FOLD_HIGHEST,
    TOW_FOLD_COUNT,
} tow_segment_fold;

/* Doubles, or else int64_t. Results are of the same type. */
typedef struct tow_folding {
    tow_segment_fold fold;
    bool of_floats;
    const void *values;
    void *out;
    bool must_not_warn; /* Declines a sum or a product that overflows, or is invalid. */
} tow_folding;

/* One result for each segment. That of an empty one is the fold's identity, such as infinity. */
TOW_CHECKED tow_status tow_segments_reduce(tow_call *call, const tow_segments *segments,
                                           tow_folding folding);

/* The result so far, at each value's own place. The segments must not overlap. */
TOW_CHECKED tow_status tow_segments_accumulate(tow_call *call, const tow_segments *segments,
                                               tow_folding folding);

/* How many of each segment's marks, which are 0 or 1, are set. */
TOW_CHECKED tow_status tow_segments_count(tow_call *call, const tow_segments *segments,
                                          const uint8_t *marks, int64_t *counts);

/* Of each segment's values that are not NaN, the one of the given rank from the lowest, and the one
 * before it or else itself. Both are NaN if there is no such rank. */
TOW_CHECKED tow_status tow_segments_select(tow_call *call, const tow_segments *segments,
                                           const double *values, const int64_t *ranks,
                                           double (*pairs)[2]);

/* Copies the segments, of items that are `width` bytes wide, end to end. */
TOW_CHECKED tow_status tow_segments_pack(tow_call *call, const tow_segments *segments,
                                         const void *items, int64_t width, void *out);

#endif
