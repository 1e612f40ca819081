/* Each 64 bytes become masks of one bit a byte. Only quotes and comments are visited one by one,
 * to mask out what they hide. */
#include "kernels/delimit.h"

#include "base/hash.h"
#include "base/integer.h"
#include "kernels/variant.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { WIDTH = 64 };

#ifdef __AVX2__
SPECIALISED uint64_t equal_to(const char *text, char wanted) {
    uint64_t mask = 0;
    for (int i = 0; i < WIDTH; i += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(text + i));
        const int bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted)));
        mask |= (uint64_t)(uint32_t)bits << i;
    }
    return mask;
}

SPECIALISED uint64_t non_ascii(const char *text) {
    const uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)text));
    const int high = _mm256_movemask_epi8(_mm256_loadu_si256((const void *)(text + 32)));
    return (uint64_t)(uint32_t)high << 32 | low;
}
#elif defined(__x86_64__)
SPECIALISED uint64_t equal_to(const char *text, char wanted) {
    uint64_t mask = 0;
    for (int i = 0; i < WIDTH; i += 16) {
        const __m128i bytes = _mm_loadu_si128((const void *)(text + i));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted))) << i;
    }
    return mask;
}

SPECIALISED uint64_t non_ascii(const char *text) {
    uint64_t mask = 0;
    for (int i = 0; i < WIDTH; i += 16)
        mask |= (uint64_t)_mm_movemask_epi8(_mm_loadu_si128((const void *)(text + i))) << i;
    return mask;
}
#else
/* The top bit of each of 8 bytes, gathered into one byte. */
SPECIALISED uint64_t top_bits(uint64_t word) {
    return (word & 0x8080808080808080U) * 0x0002040810204081U >> 56;
}

SPECIALISED uint64_t equal_to(const char *text, char wanted) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
    uint64_t mask = 0;
    for (int i = 0; i < WIDTH; i += 8) {
        const uint64_t word = tow_load_word(text + i) ^ (0x0101010101010101U * (uint8_t)wanted);
        mask |= top_bits(~(((word & low) + low) | word)) << i;
    }
    return mask;
}

SPECIALISED uint64_t non_ascii(const char *text) {
    uint64_t mask = 0;
    for (int i = 0; i < WIDTH; i += 8) mask |= top_bits(tow_load_word(text + i)) << i;
    return mask;
}
#endif

typedef struct block {
    uint64_t delimiters, feeds, quotes, comments;
} block;

/* What one block leaves to the next. */
typedef struct carry {
    uint64_t quoted;    /* All ones inside quotes. */
    uint64_t commented; /* All ones inside a comment. */
    uint64_t separated; /* 1 after a delimiter or a line feed. */
    uint64_t closed;    /* 1 after a closing quote. */
} carry;

/* Leaves in the block only the marks that count, and returns the bytes that are inside quotes. */
SPECIALISED uint64_t resolve(block *marks, carry *state) {
    const uint64_t starts = (marks->delimiters | marks->feeds) << 1 | state->separated;
    uint64_t quoted = state->quoted, commented = state->commented, comments = 0, closes = 0;
    const uint64_t feeds = marks->comments | commented ? marks->feeds : 0;
    for (uint64_t rest = marks->quotes | marks->comments | feeds; rest; rest &= rest - 1) {
        const uint64_t bit = rest & -rest, onwards = -bit;
        const uint64_t after_close = closes << 1 | state->closed;
        if (commented & bit) {
            if (feeds & bit) commented ^= onwards;
        } else if (marks->quotes & bit) {
            closes |= quoted & bit;
            if ((quoted | starts | after_close) & bit) quoted ^= onwards;
        } else if (marks->comments & bit & ~quoted & ~after_close) {
            comments |= bit;
            commented ^= onwards;
        }
    }
    state->quoted = -(quoted >> 63);
    state->commented = -(commented >> 63);
    state->closed = closes >> 63;
    marks->delimiters = (marks->delimiters & ~quoted & ~commented) | comments;
    marks->feeds &= ~quoted;
    return quoted;
}

/* Writes in fours, past the last bit if need be, so that the loop's length varies less. */
SPECIALISED int64_t list_bits(uint32_t *out, uint64_t bits, int64_t first) {
    const int64_t count = tow_count_bits(bits);
    for (int64_t i = 0; i < count; i += 4)
        for (int j = 0; j < 4; j++, bits &= bits - 1)
            out[i + j] = (uint32_t)(first + __builtin_ctzll(bits | UINT64_C(1) << 63));
    return count;
}

SPECIALISED void scan_for(tow_delimited *found, const char *text, int64_t size,
                          tow_punctuation marks, bool fields) {
    carry state = {.separated = 1};
    uint64_t quotes = 0, high = 0, nuls = 0, lone_returns = 0, returned = 0;
    uint32_t *const ends = found->ends, *const line_ends = found->line_ends;
    int64_t count = 0, lines = 0;
    for (int64_t at = 0; at < size; at += WIDTH) {
        const char *const bytes = text + at;
        const uint64_t valid = UINT64_MAX >> tow_max(at + WIDTH - size, 0);
        block here = {
            .delimiters = equal_to(bytes, marks.delimiter) & valid,
            .feeds = equal_to(bytes, '\n') & valid,
            .quotes = marks.quote ? equal_to(bytes, marks.quote) & valid : 0,
            .comments = marks.comment ? equal_to(bytes, marks.comment) & valid : 0,
        };
        uint64_t returns = equal_to(bytes, '\r');
        const uint64_t separated = (here.delimiters | here.feeds) >> 63;
        if (here.quotes | here.comments | state.quoted | state.commented | state.closed)
            returns &= ~resolve(&here, &state);
        state.separated = separated;
        lone_returns |= (returns << 1 | returned) & ~here.feeds & valid;
        returned = returns >> 63;
        quotes |= here.quotes;
        nuls |= equal_to(bytes, 0) & valid;
        high |= non_ascii(bytes) & valid;

        const uint64_t all = fields ? here.delimiters | here.feeds : here.feeds;
        for (uint64_t rest = fields ? here.feeds : 0; rest; rest &= rest - 1)
            line_ends[lines++] = (uint32_t)(count + tow_count_bits(all & ((rest & -rest) - 1)));
        count += list_bits(ends + count, all, at);
    }
    found->lines = fields ? lines : count;
    found->has_quote = quotes;
    found->has_non_ascii = high;
    found->has_nul = nuls;
    found->has_lone_return = lone_returns;
}

static void scan(tow_delimited *found, const char *text, int64_t size, tow_punctuation marks) {
    if (found->line_ends)
        scan_for(found, text, size, marks, true);
    else
        scan_for(found, text, size, marks, false);
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_delimit_kernels TOW_VARIANT(tow_delimit) = {scan};
