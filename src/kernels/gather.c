#include "kernels/gather.h"

#include <string.h>

#include "kernels/variant.h"

/* The callers pass a constant width, which turns each memcpy into one move. */
#define SPECIALISED static inline __attribute__((always_inline))

enum { PREFETCH_DISTANCE = 32 };

static bool all_within(const int64_t *rows, int64_t count, int64_t begin, int64_t end) {
    /* Either difference is negative for a row outside, and an OR needs no 64-bit comparison. */
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= ((uint64_t)rows[i] - (uint64_t)begin) | ((uint64_t)end - 1 - (uint64_t)rows[i]);
    return signs >> 63 == 0;
}

SPECIALISED void pack_width(char *restrict out, tow_items items, int64_t count, int64_t width) {
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * width, items.first + i * items.stride, (size_t)width);
}

static void pack(char *restrict out, tow_items items, int64_t count) {
    switch (items.width) {
    case 1: pack_width(out, items, count, 1); break;
    case 2: pack_width(out, items, count, 2); break;
    case 4: pack_width(out, items, count, 4); break;
    case 8: pack_width(out, items, count, 8); break;
    default: pack_width(out, items, count, items.width);
    }
}

SPECIALISED void take_width(char *restrict out, tow_items items, const int64_t *restrict rows,
                            int64_t count, const char *fill, int64_t width) {
    if (!fill) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            memcpy(out + i * width, items.first + rows[i] * items.stride, (size_t)width);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        /* Indexing, where a condition would compile to a branch that cannot be predicted. */
        const int64_t missing = rows[i] < 0;
        const char *const sources[2] = {items.first + (rows[i] + missing) * items.stride, fill};
        memcpy(out + i * width, sources[missing], (size_t)width);
    }
}

static void take(char *restrict out, tow_items items, const int64_t *restrict rows, int64_t count,
                 const char *fill) {
    switch (items.width) {
    case 1: take_width(out, items, rows, count, fill, 1); break;
    case 2: take_width(out, items, rows, count, fill, 2); break;
    case 4: take_width(out, items, rows, count, fill, 4); break;
    case 8: take_width(out, items, rows, count, fill, 8); break;
    case 16: take_width(out, items, rows, count, fill, 16); break;
    default: take_width(out, items, rows, count, fill, items.width);
    }
}

static int64_t find_text(tow_span *restrict spans, const char *bytes, int64_t size,
                         const int64_t *offsets, int64_t first_row, const int64_t *restrict rows,
                         int64_t count) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&offsets[rows[i + PREFETCH_DISTANCE] - first_row]);
        const int64_t *const bounds = &offsets[rows[i] - first_row];
        spans[i] = tow_span_at(bytes, size, bounds[0], bounds[1]);
        total += bounds[1] - bounds[0];
    }
    return total;
}

static void copy_text(char *restrict out, int64_t begin, int64_t end, int64_t *restrict ends,
                      const tow_span *restrict spans, int64_t count) {
    enum { SHORT = TOW_TEXT_OVERRUN / 2 };
    int64_t at = begin;
    for (int64_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) __builtin_prefetch(spans[i + PREFETCH_DISTANCE].bytes);
        int64_t length = spans[i].length;
        /* A copy of fixed size is one move. The next string overwrites the excess. */
        const int has_room = at + TOW_TEXT_OVERRUN <= end;
        if (__builtin_expect((uint64_t)length <= SHORT && has_room, 1)) {
            memcpy(out + at, spans[i].bytes, SHORT);
        } else if ((uint64_t)length <= TOW_TEXT_OVERRUN && has_room) {
            memcpy(out + at, spans[i].bytes, TOW_TEXT_OVERRUN);
        } else {
            length ^= length >> 63;
            memcpy(out + at, spans[i].bytes, (size_t)length);
        }
        ends[i] = at += length;
    }
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_gather_kernels TOW_VARIANT(tow_gather) = {all_within, pack, take, find_text, copy_text};
