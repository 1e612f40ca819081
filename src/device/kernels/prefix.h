/* Replaces counts by the sums of those before them. */
#ifndef TOW_DEVICE_KERNELS_PREFIX_H
#define TOW_DEVICE_KERNELS_PREFIX_H

#include "device/kernels/tiles.h"

/* The choice: the bytes in a count. */
enum { TOW_PREFIX_WIDTH };

typedef struct tow_prefix_arguments {
    void *counts; /* With room for the total after them. */
    tow_shares shares;
    uint64_t *share_totals; /* The first kernel writes them, and one share needs none. */
} tow_prefix_arguments;

extern const tow_device_kernel tow_kernel_total_shares, tow_kernel_prefix_shares;

#endif
