#include "ops/times.h"

#include <math.h>

/* Divides by a multiplication, which is several times quicker than the instruction. */
typedef struct divisor {
    uint64_t value;
    uint64_t inverse;
} divisor;

typedef struct times_job {
    const int64_t *ticks;
    uint64_t origin;
    divisor width;
    divisor cycle;
    uint64_t lead;
    tow_quotient form;
    tow_time_table table;
    void *out;
} times_job;

static divisor divisor_of(int64_t value) {
    return (divisor){(uint64_t)value, UINT64_MAX / (uint64_t)value};
}

static inline uint64_t divide(uint64_t dividend, divisor by) {
    __extension__ typedef unsigned __int128 wide;
    const uint64_t estimate = (uint64_t)(((wide)dividend * by.inverse) >> 64); /* Or one more. */
    return estimate + (dividend - estimate * by.value >= by.value);
}

static times_job job_of(tow_times times, tow_time_bins bins, void *out) {
    return (times_job){.ticks = times.ticks,
                       .origin = (uint64_t)bins.origin,
                       .width = divisor_of(bins.width),
                       .out = out};
}

static inline uint64_t bin_of(const times_job *job, int64_t time) {
    return divide((uint64_t)time - job->origin, job->width);
}

/* A time before the origin wraps to a bin past the table's end. */
static inline uint64_t item_of(const times_job *job, int64_t time) {
    const uint64_t bin = bin_of(job, time), count = (uint64_t)job->table.count;
    return bin < count && time != TOW_NO_TIME ? bin : count;
}

static void widen(tow_time_span *span, tow_time_span by) {
    span->lowest = tow_min(span->lowest, by.lowest);
    span->highest = tow_max(span->highest, by.highest);
    span->has_missing |= by.has_missing;
}

static tow_status span_piece(void *context, tow_piece piece) {
    const times_job *const job = context;
    tow_time_span span = {INT64_MAX, TOW_NO_TIME, false};
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job->ticks[row];
        if (time >= span.lowest && time <= span.highest) continue;
        const bool is_missing = time == TOW_NO_TIME;
        widen(&span, (tow_time_span){is_missing ? INT64_MAX : time, time, is_missing});
    }
    ((tow_time_span *)job->out)[piece.index] = span;
    return TOW_OK;
}

tow_status tow_times_span(tow_call *call, tow_times times, tow_time_span *span) {
    const int64_t pieces = tow_divide_up(times.length, call->step);
    tow_time_span *spans;
    TOW_TRY(TOW_ALLOCATE(call, spans, pieces));
    times_job job = {.ticks = times.ticks, .out = spans};
    TOW_TRY(tow_for_rows(call, times.length, span_piece, &job));
    *span = (tow_time_span){INT64_MAX, TOW_NO_TIME, false};
    for (int64_t i = 0; i < pieces; i++) widen(span, spans[i]);
    return TOW_OK;
}

/* The pieces below copy their job, so that no store can alias it. */

static tow_status look_up_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const uint64_t item = item_of(&job, job.ticks[row]);
        if (job.table.item_size == 1)
            ((uint8_t *)job.out)[row] = ((const uint8_t *)job.table.items)[item];
        else if (job.table.item_size == 4)
            ((uint32_t *)job.out)[row] = ((const uint32_t *)job.table.items)[item];
        else
            ((uint64_t *)job.out)[row] = ((const uint64_t *)job.table.items)[item];
    }
    return TOW_OK;
}

tow_status tow_times_look_up(tow_call *call, tow_times times, tow_time_bins bins,
                             tow_time_table table, void *out) {
    times_job job = job_of(times, bins, out);
    job.table = table;
    return tow_for_rows(call, times.length, look_up_piece, &job);
}

static tow_status shift_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    const int64_t *const shifts = job.table.items;
    int64_t *const out = job.out;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job.ticks[row], shift = shifts[item_of(&job, time)];
        out[row] = shift == TOW_NO_TIME ? shift : (int64_t)((uint64_t)time + (uint64_t)shift);
    }
    return TOW_OK;
}

tow_status tow_times_shift(tow_call *call, tow_times times, tow_time_bins bins,
                           tow_time_table table, int64_t *out) {
    times_job job = job_of(times, bins, out);
    job.table = table;
    return tow_for_rows(call, times.length, shift_piece, &job);
}

static tow_status floor_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    int64_t *const out = job.out;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job.ticks[row];
        const uint64_t start = job.origin + bin_of(&job, time) * job.width.value;
        out[row] = time == TOW_NO_TIME ? time : (int64_t)(start + job.lead);
    }
    return TOW_OK;
}

tow_status tow_times_floor(tow_call *call, tow_times times, tow_time_bins bins, int64_t lead,
                           int64_t *out) {
    times_job job = job_of(times, bins, out);
    job.lead = (uint64_t)lead;
    return tow_for_rows(call, times.length, floor_piece, &job);
}

static tow_status round_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    const uint64_t width = job.width.value;
    int64_t *const out = job.out;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job.ticks[row];
        const uint64_t bin = bin_of(&job, time), start = job.origin + bin * width;
        const bool goes_up = 2 * ((uint64_t)time - start) + bin % 2 > width;
        out[row] = time == TOW_NO_TIME ? time : (int64_t)(start + goes_up * width);
    }
    return TOW_OK;
}

tow_status tow_times_round(tow_call *call, tow_times times, tow_time_bins bins, int64_t *out) {
    times_job job = job_of(times, bins, out);
    return tow_for_rows(call, times.length, round_piece, &job);
}

static inline double add_share(const times_job *job, double whole, int64_t rest) {
    const double sum = whole + (double)rest / (double)(int64_t)job->width.value;
    if (!rest || fabs(whole) >= 0x1p52) return sum;
    if (sum == whole) return nextafter(sum, INFINITY);
    return sum == whole + 1 ? nextafter(sum, -INFINITY) : sum;
}

static tow_status divide_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    const uint64_t first = (uint64_t)((int64_t)job.origin / (int64_t)job.width.value);
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job.ticks[row];
        const uint64_t whole = first + bin_of(&job, time);
        if (job.form == TOW_QUOTIENT_WHOLE) {
            ((uint64_t *)job.out)[row] = whole;
            continue;
        }
        double real = (double)(int64_t)whole;
        if (job.form == TOW_QUOTIENT_FLOAT)
            real = add_share(&job, real, (int64_t)((uint64_t)time - whole * job.width.value));
        ((double *)job.out)[row] = time == TOW_NO_TIME ? NAN : real;
    }
    return TOW_OK;
}

tow_status tow_times_divide(tow_call *call, tow_times times, tow_time_bins bins, tow_quotient form,
                            void *out) {
    times_job job = job_of(times, bins, out);
    job.form = form;
    return tow_for_rows(call, times.length, divide_piece, &job);
}

static tow_status cycle_piece(void *context, tow_piece piece) {
    const times_job job = *(const times_job *)context;
    int32_t *const out = job.out;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t time = job.ticks[row];
        const uint64_t bin = bin_of(&job, time);
        const uint64_t place = bin - divide(bin, job.cycle) * job.cycle.value;
        out[row] = time == TOW_NO_TIME ? -1 : (int32_t)place;
    }
    return TOW_OK;
}

tow_status tow_times_cycle(tow_call *call, tow_times times, tow_time_bins bins, int32_t cycle,
                           int32_t *out) {
    times_job job = job_of(times, bins, out);
    job.cycle = divisor_of(cycle);
    return tow_for_rows(call, times.length, cycle_piece, &job);
}
