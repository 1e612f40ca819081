/* The kernels' sources, which embed.py puts into the library. */
#ifndef TOW_DEVICE_CUDA_EMBEDDED_H
#define TOW_DEVICE_CUDA_EMBEDDED_H

#include "device/kernel.h"

typedef struct tow_embedded_kernel {
    const tow_device_kernel *kernel;
    const char *file;
} tow_embedded_kernel;

typedef struct tow_embedded_file {
    const char *name; /* As it is included. */
    const char *text;
} tow_embedded_file;

extern const tow_embedded_kernel tow_embedded_kernels[]; /* Ends with a NULL kernel. */
extern const tow_embedded_file tow_embedded_files[];
extern const int tow_embedded_file_count;
extern const char tow_embedded_digest[]; /* Of all the files. */

#endif
