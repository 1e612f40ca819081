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

/* The wait ends, because pieces start in rising order and each one that starts comes here. A long
 * one sleeps: on a busy machine, a thread that yields would hold up every later piece until the end
 * of another program's time slice. */
static void wait_for_turn(tow_relay *relay, uint32_t turn) {
    for (int turns = 0; turns < TURNS_BEFORE_YIELDING; tow_spin(&turns))
        if (relay->next == turn) return;
    relay->sleepers++;
    for (uint32_t seen = relay->next; seen != turn; seen = relay->next)
        tow_thread_sleep(&relay->next, seen, turn);
    relay->sleepers--;
}

int64_t tow_relay_pass(tow_relay *relay, int64_t piece_index, int64_t amount) {
    const uint32_t turn = (uint32_t)piece_index;
    wait_for_turn(relay, turn);
    const int64_t before = relay->total;
    relay->total = before + amount;
    relay->next = turn + 1;
    if (relay->sleepers) tow_thread_wake(&relay->next, turn + 1);
    return before;
}
