#include "kernels/summary.h"

#include <math.h>

#include "kernels/block.h"
#include "kernels/pairwise.h"
#include "kernels/variant.h"

#define T float
#define SUFFIX f32
#include "kernels/summary_tmpl.h"

#define T double
#define SUFFIX f64
#include "kernels/summary_tmpl.h"

/* pandas' steps. A weight of 1 changes no bit of them, and one of 0 makes them add nothing. */
static inline void add_row(tow_panel_sums *restrict sums, double x,
                           const tow_panel_row *restrict y) {
#pragma GCC unroll 1 /* Unrolled first, it would not be vectorised. */
    for (int i = 0; i < TOW_PANEL; i++) {
        const double weight = y->weights[i], value = y->values[i];
        const double share = weight / (sums->rows[i] + 1);
        const double dx = x - sums->mean_x[i], dy = value - sums->mean_y[i];
        sums->rows[i] += weight;
        sums->mean_x[i] += share * dx;
        sums->mean_y[i] += share * dy;
        const double rest_x = (x - sums->mean_x[i]) * weight;
        sums->xx[i] += rest_x * dx;
        sums->yy[i] += (value - sums->mean_y[i]) * weight * dy;
        sums->xy[i] += rest_x * dy;
    }
}

/* Each column's steps wait for its last ones, so the columns take turns. */
static void add_pairs(tow_panel_sums *restrict sums, const double *const *x, int64_t x_count,
                      const tow_panel_row *restrict y, int64_t count) {
    for (int64_t row = 0; row < count; row++)
        for (int64_t i = 0; i < x_count; i++)
            if (isfinite(x[i][row])) add_row(&sums[i], x[i][row], &y[row]);
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_summary_kernels TOW_VARIANT(tow_summary) = {&lines_f32, &lines_f64, add_pairs};
