/* Makes a table, a batch at a time. Nobody else may see it until it is whole. */
#ifndef TOW_INTEROP_TABLE_BUILD_H
#define TOW_INTEROP_TABLE_BUILD_H

#include <stddef.h>

#include "interop/table.h"

/* A table of no batches. `schema` is a struct that has been checked, and is copied. `keep` may be
 * NULL. */
TOW_CHECKED tow_status tow_table_new(const struct ArrowSchema *schema, DLDevice device,
                                     tow_buffer *keep, tow_table **out, tow_error *error);

/* `batch` is a settled struct from arrow_build.h, with no offset or nulls, and children of its own
 * length. It is moved, even on failure. Every level of it retains `owner`. The first batch gives
 * the table its device's number. */
TOW_CHECKED tow_status tow_table_append(tow_table *table, struct ArrowDeviceArray *batch,
                                        tow_buffer *owner, tow_error *error);

/* Gives the table to the caller if `status` is TOW_OK, and frees it if not. */
TOW_CHECKED static inline tow_status tow_table_finish(tow_table *table, tow_status status,
                                                      tow_table **out) {
    if (status == TOW_OK)
        *out = table;
    else
        tow_table_free(table);
    return status;
}

/* Moves `array`. */
static inline struct ArrowDeviceArray tow_arrow_on_cpu(struct ArrowArray *array) {
    const struct ArrowDeviceArray moved = {
        .array = *array, .device_id = -1, .device_type = ARROW_DEVICE_CPU};
    array->release = NULL;
    return moved;
}

#endif
