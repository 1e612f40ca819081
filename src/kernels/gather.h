/* Kernels that copy chosen rows. They need only a width. */
#ifndef TOW_KERNELS_GATHER_H
#define TOW_KERNELS_GATHER_H

#include <stdbool.h>
#include <stdint.h>

/* Items of `width` bytes, `stride` bytes apart, with any alignment. */
typedef struct tow_items {
    const char *first;
    int64_t stride;
    int64_t width;
} tow_items;

/* The strings from `first_row` on, in Arrow's layout. `size` bytes may be read. */
typedef struct tow_strings {
    const char *bytes;
    int64_t size;
    const int64_t *offsets;
    int64_t first_row;
} tow_strings;

enum { TOW_SHORT_STRING = 15, TOW_LONG_TAG = 0xff, TOW_TAG_SHIFT = 56 };

/* A string as one item of fixed width. A short one is held whole, so that taking it is one cache
 * miss and one move. All zeros is the empty string. */
typedef union tow_string {
    struct {
        char bytes[TOW_SHORT_STRING];
        uint8_t length; /* Or TOW_LONG_TAG. */
    };
    struct {
        const char *address;
        uint64_t tagged_length;
    };
} tow_string;

static inline uint64_t tow_string_tag_long(int64_t length) {
    return (uint64_t)length | (uint64_t)TOW_LONG_TAG << TOW_TAG_SHIFT;
}

static inline int64_t tow_string_long_length(const tow_string *string) {
    return (int64_t)(string->tagged_length & ((UINT64_C(1) << TOW_TAG_SHIFT) - 1));
}

typedef struct tow_string_total {
    int64_t length;
    bool any_long;
} tow_string_total;

/* What some rows of text come to. */
typedef struct tow_string_extent {
    int64_t length;
    int64_t bound; /* At least the longest, and less than twice it. */
    int64_t reach; /* The highest offset at which one begins. */
} tow_string_extent;

enum { TOW_WIDEST_COPY = 64 };

typedef struct tow_gather_kernels {
    /* Whether every row is at least `begin` and below `end`. Neither bound is near overflow. */
    bool (*all_within)(const int64_t *rows, int64_t count, int64_t begin, int64_t end);

    /* The first `count` items, side by side. */
    void (*pack)(char *restrict out, tow_items items, int64_t count);

    /* Every row is in range. */
    void (*take)(char *restrict out, tow_items items, const int64_t *restrict rows, int64_t count);

    void (*find_strings)(tow_string *restrict out, tow_strings strings,
                         const int64_t *restrict rows, int64_t count);

    tow_string_total (*total)(const tow_string *strings, int64_t count);

    /* Both write the strings end to end, and where each ends, counting from `first_offset`. The
     * second takes only short ones, and may overwrite a tow_string's width past the last. */
    void (*write_strings)(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                          const tow_string *restrict strings, int64_t count);
    void (*write_short_strings)(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                                const tow_string *restrict strings, int64_t count);

    /* As `total` and `write_short_strings`, of some rows of a list. If any is long, the length
     * means nothing. */
    tow_string_total (*measure_listed)(const tow_string *listed, const int64_t *rows,
                                       int64_t count);
    void (*copy_listed)(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                        const tow_string *restrict listed, const int64_t *restrict rows,
                        int64_t count);

    tow_string_extent (*measure_strings)(tow_strings strings, const int64_t *rows, int64_t count);

    /* Finds and writes strings in one step, by copying `width` bytes from the start of each. That
     * is 16, 32 or TOW_WIDEST_COPY, and as many may be read and written. */
    void (*copy_strings)(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                         tow_strings strings, const int64_t *restrict rows, int64_t count,
                         int64_t width);

    /* memcpy that bypasses the cache, and so does not first read the lines that it overwrites.
     * Other threads see the bytes only after `finish_streaming`. */
    void (*stream)(void *restrict out, const void *restrict bytes, int64_t size);
    void (*finish_streaming)(void);
} tow_gather_kernels;

#endif
