/* Memory that can leave RAM: blocks that a file backs from birth, at addresses that never change.
 *
 * Nothing here is in use until a limit is set. Any thread may call any function. After a fork, each
 * side has its own view of every block, and what it then writes to one stays in RAM. If that cannot
 * be arranged, the child exits. */
#ifndef TOW_MEMORY_SPILL_H
#define TOW_MEMORY_SPILL_H

#include <stdbool.h>
#include <stdint.h>

#include "memory/heap.h"

/* Sets the budget, and opens a file in `folder`. Returns 0, or an error of `os/scratch.h` with
 * nothing changed. Blocks that lie in another folder stay there. */
int tow_spill_start(int64_t limit, const char *folder);

/* Lifts the limit. Blocks stay valid. */
void tow_spill_stop(void);

/* Where every block lies. Both are 0 until the first start, and then never change. */
extern _Atomic uintptr_t tow_spill_base, tow_spill_span;

static inline bool tow_spill_owns(const void *address) {
    const uintptr_t span = tow_spill_span; /* It is set last. */
    return (uintptr_t)address - tow_spill_base < span;
}

/* `alignment` is a power of two, up to TOW_CHUNK. It may wait for other pages to leave. NULL
 * if there is no disk or no address for it. */
void *tow_spill_allocate(int64_t size, int64_t alignment, tow_heap_flags flags);

/* The bytes that a block may use, which are at least those asked for. */
int64_t tow_spill_size(const void *block);

/* Shrinks or grows a block where it is. False if it cannot, or would do better elsewhere: the first
 * `size` bytes that it had are then still there. */
bool tow_spill_resize(void *block, int64_t size);

void tow_spill_free(void *block);

/* Whether these are one or more bytes, all in live chunks. */
bool tow_spill_holds(const void *start, int64_t size);

/* The next four take such bytes, and act on all the pages that they touch. */

/* Sends them to disk now. False if they are still in memory. */
bool tow_spill_evict(const void *start, int64_t size);

/* Whether they are on disk alone. A neighbour may have read a few ahead. */
bool tow_spill_is_out(const void *start, int64_t size);

/* Brings them into memory, and keeps them from the evictor until each pin has been undone. */
void tow_spill_pin(const void *start, int64_t size);
void tow_spill_unpin(const void *start, int64_t size);

/* Waits a moment if pages are coming in faster than they can leave. */
void tow_spill_pace(void);

/* `report` is called once, on a thread that must not be kept waiting. */
void tow_spill_on_thrashing(void (*report)(void));

typedef struct tow_spill_usage {
    int64_t cached_bytes;
    int64_t spilled_bytes; /* Once in memory, and now on disk alone. */
    int64_t file_bytes;    /* Of live chunks. */
} tow_spill_usage;

tow_spill_usage tow_spill_measure(void);

#endif
