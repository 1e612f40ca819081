/* What every op takes first: its threads, its memory, and the place for its message.
 *
 * An op reads its inputs and never writes them. A result whose size the caller knows is written to
 * the caller's memory, and any other lives in the call's arena. Results are the same at any thread
 * count, piece size and instruction set. */
#ifndef TOW_OPS_CALL_H
#define TOW_OPS_CALL_H

#include <stddef.h>
#include <stdint.h>

#include "base/integer.h"
#include "base/status.h"
#include "column/column.h"
#include "memory/arena.h"
#include "runtime/parallel.h"

/* Ops that group, join or sort hold rows in 32 bits, which halves their memory traffic. */
#define TOW_MAX_ROWS ((int64_t)UINT32_MAX - 1)

enum { TOW_DEFAULT_STEP = 1 << 16, TOW_STEP_UNIT = 8 };

/* What a call declined for. With TOW_NO_MEMORY, a size means that of the result itself. */
typedef enum tow_reason_kind {
    TOW_FOR_DATA,
    TOW_FOR_DTYPE,
    TOW_FOR_ARGUMENT,
    TOW_FOR_SIZE,
    TOW_FOR_FUNCTION,
    TOW_FOR_VERSION,
    TOW_FOR_MEMORY,
    TOW_FOR_SETTING,
} tow_reason_kind;

typedef struct tow_call {
    tow_caller caller;
    tow_arena arena;
    /* The rows in one piece of a loop, a multiple of TOW_STEP_UNIT. Every threshold inside the ops
     * scales with it, so that tests can make small inputs cross every seam. */
    int64_t step;
    /* The most bytes that an op should touch at random, or INT64_MAX. Under a memory limit more
     * would come from disk an item at a time, so an op splits its work into parts that fit. */
    int64_t room;
    int64_t splits;          /* How often an op has done so. Only tests read it. */
    _Atomic int float_flags; /* Those of <fenv.h> that the ops on strided arrays have raised. */
    tow_error error; /* Why the call declined or failed, if the status does not say enough. */
    tow_reason_kind reason_kind;
} tow_call;

void tow_call_init(tow_call *call);

/* Frees the scratch, and every result that was not retained. */
void tow_call_clear(tow_call *call);

/* Ends a public function: clears the call, gives the caller its message, and returns `status`. */
TOW_CHECKED tow_status tow_call_finish(tow_call *call, tow_status status, tow_error *error);

/* Sets the kind of reason and the message, and returns TOW_DECLINED. */
TOW_CHECKED tow_status tow_decline_as(tow_call *call, tow_reason_kind kind, const char *reason);

/* For what an op finds in its data. */
TOW_CHECKED static inline tow_status tow_decline(tow_call *call, const char *reason) {
    return tow_decline_as(call, TOW_FOR_DATA, reason);
}

/* For an op that reads its input twice, and finds that another thread wrote to it in between. */
TOW_CHECKED static inline tow_status tow_decline_changed(tow_call *call) {
    return tow_decline(call, "an input that changed during the call");
}

/* Declines more than TOW_MAX_ROWS. */
TOW_CHECKED tow_status tow_check_rows(tow_call *call, int64_t rows);

/* Points `pointer` at `count` new items in the call's arena, and gives a status. */
/* NOLINTBEGIN(bugprone-assignment-in-*, cert-exp45-c): to assign and test is its purpose. */
#define TOW_ALLOCATE(call, pointer, count)                                                         \
    (((pointer) = tow_arena_allocate(&(call)->arena, (count), sizeof *(pointer))) ? TOW_OK         \
                                                                                  : TOW_NO_MEMORY)
/* NOLINTEND(bugprone-assignment-in-*, cert-exp45-c) */

static inline void tow_free(tow_call *call, const void *allocation) {
    tow_arena_free(&call->arena, allocation);
}

/* Names this moment in the call's allocations. Freeing an earlier one makes the mark invalid. */
static inline int64_t tow_mark(const tow_call *call) {
    return call->arena.count;
}

/* Frees what was allocated between two marks, for an op that runs others many times. */
void tow_free_between(tow_call *call, int64_t first_mark, int64_t last_mark);

static inline void tow_free_since(tow_call *call, int64_t mark) {
    tow_free_between(call, mark, tow_mark(call));
}

enum { TOW_FEWEST_STREAMS = 8, TOW_MOST_STREAMS = 64, TOW_STREAM_BYTES = 4 << 20 };

/* How many sequential streams a pass over more than the room may read and write at once. Each
 * holds some pages in memory around its position. */
static inline int64_t tow_streams(const tow_call *call) {
    return tow_max(TOW_FEWEST_STREAMS, tow_min(call->room / TOW_STREAM_BYTES, TOW_MOST_STREAMS));
}

/* tow_parallel_for, in pieces of the call's step. */
TOW_CHECKED static inline tow_status tow_for_rows(tow_call *call, int64_t count, tow_piece_fn *run,
                                                  void *job) {
    return tow_parallel_for(&call->caller, count, call->step, run, job);
}

/* The rows in the block of `piece` that starts at `row`. */
static inline int64_t tow_block_rows(tow_piece piece, int64_t row) {
    return tow_min(TOW_BLOCK, piece.end - row);
}

/* memset, on all threads. */
TOW_CHECKED tow_status tow_fill(tow_call *call, void *bytes, int64_t size, uint8_t value);

/* Replaces each count by the sum of those before it, and returns the total, or -1 on overflow. */
int64_t tow_prefix_sum(int64_t *counts, int64_t length);

#endif
