/* Factorizes a column that is in order, where each key is one run of rows and needs no table. */
#ifndef TOW_OPS_FACTORIZE_RUNS_H
#define TOW_OPS_FACTORIZE_RUNS_H

#include "ops/factorize.h"
#include "ops/measure.h"

/* As tow_factorize, for a column that rises or falls. */
TOW_CHECKED tow_status tow_factorize_runs(tow_call *call, tow_column column, tow_trend trend,
                                          tow_factorize_options options, tow_factors *factors);

#endif
