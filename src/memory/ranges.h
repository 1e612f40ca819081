/* The pool's idle memory: ranges of addresses, each with its own age, which a request may split or
 * take together. It has no lock of its own, and never touches the memory that it lists. */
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
    tow_range *items; /* In address order. */
    int64_t count;
    int64_t capacity;
    int64_t bytes;
} tow_ranges;

/* False if there is no memory. */
bool tow_ranges_add(tow_ranges *ranges, tow_range range);

/* The first range of the smallest unbroken run of them that has at least `size` bytes, and of the
 * lowest such run. NULL if there is none. */
tow_range *tow_ranges_best_fit(const tow_ranges *ranges, int64_t size);

/* NULL if there is none. */
tow_range *tow_ranges_oldest(const tow_ranges *ranges);

/* Removes `size` bytes from the start of a range, and from those that continue it, and returns
 * their start. */
char *tow_ranges_take(tow_ranges *ranges, tow_range *range, int64_t size);

#endif
