/* NumPy's strings of a fixed width, as Arrow's text. */
#ifndef TOW_OPS_ENCODE_H
#define TOW_OPS_ENCODE_H

#include "ops/take_text.h"

/* Each of the rows has `width` code points, of which the NULs at its end are padding. Declines a
 * surrogate, or anything else that UTF-8 cannot hold. */
TOW_CHECKED tow_status tow_encode_text(tow_call *call, const uint32_t *points, int64_t rows,
                                       int64_t width, tow_text *text);

#endif
