/* NumPy's pairwise sum, bit for bit. A run is halved until it is a leaf, which is added up in eight
 * lanes. The halves do not depend on one another, so threads may share them out.
 *
 * `np.sum` of one array, at any stride, is `0 + tow_pairwise_sum_f64(...)`, and so never -0.0. If
 * NumPy casts the numbers first, as for the mean of integers, it adds one such sum to its total for
 * each `np.getbufsize()` of them. */
#ifndef TOW_KERNELS_PAIRWISE_H
#define TOW_KERNELS_PAIRWISE_H

#include <stdint.h>

#include "kernels/variant.h"

enum { TOW_PAIRWISE_LANES = 8, TOW_PAIRWISE_LEAF = 128 };

/* The length of the first half of a run that is longer than a leaf. */
static inline int64_t tow_pairwise_half(int64_t count) {
    return count / 2 / TOW_PAIRWISE_LANES * TOW_PAIRWISE_LANES;
}

/* The same for complex numbers, each of which counts as two. */
static inline int64_t tow_pairwise_complex_half(int64_t count) {
    return tow_pairwise_half(2 * count) / 2;
}

typedef struct tow_pairwise_run {
    int64_t begin;
    int64_t count;
} tow_pairwise_run;

/* One of the runs that remain after so many halvings. Only the low bits of `part` are read. */
static inline tow_pairwise_run tow_pairwise_part(int64_t count, int halvings, int64_t part) {
    tow_pairwise_run run = {0, count};
    for (int bit = halvings - 1; bit >= 0; bit--) {
        const int64_t half = tow_pairwise_half(run.count);
        run = part >> bit & 1 ? (tow_pairwise_run){run.begin + half, run.count - half}
                              : (tow_pairwise_run){run.begin, half};
    }
    return run;
}

/* double tow_pairwise_sum_f64(const double *values, int64_t count) */
#define T double
#define SUFFIX f64
#include "kernels/pairwise_tmpl.h"

/* float tow_pairwise_sum_f32(const float *values, int64_t count) */
#define T float
#define SUFFIX f32
#include "kernels/pairwise_tmpl.h"

#endif
