/* Arithmetic on times, which are signed counts of ticks with TOW_NO_TIME for a missing one.
 *
 * Nothing here knows the calendar or a zone. Whatever is constant through a day, or through any
 * other bin, is worked out once for each bin by the caller, and looked up here for each row. */
#ifndef TOW_OPS_TIMES_H
#define TOW_OPS_TIMES_H

#include "ops/call.h"

#define TOW_NO_TIME INT64_MIN

typedef struct tow_times {
    const int64_t *ticks;
    int64_t length;
} tow_times;

/* Bin 0 starts at `origin`, and each is `width` ticks wide, which is at least 1. */
typedef struct tow_time_bins {
    int64_t origin;
    int64_t width;
} tow_time_bins;

/* `lowest` is above `highest` if no time is present. */
typedef struct tow_time_span {
    int64_t lowest;
    int64_t highest;
    bool has_missing;
} tow_time_span;

/* An item for each of `count` bins, and then one for missing times and those in no bin. */
typedef struct tow_time_table {
    const void *items;
    int64_t count;
    int64_t item_size; /* 1, 4 or 8. */
} tow_time_table;

TOW_CHECKED tow_status tow_times_span(tow_call *call, tow_times times, tow_time_span *span);

/* The item of each time's bin. */
TOW_CHECKED tow_status tow_times_look_up(tow_call *call, tow_times times, tow_time_bins bins,
                                         tow_time_table table, void *out);

/* Each time plus the 8-byte item of its bin, or TOW_NO_TIME where the item is. Sums wrap. */
TOW_CHECKED tow_status tow_times_shift(tow_call *call, tow_times times, tow_time_bins bins,
                                       tow_time_table table, int64_t *out);

/* The start of each time's bin, plus `lead`. No time lies before the origin. */
TOW_CHECKED tow_status tow_times_floor(tow_call *call, tow_times times, tow_time_bins bins,
                                       int64_t lead, int64_t *out);

/* The nearest start of a bin, and of two the one with an even number. No time lies before the
 * origin. */
TOW_CHECKED tow_status tow_times_round(tow_call *call, tow_times times, tow_time_bins bins,
                                       int64_t *out);

typedef enum tow_quotient {
    TOW_QUOTIENT_WHOLE,       /* int64_t, rounded down. It means nothing for a missing time. */
    TOW_QUOTIENT_WHOLE_FLOAT, /* The same as a double, or NaN. */
    /* That, plus the remainder's share of a bin. A sum that only rounding made whole moves back to
     * the next double. */
    TOW_QUOTIENT_FLOAT,
    TOW_QUOTIENTS,
} tow_quotient;

/* Each time divided by the bins' width. The origin is a multiple of it, and before every time. */
TOW_CHECKED tow_status tow_times_divide(tow_call *call, tow_times times, tow_time_bins bins,
                                        tow_quotient form, void *out);

/* The number of each time's bin, modulo `cycle`, or -1. No time lies before the origin. */
TOW_CHECKED tow_status tow_times_cycle(tow_call *call, tow_times times, tow_time_bins bins,
                                       int32_t cycle, int32_t *out);

#endif
