#include "kernels/probe.h"

#include <string.h>

#include "base/hash.h"
#include "kernels/slots.h"
#include "kernels/variant.h"
#include "runtime/relay.h"

/* A search that ends at an empty entry reports what it read there. */
enum { EMPTY = TOW_SLOT_ABSENT, BUSY = TOW_SLOT_FIRST - 1 };

enum { PREFETCH_DISTANCE = 32, CACHED_KEYS = 1 << 14 };

#define USUALLY(condition) __builtin_expect_with_probability((condition), 1, 0.999)

static inline bool claim(_Atomic uint32_t *slot) {
    uint32_t expected = EMPTY;
    return atomic_compare_exchange_strong_explicit(slot, &expected, BUSY, memory_order_relaxed,
                                                   memory_order_relaxed);
}

static bool draw_slots(tow_hash_table *table, tow_draw *draw) {
    int64_t first = atomic_load_explicit(&table->next_slot, memory_order_relaxed);
    do {
        if (first + TOW_SLOTS_PER_DRAW > table->slot_limit) return false;
    } while (!atomic_compare_exchange_weak_explicit(&table->next_slot, &first,
                                                    first + TOW_SLOTS_PER_DRAW,
                                                    memory_order_relaxed, memory_order_relaxed));
    *draw = (tow_draw){(uint32_t)first, (uint32_t)(first + TOW_SLOTS_PER_DRAW)};
    return true;
}

#ifdef __AVX2__
#include <immintrin.h>

/* The steps of base/hash.h, on four words at once. */

static inline __m256i hash_halves(__m256i words, uint64_t constant) {
    const __m256i masked = _mm256_xor_si256(words, _mm256_set1_epi64x((int64_t)constant));
    return _mm256_add_epi64(_mm256_mul_epu32(masked, _mm256_srli_epi64(masked, 32)), words);
}

static inline void store_homes(uint32_t *homes, __m256i sums, int64_t capacity) {
    const __m256i folded = _mm256_xor_si256(sums, _mm256_srli_epi64(sums, 32));
    const __m256i hashes = _mm256_mul_epu32(folded, _mm256_set1_epi64x(TOW_HASH_SPREAD));
    const __m256i scaled = _mm256_mul_epu32(hashes, _mm256_set1_epi64x(capacity));
    const __m256i high_halves = _mm256_setr_epi32(1, 3, 5, 7, 0, 0, 0, 0);
    _mm_storeu_si128((__m128i *)homes,
                     _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(scaled, high_halves)));
}

static inline void four_homes_number(uint32_t *homes, const uint64_t *keys, int64_t capacity) {
    store_homes(homes, hash_halves(_mm256_loadu_si256((const __m256i *)keys), TOW_HASH_FIRST),
                capacity);
}

static inline void four_homes_text(uint32_t *homes, const tow_text_key *keys, int64_t capacity) {
    const __m256i even = _mm256_loadu2_m128i((const __m128i *)&keys[2], (const __m128i *)&keys[0]);
    const __m256i odd = _mm256_loadu2_m128i((const __m128i *)&keys[3], (const __m128i *)&keys[1]);
    store_homes(homes,
                _mm256_add_epi64(hash_halves(_mm256_unpacklo_epi64(even, odd), TOW_HASH_FIRST),
                                 hash_halves(_mm256_unpackhi_epi64(even, odd), TOW_HASH_SECOND)),
                capacity);
}
#endif

static inline uint32_t hash_number(const uint64_t *key) {
    return tow_hash_word(*key);
}

static inline bool equal_number(const uint64_t *a, const uint64_t *b) {
    return USUALLY(*a == *b);
}

static inline bool plainly_equal_number(const uint64_t *a, const uint64_t *b) {
    return *a == *b;
}

#define ENTRY tow_number_entry
#define KEY uint64_t
#define SUFFIX number
#include "kernels/probe_tmpl.h"

static inline uint32_t hash_text(const tow_text_key *key) {
    return tow_hash_words(key->words[0], key->words[1]);
}

__attribute__((noinline)) static bool equal_long(const tow_text_key *a, const tow_text_key *b) {
    return memcmp(a->address, b->address, (size_t)tow_string_long_length(&a->string)) == 0;
}

static inline bool equal_text(const tow_text_key *a, const tow_text_key *b) {
    const uint64_t last = b->words[1];
    return USUALLY(a->words[0] == b->words[0]) && USUALLY(a->words[1] == last) &&
           (USUALLY(last >> 63 == 0) || equal_long(a, b));
}

/* False for long strings, whose bytes must be compared. */
static inline bool plainly_equal_text(const tow_text_key *a, const tow_text_key *b) {
    return !((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) | b->words[1] >> 63);
}

#define ENTRY tow_text_entry
#define KEY tow_text_key
#define SUFFIX text
#include "kernels/probe_tmpl.h"

static void make_text_key(tow_text_key *key, const char *text, int64_t length) {
    if (length > TOW_SHORT_STRING) {
        *key = (tow_text_key){{{tow_hash_bytes(text, length), tow_string_tag_long(length)}}, text};
    } else {
        *key = (tow_text_key){.string.length = (uint8_t)length};
        memcpy(key->string.bytes, text, (size_t)length);
    }
}

static void make_text_keys(tow_text_key *restrict keys, const char *bytes, int64_t size,
                           const int64_t *offsets, int64_t count) {
    typedef uint8_t sixteen_bytes __attribute__((vector_size(sizeof(tow_string))));
    /* Sixteen bytes from `window + 15 - n` keep the first n bytes of a key. */
    static const uint8_t window[2 * TOW_SHORT_STRING + 1] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                             255, 255, 255, 255, 255, 255, 255};
    const bool can_overread = offsets[count] + (int64_t)sizeof(sixteen_bytes) <= size;
    const int64_t longest_whole = can_overread ? TOW_SHORT_STRING : -1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const char *const text = bytes + offsets[i];
        const int64_t length = offsets[i + 1] - offsets[i];
        if (__builtin_expect(length > longest_whole, 0)) {
            make_text_key(&keys[i], text, length);
            continue;
        }
        sixteen_bytes key, keep;
        memcpy(&key, text, sizeof key);
        memcpy(&keep, window + TOW_SHORT_STRING - length, sizeof keep);
        key &= keep;
        memcpy(&keys[i].string, &key, sizeof key);
        keys[i].string.length = (uint8_t)length;
    }
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_probe_kernels TOW_VARIANT(tow_probe) = {
    .numbers = &table_number,
    .text = &table_text,
    .make_text_keys = make_text_keys,
};
