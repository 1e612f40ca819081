#include "device/offload/trip.h"

#include "device/allocation.h"
#include "ops/partition.h"

enum {
    STEPS_IN_BATCH = 16,
    SCRATCH_PER_ROW = 48, /* Beside the keys. Factorizing distinct keys needs the most, 44. */
};

tow_status tow_trip_require_numbers(tow_call *call, tow_column column) {
    if (tow_column_dtype(column) != TOW_TEXT) return TOW_OK;
    return tow_decline_as(call, TOW_FOR_DTYPE, "keys that are text");
}

static tow_status require_disorder(tow_call *call, tow_column column) {
    tow_trend trend;
    bool has_ties;
    TOW_TRY(tow_measure_trend(call, column, &trend, &has_ties));
    return trend == TOW_UNORDERED ? TOW_OK : tow_decline(call, "keys that are in order already");
}

static tow_status require_room(tow_call *call, const tow_card *card, int64_t bytes) {
    const int64_t pooled = tow_allocation_usage(card).pooled;
    tow_card_memory memory;
    TOW_TRY(card->driver->measure(card->ordinal, &memory, &call->error));
    if (bytes <= memory.free + pooled) return TOW_OK;
    return tow_decline_as(call, TOW_FOR_MEMORY, "too little free memory on the device");
}

tow_status tow_trip_plan(tow_trip *trip, tow_call *call, tow_offload to, const tow_sort_key *keys,
                         int64_t key_count) {
    const int64_t rows = tow_column_length(keys->column);
    if (tow_card_is_inherited(to.card))
        return tow_decline_as(call, TOW_FOR_SETTING, "a forked process");
    if (rows == 0) return tow_decline_as(call, TOW_FOR_SIZE, "no rows");
    if (to.least > 0 && key_count == 1) TOW_TRY(require_disorder(call, keys->column));

    *trip = (tow_trip){.call = call, .batch = STEPS_IN_BATCH * call->step, .keys.count = rows};
    TOW_TRY(tow_packing_plan(call, keys, key_count, &trip->packing));
    if (trip->packing.word_count > TOW_MOST_KEY_WORDS)
        return tow_decline_as(call, TOW_FOR_SIZE, "keys of more than 32 words");
    int64_t row_bytes = SCRATCH_PER_ROW;
    for (int word = 0; word < trip->packing.word_count; word++) {
        const int bits = tow_packing_bits(&trip->packing, word);
        trip->keys.words[trip->keys.word_count++].bits = bits;
        row_bytes += tow_key_width(bits);
    }
    TOW_TRY(require_room(call, to.card, rows * row_bytes));
    return tow_work_begin(&trip->work, to.card->device, &call->error);
}

typedef struct pack_job {
    const tow_trip *trip;
    int word;
    int64_t width;
    int64_t first_row;
} pack_job;

static tow_status pack_piece(void *context, tow_piece piece) {
    const pack_job *const job = context;
    for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, at);
        const bool is_wide = job->width == sizeof(uint64_t);
        uint64_t block[TOW_BLOCK];
        tow_packing_read(&job->trip->packing, job->word, job->first_row + at, count,
                         is_wide ? (uint64_t *)job->trip->staging + at : block);
        if (is_wide) continue;
        uint32_t *const narrow = (uint32_t *)job->trip->staging + at;
        for (int64_t i = 0; i < count; i++) narrow[i] = (uint32_t)block[i];
    }
    return TOW_OK;
}

static tow_status upload_word(tow_trip *trip, int word) {
    const int64_t rows = trip->keys.count;
    pack_job job = {trip, word, tow_key_width(trip->keys.words[word].bits), 0};
    char *values;
    TOW_TRY(TOW_SCRATCH(&trip->work, values, rows * job.width));
    trip->keys.words[word].values = values;
    for (; job.first_row < rows; job.first_row += trip->batch) {
        const int64_t count = tow_min(trip->batch, rows - job.first_row);
        TOW_TRY(tow_for_rows(trip->call, count, pack_piece, &job));
        TOW_TRY(tow_work_upload(&trip->work, values + job.first_row * job.width, trip->staging,
                                count * job.width));
    }
    return TOW_OK;
}

tow_status tow_trip_make(tow_trip *trip, tow_status (*steps)(tow_trip *, void *job), void *job) {
    trip->staging = tow_arena_allocate(&trip->call->arena, trip->batch, sizeof(uint64_t));
    tow_status status = trip->staging ? TOW_OK : TOW_NO_MEMORY;
    for (int word = 0; word < trip->keys.word_count && status == TOW_OK; word++)
        status = upload_word(trip, word);
    return tow_work_end(&trip->work, status == TOW_OK ? steps(trip, job) : status);
}

tow_status tow_trip_download_rows(tow_trip *trip, const uint32_t *rows, int64_t count,
                                  int64_t *out) {
    for (int64_t done = 0; done < count; done += trip->batch) {
        const int64_t batch = tow_min(trip->batch, count - done);
        TOW_TRY(tow_work_download(&trip->work, trip->staging, rows + done,
                                  batch * (int64_t)sizeof *rows));
        TOW_TRY(tow_widen_rows(trip->call, trip->staging, batch, out + done));
    }
    return TOW_OK;
}
