/* Each byte remembers a thread that used it in each way, and when. Time passes only at barriers, so
 * a race is found whatever order the threads happen to run in. */
#include <inttypes.h>

#include "device/emulator/parts.h"

enum { MOST_ARRAYS = 64, ARRAY_ALIGNMENT = 16, WAYS = TOW_UPDATE + 1 };

typedef struct array {
    const void *key;
    int64_t start;
    int64_t size;
} array;

/* A time and a thread. */
typedef int64_t use;

static struct {
    _Alignas(ARRAY_ALIGNMENT) char bytes[TOW_SHARED_BYTES];
    use uses[TOW_SHARED_BYTES][WAYS];
    array arrays[MOST_ARRAYS];
    int count;
    int64_t filled;
    int64_t now;
    int64_t started;
    int64_t last_barrier;
    int64_t last_warp_barrier[TOW_MOST_THREADS / TOW_WARP];
} shared;

void tow_shared_start_block(void) {
    shared.count = 0;
    shared.filled = 0;
    shared.started = shared.last_barrier = ++shared.now;
}

void tow_shared_pass_barrier(void) {
    shared.last_barrier = ++shared.now;
}

void tow_shared_pass_warp_barrier(int warp) {
    shared.last_warp_barrier[warp] = ++shared.now;
}

void *tow_shared_declare(const void *key, int64_t size, tow_error *fault) {
    for (int slot = 0; slot < shared.count; slot++)
        if (shared.arrays[slot].key == key) return tow_address_make(TOW_SHARED_MARK, slot);
    if (shared.count == MOST_ARRAYS || size > TOW_SHARED_BYTES - shared.filled) {
        tow_error_set(fault, "too much shared memory");
        return NULL;
    }
    shared.arrays[shared.count] = (array){key, shared.filled, size};
    shared.filled += (size + ARRAY_ALIGNMENT - 1) & -ARRAY_ALIGNMENT;
    return tow_address_make(TOW_SHARED_MARK, shared.count++);
}

/* Whether another thread made that use, with no barrier between it and now. */
static bool is_concurrent(use earlier) {
    const int64_t time = earlier / TOW_MOST_THREADS, thread = earlier % TOW_MOST_THREADS;
    const int warp = tow_thread_index() / TOW_WARP;
    if (time < shared.last_barrier || thread == tow_thread_index()) return false;
    return thread / TOW_WARP != warp || time >= shared.last_warp_barrier[warp];
}

static bool note_use(use uses[WAYS], tow_access access, tow_error *fault) {
    if (access != TOW_WRITE && uses[TOW_WRITE] / TOW_MOST_THREADS < shared.started) {
        tow_error_set(fault, "a read of shared memory not yet written: is a barrier missing?");
        return false;
    }
    for (tow_access way = TOW_READ; way <= TOW_UPDATE; way++) {
        if ((way == access && way != TOW_WRITE) || !is_concurrent(uses[way])) continue;
        tow_error_set(fault, "a barrier is missing: thread %d uses the same shared memory",
                      (int)(uses[way] % TOW_MOST_THREADS));
        return false;
    }
    /* Another thread's use is kept, since this thread's next write would race with it. */
    if (!is_concurrent(uses[access]))
        uses[access] = shared.now * TOW_MOST_THREADS + tow_thread_index();
    return true;
}

void *tow_shared_reach(const void *address, int64_t size, tow_access access, tow_error *fault) {
    const int64_t slot = tow_address_slot(address), offset = tow_address_offset(address);
    if (slot >= shared.count || offset < 0 || size > shared.arrays[slot].size - offset) {
        tow_error_set(fault, "an out-of-bounds use of shared memory, at byte %" PRId64, offset);
        return NULL;
    }
    const int64_t start = shared.arrays[slot].start + offset;
    for (int64_t at = start; at < start + size; at++)
        if (!note_use(shared.uses[at], access, fault)) return NULL;
    return shared.bytes + start;
}
