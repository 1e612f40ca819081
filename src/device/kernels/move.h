/* Copies items from one strided array to another, a unit at a time. */
#ifndef TOW_DEVICE_KERNELS_MOVE_H
#define TOW_DEVICE_KERNELS_MOVE_H

#include "device/kernel.h"

/* The choice: the bytes in a unit, which are 1, 2, 4 or 8. */
enum { TOW_MOVE_UNIT };

/* Each axis has two units or more, so no array has more axes than this. */
enum { TOW_MOVE_AXES = 63 };

typedef struct tow_move_axis {
    int64_t length;
    int64_t to_stride;
    int64_t from_stride;
} tow_move_axis;

typedef struct tow_move_arguments {
    char *to;
    const char *from;
    int64_t units;
    int32_t axis_count;
    tow_move_axis axes[TOW_MOVE_AXES]; /* The fastest first. */
} tow_move_arguments;

extern const tow_device_kernel tow_kernel_move;

#endif
