/* Compiles the embedded kernels with NVRTC, which needs no GPU. Any thread may call. */
#ifndef TOW_DEVICE_CUDA_COMPILER_H
#define TOW_DEVICE_CUDA_COMPILER_H

#include "base/status.h"
#include "device/kernel.h"

enum { TOW_OLDEST_CUDA = 12, TOW_NEWEST_CUDA = 13 };

/* Adds a folder in which Python's packages lie, and so perhaps NVIDIA's wheels. */
void tow_compiler_add_site(const char *folder);

/* Finds an NVRTC whose major version is `newest` at most: in those wheels, on the loader's path, or
 * in a toolkit. Once it has succeeded, it keeps that one. */
TOW_CHECKED tow_status tow_compiler_open(int newest, tow_error *error);

typedef struct tow_image {
    char entry[160]; /* The kernel's name with its choices, as a profiler shows it. */
    char *bytes;     /* The caller frees them. */
    int64_t size;
} tow_image;

/* Takes it from the cache if it can. `architecture` is 80 for sm_80. For a card newer than NVRTC
 * the image is PTX, which the driver finishes. NULL `choices` are left open, for a test. */
TOW_CHECKED tow_status tow_compile(const tow_device_kernel *kernel, const int32_t *choices,
                                   int architecture, tow_image *image, tow_error *error);

#endif
