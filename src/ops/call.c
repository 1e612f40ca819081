#include "ops/call.h"

#include <string.h>

#include "memory/budget.h"
#include "memory/spill.h"

void tow_call_init(tow_call *call) {
    *call = (tow_call){
        .caller.threads = tow_threads_get(), .step = TOW_DEFAULT_STEP, .room = tow_budget_room()};
    if (call->room != TOW_NO_LIMIT) call->caller.pace = tow_spill_pace;
}

void tow_call_clear(tow_call *call) {
    tow_arena_clear(&call->arena);
}

tow_status tow_call_finish(tow_call *call, tow_status status, tow_error *error) {
    tow_call_clear(call);
    if (status == TOW_NO_MEMORY && !*call->error.message) return TOW_LACK_MEMORY(error);
    if (status != TOW_OK && error) *error = call->error;
    return status;
}

tow_status tow_decline_as(tow_call *call, tow_reason_kind kind, const char *reason) {
    call->reason_kind = kind;
    return TOW_DECLINE(&call->error, "%s", reason);
}

tow_status tow_check_rows(tow_call *call, int64_t rows) {
    return rows <= TOW_MAX_ROWS ? TOW_OK
                                : tow_decline_as(call, TOW_FOR_SIZE, "more than 2**32 - 2 rows");
}

void tow_free_between(tow_call *call, int64_t first_mark, int64_t last_mark) {
    while (last_mark > first_mark) tow_free(call, call->arena.buffers[--last_mark]->data);
}

typedef struct fill_job {
    char *bytes;
    uint8_t value;
} fill_job;

static tow_status fill_piece(void *context, tow_piece piece) {
    const fill_job *const job = context;
    memset(job->bytes + piece.begin, job->value, (size_t)(piece.end - piece.begin));
    return TOW_OK;
}

tow_status tow_fill(tow_call *call, void *bytes, int64_t size, uint8_t value) {
    /* By default a piece is one huge page, so that no two threads fault the same one in. */
    fill_job job = {bytes, value};
    return tow_parallel_for(&call->caller, size, call->step * 32, fill_piece, &job);
}

int64_t tow_prefix_sum(int64_t *counts, int64_t length) {
    int64_t total = 0;
    for (int64_t i = 0; i < length; i++) {
        const int64_t before = total;
        if (!tow_add(total, counts[i], &total)) return -1;
        counts[i] = before;
    }
    return total;
}
