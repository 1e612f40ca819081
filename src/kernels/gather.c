#include "kernels/gather.h"

#include <string.h>

#include "kernels/lookahead.h"
#include "kernels/variant.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { PREFETCH_DISTANCE = 16, OFFSETS_AHEAD = 384 };

static bool all_within(const int64_t *rows, int64_t count, int64_t begin, int64_t end) {
    /* Either difference is negative for a row outside, and an OR needs no 64-bit comparison. */
    uint64_t signs = 0;
#pragma GCC unroll 4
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
                            int64_t count, int64_t width) {
    if (items.stride == width) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < count; i++)
            memcpy(out + i * width, items.first + rows[i] * width, (size_t)width);
    } else {
        for (int64_t i = 0; i < count; i++)
            memcpy(out + i * width, items.first + rows[i] * items.stride, (size_t)width);
    }
}

static void take(char *restrict out, tow_items items, const int64_t *restrict rows, int64_t count) {
    switch (items.width) {
    case 1: take_width(out, items, rows, count, 1); break;
    case 2: take_width(out, items, rows, count, 2); break;
    case 4: take_width(out, items, rows, count, 4); break;
    case 8: take_width(out, items, rows, count, 8); break;
    case 16: take_width(out, items, rows, count, 16); break;
    default: take_width(out, items, rows, count, items.width);
    }
}

static void find_strings(tow_string *restrict out, tow_strings strings,
                         const int64_t *restrict rows, int64_t count) {
    const int64_t last_whole_load = strings.size - (int64_t)sizeof *out;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const int64_t *const bounds = &strings.offsets[rows[i] - strings.first_row];
        const int64_t begin = bounds[0], length = bounds[1] - begin;
        if (__builtin_expect(length > TOW_SHORT_STRING, 0)) {
            out[i].address = strings.bytes + begin;
            out[i].tagged_length = tow_string_tag_long(length);
            continue;
        }
        if (__builtin_expect(begin <= last_whole_load, 1)) {
            memcpy(&out[i], strings.bytes + begin, sizeof *out);
        } else {
            memcpy(&out[i], strings.bytes + begin, (size_t)length);
        }
        out[i].length = (uint8_t)length;
    }
}

static tow_string_total total(const tow_string *strings, int64_t count) {
    /* Both words of a string go through one vector, and only the second lane is used. */
    typedef uint64_t words __attribute__((vector_size(sizeof *strings)));
    words lengths = {0}, tags = {0};
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        words string;
        memcpy(&string, &strings[i], sizeof string);
        lengths += string >> TOW_TAG_SHIFT;
        tags |= string;
    }
    /* Only a long string's tag has its top bit set. */
    tow_string_total found = {(int64_t)lengths[1], tags[1] >> 63};
    for (int64_t i = 0; i < count && found.any_long; i++)
        if (strings[i].length == TOW_LONG_TAG)
            found.length += tow_string_long_length(&strings[i]) - TOW_LONG_TAG;
    return found;
}

static inline int64_t write_long(char *restrict out, const tow_string *string) {
    const int64_t length = tow_string_long_length(string), half = sizeof *string;
    if (length <= 2 * half) { /* Two moves that overlap cost less than a call. */
        memcpy(out, string->address, half);
        memcpy(out + length - half, string->address + length - half, half);
    } else {
        memcpy(out, string->address, (size_t)length);
    }
    return length;
}

static void write_strings(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                          const tow_string *restrict strings, int64_t count) {
    /* A short string may be stored whole if a long one follows, to overwrite the excess. */
    int64_t last_long = count - 1;
    while (last_long >= 0 && strings[last_long].length != TOW_LONG_TAG) last_long--;
    for (int64_t i = 0, at = 0; i < count; i++) {
        if (strings[i].length == TOW_LONG_TAG) {
            if (i + PREFETCH_DISTANCE < count)
                __builtin_prefetch(strings[i + PREFETCH_DISTANCE].address);
            at += write_long(out + at, &strings[i]);
        } else if (i < last_long) {
            memcpy(out + at, &strings[i], sizeof *strings);
            at += strings[i].length;
        } else {
            memcpy(out + at, &strings[i], strings[i].length);
            at += strings[i].length;
        }
        ends[i] = first_offset + at;
    }
}

static void write_short_strings(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                                const tow_string *restrict strings, int64_t count) {
    int64_t at = 0;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        memcpy(out + at, &strings[i], sizeof *strings);
        ends[i] = at += strings[i].length;
    }
    for (int64_t i = 0; i < count; i++) ends[i] += first_offset;
}

static tow_string_total measure_listed(const tow_string *listed, const int64_t *rows,
                                       int64_t count) {
    int64_t length = 0, tags = 0;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        length += listed[rows[i]].length;
        tags |= listed[rows[i]].length;
    }
    return (tow_string_total){length, tags > TOW_SHORT_STRING};
}

static void copy_listed(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                        const tow_string *restrict listed, const int64_t *restrict rows,
                        int64_t count) {
    int64_t at = 0;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        memcpy(out + at, &listed[rows[i]], sizeof *listed);
        at += listed[rows[i]].length;
        ends[i] = first_offset + at;
    }
}

static tow_string_extent measure_strings(tow_strings strings, const int64_t *rows, int64_t count) {
    tow_string_extent found = {0};
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const int64_t *const bounds = &strings.offsets[rows[i] - strings.first_row];
        /* The bytes are copied next, and the rows mostly rise. */
        tow_fetch((uintptr_t)(strings.bytes + bounds[0]));
        tow_fetch((uintptr_t)bounds + OFFSETS_AHEAD * sizeof *bounds);
        found.length += bounds[1] - bounds[0];
        found.bound |= bounds[1] - bounds[0];
        found.reach = bounds[0] > found.reach ? bounds[0] : found.reach;
    }
    return found;
}

SPECIALISED void copy_width(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                            tow_strings strings, const int64_t *restrict rows, int64_t count,
                            int64_t width) {
    int64_t at = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const int64_t *const bounds = &strings.offsets[rows[i] - strings.first_row];
        memcpy(out + at, strings.bytes + bounds[0], (size_t)width);
        at += bounds[1] - bounds[0];
        ends[i] = first_offset + at;
    }
}

static void copy_strings(char *restrict out, int64_t *restrict ends, int64_t first_offset,
                         tow_strings strings, const int64_t *restrict rows, int64_t count,
                         int64_t width) {
    switch (width) {
    case 16: copy_width(out, ends, first_offset, strings, rows, count, 16); break;
    case 32: copy_width(out, ends, first_offset, strings, rows, count, 32); break;
    default: copy_width(out, ends, first_offset, strings, rows, count, TOW_WIDEST_COPY);
    }
}

static void stream(void *restrict out, const void *restrict bytes, int64_t size) {
    char *to = out;
    const char *from = bytes;
#ifdef __SSE2__
    const int64_t head = (int64_t)(-(uintptr_t)to % TOW_LINE);
    if (size >= head + TOW_LINE) {
        memcpy(to, from, (size_t)head);
        to += head, from += head, size -= head;
        for (; size >= TOW_LINE; to += TOW_LINE, from += TOW_LINE, size -= TOW_LINE) {
#ifdef __AVX2__
            for (int i = 0; i < 2; i++)
                _mm256_stream_si256((__m256i *)to + i,
                                    _mm256_loadu_si256((const __m256i *)from + i));
#else
            for (int i = 0; i < 4; i++)
                _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
#endif
        }
    }
#endif
    memcpy(to, from, (size_t)size);
}

static void finish_streaming(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_gather_kernels TOW_VARIANT(tow_gather) = {
    .all_within = all_within,
    .pack = pack,
    .take = take,
    .find_strings = find_strings,
    .total = total,
    .write_strings = write_strings,
    .write_short_strings = write_short_strings,
    .measure_listed = measure_listed,
    .copy_listed = copy_listed,
    .measure_strings = measure_strings,
    .copy_strings = copy_strings,
    .stream = stream,
    .finish_streaming = finish_streaming,
};
