/* Runs an element-wise loop, such as one of NumPy's own, on all threads. */
#ifndef TOW_OPS_LOOP_H
#define TOW_OPS_LOOP_H

#include "kernels/foreign_loop.h"
#include "ops/call.h"

enum { TOW_LOOP_INPUTS = 2 }; /* At most. */

typedef struct tow_loop {
    tow_foreign_loop *run; /* Whatever floating-point flags it raises are lost. */
    void *data;
    int64_t input_count;
    tow_form form; /* Of the inputs. */
    int64_t out_width;
} tow_loop;

/* Each input has `length` numbers, or one that stands for them all. */
TOW_CHECKED tow_status tow_run_loop(tow_call *call, tow_loop loop, const tow_column *inputs,
                                    int64_t length, char *out);

#endif
