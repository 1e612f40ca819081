/* A stable, parallel sort of rows by keys of any number of 64-bit words. */
#ifndef TOW_OPS_RADIX_H
#define TOW_OPS_RADIX_H

#include "ops/call.h"

typedef struct tow_sort_item {
    uint64_t key; /* One word of the row's key: the first, when the sort begins. */
    uint32_t row;
} tow_sort_item;

/* Where the later words come from. */
typedef struct tow_sort_words {
    /* Given items that tie on every word before `depth`, sets their keys to that word, or returns
     * false if they have no more. Runs on any thread. NULL if keys have one word. */
    bool (*refill)(const void *source, tow_sort_item *items, int64_t count, int64_t depth);
    const void *source;
} tow_sort_words;

/* With keys of several words, only the rows mean anything afterwards. */
TOW_CHECKED tow_status tow_radix_sort(tow_call *call, tow_sort_item *items, int64_t count,
                                      tow_sort_words words);

#endif
