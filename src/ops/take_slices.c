/* Rows that sweep through the source read it sequentially, and are taken as they stand. Others go a
 * column at a time, and from a column larger than the room, a slice at a time.
 *
 * For that, the rows are partitioned by the slice that they name, once for all the columns. Each
 * slice gives its rows to a temporary, from which they are collected into the order that was asked
 * for. There are only so many parts, so a slice that is still too large is sliced in its turn. */
#include "ops/take_slices.h"

#include <math.h>
#include <stdlib.h>

#include "ops/partition.h"

/* Rows that travel the source's length this many times cost about as much as slicing does. */
enum { MOST_SWEEPS = 3 };

/* The bytes that a table's columns lie over. As doubles they cannot overflow. */
typedef struct footprint {
    double largest; /* Of one column. */
    double total;   /* Of them all, with the lists of their strings. */
} footprint;

static footprint footprint_of(tow_table_take table) {
    const double length = (double)table.length;
    footprint found = {0, length * (double)table.text_count * sizeof(tow_string)};
    for (int64_t i = 0; i < table.text_count; i++) {
        const double size = length * (sizeof(int64_t) + tow_column_mean_size(table.text[i].column));
        found = (footprint){fmax(found.largest, size), found.total + size};
    }
    for (int64_t i = 0; i < table.fixed_count; i++) {
        const tow_items items = table.fixed[i].first_column;
        const double size = length * (double)tow_max(llabs(items.stride), items.width);
        found = (footprint){fmax(found.largest, size),
                            found.total + size * (double)table.fixed[i].column_count};
    }
    return found;
}

/* Each array is one stream to read and one to write, and text is two arrays. */
static bool has_few_streams(const tow_call *call, tow_table_take table) {
    int64_t arrays = 2 * table.text_count;
    for (int64_t i = 0; i < table.fixed_count; i++) arrays += table.fixed[i].column_count;
    return 2 * arrays <= tow_streams(call);
}

bool tow_take_outgrows_room(const tow_call *call, tow_table_take table, tow_rows rows) {
    if (call->room == INT64_MAX || rows.count == 0 || rows.count > TOW_MAX_ROWS) return false;
    const double source = footprint_of(table).total, room = (double)call->room;
    const double result = source / (double)table.length * (double)rows.count;
    return source > room || (result > room && !has_few_streams(call, table));
}

/* The rows that a take has asked for. */
typedef struct request {
    tow_rows rows;
    int64_t length; /* Of the source. */
} request;

/* Negative if the row is missing. It may be out of range. */
static inline int64_t source_row(request asked, int64_t i) {
    const int64_t row = asked.rows.values[i];
    return row < 0 && asked.rows.negatives == TOW_NEGATIVES_WRAP ? row + asked.length : row;
}

typedef struct travel_job {
    request asked;
    _Atomic int64_t sweeps; /* In small fractions of one. */
} travel_job;

/* Declines once the rows have travelled too far. */
static tow_status travel_piece(void *context, tow_piece piece) {
    enum { FRACTIONS = 1 << 20 };
    travel_job *const job = context;
    const request asked = job->asked;
    double distance = 0;
    for (int64_t i = tow_max(piece.begin - 1, 0), last = -1; i < piece.end; i++) {
        const int64_t row = tow_min(source_row(asked, i), asked.length);
        if (row < 0) continue;
        if (last >= 0) distance += (double)llabs(row - last);
        last = row;
    }
    const int64_t sweeps = (int64_t)(distance / (double)asked.length * FRACTIONS);
    const int64_t before = atomic_fetch_add(&job->sweeps, sweeps);
    return before + sweeps > (int64_t)MOST_SWEEPS * FRACTIONS ? TOW_DECLINED : TOW_OK;
}

typedef struct slicing {
    request asked;
    int64_t slice_length;
    tow_partition partition;
    int64_t *rows;   /* At each place, counted from the start of its slice. */
    int64_t *places; /* Of each row, once text needs them. */
} slicing;

/* A row that is missing or out of range goes to the nearest slice, whose take deals with it. */
static void classify_rows(const void *context, int64_t row, int64_t count, uint8_t *parts) {
    const slicing *const by = context;
    const request asked = by->asked;
    const int64_t slice_length = by->slice_length;
    for (int64_t i = 0; i < count; i++) {
        const int64_t nearest = tow_max(tow_min(source_row(asked, row + i), asked.length - 1), 0);
        parts[i] = (uint8_t)(nearest / slice_length);
    }
}

static tow_status deal_piece(void *context, tow_piece piece) {
    const slicing *const by = context;
    tow_cursors cursors = tow_cursors_of(&by->partition, piece);
    for (int64_t i = piece.begin; i < piece.end; i++)
        by->rows[tow_next_place(&cursors, i)] =
            source_row(by->asked, i) - cursors.parts[i] * by->slice_length;
    return TOW_OK;
}

static tow_status list_places_piece(void *context, tow_piece piece) {
    const slicing *const by = context;
    tow_cursors cursors = tow_cursors_of(&by->partition, piece);
    for (int64_t i = piece.begin; i < piece.end; i++) by->places[i] = tow_next_place(&cursors, i);
    return TOW_OK;
}

static bool needs_slicing(const tow_call *call, tow_table_take table) {
    return table.length > 1 && footprint_of(table).largest > (double)call->room;
}

/* Aims at slices of half the room, which leaves the rest for the streams beside them. */
static tow_status slicing_init(tow_call *call, slicing *by, tow_table_take table, tow_rows rows) {
    const int64_t most = tow_streams(call) / (table.text_count ? 2 : 1);
    const double wanted = 2 * footprint_of(table).largest / (double)call->room + 1;
    const int64_t slice_length = tow_divide_up(table.length, (int64_t)fmin(wanted, (double)most));
    *by = (slicing){.asked = {rows, table.length}, .slice_length = slice_length};
    TOW_TRY(tow_partition_init(call, &by->partition, rows.count,
                               tow_divide_up(table.length, slice_length), classify_rows, by));
    TOW_TRY(TOW_ALLOCATE(call, by->rows, rows.count));
    return tow_for_rows(call, rows.count, deal_piece, by);
}

static void slicing_clear(tow_call *call, slicing *by) {
    tow_free(call, by->places);
    tow_free(call, by->rows);
    tow_partition_clear(call, &by->partition);
}

static int64_t length_of_slice(const slicing *by, int64_t part) {
    return tow_min(by->slice_length, by->asked.length - part * by->slice_length);
}

static tow_rows rows_of_slice(const slicing *by, int64_t part) {
    const bool fills = by->asked.rows.negatives == TOW_NEGATIVES_FILL;
    return (tow_rows){by->rows + by->partition.starts[part], tow_part_length(&by->partition, part),
                      fills ? TOW_NEGATIVES_FILL : TOW_NEGATIVES_DECLINE};
}

static tow_status take_fixed(tow_call *call, tow_fixed_take fixed, const slicing *by) {
    const tow_items items = fixed.first_column;
    char *const dealt = tow_arena_allocate(&call->arena, by->partition.length, items.width);
    if (!dealt) return TOW_NO_MEMORY;
    for (int64_t part = 0; part < by->partition.part_count; part++) {
        tow_fixed_take slice = fixed;
        slice.first_column.first += part * by->slice_length * items.stride;
        slice.out = dealt + by->partition.starts[part] * items.width;
        TOW_TRY(tow_take(call, (tow_table_take){length_of_slice(by, part), &slice, 1, NULL, 0},
                         rows_of_slice(by, part)));
    }
    TOW_TRY(tow_collect(call, &by->partition, dealt, items.width, fixed.out));
    tow_free(call, dealt);
    return TOW_OK;
}

/* Each slice's strings become one chunk of the temporary. */
static tow_status take_text(tow_call *call, tow_text_take *text, slicing *by) {
    const tow_partition *const partition = &by->partition;
    const int64_t count = partition->length;
    if (!by->places) {
        TOW_TRY(TOW_ALLOCATE(call, by->places, count));
        TOW_TRY(tow_for_rows(call, count, list_places_piece, by));
    }
    const int64_t scratch = tow_mark(call);
    tow_chunk *slice_chunks, *chunks;
    TOW_TRY(TOW_ALLOCATE(call, slice_chunks, text->column.chunk_count));
    TOW_TRY(TOW_ALLOCATE(call, chunks, partition->part_count));
    for (int64_t part = 0; part < partition->part_count; part++) {
        const int64_t length = length_of_slice(by, part);
        tow_text_take slice = {.column = tow_column_slice(text->column, part * by->slice_length,
                                                          length, slice_chunks)};
        TOW_TRY(
            tow_take(call, (tow_table_take){length, NULL, 0, &slice, 1}, rows_of_slice(by, part)));
        chunks[part] = tow_text_chunk(slice.result, tow_part_length(partition, part));
        chunks[part].start = partition->starts[part];
    }

    const int64_t result = tow_mark(call);
    tow_text_take dealt = {.column = {chunks, partition->part_count}};
    TOW_TRY(tow_take_together(call, (tow_table_take){count, NULL, 0, &dealt, 1},
                              (tow_rows){by->places, count, TOW_NEGATIVES_DECLINE}, false));
    text->result = dealt.result;
    tow_free_between(call, scratch, result);
    return TOW_OK;
}

/* `by` is NULL if the rows need no slicing for any column. */
static tow_status take_column(tow_call *call, tow_table_take column, tow_rows rows, slicing *by) {
    if (by && needs_slicing(call, column))
        return column.text_count ? take_text(call, column.text, by)
                                 : take_fixed(call, *column.fixed, by);
    const bool list_text =
        column.length <= rows.count && footprint_of(column).total <= (double)call->room;
    return tow_take_together(call, column, rows, list_text);
}

tow_status tow_take_within_room(tow_call *call, tow_table_take table, tow_rows rows) {
    travel_job travel = {.asked = {rows, table.length}};
    const tow_status status = tow_for_rows(call, rows.count, travel_piece, &travel);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    const bool is_scattered = status == TOW_DECLINED;
    if (!is_scattered && has_few_streams(call, table))
        return tow_take_together(call, table, rows, false);

    slicing shared, *const by = is_scattered && needs_slicing(call, table) ? &shared : NULL;
    if (by) TOW_TRY(slicing_init(call, by, table, rows));
    for (int64_t i = 0; i < table.text_count; i++)
        TOW_TRY(take_column(call, (tow_table_take){table.length, NULL, 0, &table.text[i], 1}, rows,
                            by));
    for (int64_t i = 0; i < table.fixed_count; i++) {
        for (int64_t column = 0; column < table.fixed[i].column_count; column++) {
            const tow_fixed_take one = tow_fixed_take_column(table.fixed[i], column, rows.count);
            TOW_TRY(take_column(call, (tow_table_take){table.length, &one, 1, NULL, 0}, rows, by));
        }
    }
    if (by) slicing_clear(call, by);
    return TOW_OK;
}
