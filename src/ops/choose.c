#include "ops/choose.h"

#include <string.h>

#include "kernels/kernels.h"

typedef struct choose_job {
    tow_choosing choice;
    tow_block repeated; /* The one other item. */
} choose_job;

static tow_status choose_piece(void *context, tow_piece piece) {
    const choose_job *const job = context;
    const tow_choosing *const choice = &job->choice;
    const tow_select_kernels *const select = tow_kernels()->select;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row), at = row * choice->width;
        if (choice->out != choice->values)
            memcpy(choice->out + at, choice->values + at, (size_t)(count * choice->width));
        if (select->count_marked(choice->marks + row, count) == (choice->marks_kept ? count : 0))
            continue;
        const void *const others =
            choice->has_one_other ? (const char *)&job->repeated : choice->others + at;
        select->overwrite(choice->out + at, others, choice->width, choice->marks + row,
                          !choice->marks_kept, count);
    }
    return TOW_OK;
}

tow_status tow_choose(tow_call *call, tow_choosing choice) {
    choose_job job = {.choice = choice};
    for (int64_t i = 0; choice.has_one_other && i < TOW_BLOCK; i++)
        memcpy((char *)&job.repeated + i * choice.width, choice.others, (size_t)choice.width);
    return tow_for_rows(call, choice.length, choose_piece, &job);
}
