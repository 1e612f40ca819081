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

bool tow_ranges_add(tow_ranges *ranges, tow_range range) {
    if (ranges->count == ranges->capacity && !grow(ranges)) return false;
    tow_range *items = ranges->items;
    int64_t at = 0;
    while (at < ranges->count && (uintptr_t)items[at].start < (uintptr_t)range.start) at++;
    memmove(items + at + 1, items + at, (size_t)(ranges->count - at) * sizeof *items);
    items[at] = range;
    ranges->count++;
    ranges->bytes += range.size;
    return true;
}

tow_range *tow_ranges_best_fit(const tow_ranges *ranges, int64_t size) {
    tow_range *best = NULL;
    int64_t best_size = INT64_MAX;
    for (int64_t i = 0; i < ranges->count;) {
        tow_range *const first = &ranges->items[i++];
        int64_t joined = first->size;
        while (i < ranges->count && ranges->items[i].start == first->start + joined)
            joined += ranges->items[i++].size;
        if (joined >= size && joined < best_size) {
            best = first;
            best_size = joined;
        }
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
    ranges->bytes -= size;
    while (size > 0) {
        const int64_t part = tow_min(size, range->size);
        range->start += part;
        range->size -= part;
        size -= part;
        if (range->size == 0) erase(ranges, range);
    }
    return start;
}
