/* Threads share out the bytes of the result, however the runs divide them. A result too large for
 * the cache is streamed out, which spares reading the lines that it overwrites. */
#include "ops/concatenate.h"

#include <string.h>

#include "kernels/kernels.h"

enum { BYTES_IN_A_ROW = 8, STREAMING_STEPS = 16 };

typedef struct concatenate_job {
    const char *const *runs;
    const int64_t *starts;
    int64_t count;
    bool streams;
    char *out;
} concatenate_job;

/* The last run that starts at or before `place`. */
static int64_t run_at(const concatenate_job *job, int64_t place) {
    int64_t low = 0, high = job->count;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(job->starts[middle] <= place ? &low : &high) = middle;
    }
    return low;
}

static tow_status copy_piece(void *context, tow_piece piece) {
    const concatenate_job *const job = context;
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    for (int64_t at = piece.begin, run = run_at(job, at); at < piece.end; run++) {
        const int64_t size = tow_min(job->starts[run + 1], piece.end) - at;
        const char *const from = job->runs[run] + (at - job->starts[run]);
        if (job->streams) {
            gather->stream(job->out + at, from, size);
        } else {
            memcpy(job->out + at, from, (size_t)size);
        }
        at += size;
    }
    if (job->streams) gather->finish_streaming();
    return TOW_OK;
}

tow_status tow_concatenate(tow_call *call, const char *const *runs, const int64_t *starts,
                           int64_t count, char *out) {
    const int64_t size = starts[count], step = call->step * BYTES_IN_A_ROW;
    concatenate_job job = {runs, starts, count, size >= STREAMING_STEPS * step, out};
    return tow_parallel_for(&call->caller, size, step, copy_piece, &job);
}
