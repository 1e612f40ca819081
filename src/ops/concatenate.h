/* Copies runs of bytes end to end. */
#ifndef TOW_OPS_CONCATENATE_H
#define TOW_OPS_CONCATENATE_H

#include "ops/call.h"

/* Run i goes to `out + starts[i]`, and ends where the next one starts. The first of the `count` + 1
 * starts is 0. */
TOW_CHECKED tow_status tow_concatenate(tow_call *call, const char *const *runs,
                                       const int64_t *starts, int64_t count, char *out);

#endif
