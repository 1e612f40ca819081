/* Copies an Arrow array's values into new buffers. */
#ifndef TOW_INTEROP_ARROW_COPY_H
#define TOW_INTEROP_ARROW_COPY_H

#include "ops/call.h"
#include "towpath/arrow.h"

/* An earlier array of the same type, and its copy. Both may be NULL. */
typedef struct tow_precedent {
    const struct ArrowArray *source;
    const struct ArrowArray *copy;
} tow_precedent;

/* The array has been settled, and its copy has not. The copies share any dictionary that their
 * sources share. A failure leaves `out` released. */
TOW_CHECKED tow_status tow_arrow_copy_array(tow_call *call, const struct ArrowSchema *schema,
                                            const struct ArrowArray *array, tow_precedent before,
                                            struct ArrowArray *out);

#endif
