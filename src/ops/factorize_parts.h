/* Factorizes a column whose dictionary outgrows the call's room. */
#ifndef TOW_OPS_FACTORIZE_PARTS_H
#define TOW_OPS_FACTORIZE_PARTS_H

#include "ops/factorize.h"

/* As tow_factorize, for a column of several keys. */
TOW_CHECKED tow_status tow_factorize_in_parts(tow_call *call, tow_column column,
                                              tow_factorize_options options, tow_factors *factors);

#endif
