#include "column/column.h"

#include <string.h>

#include "base/integer.h"
#include "kernels/kernels.h"

/* The part of a read that lies in one chunk. */
typedef struct run {
    const tow_chunk *chunk;
    int64_t offset; /* In the chunk. */
    int64_t count;
} run;

static int family(tow_dtype dtype) {
    if (dtype == TOW_TEXT) return 0;
    if (tow_dtype_is_float(dtype)) return 1;
    return tow_dtype_is_signed(dtype) ? 2 : 3;
}

bool tow_column_comparable(tow_column a, tow_column b) {
    return family(tow_column_dtype(a)) == family(tow_column_dtype(b));
}

const tow_chunk *tow_column_chunk(tow_column column, int64_t row) {
    /* The last chunk that starts at or before the row, which passes over empty ones. */
    const tow_chunk *chunk = column.chunks;
    for (int64_t count = column.chunk_count; count > 1; count -= count / 2)
        if (chunk[count / 2].start <= row) chunk += count / 2;
    return chunk;
}

static run run_at(tow_column column, int64_t row, int64_t count) {
    const tow_chunk *const chunk = tow_column_chunk(column, row);
    const int64_t offset = row - chunk->start;
    return (run){chunk, offset, tow_min(count, chunk->length - offset)};
}

tow_chunk tow_chunk_slice(tow_chunk chunk, int64_t offset, int64_t length) {
    chunk.start = 0;
    chunk.length = length;
    if (chunk.dtype == TOW_TEXT) {
        chunk.offsets += offset;
    } else {
        chunk.values += offset * chunk.stride;
    }
    if (chunk.nulls == TOW_NULLS_MASK) chunk.marks += offset * chunk.mask_stride;
    if (chunk.nulls == TOW_NULLS_VALIDITY) chunk.first_bit += offset;
    return chunk;
}

tow_column tow_column_slice(tow_column column, int64_t row, int64_t length, tow_chunk *chunks) {
    int64_t count = 0;
    for (int64_t done = 0; done < length; count++) {
        const run part = run_at(column, row + done, length - done);
        chunks[count] = tow_chunk_slice(*part.chunk, part.offset, part.count);
        chunks[count].start = done;
        done += part.count;
    }
    return (tow_column){chunks, count};
}

double tow_column_mean_size(tow_column column) {
    enum { SAMPLES = 8 };
    const int64_t length = tow_column_length(column);
    double total = 0;
    for (int64_t i = 0; i < SAMPLES && length; i++) {
        const tow_chunk *const chunk = tow_column_chunk(column, length * i / SAMPLES);
        total +=
            (double)(chunk->offsets[chunk->length] - chunk->offsets[0]) / (double)chunk->length;
    }
    return total / SAMPLES;
}

static const void *side_by_side(tow_items items, run part, tow_block *scratch) {
    items.first += part.offset * items.stride;
    if (items.stride == items.width) return items.first;
    tow_kernels()->gather->pack((char *)scratch, items, part.count);
    return scratch;
}

static const void *numbers_in(run part, tow_block *scratch) {
    const tow_chunk *const chunk = part.chunk;
    const tow_items items = {chunk->values, chunk->stride, tow_dtype_width(chunk->dtype)};
    return side_by_side(items, part, scratch);
}

const void *tow_column_read(tow_column column, int64_t row, int64_t count, tow_form form,
                            tow_block *scratch) {
    static const tow_dtype stored_as[TOW_FORM_COUNT] = {TOW_U64, TOW_I32, TOW_I64, TOW_F32,
                                                        TOW_F64};
    const int64_t width = tow_dtype_width(stored_as[form]);
    for (int64_t done = 0; done < count;) {
        const run part = run_at(column, row + done, count - done);
        const tow_dtype dtype = part.chunk->dtype;
        if (part.count == count && dtype == stored_as[form]) return numbers_in(part, scratch);
        tow_block packed;
        tow_kernels()->convert->from[dtype]->to[form]((char *)scratch + done * width,
                                                      numbers_in(part, &packed), part.count);
        done += part.count;
    }
    return scratch;
}

void tow_column_read_text(tow_column column, int64_t row, int64_t count, tow_text_key *keys) {
    for (int64_t done = 0; done < count;) {
        const run part = run_at(column, row + done, count - done);
        tow_kernels()->probe->make_text_keys(keys + done, part.chunk->values, part.chunk->size,
                                             part.chunk->offsets + part.offset, part.count);
        done += part.count;
    }
}

void tow_column_read_spans(tow_column column, int64_t row, int64_t count, tow_span *spans) {
    for (int64_t done = 0; done < count;) {
        const run part = run_at(column, row + done, count - done);
        const uint8_t *const bytes = (const uint8_t *)part.chunk->values;
        const int64_t *const offsets = part.chunk->offsets + part.offset;
        for (int64_t i = 0; i < part.count; i++)
            spans[done + i] = (tow_span){bytes + offsets[i], offsets[i + 1] - offsets[i]};
        done += part.count;
    }
}

tow_lookahead tow_column_lookahead(tow_column column, int64_t row) {
    enum { MOST_TEXT = 32 * TOW_BLOCK }; /* The processor follows longer strings by itself. */
    const run part = run_at(column, row + TOW_BLOCK, TOW_BLOCK);
    const tow_chunk *const chunk = part.chunk;
    if (part.count <= 0) return (tow_lookahead){0};
    if (chunk->dtype != TOW_TEXT) {
        const bool is_dense = chunk->stride == tow_dtype_width(chunk->dtype);
        return (tow_lookahead){{{(uintptr_t)(chunk->values + part.offset * chunk->stride),
                                 is_dense ? part.count * chunk->stride : 0}}};
    }
    /* The later offsets are not here yet, so the size of the text is guessed from earlier ones. */
    const int64_t *const offsets = chunk->offsets + part.offset;
    const int64_t size = offsets[0] - offsets[-tow_min(part.offset, TOW_BLOCK)];
    return (tow_lookahead){{{(uintptr_t)offsets, part.count * (int64_t)sizeof *offsets},
                            {(uintptr_t)(chunk->values + offsets[0]), tow_min(size, MOST_TEXT)}}};
}

static bool mark_nulls(run part, uint8_t *nulls) {
    const tow_convert_kernels *const convert = tow_kernels()->convert;
    const tow_chunk *const chunk = part.chunk;
    tow_block packed;
    switch (chunk->nulls) {
    case TOW_NULLS_VALUE:
        return convert->from[chunk->dtype]->mark_nulls(nulls, numbers_in(part, &packed), part.count,
                                                       chunk->floor);
    case TOW_NULLS_MASK: {
        const tow_items mask = {(const char *)chunk->marks, chunk->mask_stride, 1};
        return convert->mark_bytes(nulls, side_by_side(mask, part, &packed), part.count);
    }
    case TOW_NULLS_VALIDITY:
        return convert->mark_clear_bits(nulls, chunk->marks, chunk->first_bit + part.offset,
                                        part.count);
    case TOW_NULLS_NONE: break;
    }
    return false;
}

bool tow_column_read_nulls(tow_column column, int64_t row, int64_t count, uint8_t *nulls) {
    bool any = false;
    for (int64_t done = 0; done < count;) {
        const run part = run_at(column, row + done, count - done);
        if (mark_nulls(part, nulls + done)) {
            any = true;
        } else if (part.count < count) {
            memset(nulls + done, 0, (size_t)part.count);
        }
        done += part.count;
    }
    return any;
}

tow_key_range tow_column_read_range(tow_column column, int64_t row, int64_t count,
                                    bool *has_nulls) {
    const tow_convert_kernels *const convert = tow_kernels()->convert;
    uint8_t nulls[TOW_BLOCK];
    tow_block block;
    const bool any_null = tow_column_read_nulls(column, row, count, nulls);
    const run part = run_at(column, row, count);
    if (!any_null && part.count == count && tow_dtype_is_integer(part.chunk->dtype))
        return convert->from[part.chunk->dtype]->range(numbers_in(part, &block), count);

    const uint64_t *keys = tow_column_read(column, row, count, TOW_AS_KEY, &block);
    if (any_null) {
        *has_nulls = true;
        const uint8_t *const valid = memchr(nulls, 0, (size_t)count);
        if (!valid) return TOW_NO_KEYS;
        keys = memmove(block.keys, keys, (size_t)count * sizeof *keys);
        convert->cover_keys(block.keys, nulls, count, keys[valid - nulls]);
    }
    return convert->from[TOW_U64]->range(keys, count);
}
