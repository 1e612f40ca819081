/* Threads share out the rows. Two rows may have one place, so the stores are atomic: relaxed ones
 * cost no more than plain ones. */
#include "ops/scatter.h"

#include <stdatomic.h>
#include <string.h>

#include "kernels/variant.h"

typedef struct scatter_job {
    tow_items items;
    const tow_codes *places;
    void *out;
} scatter_job;

SPECIALISED void store(void *out, int64_t place, const char *item, int64_t width) {
    uint64_t bits = 0;
    memcpy(&bits, item, (size_t)width);
    const memory_order any = memory_order_relaxed;
    switch (width) {
    case 1: atomic_store_explicit((_Atomic uint8_t *)out + place, (uint8_t)bits, any); break;
    case 2: atomic_store_explicit((_Atomic uint16_t *)out + place, (uint16_t)bits, any); break;
    case 4: atomic_store_explicit((_Atomic uint32_t *)out + place, (uint32_t)bits, any); break;
    default: atomic_store_explicit((_Atomic uint64_t *)out + place, bits, any);
    }
}

/* Each caller gives a constant width, and so gets a loop of plain moves. */
SPECIALISED void scatter_rows(scatter_job job, tow_piece piece, int64_t width) {
    const tow_chunk chunk = tow_codes_chunk(job.places);
    const uint64_t size = (uint64_t)job.places->size;
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block scratch;
        const int64_t *const places =
            tow_column_read((tow_column){&chunk, 1}, row, count, TOW_AS_I64, &scratch);
        for (int64_t i = 0; i < count; i++) {
            const int64_t place = places[i];
            if ((uint64_t)place < size)
                store(job.out, place, job.items.first + (row + i) * job.items.stride, width);
        }
    }
}

static tow_status scatter_piece(void *context, tow_piece piece) {
    const scatter_job *const job = context;
    switch (job->items.width) {
    case 1: scatter_rows(*job, piece, 1); break;
    case 2: scatter_rows(*job, piece, 2); break;
    case 4: scatter_rows(*job, piece, 4); break;
    default: scatter_rows(*job, piece, 8);
    }
    return TOW_OK;
}

tow_status tow_scatter(tow_call *call, tow_items items, const tow_codes *places, void *out) {
    scatter_job job = {items, places, out};
    return tow_for_rows(call, places->length, scatter_piece, &job);
}
