#include "ops/loop.h"

typedef struct loop_job {
    tow_loop loop;
    const tow_column *inputs;
    char *out;
} loop_job;

static tow_status loop_piece(void *context, tow_piece piece) {
    const loop_job *const job = context;
    const tow_loop *const loop = &job->loop;
    const int64_t width = loop->form == TOW_AS_F32 || loop->form == TOW_AS_I32 ? 4 : 8;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const intptr_t count = tow_block_rows(piece, row);
        tow_block scratch[TOW_LOOP_INPUTS];
        char *operands[TOW_LOOP_INPUTS + 1];
        intptr_t strides[TOW_LOOP_INPUTS + 1];
        for (int64_t i = 0; i < loop->input_count; i++) {
            const bool is_one = tow_column_length(job->inputs[i]) == 1;
            operands[i] = (char *)tow_column_read(job->inputs[i], is_one ? 0 : row,
                                                  is_one ? 1 : count, loop->form, &scratch[i]);
            strides[i] = is_one ? 0 : width;
        }
        operands[loop->input_count] = job->out + row * loop->out_width;
        strides[loop->input_count] = loop->out_width;
        loop->run(operands, &count, strides, loop->data);
    }
    return TOW_OK;
}

tow_status tow_run_loop(tow_call *call, tow_loop loop, const tow_column *inputs, int64_t length,
                        char *out) {
    loop_job job = {loop, inputs, .out = out};
    return tow_for_rows(call, length, loop_piece, &job);
}
