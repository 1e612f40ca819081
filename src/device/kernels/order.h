/* Makes keys of an array's items, and results of rows that are in order. */
#ifndef TOW_DEVICE_KERNELS_ORDER_H
#define TOW_DEVICE_KERNELS_ORDER_H

#include "device/kernel.h"

/* The choices: the bytes in a number that is read or written, and for make_keys its meaning. */
enum { TOW_ORDER_WIDTH, TOW_ORDER_MEANING };

typedef enum tow_key_meaning {
    TOW_KEY_OF_TRUTH,
    TOW_KEY_OF_UNSIGNED,
    TOW_KEY_OF_SIGNED,
    TOW_KEY_OF_FLOAT, /* Both zeros are one key, and so are all NaNs, just above infinity. */
    TOW_KEY_OF_NANS,  /* Two bits: whether the number is NaN, and whether the next one is. */
} tow_key_meaning;

typedef struct tow_keying_arguments {
    const void *numbers;
    void *keys;
    int64_t count;
    int64_t step;      /* In numbers, from one item to the next. */
    uint64_t infinity; /* Its bits. */
    uint64_t flip;     /* The bits to invert in each key. */
    int32_t key_width;
} tow_keying_arguments;

extern const tow_device_kernel tow_kernel_make_keys;

/* out[i] = items[rows[picks[i]]]. An item is `parts` numbers. NULL `picks` stand for 0, 1, 2... */
typedef struct tow_pick_arguments {
    const uint32_t *picks;
    const uint32_t *rows;
    const void *items;
    void *out;
    int64_t count;
    int32_t parts;
    uint32_t line;
} tow_pick_arguments;

extern const tow_device_kernel tow_kernel_pick_items;

/* out[i] = rows[picks[i]] % line, where a line of 0 changes nothing. */
extern const tow_device_kernel tow_kernel_pick_rows;

/* out[i] = rows[i + 1] - rows[i] */
extern const tow_device_kernel tow_kernel_measure_gaps;

/* out[rows[i]] = codes[numbers[i]]. Any of the three may be NULL, as `picks` may. */
typedef struct tow_label_arguments {
    const uint32_t *rows;
    const uint32_t *numbers;
    const uint32_t *codes; /* UINT32_MAX stands for -1. */
    void *out;
    int64_t count;
} tow_label_arguments;

extern const tow_device_kernel tow_kernel_label_rows;

#endif
