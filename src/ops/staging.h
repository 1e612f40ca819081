/* How the ops on strided arrays bring items to a kernel, and collect its floating-point flags. */
#ifndef TOW_OPS_STAGING_H
#define TOW_OPS_STAGING_H

#include <fenv.h>

#include "array/operation.h"
#include "array/walk.h"
#include "kernels/kernels.h"
#include "ops/call.h"

/* A few of these fit the first-level cache. */
typedef struct tow_stage {
    _Alignas(64) char bytes[TOW_BLOCK * 8];
} tow_stage;

static inline int64_t tow_stage_items(tow_dtype dtype) {
    return (int64_t)sizeof(tow_stage) / tow_max(tow_dtype_width(dtype), 1);
}

/* Whether a kernel for `dtype` can use it where it is. */
static inline bool tow_run_is_plain(tow_run run, tow_dtype dtype) {
    return run.dtype == dtype && run.stride == tow_dtype_width(dtype) &&
           ((uintptr_t)run.first & (uintptr_t)(tow_dtype_alignment(dtype) - 1)) == 0;
}

/* The items side by side as `dtype`: where they are, or else on the stage, which they must fit. */
static inline const void *tow_stage_load(tow_stage *stage, tow_run run, tow_dtype dtype,
                                         int64_t count) {
    if (tow_run_is_plain(run, dtype)) return run.first;
    tow_run_copy(tow_run_of(stage, dtype), run, count);
    return stage;
}

static inline const tow_loops *tow_loops_of(const tow_operation *operation) {
    return &tow_kernels()->elementwise->loops[operation->loop_operand][operation->function];
}

enum { TOW_FLOAT_FLAGS = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW };

/* Each thread has flags of its own, so a piece calls these two around its work. To test them costs
 * far less than to clear them. */
static inline void tow_flags_begin(void) {
    if (fetestexcept(TOW_FLOAT_FLAGS)) feclearexcept(TOW_FLOAT_FLAGS);
}

static inline void tow_flags_end(tow_call *call) {
    const int raised = fetestexcept(TOW_FLOAT_FLAGS);
    if (raised) call->float_flags |= raised;
}

#endif
