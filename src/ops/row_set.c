/* A bitmap, with a running count for each word. */
#include "ops/row_set.h"

tow_status tow_row_set_init(tow_call *call, tow_row_set *set, int64_t length) {
    set->word_count = tow_divide_up(length, 64);
    TOW_TRY(TOW_ALLOCATE(call, set->words, set->word_count));
    TOW_TRY(TOW_ALLOCATE(call, set->before, set->word_count));
    return tow_fill(call, (void *)set->words, set->word_count * (int64_t)sizeof *set->words, 0);
}

void tow_row_set_clear(tow_call *call, tow_row_set *set) {
    tow_free(call, set->before);
    tow_free(call, (void *)set->words);
}

int64_t tow_row_set_seal(tow_row_set *set) {
    int64_t total = 0;
    for (int64_t word = 0; word < set->word_count; word++) {
        set->before[word] = (uint32_t)total;
        total += tow_count_bits(atomic_load_explicit(&set->words[word], memory_order_relaxed));
    }
    return total;
}

typedef struct list_job {
    const tow_row_set *set;
    int64_t *rows;
} list_job;

static tow_status list_piece(void *context, tow_piece piece) {
    const list_job *const job = context;
    int64_t *rows = job->rows + job->set->before[piece.begin];
    for (int64_t word = piece.begin; word < piece.end; word++) {
        uint64_t bits = atomic_load_explicit(&job->set->words[word], memory_order_relaxed);
        for (; bits; bits &= bits - 1) *rows++ = word * 64 + __builtin_ctzll(bits);
    }
    return TOW_OK;
}

tow_status tow_row_set_list(tow_call *call, const tow_row_set *set, int64_t *rows) {
    list_job job = {set, rows};
    return tow_parallel_for(&call->caller, set->word_count, tow_divide_up(call->step, 64),
                            list_piece, &job);
}
