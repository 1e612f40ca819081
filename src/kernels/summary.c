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
static void add_pairs(tow_panel_sums *restrict sums, const tow_panel_row *x, const tow_panel_row *y,
                      int64_t count) {
    for (int64_t row = 0; row < count; row++)
        for (int i = 0; i < TOW_PANEL; i++)
            if (x[row].weights[i] > 0) add_row(&sums[i], x[row].values[i], &y[row]);
}

/* With nothing missing, a column's mean and squares are the same in all its pairs. */
static void add_whole_pairs(tow_panel_sums *restrict sums, const tow_panel_row *x,
                            const tow_panel_row *y, int64_t count) {
    tow_panel_sums own = sums[0];
    for (int i = 0; i < TOW_PANEL; i++) {
        own.mean_x[i] = sums[i].mean_x[0];
        own.xx[i] = sums[i].xx[0];
    }
    for (int64_t row = 0; row < count; row++) {
        const double share = 1 / ++own.rows[0];
        double rest_x[TOW_PANEL], dy[TOW_PANEL];
#pragma GCC unroll 1
        for (int i = 0; i < TOW_PANEL; i++) {
            const double dx = x[row].values[i] - own.mean_x[i];
            dy[i] = y[row].values[i] - own.mean_y[i];
            own.mean_x[i] += share * dx;
            own.mean_y[i] += share * dy[i];
            rest_x[i] = x[row].values[i] - own.mean_x[i];
            own.xx[i] += rest_x[i] * dx;
            own.yy[i] += (y[row].values[i] - own.mean_y[i]) * dy[i];
        }
        for (int i = 0; i < TOW_PANEL; i++)
#pragma GCC unroll 1
            for (int j = 0; j < TOW_PANEL; j++) sums[i].xy[j] += rest_x[i] * dy[j];
    }
    for (int i = 0; i < TOW_PANEL; i++) {
        for (int j = 0; j < TOW_PANEL; j++) {
            sums[i].rows[j] = own.rows[0];
            sums[i].mean_x[j] = own.mean_x[i];
            sums[i].xx[j] = own.xx[i];
            sums[i].mean_y[j] = own.mean_y[j];
            sums[i].yy[j] = own.yy[j];
        }
    }
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_summary_kernels TOW_VARIANT(tow_summary) = {&lines_f32, &lines_f64, add_pairs,
                                                      add_whole_pairs};
