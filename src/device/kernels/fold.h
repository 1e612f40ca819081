/* Reduces lines of items, or parts of them, to one number each. */
#ifndef TOW_DEVICE_KERNELS_FOLD_H
#define TOW_DEVICE_KERNELS_FOLD_H

#include "device/kernels/axes.h"
#include "device/kernels/number.h"

enum { TOW_FOLD_FORM = TOW_OWN_CHOICES, TOW_FOLD_AXES, TOW_FOLD_GOAL };

typedef enum tow_fold_goal {
    TOW_FOLD_TOTAL,
    /* The place of the first extreme, for TOW_FN_MAXIMUM or TOW_FN_MINIMUM. The loop's numbers are
     * then *candidates* of 16 bytes, and its results int64_t. */
    TOW_FOLD_PLACE,
    TOW_FOLD_CANDIDATES, /* The same, from the candidates of an earlier launch. */
} tow_fold_goal;

enum { TOW_FOLD_INPUT, TOW_FOLD_RESULTS }; /* The arrays. */

enum { TOW_FOLD_BATCH = 8 }; /* The items that a thread loads at once. */

typedef struct tow_fold_arguments {
    char *input;
    char *results;  /* Totals already hold what they start from. */
    char *partials; /* Where each part's numbers go, line after line, unless there is one part. */
    int64_t lines;
    int64_t length;
    int64_t share; /* The items in each part but the last. */
    int32_t parts;
    /* Powers of two: the threads that share a part, and the distance from each to the next. */
    int32_t team;
    int32_t apart;
    int32_t folded_axes;
    int32_t kept_axes;
    tow_axis axes[TOW_MOST_AXES]; /* The folded ones, and then the kept. */
} tow_fold_arguments;

extern const tow_device_kernel tow_kernel_fold;

#endif
