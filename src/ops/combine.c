#include "ops/combine.h"

#include "kernels/kernels.h"
#include "ops/factorize.h"

typedef struct pack_job {
    tow_codes first;
    const tow_codes *others;
    int64_t other_count;
    tow_codes packed;
} pack_job;

static tow_status pack_piece(void *context, tow_piece piece) {
    const pack_job *const job = context;
    const tow_kernel_set *const kernels = tow_kernels();
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        kernels->convert->from[job->first.dtype]->to[TOW_AS_I64](
            block.i64, tow_codes_at(&job->first, row), count);
        for (const tow_codes *key = job->others; key < job->others + job->other_count; key++)
            kernels->slots->codes[key->dtype]->append_digit(block.i64, tow_codes_at(key, row),
                                                            count, key->size);
        kernels->slots->codes[job->packed.dtype]->narrow(tow_codes_at(&job->packed, row), block.i64,
                                                         count);
    }
    return TOW_OK;
}

static tow_status pack_narrow_piece(void *context, tow_piece piece) {
    const pack_job *const job = context;
    const tow_kernel_set *const kernels = tow_kernels();
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        kernels->convert->from[job->first.dtype]->to[TOW_AS_I32](
            block.i32, tow_codes_at(&job->first, row), count);
        for (const tow_codes *key = job->others; key < job->others + job->other_count; key++)
            kernels->slots->codes[key->dtype]->append_narrow_digit(
                block.i32, tow_codes_at(key, row), count, (int32_t)key->size);
        kernels->slots->codes[job->packed.dtype]->from_narrow(tow_codes_at(&job->packed, row),
                                                              block.i32, count);
    }
    return TOW_OK;
}

tow_status tow_combine(tow_call *call, const tow_codes *keys, int64_t count, bool sorted,
                       tow_codes *combined) {
    const tow_codes *const end = keys + count;
    pack_job job = {.first = keys[0], .others = keys + 1};
    for (;;) {
        int64_t size = job.first.size, product;
        for (job.other_count = 0; job.others + job.other_count < end; job.other_count++) {
            if (!tow_multiply(size, job.others[job.other_count].size, &product)) break;
            size = product;
        }
        if (job.other_count == 0 && job.others < end)
            return tow_decline_as(call, TOW_FOR_SIZE, "keys with more than 2**63 combinations");
        TOW_TRY(tow_codes_allocate(call, keys->length, size, &job.packed));
        TOW_TRY(tow_for_rows(call, keys->length,
                             job.packed.dtype == TOW_I64 ? pack_piece : pack_narrow_piece, &job));
        if (job.others > keys + 1) tow_free(call, job.first.values);
        job.others += job.other_count;
        if (job.others == end) break;

        /* The next digit does not fit, so the combinations that occur become the first one. */
        const tow_chunk chunk = tow_codes_chunk(&job.packed);
        tow_factors dense;
        TOW_TRY(tow_factorize(call, (tow_column){&chunk, 1},
                              (tow_factorize_options){.sorted = sorted}, &dense));
        tow_free(call, dense.first_rows);
        tow_free(call, job.packed.values);
        job.first = dense.codes;
    }
    *combined = job.packed;
    return TOW_OK;
}
