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

#endif
