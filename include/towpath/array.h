/* Strided arrays, and their exchange by DLPack.
 *
 * An array is a description and a share in the memory that it describes. Exports have shares of
 * their own, so they and the array may be freed in any order and on any thread. The memory goes
 * with the last of them. */
#ifndef TOWPATH_ARRAY_H
#define TOWPATH_ARRAY_H

#include <stdbool.h>
#include <stdint.h>

#include "towpath/dlpack.h"
#include "towpath/dtype.h"
#include "towpath/status.h"

enum { TOW_MAX_DIMENSIONS = 64 };

/* Read the fields freely, and change none. */
typedef struct tow_array {
    void *data; /* The item whose indices are all 0. It need not be aligned. */
    const int64_t *shape;
    const int64_t *strides; /* In bytes. Any may be negative or 0. */
    int32_t ndim;
    tow_dtype dtype;
    DLDevice device;
    bool readonly;
    struct tow_buffer *owner; /* towpath's own. */
} tow_array;

typedef void tow_release_fn(void *context);

/* Uninitialised, on the CPU, in C order, and aligned to 64 bytes. */
TOW_API TOW_CHECKED tow_status tow_array_new(tow_dtype dtype, int32_t ndim, const int64_t *shape,
                                             tow_array **out, tow_error *error);

/* Shares the caller's memory. `description` is copied, its NULL `strides` stand for C order, and
 * its `owner` is ignored. `release` may be NULL. Otherwise it is called once: when the memory is no
 * longer used, or before a failure returns. */
TOW_API TOW_CHECKED tow_status tow_array_wrap(const tow_array *description, tow_release_fn *release,
                                              void *context, tow_array **out, tow_error *error);

/* A new array with the same values, cast to `dtype` as NumPy's `astype` casts them. */
TOW_API TOW_CHECKED tow_status tow_array_copy(const tow_array *array, tow_dtype dtype,
                                              tow_array **out, tow_error *error);

/* NULL is allowed. */
TOW_API void tow_array_free(tow_array *array);

/* The number of items. */
TOW_API int64_t tow_array_size(const tow_array *array);

/* These take the tensor over, even if they fail: its deleter is called exactly once. */
TOW_API TOW_CHECKED tow_status tow_array_from_dlpack(struct DLManagedTensorVersioned *tensor,
                                                     tow_array **out, tow_error *error);
TOW_API TOW_CHECKED tow_status tow_array_from_legacy_dlpack(DLManagedTensor *tensor,
                                                            tow_array **out, tow_error *error);

/* These never copy. They refuse strides that are not whole items, and the legacy form refuses a
 * read-only array, since it cannot say so. */
TOW_API TOW_CHECKED tow_status tow_array_to_dlpack(const tow_array *array,
                                                   struct DLManagedTensorVersioned **out,
                                                   tow_error *error);
TOW_API TOW_CHECKED tow_status tow_array_to_legacy_dlpack(const tow_array *array,
                                                          DLManagedTensor **out, tow_error *error);

#endif
