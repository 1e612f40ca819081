/* Makes the places of items, and moves the items that are at them. */
#ifndef TOW_DEVICE_KERNELS_PLACES_H
#define TOW_DEVICE_KERNELS_PLACES_H

#include "device/kernels/axes.h"
#include "device/kernels/number.h"

/* Writes `first`, `first + step` and so on, which wrap. The choice is their dtype. */
typedef struct tow_count_up_arguments {
    char *out;
    int64_t count;
    uint64_t first;
    uint64_t step;
} tow_count_up_arguments;

extern const tow_device_kernel tow_kernel_count_up;

/* Lists the true items of a mask, from its running counts, whose dtype is the choice. `out` has a
 * row of `found` places for each axis, the slowest first. */
typedef struct tow_list_true_arguments {
    const char *counts;
    int64_t *out;
    int64_t size;
    int64_t found;
    int32_t axis_count;
    tow_axis axes[TOW_MOST_AXES];
} tow_list_true_arguments;

extern const tow_device_kernel tow_kernel_list_true;

/* What becomes of a place that is outside its axis. */
typedef enum tow_bounds {
    TOW_BOUNDS_RAISE, /* A negative one counts from the end, and any other is refused. */
    TOW_BOUNDS_WRAP,
    TOW_BOUNDS_CLIP,
} tow_bounds;

typedef struct tow_stray_place {
    uint64_t axis; /* From 1, or 0 while there is none. */
    uint64_t place;
} tow_stray_place;

/* Turns the places along one axis into offsets. */
enum { TOW_MEASURE_FORM, TOW_MEASURE_BOUNDS, TOW_MEASURE_AXES }; /* The choices. */
enum { TOW_MEASURE_OFFSETS, TOW_MEASURE_PLACES };                /* The arrays. */

typedef struct tow_measure_places_arguments {
    char *offsets; /* The first axis sets them, and later ones add to them. */
    char *places;
    tow_stray_place *stray;
    int64_t count;
    int64_t length;
    int64_t stride;
    int32_t axis;
    int32_t axis_count;
    tow_axis axes[TOW_MOST_AXES];
} tow_measure_places_arguments;

extern const tow_device_kernel tow_kernel_measure_places;

#define TOW_NO_OFFSET INT64_MIN

/* Of offsets that are equal, makes all but the last TOW_NO_OFFSET. The first of two launches puts
 * them in a hash table, and the choice says which launch this is. */
enum { TOW_REPEATS_CLAIM, TOW_REPEATS_DROP };

typedef struct tow_claim {
    uint64_t key; /* 0 in a free slot. */
    uint64_t last;
} tow_claim;

typedef struct tow_drop_repeats_arguments {
    int64_t *offsets;
    int64_t count;
    tow_claim *claims; /* They start as zeros, and at least half stay free. */
    int32_t claim_bits;
} tow_drop_repeats_arguments;

extern const tow_device_kernel tow_kernel_drop_repeats;

/* Copies between each of a list's items and the table's that lies an offset further on. */
enum { TOW_PLACED_FORM, TOW_PLACED_SCATTERS, TOW_PLACED_AXES }; /* The choices. */
enum { TOW_PLACED_TABLE, TOW_PLACED_OFFSETS, TOW_PLACED_LIST }; /* The arrays. */

typedef struct tow_move_placed_arguments {
    char *list;
    char *table;
    char *offsets;
    int64_t count;
    int32_t axis_count;
    tow_axis axes[TOW_MOST_AXES];
} tow_move_placed_arguments;

extern const tow_device_kernel tow_kernel_move_placed;

#endif
