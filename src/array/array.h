/* What the engine needs of arrays beyond the public header. */
#ifndef TOW_ARRAY_ARRAY_H
#define TOW_ARRAY_ARRAY_H

#include "base/device.h"
#include "base/dtype.h"
#include "base/status.h"
#include "memory/buffer.h"
#include "towpath/array.h"

/* Every array is made here. It checks the description, so that no later arithmetic on a shape or
 * a stride can overflow. NULL strides stand for C order. The owner is retained, and may be NULL if
 * the caller keeps the memory alive by other means. */
TOW_CHECKED tow_status tow_array_view(const tow_array *description, tow_array **out,
                                      tow_error *error);

/* Two of those checks, for a caller that depends on them sooner. */
TOW_CHECKED tow_status tow_array_check_dtype(tow_dtype dtype, tow_error *error);
TOW_CHECKED tow_status tow_array_check_ndim(int64_t ndim, tow_error *error);

/* The bytes that a new array of this dtype and shape needs. Both are checked. */
TOW_CHECKED tow_status tow_array_measure(const tow_array *array, int64_t *bytes, tow_error *error);

/* The bytes that its items would fill side by side. */
static inline int64_t tow_array_bytes(const tow_array *array) {
    return tow_array_size(array) * tow_dtype_width(array->dtype);
}

/* Gives `array` to the caller if `status` is TOW_OK, and otherwise frees it. */
TOW_CHECKED static inline tow_status tow_array_deliver(tow_status status, tow_array *array,
                                                       tow_array **out) {
    if (status == TOW_OK)
        *out = array;
    else
        tow_array_free(array);
    return status;
}

/* What a consumer may depend on. Strides along axes of one item never count against any. */
typedef enum tow_trait {
    TOW_C_ORDER = 1 << 0,
    TOW_FORTRAN_ORDER = 1 << 1,
    TOW_DENSE = 1 << 2,        /* In C order once its axes are put in some order. */
    TOW_FORWARD = 1 << 3,      /* No stride is negative. */
    TOW_WHOLE_STEPS = 1 << 4,  /* Every stride is a whole number of items. */
    TOW_ALIGNED = 1 << 5,      /* The first item is at a multiple of its width. */
    TOW_LINE_ALIGNED = 1 << 6, /* And of TOW_BUFFER_ALIGNMENT. */
    TOW_WRITABLE = 1 << 7,
    TOW_ON_HOST = 1 << 8,
} tow_trait;

unsigned tow_array_traits(const tow_array *array);

static inline bool tow_array_is(const tow_array *array, unsigned traits) {
    return (tow_array_traits(array) & traits) == traits;
}

#endif
