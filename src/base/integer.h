/* Arithmetic on sizes. */
#ifndef TOW_BASE_INTEGER_H
#define TOW_BASE_INTEGER_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t tow_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t tow_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Rounds up. `count` is not negative, and `unit` is positive. */
static inline int64_t tow_divide_up(int64_t count, int64_t unit) {
    return count / unit + (count % unit != 0);
}

/* False if the result does not fit. */
static inline bool tow_multiply(int64_t a, int64_t b, int64_t *product) {
    return !__builtin_mul_overflow(a, b, product);
}

static inline bool tow_add(int64_t a, int64_t b, int64_t *sum) {
    return !__builtin_add_overflow(a, b, sum);
}

/* How many bits it takes to write `value`: none for 0. */
static inline int tow_bit_width(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* In plain arithmetic, since the baseline has no instruction for it and the builtin is a call. */
static inline int64_t tow_count_bits(uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    return (int64_t)((bits * 0x0101010101010101U) >> 56);
}

#endif
