/* A sorted array, searched from end to end: every range is megabytes long and the total is
 * bounded, so a search costs little beside the use of the block that it finds. */
#include "memory/ranges.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

enum { FIRST_CAPACITY = 16 };

static bool grow(tow_ranges *ranges) {
    const int64_t capacity = tow_max(2 * ranges->capacity, FIRST_CAPACITY);
    tow_range *items = realloc(ranges->items, (size_t)capacity * sizeof *items);
    if (!items) return false;
    ranges->items = items;
    ranges->capacity = capacity;
    return true;
}

static void erase(tow_ranges *ranges, tow_range *range) {
    ranges->count--;
    memmove(range, range + 1, (size_t)(ranges->items + ranges->count - range) * sizeof *range);
}

static void merge_with_next(tow_ranges *ranges, tow_range *range) {
    tow_range *next = range + 1;
    if (range->start + range->size != next->start) return;
    range->size += next->size;
    range->idle_since = tow_min(range->idle_since, next->idle_since);
    erase(ranges, next);
}

bool tow_ranges_add(tow_ranges *ranges, tow_range range) {
    if (ranges->count == ranges->capacity && !grow(ranges)) return false;
    tow_range *items = ranges->items;
    int64_t at = 0;
    while (at < ranges->count && (uintptr_t)items[at].start < (uintptr_t)range.start) at++;
    memmove(items + at + 1, items + at, (size_t)(ranges->count - at) * sizeof *items);
    items[at] = range;
    ranges->count++;
    ranges->bytes += range.size;

    if (at + 1 < ranges->count) merge_with_next(ranges, &items[at]);
    if (at > 0) merge_with_next(ranges, &items[at - 1]);
    return true;
}

tow_range *tow_ranges_best_fit(const tow_ranges *ranges, int64_t size) {
    tow_range *best = NULL;
    for (int64_t i = 0; i < ranges->count; i++) {
        tow_range *range = &ranges->items[i];
        if (range->size >= size && (!best || range->size < best->size)) best = range;
    }
    return best;
}

tow_range *tow_ranges_oldest(const tow_ranges *ranges) {
    tow_range *oldest = NULL;
    for (int64_t i = 0; i < ranges->count; i++) {
        tow_range *range = &ranges->items[i];
        if (!oldest || range->idle_since < oldest->idle_since) oldest = range;
    }
    return oldest;
}

char *tow_ranges_take(tow_ranges *ranges, tow_range *range, int64_t size) {
    char *start = range->start;
    range->start += size;
    range->size -= size;
    ranges->bytes -= size;
    if (range->size == 0) erase(ranges, range);
    return start;
}
