/* A long line is halved as the pairwise sum halves it, a few times over. Threads share out those
 * parts, whose tallies are then merged in the same tree. Sums in turn split only by line. */
#include "ops/summarize.h"

#include "kernels/kernels.h"
#include "kernels/pairwise.h"

typedef struct summary_job {
    tow_lines lines;
    tow_summarizing how;
    const tow_line_kernels *kernels;
    int halvings;
    tow_tally *out;
} summary_job;

static tow_status along_piece(void *context, tow_piece piece) {
    const summary_job *const job = context;
    for (int64_t part = piece.begin; part < piece.end; part++) {
        const int64_t line = part >> job->halvings;
        const tow_pairwise_run run = tow_pairwise_part(job->lines.length, job->halvings, part);
        const char *const first =
            job->lines.first + line * job->lines.apart + run.begin * job->lines.stride;
        job->out[part] = job->kernels->along(job->how.kind, first, job->lines.stride, run.count,
                                             job->how.centres ? job->how.centres[line] : 0);
    }
    return TOW_OK;
}

static tow_status across_piece(void *context, tow_piece piece) {
    const summary_job *const job = context;
    for (int64_t line = piece.begin; line < piece.end; line += TOW_BLOCK) {
        tow_lines block = job->lines;
        block.first += line * block.apart;
        block.count = tow_block_rows(piece, line);
        job->kernels->across(job->how.kind, &block,
                             job->how.centres ? job->how.centres + line : NULL, job->out + line);
    }
    return TOW_OK;
}

tow_status tow_summarize(tow_call *call, tow_lines lines, tow_summarizing how, tow_tally *out) {
    const tow_summary_kernels *const kernels = tow_kernels()->summary;
    summary_job job = {lines, how, lines.dtype == TOW_F32 ? kernels->f32 : kernels->f64, 0, out};
    const int64_t step = call->step / tow_max(lines.length, 1);
    if (!how.pairwise)
        return tow_parallel_for(&call->caller, lines.count, tow_max(step, TOW_BLOCK), across_piece,
                                &job);

    /* Halves are not quite equal, and a leaf must not be halved. */
    const int64_t longest = tow_max(call->step, INT64_C(2) * TOW_PAIRWISE_LEAF);
    while (lines.length >> job.halvings > longest) job.halvings++;
    int64_t parts = lines.count << job.halvings;
    if (job.halvings) TOW_TRY(TOW_ALLOCATE(call, job.out, parts));
    TOW_TRY(tow_parallel_for(&call->caller, parts, tow_max(step, 1), along_piece, &job));
    while (parts > lines.count) {
        parts /= 2;
        tow_tally *const merged = parts == lines.count ? out : job.out;
        for (int64_t i = 0; i < parts; i++)
            merged[i] = job.kernels->merge(how.kind, job.out[2 * i], job.out[2 * i + 1]);
    }
    return TOW_OK;
}
