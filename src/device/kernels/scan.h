/* Running totals along lines of items. */
#ifndef TOW_DEVICE_KERNELS_SCAN_H
#define TOW_DEVICE_KERNELS_SCAN_H

#include "device/kernels/axes.h"
#include "device/kernels/number.h"

enum { TOW_SCAN_INPUT, TOW_SCAN_OUT };     /* The arrays. */
enum { TOW_SCAN_FORMS = TOW_OWN_CHOICES }; /* One for each. */

enum { TOW_SCAN_MOST_BATCH = 16 };

/* The items that a thread holds at once. */
TOW_INLINE int tow_scan_batch(tow_dtype loop) {
    return (int)tow_min(64 / tow_dtype_width(loop), TOW_SCAN_MOST_BATCH);
}

/* The words of one record, each of which holds 32 bits of a number. */
TOW_INLINE int tow_scan_record_words(tow_dtype loop) {
    return (int)tow_divide_up(tow_dtype_width(loop), 4);
}

typedef struct tow_scan_arguments {
    char *input;
    char *out;
    int64_t lines;
    int64_t tiles; /* In each line. */
    /* With more than one tile, these start as zeros: a count of the blocks that have started, and
     * two records for each tile. */
    uint64_t *started;
    uint64_t *records;
    int32_t axis_count;
    tow_axis along;
    tow_axis axes[TOW_MOST_AXES]; /* Those that number the lines. */
} tow_scan_arguments;

/* A thread takes each line, strictly in order. */
extern const tow_device_kernel tow_kernel_scan_lines;

/* A block takes each tile, which has a batch for each of its threads. */
extern const tow_device_kernel tow_kernel_scan_tiles;

#endif
