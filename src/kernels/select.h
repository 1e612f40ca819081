/* Kernels that pick some items out of many. */
#ifndef TOW_KERNELS_SELECT_H
#define TOW_KERNELS_SELECT_H

#include <stdbool.h>
#include <stdint.h>

/* How many items past its result a kernel here may overwrite. */
enum { TOW_SELECT_SLACK = 8 };

/* Some of the rows of a block, in order, and the group of each. */
typedef struct tow_chosen {
    int64_t count;
    const uint32_t *groups;
    const uint32_t *positions; /* In the block. NULL if every row is chosen. */
} tow_chosen;

static inline uint32_t tow_chosen_position(tow_chosen chosen, int64_t index) {
    return chosen.positions ? chosen.positions[index] : (uint32_t)index;
}

typedef struct tow_select_kernels {
    bool (*all_below)(const uint32_t *codes, int64_t count, uint32_t size);

    /* Finds the codes in [first, first + size). Writes each one's distance from `first`, and its
     * position. Returns how many there are. */
    int64_t (*in_range)(uint32_t *restrict distances, uint32_t *restrict positions,
                        const int32_t *restrict codes, int64_t count, uint32_t first,
                        uint32_t size);

    /* Marks the keys of a block that equal one of the members, of which there is at least one. */
    void (*mark_equal)(uint8_t *restrict marks, const uint64_t *restrict keys, int64_t count,
                       const uint64_t *restrict members, int64_t member_count);

    int64_t (*count_marked)(const uint8_t *marks, int64_t count);

    /* Writes `first` plus the position of each byte that is not 0. Returns how many there are. */
    int64_t (*marked)(int64_t *restrict rows, const uint8_t *restrict marks, int64_t count,
                      int64_t first);

    /* Puts the other item in the place of each that is marked, or else of each that is not. The
     * width is 1, 2, 4 or 8 bytes. */
    void (*overwrite)(char *restrict items, const char *restrict others, int64_t width,
                      const uint8_t *restrict marks, bool if_marked, int64_t count);

    /* Reorders numbers, none of them NaN, so that none before `rank` is above the one there, and
     * none after it is below. */
    void (*settle)(double *values, int64_t count, int64_t rank);

    /* The median of at least one number, none of them NaN. Reorders them. */
    double (*median)(double *values, int64_t count);

    /* The whole part of (value - lowest) * scale, kept within [0, size), and `size` for NaN.
     * `lowest` is finite, and `scale` finite and positive. */
    void (*bucket)(int32_t *restrict buckets, const double *restrict values, int64_t count,
                   double lowest, double scale, int32_t size);

    /* How many of the edges, which rise, are at most each value. */
    void (*count_edges)(int64_t *restrict out, const double *restrict values, int64_t count,
                        const double *restrict edges, int64_t edge_count);
} tow_select_kernels;

#endif
