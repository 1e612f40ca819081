/* Applies a function of the table to strided arrays, or only casts one. */
#ifndef TOW_DEVICE_KERNELS_MAP_H
#define TOW_DEVICE_KERNELS_MAP_H

#include "device/kernels/axes.h"
#include "device/kernels/number.h"

/* With TOW_FUNCTIONS for a function, the result is the first input in the loop's dtype. */
enum {
    TOW_MAP_RESULT = TOW_OWN_CHOICES, /* The dtype that the function gives. */
    TOW_MAP_AXES,
    TOW_MAP_FORMS, /* One for each array. An input or a mask that is missing is a constant. */
};

enum {
    TOW_MAP_OUT = 0,
    TOW_MAP_INPUTS = 1,
    TOW_MAP_MASK = TOW_MAP_INPUTS + TOW_MOST_INPUTS,
    TOW_MAP_ARRAYS = TOW_MAP_MASK + 1,
};

enum {
    TOW_MAP_BATCH = 4,  /* The items of one thread. */
    TOW_MAP_ALL = 0x40, /* In the mask's form: there is none. */
};

typedef struct tow_map_arguments {
    tow_number constants[TOW_MAP_ARRAYS];
    char *arrays[TOW_MAP_ARRAYS];
    uint64_t *invalid; /* NULL, or set to 1 if an integer has a negative power. */
    int64_t count;
    int32_t axis_count;
    tow_axis axes[TOW_MOST_AXES];
} tow_map_arguments;

extern const tow_device_kernel tow_kernel_map;

#endif
