/* Numbers the distinct keys of a column. */
#ifndef TOW_OPS_FACTORIZE_H
#define TOW_OPS_FACTORIZE_H

#include "ops/codes.h"

typedef struct tow_factorize_options {
    bool sorted;     /* Number the keys in their order, rather than as they first appear. */
    bool keep_nulls; /* Null is a key, the last if sorted. Otherwise its code is -1. */
    bool no_codes;   /* Find only the size and the first rows. */
    int64_t *into;   /* If not NULL, the codes go here, in place of the narrowest type. */
} tow_factorize_options;

typedef struct tow_factors {
    tow_codes codes;
    int64_t *first_rows; /* Where each key first appears. Taking these gives the distinct values. */
} tow_factors;

TOW_CHECKED tow_status tow_factorize(tow_call *call, tow_column column,
                                     tow_factorize_options options, tow_factors *factors);

#endif
