/* A counting sort. One pass keeps a byte for each row, its part, and counts each piece's rows in
 * each part. Every later pass finds the places from those bytes alone.
 *
 * Pieces start in rising order, and neighbouring pieces have neighbouring places. So however many
 * threads run, a pass is one sequential stream for each part, or two for text. */
#include "ops/partition.h"

#include <string.h>

#include "kernels/kernels.h"

typedef struct classify_job {
    const tow_partition *partition;
    tow_classify_fn *classify;
    const void *rule;
} classify_job;

static tow_status classify_piece(void *context, tow_piece piece) {
    const classify_job *const job = context;
    const tow_partition *const partition = job->partition;
    uint32_t counts[TOW_MOST_STREAMS] = {0};
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint8_t *const parts = partition->parts + row;
        job->classify(job->rule, row, count, parts);
        for (int64_t i = 0; i < count; i++) counts[parts[i]]++;
    }
    memcpy(partition->first_places + piece.index * partition->part_count, counts,
           (size_t)partition->part_count * sizeof *counts);
    return TOW_OK;
}

tow_status tow_partition_init(tow_call *call, tow_partition *partition, int64_t length,
                              int64_t part_count, tow_classify_fn *classify, const void *rule) {
    const int64_t pieces = tow_divide_up(length, call->step);
    *partition = (tow_partition){.length = length, .part_count = part_count};
    TOW_TRY(tow_check_rows(call, length));
    TOW_TRY(TOW_ALLOCATE(call, partition->parts, length));
    TOW_TRY(TOW_ALLOCATE(call, partition->first_places, pieces * part_count));
    classify_job job = {partition, classify, rule};
    TOW_TRY(tow_for_rows(call, length, classify_piece, &job));

    uint32_t total = 0;
    for (int64_t part = 0; part < part_count; part++) {
        for (int64_t piece = 0; piece < pieces; piece++) {
            uint32_t *const place = &partition->first_places[piece * part_count + part];
            const uint32_t count = *place;
            *place = total;
            total += count;
        }
        partition->starts[part + 1] = total;
    }
    call->splits++;
    return TOW_OK;
}

void tow_partition_clear(tow_call *call, tow_partition *partition) {
    tow_free(call, partition->first_places);
    tow_free(call, partition->parts);
}

tow_cursors tow_cursors_of(const tow_partition *partition, tow_piece piece) {
    tow_cursors cursors = {.parts = partition->parts};
    memcpy(cursors.next, partition->first_places + piece.index * partition->part_count,
           (size_t)partition->part_count * sizeof *cursors.next);
    return cursors;
}

typedef struct deal_job {
    const tow_partition *partition;
    tow_column column;
    void *out;
    int64_t *offsets;     /* These two only for text. */
    int64_t *first_bytes; /* For each part, where each piece's bytes begin. */
    int64_t piece_count;
} deal_job;

static tow_status deal_rows_piece(void *context, tow_piece piece) {
    const deal_job *const job = context;
    uint32_t *const rows = job->out;
    tow_cursors cursors = tow_cursors_of(job->partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row++)
        rows[tow_next_place(&cursors, row)] = (uint32_t)row;
    return TOW_OK;
}

tow_status tow_deal_rows(tow_call *call, const tow_partition *partition, uint32_t **rows) {
    TOW_TRY(TOW_ALLOCATE(call, *rows, partition->length));
    deal_job job = {.partition = partition, .out = *rows};
    return tow_for_rows(call, partition->length, deal_rows_piece, &job);
}

typedef struct widen_job {
    const uint32_t *rows;
    int64_t *out;
} widen_job;

static tow_status widen_piece(void *context, tow_piece piece) {
    const widen_job job = *(const widen_job *)context;
    for (int64_t i = piece.begin; i < piece.end; i++) job.out[i] = tow_row_or_none(job.rows[i]);
    return TOW_OK;
}

tow_status tow_widen_rows(tow_call *call, const uint32_t *rows, int64_t count, int64_t *out) {
    return tow_for_rows(call, count, widen_piece, &(widen_job){rows, out});
}

static tow_status deal_keys_piece(void *context, tow_piece piece) {
    const deal_job *const job = context;
    uint64_t *const dealt = job->out;
    tow_cursors cursors = tow_cursors_of(job->partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        const uint64_t *const keys = tow_column_read(job->column, row, count, TOW_AS_KEY, &block);
        for (int64_t i = 0; i < count; i++) dealt[tow_next_place(&cursors, row + i)] = keys[i];
    }
    return TOW_OK;
}

static tow_status measure_text_piece(void *context, tow_piece piece) {
    const deal_job *const job = context;
    const uint8_t *const parts = job->partition->parts;
    int64_t sizes[TOW_MOST_STREAMS] = {0};
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_span spans[TOW_BLOCK];
        tow_column_read_spans(job->column, row, count, spans);
        for (int64_t i = 0; i < count; i++) sizes[parts[row + i]] += spans[i].size;
    }
    for (int64_t part = 0; part < job->partition->part_count; part++)
        job->first_bytes[part * job->piece_count + piece.index] = sizes[part];
    return TOW_OK;
}

static tow_status deal_text_piece(void *context, tow_piece piece) {
    const deal_job *const job = context;
    tow_cursors cursors = tow_cursors_of(job->partition, piece);
    int64_t ends[TOW_MOST_STREAMS] = {0};
    for (int64_t part = 0; part < job->partition->part_count; part++)
        ends[part] = job->first_bytes[part * job->piece_count + piece.index];
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_span spans[TOW_BLOCK];
        tow_column_read_spans(job->column, row, count, spans);
        for (int64_t i = 0; i < count; i++) {
            int64_t *const end = &ends[cursors.parts[row + i]];
            memcpy((char *)job->out + *end, spans[i].bytes, (size_t)spans[i].size);
            *end += spans[i].size;
            job->offsets[tow_next_place(&cursors, row + i) + 1] = *end;
        }
    }
    return TOW_OK;
}

static tow_status deal_text(tow_call *call, deal_job job, tow_chunk *dealt) {
    const int64_t length = job.partition->length;
    job.piece_count = tow_divide_up(length, call->step);
    const int64_t cells = job.piece_count * job.partition->part_count;
    TOW_TRY(TOW_ALLOCATE(call, job.first_bytes, cells));
    TOW_TRY(tow_for_rows(call, length, measure_text_piece, &job));
    const int64_t size = tow_prefix_sum(job.first_bytes, cells);

    char *bytes;
    TOW_TRY(TOW_ALLOCATE(call, bytes, size));
    TOW_TRY(TOW_ALLOCATE(call, job.offsets, length + 1));
    job.out = bytes;
    job.offsets[0] = 0;
    TOW_TRY(tow_for_rows(call, length, deal_text_piece, &job));
    tow_free(call, job.first_bytes);
    *dealt = (tow_chunk){
        .length = length, .dtype = TOW_TEXT, .values = bytes, .size = size, .offsets = job.offsets};
    return TOW_OK;
}

tow_status tow_deal_values(tow_call *call, const tow_partition *partition, tow_column column,
                           tow_chunk *dealt) {
    deal_job job = {.partition = partition, .column = column};
    if (tow_column_dtype(column) == TOW_TEXT) return deal_text(call, job, dealt);
    uint64_t *keys;
    TOW_TRY(TOW_ALLOCATE(call, keys, partition->length));
    job.out = keys;
    *dealt = (tow_chunk){
        .length = partition->length, .dtype = TOW_U64, .values = job.out, .stride = sizeof *keys};
    return tow_for_rows(call, partition->length, deal_keys_piece, &job);
}

static tow_status deal_nulls_piece(void *context, tow_piece piece) {
    const deal_job *const job = context;
    uint8_t *const dealt = job->out;
    tow_cursors cursors = tow_cursors_of(job->partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        uint8_t nulls[TOW_BLOCK];
        const bool any = tow_column_read_nulls(job->column, row, count, nulls);
        for (int64_t i = 0; i < count; i++)
            dealt[tow_next_place(&cursors, row + i)] = any && nulls[i];
    }
    return TOW_OK;
}

tow_status tow_deal_nulls(tow_call *call, const tow_partition *partition, tow_column column,
                          tow_chunk *dealt) {
    bool is_nullable = false;
    for (int64_t i = 0; i < column.chunk_count; i++)
        is_nullable |= column.chunks[i].nulls != TOW_NULLS_NONE;
    if (!is_nullable) return TOW_OK;

    uint8_t *mask;
    TOW_TRY(TOW_ALLOCATE(call, mask, partition->length));
    dealt->nulls = TOW_NULLS_MASK;
    dealt->marks = mask;
    dealt->mask_stride = 1;
    deal_job job = {.partition = partition, .column = column, .out = mask};
    return tow_for_rows(call, partition->length, deal_nulls_piece, &job);
}

void tow_dealt_clear(tow_call *call, tow_chunk *dealt) {
    tow_free(call, dealt->marks);
    tow_free(call, dealt->offsets);
    tow_free(call, dealt->values);
}

typedef struct collect_job {
    const tow_partition *partition;
    tow_items dealt;
    char *out;
} collect_job;

static tow_status collect_piece(void *context, tow_piece piece) {
    const collect_job *const job = context;
    tow_cursors cursors = tow_cursors_of(job->partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        for (int64_t i = 0; i < count; i++) block.i64[i] = tow_next_place(&cursors, row + i);
        tow_kernels()->gather->take(job->out + row * job->dealt.width, job->dealt, block.i64,
                                    count);
    }
    return TOW_OK;
}

tow_status tow_collect(tow_call *call, const tow_partition *partition, const void *dealt,
                       int64_t width, void *out) {
    collect_job job = {partition, {dealt, width, width}, out};
    return tow_for_rows(call, partition->length, collect_piece, &job);
}
