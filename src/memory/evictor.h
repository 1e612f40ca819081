/* Keeps the heap's pages in memory within the budget, by sending the coldest to disk.
 *
 * The system does not say which pages a process uses, so they get a second chance. The oldest
 * chunks are cooled: unmapped and written, but left in memory, where a touch maps them again at
 * little cost. When room is needed, the pages that are still unmapped are dropped. A chunk that
 * keeps any is young again. Pages come back by plain faults, so a thread counts them as it goes. */
#ifndef TOW_MEMORY_EVICTOR_H
#define TOW_MEMORY_EVICTOR_H

#include <stdatomic.h>

#include "memory/heap.h"

/* The heap's lock guards it. Set `heap`, and call tow_evictor_reset. */
typedef struct tow_evictor {
    tow_heap *heap;
    /* Whoever uses a file outside the heap's lock holds `files`. It comes before that lock, and
     * `turnstile` before it, so that the busy thread cannot starve others. */
    pthread_mutex_t turnstile, files;
    pthread_cond_t alarm, progress;
    bool is_running;
    bool is_stuck;           /* It is over the budget, and has found nothing to evict. */
    int64_t room;            /* Bytes, as are the next two. */
    int64_t cached, cooling; /* The second is part of the first. */
    int64_t wanted;          /* For a block that is about to be filled. */

    /* From this time on, whoever can wait should. The thread keeps putting it off, unless it is
     * behind or is itself held up. */
    _Atomic int64_t overdue_at;

    /* Thrashing: the same chunks come back many times, with no large block taken in between. */
    int64_t epoch, returned_chunks, returned_bytes;
    void (*_Atomic on_thrashing)(void); /* Called once, on the evictor's thread, with no lock. */
} tow_evictor;

/* Also in a forked child, which has no such thread. */
void tow_evictor_reset(tow_evictor *self);

/* Takes and releases `files`, and the heap's lock with it. */
void tow_evictor_lock(tow_evictor *self);
void tow_evictor_unlock(tow_evictor *self);

/* These two need no lock. */

/* Call it after taking chunks, `fresh` bytes of which are not in memory. It starts the thread if
 * need be, and waits for room for a part of them. */
void tow_evictor_expect(tow_evictor *self, int64_t fresh);

/* Waits a moment if pages are coming in faster than they can leave. */
void tow_evictor_pace(tow_evictor *self);

/* The rest need tow_evictor_lock, and may drop the heap's lock meanwhile. */

/* Counts the cached bytes of some chunks afresh. */
void tow_evictor_count(tow_evictor *self, int64_t first, int64_t end);

/* Sends whole live pages to disk now, but for any that another thread is touching. */
void tow_evictor_evict(tow_evictor *self, char *start, int64_t size);

#endif
