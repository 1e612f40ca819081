/* Turns a boolean mask into rows. */
#ifndef TOW_OPS_FILTER_H
#define TOW_OPS_FILTER_H

#include "ops/call.h"

/* Lists the positions of the bytes that are not 0. */
TOW_CHECKED tow_status tow_marked_rows(tow_call *call, const uint8_t *marks, int64_t length,
                                       int64_t **rows, int64_t *count);

#endif
