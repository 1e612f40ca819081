/* A long run is halved as the pairwise sum halves it, whatever the reduction. Threads fold the
 * parts with the loop itself, which then merges their totals in the same tree. */
#include "ops/split_loop.h"

#include <math.h>
#include <string.h>

#include "kernels/pairwise.h"

typedef union item {
    char bytes[8];
    float f32;
    double f64;
} item;

typedef struct reduction_job {
    const tow_inner_loop *loop;
    const char *first;
    int64_t stride;
    int64_t count;
    int halvings;
    item *totals;
} reduction_job;

static void fold(const tow_inner_loop *loop, char *total, const char *first, intptr_t stride,
                 intptr_t count) {
    if (count == 0) return;
    loop->run((char *[]){total, (char *)first, total}, &count, (intptr_t[]){0, stride, 0},
              loop->data);
}

static double float_of(const tow_inner_loop *loop, item number) {
    return loop->widths[0] == 4 ? number.f32 : number.f64;
}

static bool has_other_zero(const tow_inner_loop *loop, item zero, const char *first, int64_t stride,
                           int64_t count) {
    const bool is_negative = signbit(float_of(loop, zero));
    bool found = false;
    if (loop->widths[0] == 4) {
        const uint32_t other = is_negative ? 0 : UINT32_C(1) << 31;
        for (int64_t i = 0; i < count; i++)
            found |= *(const uint32_t *)(first + i * stride) == other;
    } else {
        const uint64_t other = is_negative ? 0 : UINT64_C(1) << 63;
        for (int64_t i = 0; i < count; i++)
            found |= *(const uint64_t *)(first + i * stride) == other;
    }
    return found;
}

static tow_status fold_part(void *context, tow_piece part) {
    const reduction_job *const job = context;
    const tow_inner_loop *const loop = job->loop;
    const tow_pairwise_run run = tow_pairwise_part(job->count, job->halvings, part.index);
    const char *const first = job->first + run.begin * job->stride;
    item total = {0};
    if (loop->merging == TOW_MERGE_PAIRWISE) {
        total = loop->widths[0] == 4 ? (item){.f32 = -0.0F} : (item){.f64 = -0.0};
        fold(loop, total.bytes, first, job->stride, run.count);
    } else {
        memcpy(total.bytes, first, (size_t)loop->widths[0]);
        fold(loop, total.bytes, first + job->stride, job->stride, run.count - 1);
    }
    job->totals[part.index] = total;
    if (loop->merging == TOW_MERGE_FREELY) return TOW_OK;
    /* Even a sum keeps another of two NaNs at each depth to which the compiler inlined it. */
    const double number = float_of(loop, total);
    const bool is_open =
        isnan(number) || (loop->merging == TOW_MERGE_EXTREMES && number == 0 &&
                          has_other_zero(loop, total, first, job->stride, run.count));
    return is_open ? TOW_DECLINED : TOW_OK;
}

/* False if the result would be either of two zeros, or of two NaNs. */
static bool merge(const tow_inner_loop *loop, item *total, item other) {
    if (loop->merging != TOW_MERGE_FREELY &&
        memcmp(total->bytes, other.bytes, (size_t)loop->widths[0]) != 0) {
        const double a = float_of(loop, *total), b = float_of(loop, other);
        if (loop->merging == TOW_MERGE_EXTREMES ? isnan(a) || a == b : isnan(a) && isnan(b))
            return false;
    }
    fold(loop, total->bytes, other.bytes, loop->widths[0], 1);
    return true;
}

static tow_status fold_in_parts(tow_call *call, reduction_job *job, item *total) {
    const int64_t parts = INT64_C(1) << job->halvings;
    TOW_TRY(tow_for_floats(call, parts, 1, fold_part, job));
    for (int64_t apart = 1; apart < parts; apart *= 2)
        for (int64_t i = 0; i < parts; i += 2 * apart)
            if (!merge(job->loop, &job->totals[i], job->totals[i + apart])) return TOW_DECLINED;
    return merge(job->loop, total, job->totals[0]) ? TOW_OK : TOW_DECLINED;
}

/* Stops the other pieces, by declining, once the total has changed. */
static tow_status search_piece(void *context, tow_piece piece) {
    const reduction_job *const job = context;
    item total = *job->totals;
    fold(job->loop, total.bytes, job->first + piece.begin * job->stride, job->stride,
         piece.end - piece.begin);
    return total.bytes[0] == job->totals->bytes[0] ? TOW_OK : TOW_DECLINED;
}

static tow_status search(tow_call *call, reduction_job *job, item *total) {
    if ((uint8_t)total->bytes[0] > 1) return TOW_DECLINED;
    job->totals = total;
    /* Most searches that end early do so before a worker could wake. */
    const int64_t step = tow_loop_step(call, job->loop, job->count);
    tow_status status = search_piece(job, (tow_piece){.end = tow_min(step, job->count)});
    if (status == TOW_OK && step < job->count) {
        job->first += step * job->stride;
        status = tow_parallel_for(&call->caller, job->count - step, step, search_piece, job);
    }
    if (status != TOW_DECLINED) return status;
    total->bytes[0] ^= 1;
    return TOW_OK;
}

tow_status tow_split_reduction(tow_call *call, const tow_inner_loop *loop, char *total,
                               const char *first, int64_t stride, int64_t count) {
    enum { MOST_HALVINGS = 9 };
    if (loop->merging == TOW_MERGE_NEVER) return TOW_DECLINED;
    if (count == 0) return TOW_OK;
    item totals[1 << MOST_HALVINGS], result = {0};
    reduction_job job = {loop, first, stride, count, .totals = totals};
    const int64_t longest = 2 * tow_loop_step(call, loop, count); /* So no leaf is halved. */
    while (job.halvings < MOST_HALVINGS && count >> job.halvings >= longest) job.halvings++;

    memcpy(result.bytes, total, (size_t)loop->widths[0]);
    TOW_TRY((loop->merging == TOW_MERGE_SEARCH ? search : fold_in_parts)(call, &job, &result));
    memcpy(total, result.bytes, (size_t)loop->widths[0]);
    return TOW_OK;
}

typedef struct lines_job {
    const tow_inner_loop *loop;
    tow_lines lines;
    char *totals;
} lines_job;

static tow_status along_piece(void *context, tow_piece piece) {
    const lines_job job = *(const lines_job *)context;
    for (int64_t line = piece.begin; line < piece.end; line++)
        fold(job.loop, job.totals + line * job.loop->widths[0],
             job.lines.first + line * job.lines.apart, job.lines.stride, job.lines.length);
    return TOW_OK;
}

static tow_status across_piece(void *context, tow_piece units) {
    enum { FETCH_BYTES = 8192, CACHE_LINE = 64, OWN_BYTES = 32768 };
    const lines_job job = *(const lines_job *)context;
    const tow_piece lines = tow_items_of_units(units, job.lines.count);
    const intptr_t count = lines.end - lines.begin, width = job.loop->widths[0];
    const intptr_t strides[] = {width, job.lines.apart, width};
    /* Each row rewrites every total, so neighbouring threads must not share a page of them: the
     * processor would fetch the other's lines ahead, and take them from it. */
    _Alignas(CACHE_LINE) char own[OWN_BYTES];
    char *const home = job.totals + lines.begin * width;
    char *const totals = count * width <= OWN_BYTES ? memcpy(own, home, count * width) : home;
    char *const first = (char *)job.lines.first + lines.begin * job.lines.apart;
    /* The processor does not foresee the jump from one row's stripe to the next. */
    const int64_t fetched = job.lines.apart == width && count < job.lines.count
                                ? tow_min(count * width, FETCH_BYTES)
                                : 0;
    const int64_t ahead = tow_divide_up(FETCH_BYTES, count * width);
    for (int64_t place = 0; place < job.lines.length; place++) {
        char *const stripe = first + place * job.lines.stride;
        if (place + ahead < job.lines.length)
            for (int64_t at = 0; at < fetched; at += CACHE_LINE)
                __builtin_prefetch(stripe + ahead * job.lines.stride + at);
        job.loop->run((char *[]){totals, stripe, totals}, &count, strides, job.loop->data);
    }
    if (totals != home) memcpy(home, totals, count * width);
    return TOW_OK;
}

tow_status tow_reduce_lines(tow_call *call, const tow_inner_loop *loop, tow_lines lines, bool along,
                            char *totals) {
    if (lines.count == 0 || lines.length == 0) return TOW_OK;
    lines_job job = {loop, lines, totals};
    if (!along) {
        /* As few pieces as there are threads, since each reads a stripe of every row. */
        const int64_t units = tow_units_of(lines.count);
        const int64_t step = tow_min(tow_divide_up(units, call->caller.threads),
                                     tow_divide_up(call->step, TOW_LOOP_UNIT));
        return tow_for_floats(call, units, step, across_piece, &job);
    }
    if (lines.count == 1) {
        const tow_status status =
            tow_split_reduction(call, loop, totals, lines.first, lines.stride, lines.length);
        if (status != TOW_DECLINED) return status;
    }
    const int64_t step = tow_loop_step(call, loop, lines.count * lines.length) / lines.length;
    return tow_for_floats(call, lines.count, tow_max(step, 1), along_piece, &job);
}
