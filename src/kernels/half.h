/* Floats of 16 bits, which differ in how many of them hold the fraction. */
#ifndef TOW_KERNELS_HALF_H
#define TOW_KERNELS_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/integer.h"

enum { TOW_F16_FRACTION = 10, TOW_BF16_FRACTION = 7, TOW_F64_FRACTION = 52, TOW_F64_BIAS = 1023 };

static inline double tow_half_widen(uint16_t half, int fraction_bits) {
    const int top = 0x7fff >> fraction_bits, bias = top / 2;
    const int exponent = (half & 0x7fff) >> fraction_bits;
    const uint64_t fraction = half & ((1U << fraction_bits) - 1);
    double number;
    if (exponent == 0) {
        number = (double)fraction * ldexp(1, 1 - bias - fraction_bits);
    } else {
        const uint64_t biased = exponent == top ? 0x7ff : (uint64_t)exponent + TOW_F64_BIAS - bias;
        const uint64_t bits =
            biased << TOW_F64_FRACTION | fraction << (TOW_F64_FRACTION - fraction_bits);
        memcpy(&number, &bits, sizeof number);
    }
    return half & 0x8000 ? -number : number;
}

/* To the nearest, and to even on a tie. */
static inline uint16_t tow_half_round(double number, int fraction_bits) {
    const int top = 0x7fff >> fraction_bits, infinity = top << fraction_bits;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    const int sign = (int)(bits >> 48) & 0x8000;
    const int64_t exponent = (int64_t)(bits >> TOW_F64_FRACTION & 0x7ff) - TOW_F64_BIAS + top / 2;
    if (isnan(number)) return (uint16_t)(sign | infinity | 1 << (fraction_bits - 1));
    if (exponent < -fraction_bits) return (uint16_t)sign;

    /* A subnormal result drops more bits. The leading 1 of any other adds to the exponent, and so
     * does a carry out of the rounding. */
    const uint64_t one = UINT64_C(1) << TOW_F64_FRACTION, significand = one | (bits & (one - 1));
    const int64_t shift = TOW_F64_FRACTION - fraction_bits + tow_max(1 - exponent, 0);
    const uint64_t nudge = (UINT64_C(1) << (shift - 1)) - 1 + (significand >> shift & 1);
    const int64_t magnitude =
        (tow_max(exponent - 1, 0) << fraction_bits) + (int64_t)((significand + nudge) >> shift);
    return (uint16_t)(sign | tow_min(magnitude, infinity));
}

#endif
