/* A kernel as the host sees it. dialect.h says how one is written, and work.h how it is run. */
#ifndef TOW_DEVICE_KERNEL_H
#define TOW_DEVICE_KERNEL_H

#include <stdint.h>

enum {
    TOW_WARP = 32,
    TOW_MOST_THREADS = 256,      /* In a block. So many fit whatever registers each needs. */
    TOW_SHARED_BYTES = 48 << 10, /* In a block. */
    TOW_ARGUMENT_BYTES = 4096,
    TOW_CHOICES = 9,
};

/* `TOW_KERNEL(name, ...)` defines one as `tow_kernel_name`. */
typedef struct tow_device_kernel {
    const char *name;
    int64_t argument_bytes;
    void (*emulate)(const void *arguments);
} tow_device_kernel;

typedef struct tow_launch {
    const tow_device_kernel *kernel;
    const void *arguments;        /* The kernel's structure, which is copied at once. */
    int64_t blocks;               /* From 1 to INT32_MAX. */
    int32_t threads;              /* In each block: whole warps, and TOW_MOST_THREADS at most. */
    int32_t choices[TOW_CHOICES]; /* What `tow_choice` gives. None is negative. */
} tow_launch;

#endif
