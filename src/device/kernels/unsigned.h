/* Unsigned numbers whose width, of 1, 2, 4 or 8 bytes, is one of a launch's choices. */
#ifndef TOW_DEVICE_KERNELS_UNSIGNED_H
#define TOW_DEVICE_KERNELS_UNSIGNED_H

#include "device/dialect.h"

static inline uint64_t tow_unsigned_load(const void *numbers, int width, int64_t index) {
    switch (width) {
    case 8: return TOW_LOAD((const uint64_t *)numbers + index);
    case 4: return TOW_LOAD((const uint32_t *)numbers + index);
    case 2: return TOW_LOAD((const uint16_t *)numbers + index);
    default: return TOW_LOAD((const uint8_t *)numbers + index);
    }
}

/* Keeps the low bytes. */
static inline void tow_unsigned_store(void *numbers, int width, int64_t index, uint64_t value) {
    switch (width) {
    case 8: TOW_STORE((uint64_t *)numbers + index, value); break;
    case 4: TOW_STORE((uint32_t *)numbers + index, (uint32_t)value); break;
    case 2: TOW_STORE((uint16_t *)numbers + index, (uint16_t)value); break;
    default: TOW_STORE((uint8_t *)numbers + index, (uint8_t)value);
    }
}

#endif
