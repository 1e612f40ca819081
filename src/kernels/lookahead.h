/* Ops read a block of input in a burst, and then work on it while the memory bus stands idle. So
 * the kernel that works longest asks for a later block as it goes, a line at a time. Asking for all
 * of it at once would only stall on the few misses that a core can have open. */
#ifndef TOW_KERNELS_LOOKAHEAD_H
#define TOW_KERNELS_LOOKAHEAD_H

#include <stdint.h>

#include "base/integer.h"

enum { TOW_LINE = 64, TOW_MOST_WANTED = 2, TOW_LOOKAHEAD_ROWS = 4 };

/* A stretch of `size` bytes. It is asked for and never read, so its addresses need not be valid. */
typedef struct tow_wanted {
    uintptr_t next;
    int64_t size;
} tow_wanted;

/* All zeros asks for nothing. */
typedef struct tow_lookahead {
    tow_wanted wanted[TOW_MOST_WANTED];
} tow_lookahead;

/* A loop's progress through a lookahead. */
typedef struct tow_fetcher {
    uintptr_t next[TOW_MOST_WANTED];
    uintptr_t stride[TOW_MOST_WANTED];
} tow_fetcher;

static inline void tow_fetch(uintptr_t address) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer could not pass the end of its array. */
    __builtin_prefetch((const void *)address, 0, 2);
}

static inline void tow_fetch_all(tow_wanted wanted) {
    for (int64_t at = 0; at < wanted.size; at += TOW_LINE) tow_fetch(wanted.next + (uintptr_t)at);
}

/* For a loop over `count` rows that steps once in each TOW_LOOKAHEAD_ROWS. What so few steps cannot
 * cover is asked for now. */
static inline tow_fetcher tow_fetcher_start(const tow_lookahead *ahead, int64_t count) {
    const int64_t steps = count / TOW_LOOKAHEAD_ROWS;
    tow_fetcher fetcher;
    for (int i = 0; i < TOW_MOST_WANTED; i++) {
        tow_wanted wanted = ahead->wanted[i];
        for (; wanted.size > steps * TOW_LINE; wanted.size -= TOW_LINE, wanted.next += TOW_LINE)
            tow_fetch(wanted.next);
        /* A prefetch of an unmapped address walks the page tables every time. */
        fetcher.next[i] = wanted.size > 0 ? wanted.next : (uintptr_t)ahead;
        fetcher.stride[i] = wanted.size > 0 ? (uintptr_t)tow_divide_up(wanted.size, steps) : 0;
    }
    return fetcher;
}

static inline void tow_fetcher_step(tow_fetcher *fetcher) {
    for (int i = 0; i < TOW_MOST_WANTED; i++) {
        tow_fetch(fetcher->next[i]);
        fetcher->next[i] += fetcher->stride[i];
    }
}

#endif
