/* The column is partitioned by key, and each part is factorized alone. The parts are in key order,
 * so counting on from one to the next gives sorted codes. For codes in order of appearance, each
 * key is renumbered by how many first rows come before its own. Then the codes are collected. */
#include "ops/factorize_parts.h"

#include "kernels/kernels.h"
#include "ops/key_parts.h"
#include "ops/row_set.h"

/* The keys of one part, and the rows that have them. */
typedef struct part_job {
    int64_t first_code;
    int64_t key_count;
    uint32_t *by_key; /* Its first row, which renumbering replaces by its code. */
    uint32_t *codes;  /* At each of the part's places. TOW_NO_ROW reads as -1. */
    tow_codes own_codes;
    const tow_row_set *first_rows;
} part_job;

typedef struct parts_job {
    tow_factorize_options options;
    tow_key_parts keys;
    /* The row at each place. Once a part has found its first rows, its codes go here. */
    uint32_t *by_place;
    part_job *parts;
    tow_factors *factors;
} parts_job;

static tow_status store_codes_piece(void *context, tow_piece piece) {
    const part_job *const job = context;
    const tow_chunk chunk = tow_codes_chunk(&job->own_codes);
    for (int64_t at = piece.begin; at < piece.end; at += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, at);
        tow_block block;
        const int64_t *const own =
            tow_column_read((tow_column){&chunk, 1}, at, count, TOW_AS_I64, &block);
        for (int64_t i = 0; i < count; i++)
            job->codes[at + i] = own[i] < 0 ? TOW_NO_ROW : (uint32_t)(job->first_code + own[i]);
    }
    return TOW_OK;
}

static tow_status factorize_part(tow_call *call, parts_job *job, int64_t part, int64_t first_code) {
    const tow_chunk chunk = tow_key_parts_chunk(&job->keys, part);
    tow_factorize_options options = job->options;
    options.into = NULL;
    tow_factors factors;
    const int64_t scratch = tow_mark(call);
    TOW_TRY(tow_factorize(call, (tow_column){&chunk, 1}, options, &factors));
    const int64_t kept = tow_mark(call);

    part_job *const own = &job->parts[part];
    *own = (part_job){.first_code = first_code,
                      .key_count = factors.codes.size,
                      .codes = job->by_place + job->keys.partition.starts[part],
                      .own_codes = factors.codes};
    TOW_TRY(tow_key_parts_rows(call, &job->keys, part, job->by_place, factors.first_rows,
                               own->key_count, &own->by_key));
    if (!options.no_codes) TOW_TRY(tow_for_rows(call, chunk.length, store_codes_piece, own));
    tow_free_between(call, scratch, kept);
    return TOW_OK;
}

static tow_status number_by_key(tow_call *call, const parts_job *job) {
    for (int64_t part = 0; part < job->keys.partition.part_count; part++) {
        const part_job *const own = &job->parts[part];
        int64_t *const listed = job->factors->first_rows + own->first_code;
        TOW_TRY(tow_widen_rows(call, own->by_key, own->key_count, listed));
        tow_free(call, own->by_key);
    }
    return TOW_OK;
}

static tow_status mark_piece(void *context, tow_piece piece) {
    const part_job *const job = context;
    tow_row_adder adder = {.set = job->first_rows};
    for (int64_t key = piece.begin; key < piece.end; key++)
        tow_row_adder_offer(&adder, job->by_key[key], true);
    tow_row_adder_flush(&adder);
    return TOW_OK;
}

static tow_status rank_piece(void *context, tow_piece piece) {
    const part_job *const job = context;
    for (int64_t key = piece.begin; key < piece.end; key++)
        job->by_key[key] = (uint32_t)tow_row_set_rank(job->first_rows, job->by_key[key]);
    return TOW_OK;
}

static tow_status renumber_piece(void *context, tow_piece piece) {
    const part_job job = *(const part_job *)context;
    for (int64_t at = piece.begin; at < piece.end; at++)
        if (job.codes[at] != TOW_NO_ROW) job.codes[at] = job.by_key[job.codes[at] - job.first_code];
    return TOW_OK;
}

static tow_status number_by_appearance(tow_call *call, const parts_job *job) {
    const tow_partition *const partition = &job->keys.partition;
    tow_row_set first_rows;
    TOW_TRY(tow_row_set_init(call, &first_rows, partition->length));
    for (int64_t part = 0; part < partition->part_count; part++) {
        part_job *const own = &job->parts[part];
        own->first_rows = &first_rows;
        TOW_TRY(tow_for_rows(call, own->key_count, mark_piece, own));
    }
    tow_row_set_seal(&first_rows);
    for (int64_t part = 0; part < partition->part_count; part++) {
        part_job *const own = &job->parts[part];
        if (!job->options.no_codes) {
            TOW_TRY(tow_for_rows(call, own->key_count, rank_piece, own));
            TOW_TRY(tow_for_rows(call, tow_part_length(partition, part), renumber_piece, own));
        }
        tow_free(call, own->by_key);
    }
    TOW_TRY(tow_row_set_list(call, &first_rows, job->factors->first_rows));
    tow_row_set_clear(call, &first_rows);
    return TOW_OK;
}

static tow_status collect_piece(void *context, tow_piece piece) {
    const parts_job *const job = context;
    const tow_codes *const codes = &job->factors->codes;
    tow_cursors cursors = tow_cursors_of(&job->keys.partition, piece);
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        for (int64_t i = 0; i < count; i++)
            block.i64[i] = tow_row_or_none(job->by_place[tow_next_place(&cursors, row + i)]);
        tow_kernels()->slots->codes[codes->dtype]->narrow(tow_codes_at(codes, row), block.i64,
                                                          count);
    }
    return TOW_OK;
}

tow_status tow_factorize_in_parts(tow_call *call, tow_column column, tow_factorize_options options,
                                  tow_factors *factors) {
    const int64_t rows = tow_column_length(column), scratch = tow_mark(call);
    parts_job job = {.options = options, .factors = factors};
    tow_splitters splitters;
    TOW_TRY(tow_splitters_choose(call, column, tow_most_parts(call, column), &splitters));
    const int64_t after_splitters = tow_mark(call);
    TOW_TRY(tow_key_parts_init(call, &job.keys, splitters, column));
    tow_free_between(call, scratch, after_splitters);
    TOW_TRY(tow_deal_rows(call, &job.keys.partition, &job.by_place));
    TOW_TRY(TOW_ALLOCATE(call, job.parts, job.keys.partition.part_count));

    int64_t size = 0;
    for (int64_t part = 0; part < job.keys.partition.part_count; part++) {
        TOW_TRY(factorize_part(call, &job, part, size));
        size += job.parts[part].key_count;
    }
    tow_dealt_clear(call, &job.keys.dealt);

    factors->codes = (tow_codes){options.into, TOW_I64, rows, size};
    TOW_TRY(TOW_ALLOCATE(call, factors->first_rows, size));
    TOW_TRY(options.sorted ? number_by_key(call, &job) : number_by_appearance(call, &job));
    if (!options.no_codes) {
        if (!options.into) TOW_TRY(tow_codes_allocate(call, rows, size, &factors->codes));
        TOW_TRY(tow_for_rows(call, rows, collect_piece, &job));
    }
    tow_free(call, job.parts);
    tow_free(call, job.by_place);
    tow_partition_clear(call, &job.keys.partition);
    return TOW_OK;
}
