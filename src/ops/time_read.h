/* Reads a column of text as times. */
#ifndef TOW_OPS_TIME_READ_H
#define TOW_OPS_TIME_READ_H

#include "ops/times.h"
#include "text/time_reader.h"

#define TOW_ANY_OFFSET INT32_MAX

/* The ticks of each string, or TOW_NO_TIME for a null, for one that the reader does not take, and
 * for one with another offset from UTC than `offset`. Declines a format that the reader refuses. */
TOW_CHECKED tow_status tow_times_read(tow_call *call, tow_column text, tow_time_syntax syntax,
                                      int32_t offset, int64_t *out);

#endif
