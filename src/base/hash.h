/* Hashes for tables in memory. They are fast and well mixed, but not keyed, and not stable. */
#ifndef TOW_BASE_HASH_H
#define TOW_BASE_HASH_H

#include <stdint.h>
#include <string.h>

__extension__ typedef unsigned __int128 tow_uint128;

static inline uint64_t tow_load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The fractions of the square roots of 2 and 3, and of the golden ratio, made odd. */
#define TOW_HASH_FIRST UINT64_C(0x6a09e667f3bcc909)
#define TOW_HASH_SECOND UINT64_C(0xbb67ae8584caa73b)
#define TOW_HASH_SPREAD UINT32_C(0x9e3779b9)

/* The product of a word's halves, which vectors can form. Adding the word keeps one half's bits
 * where the other makes the product zero. */
static inline uint64_t tow_hash_halves(uint64_t word, uint64_t constant) {
    const uint64_t masked = word ^ constant;
    return (masked & UINT32_MAX) * (masked >> 32) + word;
}

/* The last multiplication breaks up the lattice that evenly spaced keys would leave. */
static inline uint32_t tow_hash_finish(uint64_t sum) {
    return (uint32_t)(sum ^ sum >> 32) * TOW_HASH_SPREAD;
}

static inline uint32_t tow_hash_word(uint64_t word) {
    return tow_hash_finish(tow_hash_halves(word, TOW_HASH_FIRST));
}

static inline uint32_t tow_hash_words(uint64_t a, uint64_t b) {
    return tow_hash_finish(tow_hash_halves(a, TOW_HASH_FIRST) +
                           tow_hash_halves(b, TOW_HASH_SECOND));
}

/* A number below `size`, from the hash's top bits. `size` has at most 32 bits. */
static inline uint32_t tow_hash_scale(uint32_t hash, int64_t size) {
    return (uint32_t)(((uint64_t)hash * (uint64_t)size) >> 32);
}

/* Folds the two halves of a full product, so that high and low input bits both reach every output
 * bit. */
static inline uint64_t tow_hash_fold(uint64_t a, uint64_t b) {
    const tow_uint128 product = (tow_uint128)(a ^ TOW_HASH_FIRST) * (b ^ TOW_HASH_SECOND);
    const uint64_t high = (uint64_t)(product >> 64);
    return high ^ (uint64_t)product;
}

/* `length` is at least 16. */
static inline uint64_t tow_hash_bytes(const char *bytes, int64_t length) {
    uint64_t hash = (uint64_t)length;
    const char *const last = bytes + length - 16;
    for (; bytes < last; bytes += 16)
        hash += tow_hash_fold(tow_load_word(bytes), tow_load_word(bytes + 8) ^ hash);
    return hash + tow_hash_fold(tow_load_word(last), tow_load_word(last + 8) ^ hash);
}

#endif
