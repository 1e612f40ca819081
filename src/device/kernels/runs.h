/* Finds the runs of equal keys among rows that are in order. */
#ifndef TOW_DEVICE_KERNELS_RUNS_H
#define TOW_DEVICE_KERNELS_RUNS_H

#include <stdbool.h>

#include "device/kernel.h"

enum { TOW_MOST_KEY_WORDS = 32 };

/* A part of every row's key: unsigned numbers of at most `bits` bits, which may be 0. */
typedef struct tow_key_word {
    const void *values;
    int32_t bits;
} tow_key_word;

static inline int32_t tow_key_width(int32_t bits) {
    return bits > 32 ? 8 : 4;
}

/* Keys on a card. They compare word by word, from the first. */
typedef struct tow_card_keys {
    int64_t count; /* From 1 to TOW_MAX_ROWS. */
    int32_t word_count;
    tow_key_word words[TOW_MOST_KEY_WORDS];
    /* Unless this is 0, a key whose first word is so high is NaN. NaNs all equal one another, or
     * else each differs from every other. Only runs depend on these. */
    uint64_t lowest_nan;
    bool nans_differ;
} tow_card_keys;

typedef struct tow_card_runs {
    int64_t count;
    uint32_t *rows;    /* In order. */
    uint32_t *numbers; /* For each place in `rows`, its run. Then the count. */
    uint32_t *starts;  /* For each run, its first place. Then the number of rows. */
} tow_card_runs;

typedef struct tow_runs_arguments {
    tow_card_keys keys;
    tow_card_runs runs;
} tow_runs_arguments;

/* Sets `numbers` to 1 at the end of each run, and to 0 elsewhere. */
extern const tow_device_kernel tow_kernel_mark_runs;

/* Fills in `starts`, once `numbers` is whole. */
extern const tow_device_kernel tow_kernel_start_runs;

#endif
