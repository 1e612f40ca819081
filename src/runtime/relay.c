#include "runtime/relay.h"

#include "os/thread.h"

enum { TURNS_BEFORE_YIELDING = 128 }; /* A few microseconds. */

void tow_spin(int *turns) {
    if (*turns >= TURNS_BEFORE_YIELDING) {
        tow_thread_yield();
        return;
    }
    ++*turns;
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* The wait ends, because pieces start in rising order and each one that starts comes here. */
int64_t tow_relay_pass(tow_relay *relay, int64_t piece_index, int64_t amount) {
    int turns = 0;
    while (atomic_load_explicit(&relay->next, memory_order_acquire) != piece_index)
        tow_spin(&turns);
    const int64_t before = relay->total;
    relay->total = before + amount;
    atomic_store_explicit(&relay->next, piece_index + 1, memory_order_release);
    return before;
}
