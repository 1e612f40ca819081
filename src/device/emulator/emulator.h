/* A GPU for tests, which fails where a real one might only sometimes give a wrong answer.
 *
 * - Its addresses are ones that no process can map, so the host faults on them at any time. A
 * kernel reaches the real bytes through a check of each access.
 * - Nothing runs until something waits for it, and then only what that wait needs.
 * - Fresh memory holds a pattern, not zeros.
 *
 * A fault ends its launch, and the next wait reports it. Unlike CUDA, the emulator then goes on. */
#ifndef TOW_DEVICE_EMULATOR_EMULATOR_H
#define TOW_DEVICE_EMULATOR_EMULATOR_H

#include <stdint.h>

enum {
    TOW_EMULATED_CARDS = 2,
    TOW_EMULATED_STREAMS = 16, /* Those from 1 to below this exist, and none waits for another. */
};

/* Sets the bytes that each card has, and returns the previous number. */
int64_t tow_emulator_set_capacity(int64_t bytes);

/* Lets `count` more of the driver's fallible calls succeed, and fails the one after. A negative
 * count fails none. Returns what was left of the previous count, negative if it had run out. */
int64_t tow_emulator_fail_after(int64_t count);

#endif
