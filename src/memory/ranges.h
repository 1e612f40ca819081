/* The pool's idle memory: ranges of addresses that split and merge. It has no lock of its own, and
 * never touches the memory that it lists. */
#ifndef TOW_MEMORY_RANGES_H
#define TOW_MEMORY_RANGES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tow_range {
    char *start;
    int64_t size;
    int64_t idle_since;
} tow_range;

/* Starts zeroed. */
typedef struct tow_ranges {
    tow_range *items; /* In address order. No two touch. */
    int64_t count;
    int64_t capacity;
    int64_t bytes;
} tow_ranges;

/* Merges `range` with those that it touches. The result is as old as its oldest part, so a small
 * block in constant use cannot keep a large neighbour young. False if there is no memory. */
bool tow_ranges_add(tow_ranges *ranges, tow_range range);

/* The smallest range of at least `size` bytes, and the lowest of those. NULL if there is none. */
tow_range *tow_ranges_best_fit(const tow_ranges *ranges, int64_t size);

/* NULL if there is none. */
tow_range *tow_ranges_oldest(const tow_ranges *ranges);

/* Removes the first `size` bytes of one of the ranges, and returns their start. */
char *tow_ranges_take(tow_ranges *ranges, tow_range *range, int64_t size);

#endif
