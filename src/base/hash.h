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

/* Folds the two halves of a full product, so that high and low input bits both reach every output
 * bit. The constants are the fractions of the square roots of 2 and 3, made odd. */
static inline uint64_t tow_hash_fold(uint64_t a, uint64_t b) {
    const tow_uint128 product = (tow_uint128)(a ^ 0x6a09e667f3bcc909U) * (b ^ 0xbb67ae8584caa73bU);
    const uint64_t high = (uint64_t)(product >> 64);
    return high ^ (uint64_t)product;
}

/* The second multiplication breaks up the lattice that evenly spaced keys would leave. */
static inline uint32_t tow_hash_words(uint64_t a, uint64_t b) {
    return (uint32_t)((tow_hash_fold(a, b) * 0x9e3779b97f4a7c15U) >> 32);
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
