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

/* One string, found and not yet copied. */
typedef struct tow_span {
    const char *bytes;
    int64_t length; /* Complemented if reading TOW_TEXT_OVERRUN bytes past its end is not safe. */
} tow_span;

enum { TOW_TEXT_OVERRUN = 32 };

typedef struct tow_gather_kernels {
    /* Whether every row is at least `begin` and below `end`. Neither bound is near overflow. */
    bool (*all_within)(const int64_t *rows, int64_t count, int64_t begin, int64_t end);

    /* The first `count` items, side by side. */
    void (*pack)(char *restrict out, tow_items items, int64_t count);

    /* Every row is in range, except that -1 stands for `fill` if that is not NULL. */
    void (*take)(char *restrict out, tow_items items, const int64_t *restrict rows, int64_t count,
                 const char *fill);

    /* Finds the strings at `rows`, all in range, counting from `first_row`. `size` bytes may be
     * read. Returns their total length. */
    int64_t (*find_text)(tow_span *restrict spans, const char *bytes, int64_t size,
                         const int64_t *offsets, int64_t first_row, const int64_t *restrict rows,
                         int64_t count);

    /* Fills out[begin, end) with the spans, and notes where each one ends. Writes nothing else. */
    void (*copy_text)(char *restrict out, int64_t begin, int64_t end, int64_t *restrict ends,
                      const tow_span *restrict spans, int64_t count);
} tow_gather_kernels;

/* The string from `begin` to `end` of `size` readable bytes. */
static inline tow_span tow_span_at(const char *bytes, int64_t size, int64_t begin, int64_t end) {
    return (tow_span){bytes + begin, (end - begin) ^ ((size - TOW_TEXT_OVERRUN - end) >> 63)};
}

#endif
