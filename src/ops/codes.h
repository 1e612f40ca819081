/* Codes: a number for each row that says which group it is in, or -1 for none. */
#ifndef TOW_OPS_CODES_H
#define TOW_OPS_CODES_H

#include "kernels/select.h"
#include "ops/call.h"

typedef struct tow_codes {
    void *values;    /* Contiguous. */
    tow_dtype dtype; /* Signed. */
    int64_t length;
    int64_t size; /* Every code is below this. */
} tow_codes;

/* Uninitialised codes of the narrowest type, which is also the one that pandas would pick. */
TOW_CHECKED tow_status tow_codes_allocate(tow_call *call, int64_t length, int64_t size,
                                          tow_codes *codes);

static inline void *tow_codes_at(const tow_codes *codes, int64_t row) {
    return (char *)codes->values + row * tow_dtype_width(codes->dtype);
}

/* The codes as the one chunk of a column, in which -1 is null. */
tow_chunk tow_codes_chunk(const tow_codes *codes);

/* Declines codes that the ops on groups cannot hold in 32 bits. */
TOW_CHECKED tow_status tow_check_groups(tow_call *call, const tow_codes *groups);

/* Room for the rows of one block that take part in an op on groups. */
typedef struct tow_selection {
    tow_block codes;
    uint32_t groups[TOW_BLOCK + TOW_SELECT_SLACK];
    uint32_t positions[TOW_BLOCK + TOW_SELECT_SLACK];
} tow_selection;

/* Selects those of `count` rows from `row` whose group is one of the `size` from `first`, and whose
 * value is not null. Groups are counted from `first`. `values` may be NULL. */
tow_chosen tow_codes_select(const tow_codes *codes, const tow_column *values, int64_t row,
                            int64_t count, int64_t first, int64_t size, tow_selection *room);

/* What will soon be wanted of the codes, and of `values` unless that is NULL. */
tow_lookahead tow_codes_lookahead(const tow_codes *codes, const tow_column *values, int64_t row);

#endif
