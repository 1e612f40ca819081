/* Sums, means and variances of a moving window. Every operation is in the order that gives pandas'
 * bits. */
#include <float.h>

#include "ops/slide.h"

typedef struct total {
    int64_t fewest;
    int64_t count;
    int64_t negatives;
    double sum;
    double add_error; /* Kahan's compensation, kept apart for the rows that enter and leave. */
    double remove_error;
    double latest;
    int64_t repeats; /* How many values in a row have equalled the latest. */
} total;

static inline void total_clear(void *state) {
    total *const of = state;
    *of = (total){.fewest = of->fewest};
}

static inline void add_compensated(double *sum, double *error, double value) {
    const double corrected = value - *error, next = *sum + corrected;
    *error = next - *sum - corrected;
    *sum = next;
}

static inline void total_add(void *state, int64_t row, double value) {
    (void)row;
    total *const of = state;
    of->count++;
    of->negatives += signbit(value) != 0;
    add_compensated(&of->sum, &of->add_error, value);
    of->repeats = of->repeats * (value == of->latest) + 1;
    of->latest = value;
}

static inline void total_remove(void *state, int64_t row, double value) {
    (void)row;
    total *const of = state;
    of->count--;
    of->negatives -= signbit(value) != 0;
    add_compensated(&of->sum, &of->remove_error, -value);
}

static inline double total_sum(void *state, tow_row_span window) {
    (void)window;
    const total *const of = state;
    if (of->count < of->fewest) return (double)NAN;
    if (of->count == 0) return 0;
    return of->repeats >= of->count ? of->latest * (double)of->count : of->sum;
}

static inline double total_mean(void *state, tow_row_span window) {
    (void)window;
    const total *const of = state;
    if (of->count < of->fewest || of->count == 0) return (double)NAN;
    if (of->repeats >= of->count) return of->latest;
    const double mean = of->sum / (double)of->count;
    /* Rounding must not give the mean a sign that no value has. */
    if (of->negatives == 0 && mean < 0) return 0;
    return of->negatives == of->count && mean > 0 ? 0 : mean;
}

void tow_slide_sum(const tow_stretch *stretch) {
    total state = {.fewest = stretch->statistic->fewest};
    tow_slide(stretch, (tow_tracker){total_clear, total_add, total_remove, total_sum}, &state);
}

void tow_slide_mean(const tow_stretch *stretch) {
    total state = {.fewest = stretch->statistic->fewest};
    tow_slide(stretch, (tow_tracker){total_clear, total_add, total_remove, total_mean}, &state);
}

/* Welford's method, with a compensated mean. */
typedef struct spread {
    const double *values;
    double fewest;
    double ddof;
    bool takes_root;
    double count;
    double mean;
    double squares;
    double add_error;
    double remove_error;
    bool cancelled; /* A step left under a thousand units in the last place of the squares. */
} spread;

static inline void spread_clear(void *state) {
    spread *const of = state;
    of->count = of->mean = of->squares = of->add_error = of->remove_error = 0;
}

/* `count` already includes the change. */
static inline void spread_move(spread *of, double *error, double value, bool enters) {
    const double old_mean = of->mean - *error, old_squares = of->squares;
    const double corrected = value - *error, gap = corrected - of->mean;
    *error = gap + of->mean - corrected;
    of->mean = enters ? of->mean + gap / of->count : of->mean - gap / of->count;
    const double change = (value - old_mean) * (value - of->mean);
    of->squares = enters ? old_squares + change : old_squares - change;
    of->cancelled |= old_squares * (DBL_EPSILON * 1e3) > of->squares;
}

static inline void spread_add(void *state, int64_t row, double value) {
    (void)row;
    spread *const of = state;
    of->count++;
    spread_move(of, &of->add_error, value, true);
}

static inline void spread_remove(void *state, int64_t row, double value) {
    (void)row;
    spread *const of = state;
    of->count--;
    if (of->count > 0) {
        spread_move(of, &of->remove_error, value, false);
    } else {
        of->mean = of->squares = 0;
        of->cancelled = false;
    }
}

static inline double spread_result(void *state, tow_row_span window) {
    spread *const of = state;
    if (of->cancelled) {
        spread_clear(of);
        for (int64_t i = window.begin; i < window.end; i++)
            if (isfinite(of->values[i])) spread_add(of, i, of->values[i]);
        of->cancelled = false;
    }
    if (of->count < of->fewest || of->count <= of->ddof) return (double)NAN;
    const double variance = of->squares / (of->count - of->ddof);
    if (!of->takes_root) return variance;
    return variance < 0 ? 0 : sqrt(variance);
}

void tow_slide_variance(const tow_stretch *stretch) {
    const tow_window_statistic *const statistic = stretch->statistic;
    spread state = {.values = stretch->values,
                    .fewest = (double)tow_max(statistic->fewest, 1),
                    .ddof = (double)statistic->ddof,
                    .takes_root = statistic->kind == TOW_WINDOW_DEVIATION};
    tow_slide(stretch, (tow_tracker){spread_clear, spread_add, spread_remove, spread_result},
              &state);
}

void tow_slide_decaying_mean(const tow_stretch *stretch) {
    const tow_decay decay = stretch->statistic->decay;
    const int64_t fewest = stretch->statistic->fewest;
    const double kept = 1 - decay.alpha, new_weight = decay.adjusts ? 1 : decay.alpha;
    double mean = (double)NAN, weight = 1;
    int64_t count = 0;
    for (int64_t row = stretch->rows.begin; row < stretch->rows.end; row++) {
        const double value = stretch->values[row];
        const bool is_present = isfinite(value);
        count += is_present;
        if (isnan(mean)) {
            if (is_present) mean = value;
        } else if (is_present) {
            weight *= kept;
            const double both = weight + new_weight;
            if (mean != value) { /* A constant series stays exactly so. */
                mean = weight * mean + new_weight * value;
                /* Each row waits for the last one's division, which 1 does not need. */
                if (both != 1) mean /= both;
            }
            weight = decay.adjusts ? both : 1;
        } else if (decay.ages_gaps) {
            weight *= kept;
        }
        stretch->out[row] = count >= fewest ? mean : (double)NAN;
    }
}
