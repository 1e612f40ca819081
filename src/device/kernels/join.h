/* Pairs the rows of two tables, which were sorted as one with the left rows first. So each run of
 * equal keys holds its left rows and then its right ones, both rising.
 *
 * A source is a row that gives pairs: each place in that order if the join is sorted, and otherwise
 * each left row. */
#ifndef TOW_DEVICE_KERNELS_JOIN_H
#define TOW_DEVICE_KERNELS_JOIN_H

#include "device/kernels/runs.h"

typedef struct tow_join_arguments {
    tow_card_runs runs;
    int64_t row_count;
    uint32_t left_count;
    bool keeps_left; /* A row that has no partner is paired with UINT32_MAX. */
    bool keeps_right;
    uint32_t *splits;  /* For each run, the place where its right rows start. */
    uint64_t *repeats; /* Set to 1 if a run has two of those. */
    int64_t source_count;
    uint32_t *places;  /* Of each source, or NULL if the join is sorted. */
    uint64_t *offsets; /* For each source, its count of pairs, and later where they start. */
    /* The stretch of the result to write. */
    int64_t first_pair;
    int64_t pair_count;
    uint32_t *left;
    uint32_t *right;
} tow_join_arguments;

extern const tow_device_kernel tow_kernel_split_runs, tow_kernel_count_pairs,
    tow_kernel_write_pairs;

#endif
