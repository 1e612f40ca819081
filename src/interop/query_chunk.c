#include "interop/query_chunk.h"

#include <string.h>

typedef struct chunk_job {
    const struct ArrowArray *array;
    int64_t width;
    char *bytes;
    int64_t *offsets;
} chunk_job;

static const char *first_item(const struct ArrowArray *array, int64_t width) {
    return (const char *)array->buffers[1] + array->offset * width;
}

static tow_status unpack_piece(void *context, tow_piece piece) {
    const chunk_job job = *(const chunk_job *)context;
    for (int64_t row = piece.begin; row < piece.end; row++)
        job.bytes[row] = (char)tow_arrow_bit(job.array->buffers[1], job.array->offset + row);
    return TOW_OK;
}

static tow_status read_bits(tow_call *call, chunk_job job, tow_chunk *chunk) {
    TOW_TRY(TOW_ALLOCATE(call, job.bytes, chunk->length));
    chunk->values = job.bytes;
    return tow_for_rows(call, chunk->length, unpack_piece, &job);
}

/* Arrow recommends that buffers be aligned, and does not require it. */
static tow_status read_fixed(tow_call *call, chunk_job job, tow_chunk *chunk) {
    const int64_t size = chunk->length * job.width;
    chunk->values = first_item(job.array, job.width);
    if (((uintptr_t)chunk->values & (uintptr_t)(tow_dtype_width(chunk->dtype) - 1)) == 0)
        return TOW_OK;
    TOW_TRY(TOW_ALLOCATE(call, job.bytes, size));
    chunk->values = memcpy(job.bytes, chunk->values, (size_t)size);
    return TOW_OK;
}

static tow_status widen_offsets_piece(void *context, tow_piece piece) {
    const chunk_job job = *(const chunk_job *)context;
    const char *const offsets = first_item(job.array, job.width);
    for (int64_t row = piece.begin; row < piece.end; row++)
        job.offsets[row] = tow_arrow_integer(offsets, job.width, row);
    return TOW_OK;
}

static tow_status read_bytes(tow_call *call, chunk_job job, tow_chunk *chunk) {
    const void *offsets = first_item(job.array, job.width);
    if (job.width != sizeof(int64_t) || (uintptr_t)offsets % sizeof(int64_t) != 0) {
        TOW_TRY(TOW_ALLOCATE(call, job.offsets, chunk->length + 1));
        TOW_TRY(tow_for_rows(call, chunk->length + 1, widen_offsets_piece, &job));
        offsets = job.offsets;
    }
    chunk->offsets = offsets;
    chunk->values = job.array->buffers[2];
    chunk->size = chunk->offsets[chunk->length];
    return TOW_OK;
}

/* The view of a null row may hold anything. */
static tow_status measure_views_piece(void *context, tow_piece piece) {
    const chunk_job job = *(const chunk_job *)context;
    const struct ArrowArray *const array = job.array;
    const char *const views = first_item(array, sizeof(tow_view));
    for (int64_t row = piece.begin; row < piece.end; row++) {
        tow_view view = {0};
        if (array->null_count == 0 || tow_arrow_bit(array->buffers[0], array->offset + row))
            memcpy(&view, views + row * sizeof view, sizeof view);
        job.offsets[row] = view.size;
    }
    return TOW_OK;
}

static tow_status copy_views_piece(void *context, tow_piece piece) {
    const chunk_job job = *(const chunk_job *)context;
    const char *const views = first_item(job.array, sizeof(tow_view));
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const int64_t size = job.offsets[row + 1] - job.offsets[row];
        tow_view view;
        memcpy(&view, views + row * sizeof view, sizeof view);
        const char *const bytes =
            size > TOW_VIEW_INLINE_BYTES
                ? (const char *)job.array->buffers[2 + view.buffer] + view.offset
                : (const char *)&view + sizeof view.size;
        memcpy(job.bytes + job.offsets[row], bytes, (size_t)size);
    }
    return TOW_OK;
}

static tow_status read_views(tow_call *call, chunk_job job, tow_chunk *chunk) {
    TOW_TRY(TOW_ALLOCATE(call, job.offsets, chunk->length + 1));
    TOW_TRY(tow_for_rows(call, chunk->length, measure_views_piece, &job));
    chunk->size = job.offsets[chunk->length] = tow_prefix_sum(job.offsets, chunk->length);
    TOW_TRY(TOW_ALLOCATE(call, job.bytes, chunk->size));
    chunk->offsets = job.offsets;
    chunk->values = job.bytes;
    return tow_for_rows(call, chunk->length, copy_views_piece, &job);
}

tow_dtype tow_item_dtype(const struct ArrowSchema *type) {
    const tow_format format = tow_format_of(type);
    switch (format.layout) {
    case TOW_LAYOUT_NULL: return TOW_I8;
    case TOW_LAYOUT_BITS: return TOW_U8;
    case TOW_LAYOUT_BYTES:
    case TOW_LAYOUT_VIEWS: return TOW_TEXT;
    default: break;
    }
    /* Times and narrow decimals are integers. Intervals are left out, since most have parts. */
    const char *const text = type->format;
    const bool is_count = text[0] == 'd' || (text[0] == 't' && text[1] != 'i');
    return is_count ? tow_dtype_find(TOW_KIND_SIGNED, format.width) : format.dtype;
}

tow_status tow_chunk_from_arrow(tow_call *call, const struct ArrowSchema *type,
                                const struct ArrowArray *array, tow_chunk *chunk) {
    static const int64_t zero;
    const tow_format format = tow_format_of(type);
    const tow_dtype dtype = tow_item_dtype(type);
    *chunk = (tow_chunk){.length = array->length,
                         .dtype = dtype == TOW_F16 ? TOW_U16 : dtype,
                         .values = (const char *)&zero,
                         .offsets = &zero};
    if (dtype == TOW_ANY_DTYPE) chunk->dtype = TOW_U8;
    if (format.layout == TOW_LAYOUT_NULL) {
        /* One item stands for all, and is below the floor. */
        chunk->nulls = TOW_NULLS_VALUE;
        chunk->floor = 1;
        return TOW_OK;
    }
    if (dtype != TOW_TEXT) chunk->stride = tow_max(format.width, 1);
    if (array->length == 0) return TOW_OK;
    if (array->null_count != 0) {
        chunk->nulls = TOW_NULLS_VALIDITY;
        chunk->marks = array->buffers[0];
        chunk->first_bit = array->offset;
    }

    const chunk_job job = {.array = array, .width = format.width};
    switch (format.layout) {
    case TOW_LAYOUT_BITS: return read_bits(call, job, chunk);
    case TOW_LAYOUT_BYTES: return read_bytes(call, job, chunk);
    case TOW_LAYOUT_VIEWS: return read_views(call, job, chunk);
    default: return read_fixed(call, job, chunk);
    }
}
