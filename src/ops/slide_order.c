/* Extremes and quantiles of a moving window. */
#include "ops/slide.h"

/* The rows that may yet be the lowest, oldest first, in a ring. Their values rise. The highest is
 * found as the lowest of the negated values. */
typedef struct candidate {
    double value;
    int64_t row;
} candidate;

typedef struct candidates {
    candidate *ring;
    int64_t mask;
    int64_t front;
    int64_t back;  /* One past the newest. */
    int64_t count; /* Of values in the window. */
    int64_t fewest;
} candidates;

static inline void candidates_clear(void *state) {
    candidates *const of = state;
    of->front = of->back = of->count = 0;
}

static inline void candidates_add(void *state, int64_t row, double value) {
    candidates *const of = state;
    while (of->back > of->front && value <= of->ring[(of->back - 1) & of->mask].value) of->back--;
    of->ring[of->back++ & of->mask] = (candidate){value, row};
    of->count++;
}

static inline void candidates_add_negated(void *state, int64_t row, double value) {
    candidates_add(state, row, -value);
}

static inline void candidates_remove(void *state, int64_t row, double value) {
    (void)value;
    candidates *const of = state;
    of->front += of->ring[of->front & of->mask].row == row;
    of->count--;
}

static inline double candidates_lowest(void *state, tow_row_span window) {
    (void)window;
    const candidates *const of = state;
    return of->count < of->fewest ? (double)NAN : of->ring[of->front & of->mask].value;
}

static inline double candidates_highest(void *state, tow_row_span window) {
    const candidates *const of = state;
    return of->count < of->fewest ? (double)NAN : -candidates_lowest(state, window);
}

static candidates no_candidates(const tow_stretch *stretch) {
    return (candidates){.ring = stretch->scratch,
                        .mask = stretch->capacity - 1,
                        .fewest = tow_max(stretch->statistic->fewest, 1)};
}

void tow_slide_lowest(const tow_stretch *stretch) {
    candidates state = no_candidates(stretch);
    const tow_tracker tracker = {candidates_clear, candidates_add, candidates_remove,
                                 candidates_lowest};
    tow_slide(stretch, tracker, &state);
}

void tow_slide_highest(const tow_stretch *stretch) {
    candidates state = no_candidates(stretch);
    const tow_tracker tracker = {candidates_clear, candidates_add_negated, candidates_remove,
                                 candidates_highest};
    tow_slide(stretch, tracker, &state);
}

/* The values up to the quantile, and those above it, as two heaps with the quantile's neighbours on
 * top. Each has its least key there, since the lower one holds negated values. They grow towards
 * each other from the ends of one array. */
enum { LOWER = 1, UPPER = -1 }; /* The direction in which each heap grows. */

typedef struct entry {
    double key;
    int64_t slot; /* The row, modulo the capacity. */
} entry;

typedef struct halves {
    entry *entries;
    int64_t
        *places; /* For each slot: n + 1 for place n of the lower heap, negated for the upper. */
    int64_t mask;
    int64_t lower_count;
    int64_t upper_count;
    int64_t fewest;
    tow_quantile_rule rule;
} halves;

_Static_assert(sizeof(entry) + sizeof(int64_t) <= TOW_SLIDE_BYTES, "the scratch holds both");

SPECIALISED entry *entry_at(const halves *of, int side, int64_t place) {
    return &of->entries[side == LOWER ? place : of->mask - place];
}

SPECIALISED int64_t *count_of(halves *of, int side) {
    return side == LOWER ? &of->lower_count : &of->upper_count;
}

SPECIALISED void put(const halves *of, int side, int64_t place, entry item) {
    *entry_at(of, side, place) = item;
    of->places[item.slot] = side * (place + 1);
}

/* Puts `item` in the hole at `place`, or as far above it as it belongs. */
SPECIALISED void rise(const halves *of, int side, int64_t place, entry item) {
    while (place > 0) {
        const int64_t parent = (place - 1) / 2;
        if (entry_at(of, side, parent)->key <= item.key) break;
        put(of, side, place, *entry_at(of, side, parent));
        place = parent;
    }
    put(of, side, place, item);
}

SPECIALISED void push(halves *of, int side, entry item) {
    rise(of, side, (*count_of(of, side))++, item);
}

/* The hole sinks to a leaf, which takes no branch on the keys, and the last entry rises from it. */
SPECIALISED void erase(halves *of, int side, int64_t place) {
    const int64_t last = --*count_of(of, side);
    if (place == last) return;
    for (int64_t child = 2 * place + 1; child < last; child = 2 * place + 1) {
        child += (child + 1 < last) &
                 (entry_at(of, side, child + 1)->key < entry_at(of, side, child)->key);
        put(of, side, place, *entry_at(of, side, child));
        place = child;
    }
    rise(of, side, place, *entry_at(of, side, last));
}

SPECIALISED void move_top(halves *of, int side) {
    const entry top = *entry_at(of, side, 0);
    erase(of, side, 0);
    push(of, -side, (entry){-top.key, top.slot});
}

static inline void halves_clear(void *state) {
    halves *const of = state;
    of->lower_count = of->upper_count = 0;
}

static inline void halves_add(void *state, int64_t row, double value) {
    halves *const of = state;
    if (of->lower_count + of->upper_count > of->mask) return;
    if (of->upper_count && value > entry_at(of, UPPER, 0)->key)
        push(of, UPPER, (entry){value, row & of->mask});
    else
        push(of, LOWER, (entry){-value, row & of->mask});
}

/* The place is checked, since another thread may have given the row its value after it entered. */
static inline void halves_remove(void *state, int64_t row, double value) {
    (void)value;
    halves *const of = state;
    const int64_t place = of->places[row & of->mask];
    if (place > 0 && place <= of->lower_count)
        erase(of, LOWER, place - 1);
    else if (place < 0 && place >= -of->upper_count)
        erase(of, UPPER, -place - 1);
}

static inline double halves_quantile(void *state, tow_row_span window) {
    (void)window;
    halves *const of = state;
    const int64_t count = of->lower_count + of->upper_count;
    if (count < of->fewest) return (double)NAN;
    const tow_quantile_place place = tow_quantile_locate(of->rule, count);
    while (of->lower_count > place.rank + 1) move_top(of, LOWER);
    while (of->lower_count < place.rank + 1) move_top(of, UPPER);
    const double low = -entry_at(of, LOWER, 0)->key;
    if (place.fraction == 0) return low;
    return tow_quantile_between(of->rule, place, low, entry_at(of, UPPER, 0)->key);
}

void tow_slide_quantile(const tow_stretch *stretch) {
    entry *const entries = stretch->scratch;
    halves state = {.entries = entries,
                    .places = (int64_t *)(entries + stretch->capacity),
                    .mask = stretch->capacity - 1,
                    .fewest = tow_max(stretch->statistic->fewest, 1),
                    .rule = stretch->statistic->quantile};
    tow_slide(stretch, (tow_tracker){halves_clear, halves_add, halves_remove, halves_quantile},
              &state);
}
