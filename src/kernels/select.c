#include "kernels/select.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/integer.h"
#include "kernels/block.h"
#include "kernels/variant.h"

enum { FEW_TO_SORT = 12, FEW_TO_GATHER = 48, FEW_EDGES = 24 };

#ifdef __AVX2__
#include <immintrin.h>

/* For each byte, the positions of its set bits, one a byte from the lowest. A macro adds one bit:
 * the positions so far move up by one, and a set bit puts a zero in front of them. */
#define ONES UINT64_C(0x0101010101010101)
#define BITS_1(positions) ((positions) + ONES), (((positions) + ONES) << 8)
#define BITS_2(positions) BITS_1((positions) + ONES), BITS_1(((positions) + ONES) << 8)
#define BITS_3(positions) BITS_2((positions) + ONES), BITS_2(((positions) + ONES) << 8)
#define BITS_4(positions) BITS_3((positions) + ONES), BITS_3(((positions) + ONES) << 8)
#define BITS_5(positions) BITS_4((positions) + ONES), BITS_4(((positions) + ONES) << 8)
#define BITS_6(positions) BITS_5((positions) + ONES), BITS_5(((positions) + ONES) << 8)
#define BITS_7(positions) BITS_6((positions) + ONES), BITS_6(((positions) + ONES) << 8)
#define BITS_8(positions) BITS_7((positions) + ONES), BITS_7(((positions) + ONES) << 8)
static const uint64_t set_bits[256] = {BITS_8(UINT64_C(0))};

static inline __m128i positions_of(unsigned bits) {
    return _mm_loadl_epi64((const __m128i *)&set_bits[bits]);
}
#endif

static bool all_below(const uint32_t *codes, int64_t count, uint32_t size) {
    uint32_t highest = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) highest = codes[i] > highest ? codes[i] : highest;
    return count == 0 || highest < size;
}

static int64_t in_range(uint32_t *restrict distances, uint32_t *restrict positions,
                        const int32_t *restrict codes, int64_t count, uint32_t first,
                        uint32_t size) {
    int64_t found = 0, i = 0;
#ifdef __AVX2__
    const __m256i start = _mm256_set1_epi32((int)first), end = _mm256_set1_epi32((int)size);
    __m256i base = _mm256_setzero_si256();
    for (; i + 8 <= count; i += 8) {
        const __m256i distance =
            _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(codes + i)), start);
        const __m256i inside = _mm256_andnot_si256(distance, _mm256_cmpgt_epi32(end, distance));
        const unsigned bits = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(inside));
        const __m256i lanes = _mm256_cvtepu8_epi32(positions_of(bits));
        _mm256_storeu_si256((__m256i *)(distances + found),
                            _mm256_permutevar8x32_epi32(distance, lanes));
        _mm256_storeu_si256((__m256i *)(positions + found), _mm256_add_epi32(lanes, base));
        base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
        found += __builtin_popcount(bits);
    }
#endif
    for (; i < count; i++) {
        const uint32_t distance = (uint32_t)codes[i] - first;
        distances[found] = distance;
        positions[found] = (uint32_t)i;
        found += distance < size;
    }
    return found;
}

static void mark_equal(uint8_t *restrict marks, const uint64_t *restrict keys, int64_t count,
                       const uint64_t *restrict members, int64_t member_count) {
    uint64_t found[TOW_BLOCK];
    for (int64_t i = 0; i < count; i++) found[i] = keys[i] == members[0];
    for (int64_t m = 1; m < member_count; m++)
        for (int64_t i = 0; i < count; i++) found[i] |= keys[i] == members[m];
    for (int64_t i = 0; i < count; i++) marks[i] = (uint8_t)found[i];
}

static int64_t count_marked(const uint8_t *marks, int64_t count) {
    int64_t found = 0;
    for (int64_t i = 0; i < count;) {
        /* A byte-wide total vectorises eight times as widely, and 128 marks cannot overflow it. */
        const int64_t end = count - i < 128 ? count : i + 128;
        uint8_t total = 0;
        for (; i < end; i++) total += marks[i] != 0;
        found += total;
    }
    return found;
}

static int64_t marked(int64_t *restrict rows, const uint8_t *restrict marks, int64_t count,
                      int64_t first) {
    int64_t found = 0, i = 0;
#ifdef __AVX2__
    for (; i + 8 <= count; i += 8) {
        const __m128i bytes = _mm_loadl_epi64((const __m128i *)(marks + i));
        const unsigned bits =
            ~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) & 0xff;
        const __m128i lanes = positions_of(bits);
        const __m256i base = _mm256_set1_epi64x(first + i);
        _mm256_storeu_si256((__m256i *)(rows + found),
                            _mm256_add_epi64(_mm256_cvtepu8_epi64(lanes), base));
        _mm256_storeu_si256((__m256i *)(rows + found + 4),
                            _mm256_add_epi64(_mm256_cvtepu8_epi64(_mm_srli_si128(lanes, 4)), base));
        found += __builtin_popcount(bits);
    }
#endif
    for (; i < count; i++) {
        rows[found] = first + i;
        found += marks[i] != 0;
    }
    return found;
}

SPECIALISED void overwrite_items(char *restrict items, const char *restrict others, int64_t width,
                                 const uint8_t *restrict marks, bool if_marked, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t item = 0, other = 0;
        memcpy(&item, items + i * width, (size_t)width);
        memcpy(&other, others + i * width, (size_t)width);
        item ^= (item ^ other) & -(uint64_t)((marks[i] != 0) == if_marked);
        memcpy(items + i * width, &item, (size_t)width);
    }
}

/* Widened as above, bytes would not be vectorised. */
static void overwrite_bytes(char *restrict items, const char *restrict others,
                            const uint8_t *restrict marks, bool if_marked, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        items[i] = (char)(items[i] ^ ((items[i] ^ others[i]) & -((marks[i] != 0) == if_marked)));
}

static void overwrite(char *restrict items, const char *restrict others, int64_t width,
                      const uint8_t *restrict marks, bool if_marked, int64_t count) {
    switch (width) {
    case 1: overwrite_bytes(items, others, marks, if_marked, count); break;
    case 2: overwrite_items(items, others, 2, marks, if_marked, count); break;
    case 4: overwrite_items(items, others, 4, marks, if_marked, count); break;
    default: overwrite_items(items, others, 8, marks, if_marked, count);
    }
}

/* Hoare's FIND, with the pivot at the wanted rank. Which of -0.0 and 0.0 ends up there depends on
 * the algorithm, and this is the one that pandas uses. */
static double find_in_place(double *values, int64_t count, int64_t rank) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        const double pivot = values[rank];
        int64_t up = low, down = high;
        while (up <= down) {
            while (values[up] < pivot) up++;
            while (pivot < values[down]) down--;
            if (up > down) break;
            const double moved = values[up];
            values[up++] = values[down];
            values[down--] = moved;
        }
        if (down < rank) low = up;
        if (rank < up) high = down;
    }
    return values[rank];
}

static bool has_negative_zero(const double *values, int64_t count) {
    uint64_t found = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        found |= bits == UINT64_C(1) << 63;
    }
    return found;
}

#ifdef __AVX2__
/* Writes the doubles whose pairs of bits are set, side by side, and returns how many they are. */
static inline int64_t store_chosen(double *out, __m256d values, unsigned bits) {
    const __m256i lanes = _mm256_cvtepu8_epi32(positions_of(bits));
    _mm256_storeu_ps((float *)out, _mm256_permutevar8x32_ps(_mm256_castpd_ps(values), lanes));
    return __builtin_popcount(bits) / 2;
}

/* One step of `gather_below`, for `size` values from `at`, a multiple of four. */
SPECIALISED int64_t gather_block(double *values, int64_t below, int64_t at, int64_t size,
                                 double pivot, bool or_equal) {
    double lows[TOW_BLOCK], highs[TOW_BLOCK];
    const __m256d pivots = _mm256_set1_pd(pivot);
    int64_t low_count = 0;
    for (int64_t i = 0; i < size; i += 4) {
        const __m256d four = _mm256_loadu_pd(values + at + i);
        const __m256d is_low = or_equal ? _mm256_cmp_pd(four, pivots, _CMP_LE_OQ)
                                        : _mm256_cmp_pd(four, pivots, _CMP_LT_OQ);
        const unsigned bits = (unsigned)_mm256_movemask_ps(_mm256_castpd_ps(is_low));
        store_chosen(highs + i - low_count, four, bits ^ 0xff);
        low_count += store_chosen(lows + low_count, four, bits);
    }
    /* Earlier values that are not below make way for these that are. */
    const int64_t moved = tow_min(low_count, at - below);
    memcpy(values + at + low_count - moved, values + below, (size_t)moved * sizeof *values);
    memcpy(values + below, lows, (size_t)low_count * sizeof *values);
    /* NOLINTNEXTLINE(clang-analyzer-unix.cstring.UninitializedRead): `size` is not 0. */
    memcpy(values + at + low_count, highs, (size_t)(size - low_count) * sizeof *values);
    return below + low_count;
}
#endif

/* Moves the values below the pivot to the front, and returns how many they are. */
SPECIALISED int64_t gather_below(double *values, int64_t count, double pivot, bool or_equal) {
    int64_t below = 0, i = 0;
#ifdef __AVX2__
    while (count - i >= FEW_TO_GATHER) {
        const int64_t size = tow_min((count - i) / 4 * 4, TOW_BLOCK);
        below = gather_block(values, below, i, size, pivot, or_equal);
        i += size;
    }
#endif
    for (; i < count; i++) {
        const double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += or_equal ? value <= pivot : value < pivot;
    }
    return below;
}

static inline double middle_of(double a, double b, double c) {
    const double low = a < b ? a : b, high = a < b ? b : a;
    const double capped = c < high ? c : high;
    return low < capped ? capped : low;
}

/* An insertion sort that always goes the whole way down, and so has no branch on the data. */
static inline void sort_few(double *values, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        double held = values[i];
        for (int64_t at = i; at > 0; at--) {
            const double before = values[at - 1];
            values[at] = before > held ? before : held;
            held = held < before ? held : before;
        }
        values[0] = held;
    }
}

/* Quickselect, with no branch on the data in its inner loop. */
static void settle(double *values, int64_t count, int64_t rank) {
    /* Pivots come from scrambled positions, since fixed ones are slow on patterned data. */
    for (uint32_t random = (uint32_t)count; count > FEW_TO_SORT;) {
        double samples[3];
        for (int i = 0; i < 3; i++) {
            random = random * 747796405U + 2891336453U;
            samples[i] = values[((uint64_t)random * (uint64_t)count) >> 32];
        }
        const double pivot = middle_of(samples[0], samples[1], samples[2]);
        int64_t front = gather_below(values, count, pivot, false);
        if (front == 0) { /* The pivot is the least, and its equals go first instead. */
            front = gather_below(values, count, pivot, true);
            if (rank < front || front == 0) return;
        }
        if (rank < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            rank -= front;
        }
    }
    sort_few(values, count);
}

/* Of at least one number. Four run side by side, since each comparison waits for the last. */
static double greatest_of(const double *values, int64_t count) {
    double most[4] = {values[0], values[0], values[0], values[0]};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int n = 0; n < 4; n++) most[n] = values[i + n] > most[n] ? values[i + n] : most[n];
    for (; i < count; i++) most[0] = values[i] > most[0] ? values[i] : most[0];
    for (int n = 1; n < 4; n++) most[0] = most[n] > most[0] ? most[n] : most[0];
    return most[0];
}

static double median(double *values, int64_t count) {
    const int64_t half = count / 2;
    if (has_negative_zero(values, count)) {
        const double upper = find_in_place(values, count, half);
        return count % 2 ? upper : (upper + find_in_place(values, count, half - 1)) / 2;
    }
    settle(values, count, half);
    if (count % 2) return values[half];
    return (values[half] + greatest_of(values, half)) / 2;
}

static void bucket(int32_t *restrict buckets, const double *restrict values, int64_t count,
                   double lowest, double scale, int32_t size) {
    const double last = size - 1;
    for (int64_t i = 0; i < count; i++) {
        double place = (values[i] - lowest) * scale;
        place = last < place ? last : place;
        place = 0 > place ? 0 : place;
        buckets[i] = (int32_t)(place < size ? place : size);
    }
}

static void count_edges(int64_t *restrict out, const double *restrict values, int64_t count,
                        const double *restrict edges, int64_t edge_count) {
    memset(out, 0, (size_t)count * sizeof *out);
    if (edge_count <= FEW_EDGES) {
        for (int64_t edge = 0; edge < edge_count; edge++)
            for (int64_t i = 0; i < count; i++) out[i] += edges[edge] <= values[i];
        return;
    }
    /* The searches take their steps together, so that none waits for its own last one. */
    for (int64_t left = edge_count; left > 1; left -= left / 2)
        for (int64_t i = 0; i < count; i++)
            out[i] += left / 2 * (edges[out[i] + left / 2] <= values[i]);
    for (int64_t i = 0; i < count; i++) out[i] += edges[out[i]] <= values[i];
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_select_kernels TOW_VARIANT(tow_select) = {
    .all_below = all_below,
    .in_range = in_range,
    .mark_equal = mark_equal,
    .count_marked = count_marked,
    .marked = marked,
    .overwrite = overwrite,
    .settle = settle,
    .median = median,
    .bucket = bucket,
    .count_edges = count_edges,
};
