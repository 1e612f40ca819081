#include "interop/query_take.h"

#include <string.h>

#include "ops/factorize.h"
#include "ops/take.h"

/* The take op reads items at one stride, so several chunks are first copied into one. */
static tow_status side_by_side(tow_call *call, tow_column column, const char **first) {
    *first = column.chunks->values;
    if (column.chunk_count == 1) return TOW_OK;
    const int64_t stride = column.chunks->stride;
    char *items;
    TOW_TRY(TOW_ALLOCATE(call, items, tow_column_length(column) * stride));
    for (const tow_chunk *chunk = column.chunks; chunk < column.chunks + column.chunk_count;
         chunk++)
        memcpy(items + chunk->start * stride, chunk->values, (size_t)(chunk->length * stride));
    *first = items;
    return TOW_OK;
}

tow_status tow_take_items(tow_call *call, tow_column column, int64_t width, tow_rows rows,
                          const void *fill, void **items) {
    if (!fill) {
        char *zeros;
        TOW_TRY(TOW_ALLOCATE(call, zeros, width));
        fill = memset(zeros, 0, (size_t)width);
    }
    /* The op needs a row to read, even when every one is missing. */
    const int64_t length = tow_column_length(column);
    tow_fixed_take take = {{fill, column.chunks->stride, width}, 1, .fill = fill};
    if (length > 0) TOW_TRY(side_by_side(call, column, &take.first_column.first));
    *items = take.out = tow_arena_allocate(&call->arena, rows.count, width);
    if (!take.out) return TOW_NO_MEMORY;
    return tow_take(call, (tow_table_take){tow_max(length, 1), &take, 1, NULL, 0}, rows);
}

typedef struct null_job {
    tow_column column;
    const int64_t *rows;
    uint8_t *nulls;
} null_job;

static tow_status null_piece(void *context, tow_piece piece) {
    const null_job job = *(const null_job *)context;
    const tow_chunk *chunk = job.column.chunks;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        const int64_t row = job.rows[i];
        if (row >= 0 && (row < chunk->start || row >= chunk->start + chunk->length))
            chunk = tow_column_chunk(job.column, row);
        /* Only Arrow's null type has nulls by value, and it has nothing else. */
        job.nulls[i] = row < 0 || chunk->nulls == TOW_NULLS_VALUE ||
                       (chunk->nulls == TOW_NULLS_VALIDITY &&
                        !tow_arrow_bit(chunk->marks, chunk->first_bit + row - chunk->start));
    }
    return TOW_OK;
}

/* Makes bits of bytes, set where a byte is not 0 if `set`, and where it is 0 otherwise. */
static tow_status pack(tow_call *call, const uint8_t *bytes, int64_t count, bool set,
                       tow_bitmap *bitmap) {
    const tow_chunk chunk = {
        .length = count, .nulls = TOW_NULLS_MASK, .marks = bytes, .mask_stride = 1};
    TOW_TRY(tow_bitmap_of_nulls(call, (tow_column){&chunk, 1}, set, bitmap));
    tow_free(call, bytes);
    return TOW_OK;
}

tow_status tow_take_validity(tow_call *call, tow_column column, tow_rows rows,
                             tow_bitmap *validity) {
    *validity = (tow_bitmap){0};
    if (rows.negatives != TOW_NEGATIVES_FILL && !tow_may_have_nulls(column)) return TOW_OK;
    null_job job = {column, rows.values, NULL};
    TOW_TRY(TOW_ALLOCATE(call, job.nulls, rows.count));
    TOW_TRY(tow_for_rows(call, rows.count, null_piece, &job));
    TOW_TRY(pack(call, job.nulls, rows.count, false, validity));
    if (validity->null_count == 0) validity->bits = NULL;
    return TOW_OK;
}

static tow_status take_fixed(tow_call *call, tow_column column, int64_t width, tow_rows rows,
                             tow_draft_level *level) {
    tow_bitmap validity;
    void *items;
    TOW_TRY(tow_take_validity(call, column, rows, &validity));
    TOW_TRY(tow_take_items(call, column, width, rows, NULL, &items));
    level->null_count = validity.null_count;
    level->buffer_count = 2;
    level->buffers[0] = validity.bits;
    level->buffers[1] = items;
    return TOW_OK;
}

static tow_status take_bits(tow_call *call, tow_column column, tow_rows rows,
                            tow_draft_level *level) {
    tow_bitmap values;
    TOW_TRY(take_fixed(call, column, 1, rows, level));
    TOW_TRY(pack(call, level->buffers[1], rows.count, true, &values));
    level->buffers[1] = values.bits;
    return TOW_OK;
}

typedef struct text_job {
    tow_text text;
    int32_t *offsets;
    tow_view *views;
} text_job;

static tow_status narrow_piece(void *context, tow_piece piece) {
    const text_job job = *(const text_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row++)
        job.offsets[row] = (int32_t)job.text.offsets[row];
    return TOW_OK;
}

static tow_status view_piece(void *context, tow_piece piece) {
    const text_job job = *(const text_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t offset = job.text.offsets[row], size = job.text.offsets[row + 1] - offset;
        const bool is_short = size <= TOW_VIEW_INLINE_BYTES;
        tow_view view = {.size = (int32_t)size, .offset = is_short ? 0 : (int32_t)offset};
        memcpy((char *)&view + sizeof view.size, job.text.bytes + offset,
               is_short ? (size_t)size : sizeof view.prefix);
        job.views[row] = view;
    }
    return TOW_OK;
}

static tow_status take_text(tow_call *call, const tow_source *source, tow_rows rows,
                            tow_draft_level *level) {
    static const int64_t zeros[2];
    static const tow_chunk one_row = {
        .length = 1, .dtype = TOW_TEXT, .values = "", .offsets = zeros};
    const bool is_empty = tow_column_length(source->entries) == 0;
    tow_text_take take = {.column = is_empty ? (tow_column){&one_row, 1} : source->entries};
    TOW_TRY(
        tow_take(call, (tow_table_take){tow_column_length(take.column), NULL, 0, &take, 1}, rows));

    text_job job = {.text = take.result};
    level->null_count = job.text.null_count;
    level->buffer_count = 3;
    level->buffers[0] = job.text.validity;
    level->buffers[1] = job.text.offsets;
    level->buffers[2] = job.text.bytes;
    const int64_t size = job.text.offsets[rows.count];
    if (size > INT32_MAX || source->format.width == sizeof(int64_t)) {
        level->type.format = strpbrk(level->type.format, "uU") ? "U" : "Z";
        return TOW_OK;
    }
    if (source->format.layout == TOW_LAYOUT_BYTES) {
        TOW_TRY(TOW_ALLOCATE(call, job.offsets, rows.count + 1));
        level->buffers[1] = job.offsets;
        return tow_for_rows(call, rows.count + 1, narrow_piece, &job);
    }
    int64_t *sizes;
    TOW_TRY(TOW_ALLOCATE(call, sizes, 1));
    TOW_TRY(TOW_ALLOCATE(call, job.views, rows.count));
    *sizes = size;
    level->buffers[1] = job.views;
    level->buffers[level->buffer_count++] = sizes;
    return tow_for_rows(call, rows.count, view_piece, &job);
}

static tow_status take_entries(tow_call *call, const tow_source *source, tow_rows rows,
                               tow_draft_level *level) {
    *level = (tow_draft_level){*tow_source_type(source), rows.count, .null_count = rows.count};
    switch (source->format.layout) {
    case TOW_LAYOUT_NULL: return TOW_OK;
    case TOW_LAYOUT_BITS: return take_bits(call, source->entries, rows, level);
    case TOW_LAYOUT_FIXED:
        return take_fixed(call, source->entries, source->format.width, rows, level);
    default: return take_text(call, source, rows, level);
    }
}

/* Whether every dictionary is the start of the merged one, so that all agree on its order. */
static bool keeps_order(tow_column entries, const int64_t *codes) {
    for (const tow_chunk *chunk = entries.chunks; chunk < entries.chunks + entries.chunk_count;
         chunk++)
        for (int64_t i = 0; i < chunk->length; i++)
            if (codes[chunk->start + i] != i) return false;
    return true;
}

/* The result's dictionary has each entry once, whether or not a row uses it. */
static tow_status take_encoded(tow_call *call, const tow_source *source, tow_rows entries,
                               tow_draft *draft) {
    tow_column keys;
    tow_factorize_options options = {.keep_nulls = true};
    tow_factors merged;
    TOW_TRY(tow_source_bytes(call, source, &keys));
    TOW_TRY(TOW_ALLOCATE(call, options.into, tow_column_length(keys)));
    TOW_TRY(tow_factorize(call, keys, options, &merged));
    const tow_rows distinct = {merged.first_rows, merged.codes.size, TOW_NEGATIVES_DECLINE};
    TOW_TRY(take_entries(call, source, distinct, &draft->dictionary));

    draft->column = (tow_draft_level){source->field, .length = entries.count};
    if (!keeps_order(keys, options.into))
        draft->column.type.flags &= ~ARROW_FLAG_DICTIONARY_ORDERED;
    tow_dtype index = tow_format_of(&source->field).dtype;
    while (tow_bit_width((uint64_t)tow_max(distinct.count - 1, 0)) + tow_dtype_is_signed(index) >
           8 * tow_dtype_width(index))
        index = tow_dtype_find(tow_dtype_kind(index), 2 * tow_dtype_width(index));
    draft->column.type.format = tow_format_for(index);

    /* The first bytes of a code are the same number in a narrower type. */
    tow_chunk codes = tow_codes_chunk(&merged.codes);
    codes.nulls = TOW_NULLS_NONE;
    return take_fixed(call, (tow_column){&codes, 1}, tow_dtype_width(index), entries,
                      &draft->column);
}

tow_status tow_source_take(tow_call *call, const tow_source *source, tow_rows rows,
                           tow_draft *draft) {
    if (source->positions) {
        static const int64_t none = -1;
        const tow_chunk positions = {.length = source->length,
                                     .values = (const char *)source->positions,
                                     .stride = sizeof none};
        void *entries;
        TOW_TRY(
            tow_take_items(call, (tow_column){&positions, 1}, sizeof none, rows, &none, &entries));
        rows = (tow_rows){entries, rows.count, TOW_NEGATIVES_FILL};
    }
    return source->field.dictionary ? take_encoded(call, source, rows, draft)
                                    : take_entries(call, source, rows, &draft->column);
}
