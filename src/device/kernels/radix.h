/* The steps of a stable sort of rows by unsigned keys. */
#ifndef TOW_DEVICE_KERNELS_RADIX_H
#define TOW_DEVICE_KERNELS_RADIX_H

#include "device/kernels/tiles.h"

/* The choice: the bytes in a key, which are 4 or 8. */
enum { TOW_RADIX_WIDTH };

/* A block has a thread for each digit. */
enum { TOW_DIGIT_BITS = 8, TOW_DIGITS = 1 << TOW_DIGIT_BITS };

/* One pass, which orders by the digit at `shift`. */
typedef struct tow_radix_arguments {
    const void *keys;
    const uint32_t *rows; /* NULL stands for 0, 1, 2 and so on. */
    void *new_keys;       /* NULL if no pass follows. */
    uint32_t *new_rows;
    /* By digit and then by share. count_digits writes how many there are, and scatter_digits reads
     * where they start. */
    uint32_t *table;
    tow_shares shares;
    int32_t shift;
} tow_radix_arguments;

typedef struct tow_line_arguments {
    const void *keys;
    const uint32_t *rows;
    void *out;
    int64_t count;
    uint32_t line; /* The rows in each. */
} tow_line_arguments;

extern const tow_device_kernel tow_kernel_count_digits, tow_kernel_scatter_digits;

/* Gives the key of each of the rows, or the number of its line if `keys` is NULL. */
extern const tow_device_kernel tow_kernel_fetch_keys;

/* Gives the rows, which may be NULL as above, in order within each line. It compares all pairs. */
extern const tow_device_kernel tow_kernel_rank_lines;

#endif
