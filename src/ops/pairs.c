#include "ops/pairs.h"

#include <inttypes.h>

tow_status tow_pairs_allocate(tow_call *call, int64_t *starts, int64_t pieces, bool with_left,
                              tow_pairs *pairs) {
    *pairs = (tow_pairs){.count = tow_prefix_sum(starts, pieces)};
    if (TOW_ALLOCATE(call, pairs->right, pairs->count) == TOW_OK &&
        (!with_left || TOW_ALLOCATE(call, pairs->left, pairs->count) == TOW_OK))
        return TOW_OK;
    call->reason_kind = TOW_FOR_SIZE;
    tow_error_set(&call->error, "no memory for a join of %s%" PRId64 " rows",
                  pairs->count < 0 ? "more than " : "",
                  pairs->count < 0 ? INT64_MAX : pairs->count);
    return TOW_NO_MEMORY;
}

typedef struct part {
    int64_t piece;
    int64_t begin; /* In the result. */
    int64_t end;
} part;

typedef struct write_job {
    tow_pair_source source;
    const tow_pairs *pairs;
    part *parts;
} write_job;

static tow_status write_part(void *context, tow_piece task) {
    const write_job *const job = context;
    const tow_pair_source *const source = &job->source;
    const part own = job->parts[task.index];
    const int64_t begin = own.piece * source->step;
    source->offer(
        source->job,
        (tow_piece){own.piece, begin, tow_min(begin + source->step, source->count), task.thread},
        (tow_pair_writer){job->pairs->left + own.begin, job->pairs->right + own.begin,
                          own.begin - source->starts[own.piece], own.end - own.begin});
    return TOW_OK;
}

tow_status tow_pairs_write(tow_call *call, tow_pair_source source, const tow_pairs *pairs) {
    /* Large beside a piece, since each part must pass over the piece's earlier pairs. */
    const int64_t part_size = 8 * call->step, pieces = tow_divide_up(source.count, source.step);
    write_job job = {source, pairs, NULL};
    TOW_TRY(TOW_ALLOCATE(call, job.parts, pieces + pairs->count / part_size));
    int64_t count = 0;
    for (int64_t piece = 0; piece < pieces; piece++) {
        const int64_t end = piece + 1 < pieces ? source.starts[piece + 1] : pairs->count;
        for (int64_t begin = source.starts[piece]; begin < end; begin += part_size)
            job.parts[count++] = (part){piece, begin, tow_min(begin + part_size, end)};
    }
    return tow_parallel_for(&call->caller, count, 1, write_part, &job);
}
