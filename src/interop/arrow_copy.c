/* A deep copy, one level at a time. A level is cut to the rows that its parent uses, and in turn
 * uses one range of each child or buffer of bytes, from the lowest item that it names to the
 * highest. So a copy is never larger than its source, even where values overlap. */
#include "interop/arrow_copy.h"

#include "interop/arrow_build.h"
#include "interop/arrow_format.h"
#include "interop/arrow_settle.h"

typedef struct range {
    int64_t begin;
    int64_t end;
} range;

static void cover(range *used, int64_t begin, int64_t end) {
    if (begin == end) return;
    used->begin = used->begin == used->end ? begin : tow_min(used->begin, begin);
    used->end = tow_max(used->end, end);
}

enum { MOST_BUFFERS = 4 };

/* The copy of one level. */
typedef struct copying {
    tow_call *call;
    tow_format format;
    const struct ArrowSchema *field;
    const struct ArrowArray *source;
    int64_t first; /* In the source's buffers. */
    int64_t count;
    tow_buffer *buffers[MOST_BUFFERS]; /* A view's buffers of bytes share the third. */
    range used;                        /* Of every child, or of the one buffer of bytes. */
    range *each_used;                  /* Or of each one by itself. */
} copying;

static tow_status allocate(copying *self, int buffer, int64_t size) {
    self->buffers[buffer] = tow_buffer_new(size);
    return self->buffers[buffer] ? TOW_OK : TOW_NO_MEMORY;
}

typedef struct move {
    char *to;
    const char *from;
} move;

static tow_status move_piece(void *context, tow_piece piece) {
    const move *const job = context;
    memcpy(job->to + piece.begin, job->from + piece.begin, (size_t)(piece.end - piece.begin));
    return TOW_OK;
}

static tow_status move_bytes(tow_call *call, move job, int64_t size) {
    return tow_parallel_for(&call->caller, size, call->step * 32, move_piece, &job);
}

static tow_status copy_items(copying *self, int buffer, int64_t width, int64_t first,
                             int64_t count) {
    TOW_TRY(allocate(self, buffer, count * width));
    const char *const from = (const char *)self->source->buffers[buffer] + first * width;
    return move_bytes(self->call, (move){self->buffers[buffer]->data, from}, count * width);
}

static tow_status copy_rows(copying *self, int buffer, int64_t width) {
    return copy_items(self, buffer, width, self->first, self->count);
}

static tow_status copy_bits(copying *self, int buffer) {
    const int64_t size = tow_divide_up(self->count, 8), shift = self->first % 8;
    TOW_TRY(allocate(self, buffer, size));
    const uint8_t *restrict const from =
        (const uint8_t *)self->source->buffers[buffer] + self->first / 8;
    uint8_t *restrict const to = self->buffers[buffer]->data;
    const int64_t pairs = (shift + self->count - 1) / 8; /* The source's bytes, less one. */
    for (int64_t i = 0; i < pairs; i++) to[i] = (uint8_t)((from[i] | from[i + 1] << 8) >> shift);
    if (pairs < size) to[pairs] = from[pairs] >> shift;
    return TOW_OK;
}

static void store(void *offsets, int64_t width, int64_t index, int64_t value) {
    if (width == 4)
        ((int32_t *)offsets)[index] = (int32_t)value;
    else
        ((int64_t *)offsets)[index] = value;
}

static tow_status copy_offsets(copying *self) {
    const int64_t width = self->format.width, count = self->count;
    TOW_TRY(copy_items(self, 1, width, self->first, count + 1));
    void *const offsets = self->buffers[1]->data;
    const int64_t base = tow_arrow_integer(offsets, width, 0);
    self->used = (range){base, tow_arrow_integer(offsets, width, count)};
    for (int64_t i = 0; base > 0 && i <= count; i++)
        store(offsets, width, i, tow_arrow_integer(offsets, width, i) - base);
    if (self->format.layout == TOW_LAYOUT_LIST) return TOW_OK;
    return copy_items(self, 2, 1, base, self->used.end - base);
}

static tow_status copy_list_views(copying *self) {
    const int64_t width = self->format.width;
    TOW_TRY(copy_rows(self, 1, width));
    TOW_TRY(copy_rows(self, 2, width));
    void *const offsets = self->buffers[1]->data, *const sizes = self->buffers[2]->data;
    for (int64_t i = 0; i < self->count; i++) {
        const int64_t offset = tow_arrow_integer(offsets, width, i);
        cover(&self->used, offset, offset + tow_arrow_integer(sizes, width, i));
    }
    for (int64_t i = 0; i < self->count; i++) {
        const int64_t offset = tow_arrow_integer(offsets, width, i) - self->used.begin;
        store(offsets, width, i, tow_arrow_integer(sizes, width, i) > 0 ? offset : 0);
    }
    return TOW_OK;
}

static tow_status track_each(copying *self, int64_t count) {
    TOW_TRY(TOW_ALLOCATE(self->call, self->each_used, count));
    memset(self->each_used, 0, (size_t)count * sizeof *self->each_used);
    return TOW_OK;
}

static tow_status copy_view_bytes(copying *self) {
    const int64_t count = self->source->n_buffers - 3;
    const range *const used = self->each_used;
    TOW_TRY(allocate(self, 3, count * (int64_t)sizeof(int64_t)));
    int64_t *const sizes = self->buffers[3]->data, total = 0;
    for (int64_t i = 0; i < count; i++) total += sizes[i] = used[i].end - used[i].begin;
    TOW_TRY(allocate(self, 2, total));
    char *to = self->buffers[2]->data;
    for (int64_t i = 0; i < count; to += sizes[i++]) {
        const char *const from = (const char *)self->source->buffers[i + 2] + used[i].begin;
        TOW_TRY(move_bytes(self->call, (move){to, from}, sizes[i]));
    }
    return TOW_OK;
}

static tow_status copy_views(copying *self) {
    TOW_TRY(copy_rows(self, 1, sizeof(tow_view)));
    TOW_TRY(track_each(self, self->source->n_buffers - 3));
    const void *const validity = self->source->buffers[0];
    tow_view *const views = self->buffers[1]->data;
    for (int64_t i = 0; i < self->count; i++) {
        tow_view *const view = &views[i];
        if (validity && !tow_arrow_bit(validity, self->first + i)) *view = (tow_view){0};
        if (view->size > TOW_VIEW_INLINE_BYTES)
            cover(&self->each_used[view->buffer], view->offset, (int64_t)view->offset + view->size);
    }
    for (int64_t i = 0; i < self->count; i++)
        if (views[i].size > TOW_VIEW_INLINE_BYTES)
            views[i].offset -= (int32_t)self->each_used[views[i].buffer].begin;
    return copy_view_bytes(self);
}

static tow_status copy_dense_union(copying *self) {
    TOW_TRY(copy_rows(self, 0, 1));
    TOW_TRY(copy_rows(self, 1, sizeof(int32_t)));
    TOW_TRY(track_each(self, self->source->n_children));
    int8_t children[TOW_TYPE_IDS];
    tow_format_type_ids(self->field->format, children);
    const uint8_t *const ids = self->buffers[0]->data;
    int32_t *const offsets = self->buffers[1]->data;
    for (int64_t i = 0; i < self->count; i++)
        cover(&self->each_used[children[ids[i]]], offsets[i], (int64_t)offsets[i] + 1);
    for (int64_t i = 0; i < self->count; i++)
        offsets[i] -= (int32_t)self->each_used[children[ids[i]]].begin;
    return TOW_OK;
}

/* The run that holds a position. */
static int64_t find_run(const copying *self, int64_t position) {
    const struct ArrowArray *const ends = self->source->children[0];
    const int64_t width = tow_format_of(self->field->children[0]).width;
    range runs = {0, ends->length - 1};
    while (runs.begin < runs.end) {
        const int64_t middle = runs.begin + (runs.end - runs.begin) / 2;
        if (tow_arrow_integer(ends->buffers[1], width, ends->offset + middle) > position)
            runs.end = middle;
        else
            runs.begin = middle + 1;
    }
    return runs.begin;
}

/* For a level that has rows. */
static tow_status copy_buffers(copying *self) {
    const int64_t width = self->format.width, first = self->first, end = first + self->count;
    if (tow_layout_has_validity(self->format.layout) && self->source->buffers[0])
        TOW_TRY(copy_bits(self, 0));
    switch (self->format.layout) {
    case TOW_LAYOUT_NULL: break;
    case TOW_LAYOUT_BITS: return copy_bits(self, 1);
    case TOW_LAYOUT_FIXED: return copy_rows(self, 1, width);
    case TOW_LAYOUT_BYTES:
    case TOW_LAYOUT_LIST: return copy_offsets(self);
    case TOW_LAYOUT_VIEWS: return copy_views(self);
    case TOW_LAYOUT_LIST_VIEWS: return copy_list_views(self);
    case TOW_LAYOUT_FIXED_LIST: self->used = (range){first * width, end * width}; break;
    case TOW_LAYOUT_STRUCT: self->used = (range){first, end}; break;
    case TOW_LAYOUT_SPARSE_UNION: self->used = (range){first, end}; return copy_rows(self, 0, 1);
    case TOW_LAYOUT_DENSE_UNION: return copy_dense_union(self);
    case TOW_LAYOUT_RUNS: self->used = (range){find_run(self, first), find_run(self, end - 1) + 1};
    }
    return TOW_OK;
}

/* Makes the level, with its parts left for the caller. */
static tow_status assemble(const copying *self, struct ArrowArray *out) {
    struct ArrowArray shape = *self->source;
    shape.length = self->count;
    shape.null_count = -1;
    /* Run ends count from the start of the array, and are copied as they are. */
    shape.offset = self->format.layout == TOW_LAYOUT_RUNS ? self->first : 0;
    shape.buffers = NULL;
    TOW_TRY(tow_arrow_share_level(&shape, self->buffers, MOST_BUFFERS, out, &self->call->error));
    for (int64_t i = 0; i < tow_min(shape.n_buffers, MOST_BUFFERS); i++)
        if (self->buffers[i]) out->buffers[i] = self->buffers[i]->data;
    if (self->format.layout != TOW_LAYOUT_VIEWS || self->count == 0) return TOW_OK;

    const int64_t *const sizes = self->buffers[3]->data;
    for (int64_t i = 3; i < shape.n_buffers - 1; i++)
        out->buffers[i] = (const char *)out->buffers[i - 1] + sizes[i - 3];
    out->buffers[shape.n_buffers - 1] = sizes;
    return TOW_OK;
}

/* NOLINTBEGIN(misc-no-recursion): no schema that has been checked is deep. */

static tow_status copy_array(tow_call *call, const struct ArrowSchema *field,
                             const struct ArrowArray *source, range rows, tow_precedent before,
                             struct ArrowArray *out);

static tow_status copy_part(const copying *self, int64_t part, tow_precedent before,
                            struct ArrowArray *out) {
    const struct ArrowSchema *const field = TOW_PART(self->field, part);
    const struct ArrowArray *const source = TOW_PART(self->source, part);
    if (before.source)
        before = (tow_precedent){TOW_PART(before.source, part), TOW_PART(before.copy, part)};
    if (part < self->source->n_children) {
        const range rows = self->each_used ? self->each_used[part] : self->used;
        return copy_array(self->call, field, source, rows, before, out);
    }
    if (before.source && tow_arrow_is_same(source, before.source))
        return tow_arrow_duplicate_array(before.copy, out, &self->call->error);
    return copy_array(self->call, field, source, (range){0, source->length}, before, out);
}

/* After a failure too, `out` is the caller's to release. */
static tow_status copy_array(tow_call *call, const struct ArrowSchema *field,
                             const struct ArrowArray *source, range rows, tow_precedent before,
                             struct ArrowArray *out) {
    copying self = {.call = call,
                    .format = tow_format_of(field),
                    .field = field,
                    .source = source,
                    .first = source->offset + rows.begin,
                    .count = rows.end - rows.begin};
    tow_status status = self.count > 0 ? copy_buffers(&self) : TOW_OK;
    if (status == TOW_OK) status = assemble(&self, out);
    for (int i = 0; i < MOST_BUFFERS; i++) tow_buffer_release(self.buffers[i]);
    for (int64_t i = 0; i < TOW_PART_COUNT(field) && status == TOW_OK; i++)
        status = copy_part(&self, i, before, TOW_PART(out, i));
    tow_free(call, self.each_used);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

tow_status tow_arrow_copy_array(tow_call *call, const struct ArrowSchema *schema,
                                const struct ArrowArray *array, tow_precedent before,
                                struct ArrowArray *out) {
    out->release = NULL;
    const tow_status status =
        copy_array(call, schema, array, (range){0, array->length}, before, out);
    if (status != TOW_OK) tow_arrow_release_array(out);
    return status;
}
