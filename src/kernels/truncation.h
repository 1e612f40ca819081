/* How a float becomes an integer, on the CPU and on a device. */
#ifndef TOW_KERNELS_TRUNCATION_H
#define TOW_KERNELS_TRUNCATION_H

#include <stdint.h>

/* C leaves the conversion of a float that is out of range undefined. */
static inline uint64_t tow_truncate(double number) {
    if (number >= -0x1p63 && number < 0x1p63) return (uint64_t)(int64_t)number;
    return number > 0 && number < 0x1p64 ? (uint64_t)number : (uint64_t)INT64_MIN;
}

#endif
