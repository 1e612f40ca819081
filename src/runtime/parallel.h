/* The thread pool, and the one way to use it: a loop over the pieces of a range.
 *
 * Any number of threads may run loops at once. Each caller works on its own loop, and the workers
 * join in as they come free, so a loop finishes even if no worker can be started. Workers start
 * on first use and are joined before a fork, so parent and child both start new ones. */
#ifndef TOW_RUNTIME_PARALLEL_H
#define TOW_RUNTIME_PARALLEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"
#include "towpath/towpath.h"

enum { TOW_THREADS_MAX = 1024 }; /* The limit of tow_threads_set, which the public header states. */

/* The thread that runs loops. Zero it, then set the first four fields. */
typedef struct tow_caller {
    /* From 1 to TOW_THREADS_MAX. Fixed for the call, so that it can size scratch per thread. */
    int threads;
    /* NULL, or asked on the calling thread between pieces, about every 50 ms across all of the
     * call's loops, and not in its first 50 ms. No lock is held: it may run loops, or fork. */
    bool (*interrupted)(void *context);
    void *context;
    void (*pace)(void); /* NULL, or called before each piece on its own thread. It may wait. */
    int64_t next_poll_ns;
} tow_caller;

typedef struct tow_piece {
    int64_t index; /* begin / step */
    int64_t begin;
    int64_t end;
    int thread; /* Below the caller's `threads`, and not shared with a piece that runs meanwhile. */
} tow_piece;

typedef tow_status tow_piece_fn(void *job, tow_piece piece);

/* Calls `run` on each piece of `step` items in [0, count), and waits for all of them.
 *
 * Pieces start in rising order, and one that has started runs to its end. After a failure or an
 * interruption no more start. An interruption is reported first, then the lowest piece's failure.
 * A single piece, or a single thread, runs on the caller with no lock taken. */
TOW_CHECKED tow_status tow_parallel_for(tow_caller *caller, int64_t count, int64_t step,
                                        tow_piece_fn *run, void *job);

#endif
