/* Batches may each have a dictionary of their own. Those are laid end to end, with no search for
 * repeats, and every index becomes a position among them all. */
#include "interop/query_source.h"

#include <string.h>

#include "interop/arrow_settle.h"
#include "interop/query_chunk.h"

const char *tow_source_name(const tow_table *table, int64_t column) {
    const char *const name = tow_table_field(table, column)->name;
    return name ? name : "";
}

tow_status tow_source_find(tow_call *call, const tow_table *table, const char *title,
                           const char *name, int64_t *column) {
    if (!name) return TOW_REFUSE(&call->error, "the name of a column of %s is NULL", title);
    int64_t found = 0;
    for (int64_t i = 0; i < tow_table_column_count(table); i++) {
        if (strcmp(tow_source_name(table, i), name) != 0) continue;
        *column = i;
        found++;
    }
    if (found == 1) return TOW_OK;
    return TOW_REFUSE(&call->error, "%s has %s column named \"%s\"", title,
                      found ? "more than one" : "no", name);
}

tow_status tow_source_decline(tow_call *call, const tow_source *source, const char *reason) {
    return TOW_DECLINE(&call->error, "column \"%.100s\" has the Arrow format \"%.60s\", %s",
                       source->field.name, tow_source_type(source)->format, reason);
}

static tow_status check_readable(tow_call *call, const tow_table *table, const tow_source *source) {
    const struct ArrowSchema *const values = source->field.dictionary;
    const tow_format format = source->format;
    if (!tow_device_is_host(tow_table_device(table)))
        return TOW_DECLINE(&call->error, "column \"%.100s\" is on a device: copy it to the host",
                           source->field.name);
    if (format.layout > TOW_LAYOUT_VIEWS || (values && values->dictionary))
        return tow_source_decline(call, source, "and a query cannot read a nested type");
    if (format.layout == TOW_LAYOUT_FIXED && format.width == 0)
        return tow_source_decline(call, source, "and a query cannot read items of no bytes");
    return tow_check_rows(call, source->length);
}

typedef struct position_job {
    tow_chunk indices;
    int64_t first_entry;
    int64_t *positions;
} position_job;

static tow_status position_piece(void *context, tow_piece piece) {
    const position_job job = *(const position_job *)context;
    const tow_column column = {&job.indices, 1};
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        const int64_t count = tow_block_rows(piece, row);
        tow_block block;
        uint8_t nulls[TOW_BLOCK];
        const int64_t *const indices = tow_column_read(column, row, count, TOW_AS_I64, &block);
        const bool any_null = tow_column_read_nulls(column, row, count, nulls);
        for (int64_t i = 0; i < count; i++)
            job.positions[row + i] = any_null && nulls[i] ? -1 : job.first_entry + indices[i];
    }
    return TOW_OK;
}

/* The column has room for one more chunk, at `chunks`. */
static tow_status add_entries(tow_call *call, const struct ArrowSchema *type,
                              const struct ArrowArray *array, tow_chunk *chunks,
                              tow_column *entries) {
    const int64_t start = entries->chunk_count ? tow_column_length(*entries) : 0;
    tow_chunk *const chunk = &chunks[entries->chunk_count++];
    TOW_TRY(tow_chunk_from_arrow(call, type, array, chunk));
    chunk->start = start;
    return TOW_OK;
}

tow_status tow_source_read(tow_call *call, const tow_table *table, int64_t column,
                           tow_source *source) {
    const struct ArrowSchema *const field = tow_table_field(table, column);
    const struct ArrowSchema *const type = field->dictionary ? field->dictionary : field;
    *source = (tow_source){*field, tow_format_of(type), .length = tow_table_row_count(table)};
    source->field.name = tow_source_name(table, column);
    TOW_TRY(check_readable(call, table, source));

    const int64_t batches = tow_table_batch_count(table);
    tow_chunk *chunks;
    position_job job = {0};
    TOW_TRY(TOW_ALLOCATE(call, chunks, tow_max(batches, 1)));
    if (field->dictionary) TOW_TRY(TOW_ALLOCATE(call, job.positions, source->length));
    source->entries.chunks = chunks;
    source->positions = job.positions;
    if (batches == 0)
        return add_entries(call, type, &(struct ArrowArray){0}, chunks, &source->entries);

    const struct ArrowArray *dictionary = NULL;
    for (int64_t batch = 0; batch < batches; batch++) {
        const struct ArrowArray array = tow_table_chunk(table, batch, column);
        if (!field->dictionary) {
            TOW_TRY(add_entries(call, type, &array, chunks, &source->entries));
            continue;
        }
        if (!dictionary || !tow_arrow_is_same(dictionary, array.dictionary))
            TOW_TRY(add_entries(call, type, array.dictionary, chunks, &source->entries));
        dictionary = array.dictionary;
        job.first_entry = chunks[source->entries.chunk_count - 1].start;
        TOW_TRY(tow_chunk_from_arrow(call, field, &array, &job.indices));
        TOW_TRY(tow_for_rows(call, array.length, position_piece, &job));
        job.positions += array.length;
    }
    return TOW_OK;
}

tow_status tow_source_bytes(tow_call *call, const tow_source *source, tow_column *keys) {
    *keys = source->entries;
    if (source->format.layout != TOW_LAYOUT_FIXED) return TOW_OK;
    tow_chunk *chunks;
    int64_t *offsets;
    const int64_t width = source->format.width, length = tow_column_length(*keys);
    TOW_TRY(TOW_ALLOCATE(call, chunks, keys->chunk_count));
    TOW_TRY(TOW_ALLOCATE(call, offsets, length + 1));
    for (int64_t row = 0; row <= length; row++) offsets[row] = row * width;
    for (int64_t i = 0; i < keys->chunk_count; i++) {
        chunks[i] = keys->chunks[i];
        chunks[i].dtype = TOW_TEXT;
        chunks[i].offsets = offsets;
        chunks[i].size = chunks[i].length * width;
    }
    keys->chunks = chunks;
    return TOW_OK;
}

static void shift_positions(const tow_source *source, int64_t first_entry, int64_t *positions) {
    for (int64_t row = 0; row < source->length; row++) {
        const int64_t position = source->positions ? source->positions[row] : row;
        positions[row] = position < 0 ? -1 : first_entry + position;
    }
}

tow_status tow_source_append(tow_call *call, tow_source *source, const tow_source *more) {
    const tow_column first = source->entries, second = more->entries;
    const int64_t first_length = tow_column_length(first);
    const int64_t count = first.chunk_count + second.chunk_count;
    tow_chunk *chunks;
    TOW_TRY(TOW_ALLOCATE(call, chunks, count));
    memcpy(chunks, first.chunks, (size_t)first.chunk_count * sizeof *chunks);
    for (int64_t i = 0; i < second.chunk_count; i++) {
        chunks[first.chunk_count + i] = second.chunks[i];
        chunks[first.chunk_count + i].start += first_length;
    }

    if (source->positions || more->positions) {
        int64_t *positions;
        TOW_TRY(TOW_ALLOCATE(call, positions, source->length + more->length));
        shift_positions(source, 0, positions);
        shift_positions(more, first_length, positions + source->length);
        source->positions = positions;
    }
    if (source->field.dictionary && !more->field.dictionary) {
        const char *const name = source->field.name;
        source->field = *source->field.dictionary;
        source->field.name = name;
    }
    source->entries = (tow_column){chunks, count};
    source->length += more->length;
    return TOW_OK;
}
