/* Compiled kernels on disk: in TOWPATH_CACHE_DIR, or in `towpath` under the user's cache folder. A
 * cache that is damaged or cannot be written only costs a compilation. */
#ifndef TOW_DEVICE_CUDA_CACHE_H
#define TOW_DEVICE_CUDA_CACHE_H

#include <stdint.h>

/* `key` is text of 16 bytes or more that holds all that the image depends on. The caller frees the
 * image. NULL if there is none. */
char *tow_cache_load(const char *name, const char *key, int64_t *size);

void tow_cache_store(const char *name, const char *key, const char *image, int64_t size);

#endif
