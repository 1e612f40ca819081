/* Splits the work of a ufunc's inner loop among the threads, with the bits of one call.
 *
 * Pieces run in the caller's floating-point environment, and the flags that they raise end up on
 * the calling thread, as they would after that one call. */
#ifndef TOW_OPS_SPLIT_LOOP_H
#define TOW_OPS_SPLIT_LOOP_H

#include "kernels/foreign_loop.h"
#include "kernels/summary.h"
#include "ops/call.h"

enum {
    TOW_MOST_OPERANDS = 4,
    /* A vector loop may treat its last few items in another way, which shows in which zero or NaN
     * it gives. So every piece but the last is a multiple of this, and none is shorter. */
    TOW_LOOP_UNIT = 128,
};

/* How the totals of a reduction's pieces make up the total of all. */
typedef enum tow_merging {
    TOW_MERGE_NEVER,
    TOW_MERGE_FREELY,   /* Integers, in any grouping. */
    TOW_MERGE_PAIRWISE, /* A sum of floats or doubles. */
    TOW_MERGE_EXTREMES, /* Of floats or doubles, where NaN wins. */
    TOW_MERGE_SEARCH,   /* Of bools: the first item that changes the total settles it. */
} tow_merging;

typedef struct tow_inner_loop {
    tow_foreign_loop *run;
    void *data;
    int input_count;
    int operand_count;
    int64_t widths[TOW_MOST_OPERANDS];
    tow_merging merging;
    int64_t grain; /* The fewest items that are worth a thread. */
} tow_inner_loop;

/* Whole units, of which the last also holds the items that are left over. */
static inline int64_t tow_units_of(int64_t count) {
    return tow_max(count / TOW_LOOP_UNIT, 1);
}

static inline tow_piece tow_items_of_units(tow_piece piece, int64_t count) {
    piece.begin *= TOW_LOOP_UNIT;
    piece.end = piece.end == tow_units_of(count) ? count : piece.end * TOW_LOOP_UNIT;
    return piece;
}

/* The items in a piece, a multiple of TOW_LOOP_UNIT. */
int64_t tow_loop_step(const tow_call *call, const tow_inner_loop *loop, int64_t count);

/* tow_parallel_for, with the floating-point environment and flags shared as above. */
TOW_CHECKED tow_status tow_for_floats(tow_call *call, int64_t count, int64_t step,
                                      tow_piece_fn *run, void *job);

/* As `loop->run`, which may be an element-wise call or a reduction into one item. Declines, with
 * nothing written, if an item's result may depend on an earlier one's in any other way. */
TOW_CHECKED tow_status tow_split_loop(tow_call *call, const tow_inner_loop *loop,
                                      char *const *operands, const intptr_t *strides,
                                      int64_t count);

/* Folds items into `total`, by a loop whose three operands have one type. Declines, with nothing
 * written, if the order of the items decides which zero or which NaN results. */
TOW_CHECKED tow_status tow_split_reduction(tow_call *call, const tow_inner_loop *loop, char *total,
                                           const char *first, int64_t stride, int64_t count);

/* Folds each line into its item of `totals`, by the calls that NumPy makes: one for each line if
 * `along`, or else one for each place, across all lines. The lines' dtype is not read. */
TOW_CHECKED tow_status tow_reduce_lines(tow_call *call, const tow_inner_loop *loop, tow_lines lines,
                                        bool along, char *totals);

#endif
