/* What a device must do for whole arrays. All else, such as shapes, overlap and where a reduction
 * starts, is settled once for every device, in compute.c and reduction.c. */
#ifndef TOW_COMPUTE_BACKEND_H
#define TOW_COMPUTE_BACKEND_H

#include "array/array.h"
#include "array/operation.h"
#include "ops/call.h"

/* The arrays of one call are all on the backend's device, except that an input of no dimensions may
 * be on the host. */
typedef struct tow_backend {
    /* As tow_array_may_overlap. */
    bool (*may_overlap)(const tow_array *a, const tow_array *b);
    /* Uninitialised and in C order, with the type, shape and device of `description`. */
    tow_status (*allocate)(tow_call *call, const tow_array *description, tow_array **out);
    /* These four are as tow_copy_into, tow_map, tow_fold and tow_scan. */
    tow_status (*copy)(tow_call *call, const tow_array *to, const tow_array *from);
    tow_status (*map)(tow_call *call, const tow_operation *operation,
                      const tow_array *const *inputs, const tow_array *mask, const tow_array *out);
    tow_status (*fold)(tow_call *call, const tow_operation *operation, const tow_array *input,
                       const tow_array *totals);
    tow_status (*scan)(tow_call *call, const tow_operation *operation, const tow_array *input,
                       int axis, const tow_array *out);
} tow_backend;

extern const tow_backend tow_card_backend;

typedef struct tow_site {
    DLDevice device; /* Where results go. */
    const tow_backend *backend;
} tow_site;

/* Finds where to work on these arrays, of which any may be NULL. Refuses a mix of devices, except
 * for numbers on the host, which have no dimensions. */
TOW_CHECKED tow_status tow_site_of(tow_call *call, const tow_array *const *arrays, int count,
                                   tow_site *out);

/* The same, for work that writes to the first of them. */
TOW_CHECKED tow_status tow_site_for_writing(tow_call *call, const tow_array *const *arrays,
                                            int count, tow_site *out);

#endif
