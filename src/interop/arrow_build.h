/* Makes Arrow structures that a consumer can release. A failure leaves `out` released. */
#ifndef TOW_INTEROP_ARROW_BUILD_H
#define TOW_INTEROP_ARROW_BUILD_H

#include "memory/buffer.h"
#include "towpath/arrow.h"
#include "towpath/status.h"

/* A deep copy of a schema that has been checked. The original need have no `release`, so a compound
 * literal will do, and so will a shallow copy with another name. */
TOW_CHECKED tow_status tow_arrow_copy_schema(const struct ArrowSchema *schema,
                                             struct ArrowSchema *out, tow_error *error);

/* A copy of an array's structure, but not of its buffers. Every level of it retains the `count`
 * owners, of which any may be NULL. The original need have no `release`. */
TOW_CHECKED tow_status tow_arrow_share_array(const struct ArrowArray *array,
                                             tow_buffer *const *owners, int64_t count,
                                             struct ArrowArray *out, tow_error *error);

/* The same for the top level alone. Its children and its dictionary start out released, for the
 * caller to fill, and its buffers start out NULL if `array->buffers` is. */
TOW_CHECKED tow_status tow_arrow_share_level(const struct ArrowArray *array,
                                             tow_buffer *const *owners, int64_t count,
                                             struct ArrowArray *out, tow_error *error);

/* A second array like one that was made here. Each level retains what the first one's does. */
TOW_CHECKED tow_status tow_arrow_duplicate_array(const struct ArrowArray *array,
                                                 struct ArrowArray *out, tow_error *error);

/* An array of no rows, for a schema that has been checked. Its buffers are all NULL. */
TOW_CHECKED tow_status tow_arrow_empty_array(const struct ArrowSchema *schema,
                                             struct ArrowArray *out, tow_error *error);

/* These release any Arrow structure, unless that has been done. */

static inline void tow_arrow_release_schema(struct ArrowSchema *schema) {
    if (schema->release) schema->release(schema);
}

static inline void tow_arrow_release_array(struct ArrowArray *array) {
    if (array->release) array->release(array);
}

/* A walk treats a dictionary as one more part of a field or an array, after its children. */

#define TOW_PART_COUNT(parent) ((parent)->n_children + ((parent)->dictionary != NULL))
#define TOW_PART(parent, index)                                                                    \
    ((index) < (parent)->n_children ? (parent)->children[index] : (parent)->dictionary)

#endif
