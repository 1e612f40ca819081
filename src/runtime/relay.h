/* Short waits between the pieces of one loop. */
#ifndef TOW_RUNTIME_RELAY_H
#define TOW_RUNTIME_RELAY_H

#include <stdatomic.h>
#include <stdint.h>

/* One turn of a spin-wait. `turns` starts at 0; after some turns this yields the processor, in case
 * the awaited thread has none. */
void tow_spin(int *turns);

/* A running total that passes from piece to piece, so that a single loop can both measure its
 * output and write it in order. Starts zeroed. */
typedef struct tow_relay {
    _Atomic uint32_t next; /* Wraps around, which few enough pieces at once make harmless. */
    _Atomic int sleepers;
    int64_t total;
} tow_relay;

/* Waits for every earlier piece, adds `amount`, and returns the total before it. Every piece that
 * starts calls this exactly once, even one that then fails. */
int64_t tow_relay_pass(tow_relay *relay, int64_t piece_index, int64_t amount);

#endif
