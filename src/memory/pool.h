/* A bounded pool of large blocks on huge pages.
 *
 * A fresh page costs a fault and a clear, which for most array operations is more than the work.
 * So freed blocks wait here for the next request. Idle ranges split and join up, and a request that
 * none of them fits first returns as many idle bytes to the system, so the pool does not raise its
 * own peak. Idle memory is bounded by an eighth of the machine's or the container's, which a team
 * of workers shares, and goes back to the system after two seconds, and before a fork. What the
 * budget does not grant comes from the spill file. Any thread may call any function. */
#ifndef TOW_MEMORY_POOL_H
#define TOW_MEMORY_POOL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TOW_POOL_MIN_BYTES = 1 << 20, /* Below this, malloc does as well. */
    TOW_POOL_ALIGNMENT = 2 << 20, /* A huge page. */
};

/* NULL if the system refuses, even after every idle block has gone back to it. */
void *tow_pool_allocate(int64_t size);

/* The same, filled with zeros. Like calloc, it leaves the pages of a big block untouched. */
void *tow_pool_allocate_zeroed(int64_t size);

/* False for nearly every pointer that is not the pool's, and costs no call. */
static inline bool tow_pool_may_own(const void *block) {
    return block && ((uintptr_t)block & (TOW_POOL_ALIGNMENT - 1)) == 0;
}

/* At least the block's size as last requested, or -1 if it is not the pool's. */
int64_t tow_pool_size(const void *block);

/* Keeps the first `size` bytes where they are, and takes back the rest. */
void tow_pool_shrink(void *block, int64_t size);

/* Does nothing, and returns false, if `block` is not the pool's. */
bool tow_pool_free(void *block);

/* Returns every idle block to the system. */
void tow_pool_trim(void);

typedef struct tow_pool_usage {
    int64_t live_bytes;
    int64_t idle_bytes;
} tow_pool_usage;

tow_pool_usage tow_pool_measure(void);

#endif
