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

/* Any thread may add rows, through an adder of its own. Neighbours share one atomic step. */
typedef struct tow_row_adder {
    const tow_row_set *set;
    uint32_t word;
    uint64_t bits;
} tow_row_adder;

static inline void tow_row_adder_flush(tow_row_adder *adder) {
    if (adder->bits)
        atomic_fetch_or_explicit(&adder->set->words[adder->word], adder->bits,
                                 memory_order_relaxed);
    adder->bits = 0;
}

static inline void tow_row_adder_offer(tow_row_adder *adder, uint32_t row, bool is_member) {
    if (row / 64 != adder->word) tow_row_adder_flush(adder);
    adder->word = row / 64;
    adder->bits |= (uint64_t)is_member << (row % 64);
}

/* Ends the adding, and returns how many rows there are. What follows works only afterwards. */
int64_t tow_row_set_seal(tow_row_set *set);

static inline int64_t tow_row_set_rank(const tow_row_set *set, uint32_t row) {
    const uint64_t bits = atomic_load_explicit(&set->words[row / 64], memory_order_relaxed);
    return set->before[row / 64] + tow_count_bits(bits & ((UINT64_C(1) << (row % 64)) - 1));
}

/* Writes all of its rows, rising. */
TOW_CHECKED tow_status tow_row_set_list(tow_call *call, const tow_row_set *set, int64_t *rows);

#endif
