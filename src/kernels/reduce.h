/* Kernels that fold rows into one state for each group. A state of all zeros has seen no row. */
#ifndef TOW_KERNELS_REDUCE_H
#define TOW_KERNELS_REDUCE_H

#include <stdint.h>

#include "kernels/convert.h"
#include "kernels/lookahead.h"
#include "kernels/select.h"

/* Each comment gives the form that is read, and the result. Float results repeat pandas' own
 * operations in row order, and are NaN for a group with too few rows. */
typedef enum tow_reduction {
    TOW_COUNT,         /* none, int64_t */
    TOW_COUNT_NONZERO, /* f64, int64_t */
    TOW_FIRST_ROW,     /* none, int64_t: a row, or -1 */
    TOW_LAST_ROW,
    TOW_LOWEST_ROW, /* key, int64_t: the first row that holds the extreme, or -1 */
    TOW_HIGHEST_ROW,
    TOW_SUM_INT, /* i64, int64_t: wraps */
    TOW_PRODUCT_INT,
    TOW_MEAN_INT, /* i64, double: as TOW_MEAN_F64 while no sum can pass 2**53 */
    TOW_SUM_F32,  /* f32, float: Kahan's sum */
    TOW_PRODUCT_F32,
    TOW_MEAN_F32,
    TOW_VARIANCE_F32, /* Welford's; the option is the degrees of freedom to take off */
    TOW_SUM_F64,      /* f64, double */
    TOW_PRODUCT_F64,
    TOW_MEAN_F64,
    TOW_VARIANCE_F64,
    TOW_CORRELATION, /* two f64, tow_correlation; the option is the fewest rows that count */
    TOW_REDUCTION_COUNT,
} tow_reduction;

/* Pearson's coefficients over the rows where both x and y are finite. */
typedef struct tow_correlation {
    double rows;
    double xy;
    double xx;
    double yy;
} tow_correlation;

/* One block's rows. */
typedef struct tow_batch {
    tow_chosen chosen;
    int64_t first_row;
    const void *inputs[2]; /* Indexed by position. */
    tow_lookahead ahead;
} tow_batch;

typedef struct tow_reducer {
    int input_count;
    tow_form form;
    int64_t state_size;
    int64_t result_size;

    /* Batches come in row order. */
    void (*update)(void *restrict states, const tow_batch *batch);

    /* Adds in states that saw other rows. NULL where that would change the result's bits. */
    void (*merge)(void *restrict states, const void *restrict others, int64_t count);

    void (*finish)(char *restrict out, int64_t stride, const void *restrict states, int64_t count,
                   int64_t option);
} tow_reducer;

typedef struct tow_reduce_kernels {
    const tow_reducer *reducers[TOW_REDUCTION_COUNT];
    /* Quicker stand-ins for TOW_LOWEST_ROW and TOW_HIGHEST_ROW, for values that fit an int32_t. */
    const tow_reducer *lowest_narrow;
    const tow_reducer *highest_narrow;
} tow_reduce_kernels;

#endif
