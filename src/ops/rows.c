#include "ops/rows.h"

#include "kernels/kernels.h"

static int64_t list_missing(const int64_t *restrict given, int64_t count, int64_t *restrict rows,
                            uint32_t *restrict missing) {
    int64_t found = 0, neighbour = 0;
    for (int64_t i = 0; i < count; i++) {
        /* Masks, because which rows are missing cannot be predicted. */
        const int64_t ones_if_missing = given[i] >> 63;
        neighbour = (neighbour & ones_if_missing) | (given[i] & ~ones_if_missing);
        rows[i] = neighbour;
        missing[found] = (uint32_t)i;
        found += given[i] < 0;
    }
    return found;
}

bool tow_rows_read(tow_rows rows, tow_piece piece, int64_t length, tow_row_scratch scratch,
                   tow_row_piece *read) {
    const tow_gather_kernels *const gather = tow_kernels()->gather;
    const int64_t *const given = rows.values + piece.begin, count = piece.end - piece.begin;
    *read = (tow_row_piece){piece, given, scratch.missing, 0};
    if (gather->all_within(given, count, 0, length)) return true;

    read->rows = scratch.rows;
    switch (rows.negatives) {
    case TOW_NEGATIVES_FILL:
        read->missing_count = list_missing(given, count, scratch.rows, scratch.missing);
        return gather->all_within(given, count, -1, length);
    case TOW_NEGATIVES_WRAP:
        for (int64_t i = 0; i < count; i++)
            scratch.rows[i] = given[i] + (length & (given[i] >> 63));
        return gather->all_within(scratch.rows, count, 0, length);
    case TOW_NEGATIVES_DECLINE: break;
    }
    return false;
}

bool tow_rows_are_scattered(tow_rows rows) {
    enum { SAMPLES = 64, NEAR = 64 };
    int64_t leaps = 0;
    for (int64_t i = 0; i < SAMPLES && rows.count > 1; i++) {
        const int64_t *const pair = rows.values + (rows.count - 2) / SAMPLES * i;
        const uint64_t distance = (uint64_t)pair[1] - (uint64_t)pair[0];
        leaps += pair[0] != -1 && pair[1] != -1 && distance + NEAR > UINT64_C(2) * NEAR;
    }
    return leaps > SAMPLES / 4;
}

typedef struct range_job {
    uint64_t start;
    uint64_t step;
    int64_t length;
    tow_rows rows;
    int64_t *out;
} range_job;

static tow_status range_piece(void *context, tow_piece piece) {
    const range_job job = *(const range_job *)context;
    const int64_t lowest_by_rule[] = {
        [TOW_NEGATIVES_DECLINE] = 0, [TOW_NEGATIVES_WRAP] = -job.length, [TOW_NEGATIVES_FILL] = -1};
    for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
        const int64_t *const rows = job.rows.values + at, count = tow_block_rows(piece, at);
        if (!tow_kernels()->gather->all_within(rows, count, lowest_by_rule[job.rows.negatives],
                                               job.length))
            return TOW_DECLINED;
        if (!job.out) continue;
        uint64_t *const out = (uint64_t *)job.out + at;
        for (int64_t i = 0; i < count; i++)
            out[i] = (uint64_t)(rows[i] + (job.length & (rows[i] >> 63)));
        if (job.start == 0 && job.step == 1) continue; /* The usual range needs no multiplying. */
        for (int64_t i = 0; i < count; i++) out[i] = job.start + out[i] * job.step;
    }
    return TOW_OK;
}

tow_status tow_take_range(tow_call *call, int64_t start, int64_t step, int64_t length,
                          tow_rows rows, int64_t *out) {
    range_job job = {(uint64_t)start, (uint64_t)step, length, rows, out};
    const tow_status status = tow_for_rows(call, rows.count, range_piece, &job);
    return status == TOW_DECLINED ? tow_decline(call, TOW_OUT_OF_RANGE) : status;
}
