/* Makes a batch safe for any consumer: checks what its buffers hold, and counts its nulls. */
#ifndef TOW_INTEROP_ARROW_SETTLE_H
#define TOW_INTEROP_ARROW_SETTLE_H

#include "ops/call.h"
#include "towpath/arrow.h"

/* How many of `count` bits are clear, from bit `first`. None are, if `bits` is NULL. */
int64_t tow_arrow_count_nulls(const void *bits, int64_t first, int64_t count);

/* Whether two arrays of one type describe the same memory in the same way. */
bool tow_arrow_is_same(const struct ArrowArray *a, const struct ArrowArray *b);

/* Gives each level of an array of no rows buffers that any consumer can read. */
void tow_arrow_settle_empty(const struct ArrowSchema *schema, struct ArrowArray *array);

typedef struct tow_settling {
    tow_call *call;
    bool trusted; /* Reads only the ends of offsets, and the bitmaps of uncounted nulls. */
    bool excused; /* Set if a bad index has passed, because its parents hide it. */
} tow_settling;

/* For a struct of columns on the host, made by arrow_build.h from one that has been checked.
 * Afterwards every null_count is known, and no buffer is NULL but a validity bitmap, which is NULL
 * unless there are nulls.
 *
 * `earlier` is NULL, or a batch that was settled with nothing excused and is still held. What the
 * two share is not read again, so that many slices of one array cost no more than the whole. */
TOW_CHECKED tow_status tow_arrow_settle(tow_settling *settling, const struct ArrowSchema *schema,
                                        struct ArrowArray *batch, const struct ArrowArray *earlier);

#endif
