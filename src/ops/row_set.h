/* A set of rows that can say how many of them come before any one, without a sort. */
#ifndef TOW_OPS_ROW_SET_H
#define TOW_OPS_ROW_SET_H

#include "ops/call.h"

typedef struct tow_row_set {
    _Atomic uint64_t *words; /* A bit for each row. */
    uint32_t *before;        /* The set bits before each word. */
    int64_t word_count;
} tow_row_set;

/* An empty set, for rows below `length`. */
TOW_CHECKED tow_status tow_row_set_init(tow_call *call, tow_row_set *set, int64_t length);

void tow_row_set_clear(tow_call *call, tow_row_set *set);

/* Any thread may add. */
static inline void tow_row_set_add(const tow_row_set *set, uint32_t row) {
    atomic_fetch_or_explicit(&set->words[row / 64], UINT64_C(1) << (row % 64),
                             memory_order_relaxed);
}

/* Ends the adding. What follows works only afterwards. */
void tow_row_set_seal(tow_row_set *set);

static inline int64_t tow_row_set_rank(const tow_row_set *set, uint32_t row) {
    const uint64_t bits = atomic_load_explicit(&set->words[row / 64], memory_order_relaxed);
    return set->before[row / 64] + tow_count_bits(bits & ((UINT64_C(1) << (row % 64)) - 1));
}

/* Writes all of its rows, rising. */
TOW_CHECKED tow_status tow_row_set_list(tow_call *call, const tow_row_set *set, int64_t *rows);

#endif
