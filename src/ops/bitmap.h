/* Makes Arrow's bitmaps. */
#ifndef TOW_OPS_BITMAP_H
#define TOW_OPS_BITMAP_H

#include "ops/call.h"

typedef struct tow_bitmap {
    uint8_t *bits; /* In the call's arena. */
    int64_t null_count;
} tow_bitmap;

/* A bit for each row, which equals `null_bit` where the row is null. So false gives validity, and
 * true packs the booleans that stand as a column's mask. */
TOW_CHECKED tow_status tow_bitmap_of_nulls(tow_call *call, tow_column column, bool null_bit,
                                           tow_bitmap *bitmap);

#endif
