/* One pass over the result. A thread takes a block of rows and fills it a column at a time, so the
 * lines that it writes stay in the cache until they are full. */
#include "ops/stack.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "array/run.h"
#include "kernels/kernels.h"
#include "ops/copy.h"

typedef struct stack_job {
    const tow_stack_input *inputs;
    int64_t count;
    const tow_array *result;
    bool exact;
    char nan[TOW_WIDEST_ITEM];
} stack_job;

/* Some rows of one column, all in one chunk, and no more than a block. */
typedef struct part {
    int64_t column;
    int64_t row;
    int64_t count;
} part;

static bool holds_nan(tow_dtype dtype) {
    return tow_dtype_is_float(dtype) || tow_dtype_kind(dtype) == TOW_KIND_COMPLEX;
}

static uint64_t magnitude_of(uint64_t bits, tow_dtype dtype) {
    return dtype == TOW_I64 && bits & TOW_SIGN_BIT ? -bits : bits;
}

/* The first 64-bit integer that is not null and that no double equals, or -1. */
static int64_t find_inexact(tow_run values, const uint8_t *nulls, int64_t count) {
    enum { DIGITS = 53 };
    tow_block block;
    tow_run_copy(tow_run_of(block.keys, values.dtype), values, count);
    uint64_t all = 0;
    for (int64_t i = 0; i < count; i++) all |= magnitude_of(block.keys[i], values.dtype);
    for (int64_t i = 0; i < count && all >> DIGITS; i++) {
        const uint64_t magnitude = magnitude_of(block.keys[i], values.dtype);
        if (magnitude && magnitude >> __builtin_ctzll(magnitude) >> DIGITS && !(nulls && nulls[i]))
            return i;
    }
    return -1;
}

static tow_status refuse(const stack_job *job, part at, const char *what, const char *remedy,
                         tow_error *error) {
    const char *const name = job->inputs[at.column].name;
    return TOW_REFUSE(error, "%s%.60s%s has %s at row %" PRId64 ", which %s cannot hold: %s",
                      name ? "column '" : "the data", name ? name : "", name ? "'" : "", what,
                      at.row, tow_dtype_name(job->result->dtype), remedy);
}

static tow_run read_values(const tow_stack_input *input, part at, uint8_t *scratch) {
    const tow_chunk *const chunk = tow_column_chunk(input->column, at.row);
    const int64_t offset = at.row - chunk->start;
    if (!input->packed)
        return tow_run_from((tow_run){(char *)chunk->values, chunk->stride, chunk->dtype, false},
                            offset);
    const bool any_false = tow_kernels()->convert->mark_clear_bits(
        scratch, (const uint8_t *)chunk->values, chunk->first_bit + offset, at.count);
    for (int64_t i = 0; i < at.count; i++) scratch[i] = !(any_false && scratch[i]);
    return tow_run_of(scratch, TOW_BOOL);
}

static tow_status copy_part(const stack_job *job, part at, tow_error *error) {
    const tow_stack_input *const input = &job->inputs[at.column];
    const tow_array *const result = job->result;
    uint8_t marks[TOW_BLOCK], unpacked[TOW_BLOCK];
    const uint8_t *const nulls =
        tow_column_read_nulls(input->column, at.row, at.count, marks) ? marks : NULL;
    if (nulls && !holds_nan(result->dtype)) {
        at.row += (const uint8_t *)memchr(nulls, 1, (size_t)at.count) - nulls;
        return refuse(job, at, "a null", "fill the nulls, or ask asarray for floats to get NaN",
                      error);
    }
    const tow_run from = read_values(input, at, unpacked);
    if (job->exact && (from.dtype == TOW_I64 || from.dtype == TOW_U64) &&
        holds_nan(result->dtype)) {
        const int64_t inexact = find_inexact(from, nulls, at.count);
        if (inexact >= 0)
            return refuse(job, (part){at.column, at.row + inexact, 1}, "an integer past 2**53",
                          "convert it apart, or give asarray a dtype to have it rounded", error);
    }
    char *const top = (char *)result->data + at.column * result->strides[1];
    const tow_run to =
        tow_run_from((tow_run){top, result->strides[0], result->dtype, false}, at.row);
    tow_run_copy(to, from, at.count);
    for (int64_t i = 0; nulls && i < at.count; i++)
        if (nulls[i]) memcpy(tow_run_from(to, i).first, job->nan, (size_t)result->strides[1]);
    return TOW_OK;
}

static tow_status copy_rows(const stack_job *job, tow_piece rows, tow_error *error) {
    for (int64_t row = rows.begin; row < rows.end; row += TOW_BLOCK) {
        const int64_t end = row + tow_block_rows(rows, row);
        for (int64_t column = 0; column < job->count; column++) {
            for (part at = {column, row, 0}; at.row < end; at.row += at.count) {
                const tow_chunk *const chunk = tow_column_chunk(job->inputs[column].column, at.row);
                at.count = tow_min(end, chunk->start + chunk->length) - at.row;
                TOW_TRY(copy_part(job, at, error));
            }
        }
    }
    return TOW_OK;
}

/* Each thread has its own message, and the piece that it is about. */
typedef struct failure {
    int64_t piece;
    tow_error error;
} failure;

typedef struct loop {
    stack_job job;
    failure *failures;
} loop;

static tow_status copy_piece(void *context, tow_piece piece) {
    const loop *const self = context;
    failure *const own = &self->failures[piece.thread];
    const tow_status status = copy_rows(&self->job, piece, &own->error);
    if (status != TOW_OK) own->piece = piece.index;
    return status;
}

static tow_status fill(tow_call *call, stack_job job) {
    const double nan = NAN;
    tow_run_copy(tow_run_of(job.nan, job.result->dtype), tow_run_of(&nan, TOW_F64), 1);
    loop self = {.job = job};
    TOW_TRY(TOW_ALLOCATE(call, self.failures, call->caller.threads));
    for (int i = 0; i < call->caller.threads; i++) self.failures[i].piece = INT64_MAX;

    const int64_t step = tow_max(call->step / job.count, tow_min(call->step, TOW_BLOCK));
    const tow_status status =
        tow_parallel_for(&call->caller, job.result->shape[0], step, copy_piece, &self);
    if (status != TOW_REFUSED) return status;
    const failure *lowest = self.failures;
    for (int i = 1; i < call->caller.threads; i++)
        if (self.failures[i].piece < lowest->piece) lowest = &self.failures[i];
    call->error = lowest->error;
    return status;
}

/* Floats are promoted together first, as in NumPy, so that the order of the columns has no say. */
static tow_dtype common_dtype(const tow_stack_input *inputs, int64_t count) {
    tow_dtype dtype = count ? TOW_BOOL : TOW_F64;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t i = 0; i < count; i++) {
            const tow_dtype own = tow_column_dtype(inputs[i].column);
            if (pass == 1 || holds_nan(own)) dtype = tow_dtype_promote(dtype, own);
        }
    }
    return dtype;
}

tow_status tow_stack(tow_call *call, const tow_stack_input *inputs, int64_t count, int64_t rows,
                     tow_dtype dtype, tow_array **out) {
    const bool exact = dtype == TOW_ANY_DTYPE;
    const tow_dtype common = common_dtype(inputs, count);
    if (exact) dtype = common;
    TOW_TRY(tow_check_cast(common, dtype, &call->error));
    tow_array *result;
    TOW_TRY(tow_array_new(dtype, 2, (int64_t[]){rows, count}, &result, &call->error));
    const tow_status status =
        count ? fill(call, (stack_job){inputs, count, result, exact, {0}}) : TOW_OK;
    return tow_array_deliver(status, result, out);
}
