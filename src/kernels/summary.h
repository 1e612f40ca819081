/* Kernels that summarise lines of floats, leaving out NaN. */
#ifndef TOW_KERNELS_SUMMARY_H
#define TOW_KERNELS_SUMMARY_H

#include <stdint.h>

#include "base/dtype.h"

/* The rows, or the columns, of a matrix of aligned floats. Distances are in bytes. */
typedef struct tow_lines {
    const char *first;
    tow_dtype dtype;
    int64_t count;
    int64_t apart; /* From one line to the next. */
    int64_t length;
    int64_t stride; /* From one number of a line to the next. */
} tow_lines;

typedef enum tow_tally_kind {
    TOW_TALLY_SUM,
    TOW_TALLY_SQUARES, /* The sum of the squared distances from a centre. */
    TOW_TALLY_LOWEST,  /* Either of 0.0 and -0.0 may stand for the other. */
    TOW_TALLY_HIGHEST,
    TOW_TALLY_KIND_COUNT,
} tow_tally_kind;

typedef struct tow_tally {
    double value; /* Worked out in the lines' own type. */
    int64_t count;
} tow_tally;

typedef struct tow_line_kernels {
    /* One line, summed pairwise. */
    tow_tally (*along)(tow_tally_kind kind, const char *first, int64_t stride, int64_t length,
                       double centre);

    /* Up to TOW_BLOCK lines, each summed from first to last. Only squares need `centres`. */
    void (*across)(tow_tally_kind kind, const tow_lines *lines, const double *centres,
                   tow_tally *out);

    tow_tally (*merge)(tow_tally_kind kind, tow_tally first, tow_tally second);
} tow_line_kernels;

enum { TOW_PANEL = 8 }; /* The columns that are laid side by side. */

/* A row of a panel. A number that is missing is 0, and has a weight of 0 rather than 1. */
typedef struct tow_panel_row {
    _Alignas(64) double values[TOW_PANEL];
    double weights[TOW_PANEL];
} tow_panel_row;

/* Welford's sums for a column x and each column y of a panel, over the rows that have both. */
typedef struct tow_panel_sums {
    _Alignas(64) double rows[TOW_PANEL];
    double mean_x[TOW_PANEL], mean_y[TOW_PANEL];
    double xx[TOW_PANEL], yy[TOW_PANEL], xy[TOW_PANEL];
} tow_panel_sums;

typedef struct tow_summary_kernels {
    const tow_line_kernels *f32, *f64;

    /* Adds `count` rows of two panels to the sums of each column of the first. */
    void (*add_pairs)(tow_panel_sums *restrict sums, const tow_panel_row *x, const tow_panel_row *y,
                      int64_t count);

    /* The same, if no number of either panel is missing, and none has been. */
    void (*add_whole_pairs)(tow_panel_sums *restrict sums, const tow_panel_row *x,
                            const tow_panel_row *y, int64_t count);
} tow_summary_kernels;

#endif
