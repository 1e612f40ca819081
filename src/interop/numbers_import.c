/* Arrow columns as an array: shared if one chunk without nulls holds it all, and else stacked. */
#include "interop/numbers.h"

#include <inttypes.h>

#include "device/card.h"
#include "interop/arrow_format.h"
#include "ops/stack.h"

/* A column as the flat run of its innermost numbers, and the shape that they have. */
typedef struct numbers {
    tow_stack_input input;
    tow_dtype dtype;
    int ndim;
    int64_t shape[TOW_MAX_NESTING];
    int64_t items_in_row;
    int64_t filled_batches; /* Those with any items. */
    int64_t last_filled;
    bool has_nulls;
} numbers;

static const char *describe_type(const struct ArrowSchema *field) {
    if (tow_arrow_is_extension(field)) return "an extension type";
    if (field->dictionary) return "categories";
    switch (field->format[0]) {
    case 'u':
    case 'U': return "text";
    case 'v': return field->format[1] == 'u' ? "text" : "bytes";
    case 'z':
    case 'Z':
    case 'w': return "bytes";
    case 't': return "dates or times";
    case 'd': return "decimals";
    case '_': return "128-bit integers"; /* Polars' own. */
    case 'n': return "only nulls";
    default: return "nested values";
    }
}

static tow_status decline_type(tow_call *call, const char *name, const char *type) {
    return TOW_DECLINE(&call->error,
                       "%s%.60s%s holds %s, not numbers that an array can hold: leave it out, or "
                       "cast or encode it first",
                       name ? "column '" : "the data", name ? name : "", name ? "'" : "", type);
}

static tow_status read_type(tow_call *call, const struct ArrowSchema *field, numbers *self) {
    self->items_in_row = 1;
    for (self->ndim = 1;; field = field->children[0]) {
        const tow_format format = tow_format_of(field);
        const bool is_plain = !field->dictionary && !tow_arrow_is_extension(field);
        if (is_plain && format.dtype != TOW_ANY_DTYPE) {
            self->dtype = format.dtype;
            return TOW_OK;
        }
        if (!is_plain || format.layout != TOW_LAYOUT_FIXED_LIST ||
            !tow_multiply(self->items_in_row, format.width, &self->items_in_row))
            return decline_type(call, self->input.name, describe_type(field));
        self->shape[self->ndim++] = format.width;
    }
}

/* On a device, where nulls may not have been counted, this errs toward true. */
static bool may_have_nulls(const struct ArrowArray *array) {
    return array->null_count != 0 && array->buffers[0];
}

static bool has_null_in(const struct ArrowArray *array, int64_t first, int64_t count,
                        bool on_host) {
    if (!may_have_nulls(array)) return false;
    for (int64_t i = 0; on_host && i < count; i++)
        if (!tow_arrow_bit(array->buffers[0], first + i)) return true;
    return !on_host;
}

static tow_status read_chunk(tow_call *call, struct ArrowArray array, bool on_host, numbers *self,
                             tow_chunk *chunk) {
    int64_t first = array.offset, count = array.length;
    for (int axis = 1; axis < self->ndim; axis++) {
        if (has_null_in(&array, first, count, on_host))
            return TOW_REFUSE(&call->error, "the data has null lists, which an array cannot hold: "
                                            "fill or drop them first");
        array = *array.children[0];
        first = first * self->shape[axis] + array.offset;
        count *= self->shape[axis];
    }
    const int64_t width = self->dtype == TOW_BOOL ? 0 : tow_dtype_width(self->dtype);
    const bool has_nulls = has_null_in(&array, first, count, on_host);
    *chunk = (tow_chunk){.length = count,
                         .dtype = self->dtype,
                         .nulls = has_nulls ? TOW_NULLS_VALIDITY : TOW_NULLS_NONE,
                         .values = count ? (const char *)array.buffers[1] + first * width : "",
                         .stride = width,
                         .marks = array.buffers[0],
                         .first_bit = first};
    self->has_nulls |= has_nulls;
    return TOW_OK;
}

static tow_status read_numbers(tow_call *call, const tow_table *table, int64_t column,
                               const char *name, numbers *self) {
    *self = (numbers){.input.name = name, .shape = {tow_table_row_count(table)}};
    TOW_TRY(read_type(call, tow_table_field(table, column), self));
    int64_t items;
    if (!tow_multiply(self->shape[0], self->items_in_row, &items))
        return TOW_REFUSE(&call->error,
                          "the array's shape is too large: its size overflows 64 bits");

    const int64_t batches = tow_table_batch_count(table), count = tow_max(batches, 1);
    const bool on_host = tow_device_is_host(tow_table_device(table));
    tow_chunk *chunks;
    TOW_TRY(TOW_ALLOCATE(call, chunks, count));
    chunks[0] = (tow_chunk){.dtype = self->dtype, .values = ""};
    for (int64_t batch = 0, start = 0; batch < batches; start += chunks[batch++].length) {
        TOW_TRY(
            read_chunk(call, tow_table_chunk(table, batch, column), on_host, self, &chunks[batch]));
        chunks[batch].start = start;
        if (chunks[batch].length == 0) continue;
        self->filled_batches++;
        self->last_filled = batch;
    }
    self->input.column = (tow_column){chunks, count};
    self->input.packed = self->dtype == TOW_BOOL;
    return TOW_OK;
}

static const char *find_obstacle(const numbers *self) {
    if (self->has_nulls) return "the nulls must be written out as NaN";
    if (self->filled_batches > 1) return "the data is in several chunks, which must be joined";
    return self->input.packed && self->filled_batches ? "Arrow's booleans are bits" : NULL;
}

/* Makes towpath's stream wait until the batch is ready. */
static tow_status follow_event(DLDevice device, const struct ArrowDeviceArray *batch,
                               tow_error *error) {
    if (!batch->sync_event) return TOW_OK;
    const tow_card *card;
    if (tow_card_open(device, &card, NULL) != TOW_OK)
        return TOW_REFUSE(error, "the data is not ready until a device's event, for which towpath "
                                 "cannot wait without that device's driver: use DLPack");
    tow_event *const *const event = batch->sync_event;
    return card->driver->follow(card->ordinal, TOW_LEGACY_STREAM, *event, error);
}

tow_status tow_numbers_share(tow_call *call, const tow_table *table, int64_t column,
                             tow_array **out, const char **obstacle) {
    numbers self;
    TOW_TRY(read_numbers(call, table, column, NULL, &self));
    *out = NULL;
    *obstacle = find_obstacle(&self);
    if (*obstacle) return TOW_OK;
    tow_array view = {.shape = self.shape,
                      .ndim = self.ndim,
                      .dtype = self.dtype,
                      .device = tow_table_device(table),
                      .readonly = true};
    if (self.filled_batches) {
        TOW_TRY(follow_event(view.device, tow_table_batch(table, self.last_filled), &call->error));
        view.data = (void *)self.input.column.chunks[self.last_filled].values;
        view.owner = tow_table_owner(table, self.last_filled);
    }
    return tow_array_view(&view, out, &call->error);
}

static tow_status require_host(tow_call *call, const tow_table *table) {
    if (tow_device_is_host(tow_table_device(table))) return TOW_OK;
    return TOW_REFUSE(&call->error, "a copy is needed, but the data is on a device that towpath "
                                    "cannot read: make the copy in its own library");
}

tow_status tow_numbers_copy(tow_call *call, const tow_table *table, tow_dtype dtype,
                            tow_array **out) {
    numbers self;
    tow_array *flat;
    TOW_TRY(require_host(call, table));
    TOW_TRY(read_numbers(call, table, 0, NULL, &self));
    TOW_TRY(tow_stack(call, &self.input, 1, tow_column_length(self.input.column), dtype, &flat));
    tow_array shaped = *flat;
    shaped.ndim = self.ndim;
    shaped.shape = self.shape;
    shaped.strides = NULL;
    const tow_status status = tow_array_view(&shaped, out, &call->error);
    tow_array_free(flat);
    return status;
}

static tow_status read_source(tow_call *call, const tow_numbers_source *source, tow_chunk *room,
                              tow_stack_input *input) {
    if (!source->values) {
        numbers self;
        TOW_TRY(require_host(call, source->table));
        TOW_TRY(read_numbers(call, source->table, source->column, source->name, &self));
        *input = self.input;
        return self.ndim == 1 ? TOW_OK : decline_type(call, source->name, "lists");
    }
    const tow_array *const values = source->values, *const mask = source->mask;
    *room = (tow_chunk){.length = values->shape[0],
                        .dtype = values->dtype,
                        .nulls = mask ? TOW_NULLS_MASK : TOW_NULLS_NONE,
                        .values = values->data,
                        .stride = values->strides[0],
                        .marks = mask ? mask->data : NULL,
                        .mask_stride = mask ? mask->strides[0] : 0};
    *input = (tow_stack_input){{room, 1}, false, source->name};
    return TOW_OK;
}

tow_status tow_numbers_stack(tow_call *call, const tow_numbers_source *sources, int64_t count,
                             int64_t rows, tow_dtype dtype, tow_array **out) {
    tow_stack_input *inputs;
    tow_chunk *chunks;
    TOW_TRY(TOW_ALLOCATE(call, inputs, count));
    TOW_TRY(TOW_ALLOCATE(call, chunks, count));
    for (int64_t i = 0; i < count; i++) {
        TOW_TRY(read_source(call, &sources[i], &chunks[i], &inputs[i]));
        if (tow_column_length(inputs[i].column) != rows)
            return TOW_REFUSE(&call->error, "column %" PRId64 " does not have %" PRId64 " rows", i,
                              rows);
    }
    return tow_stack(call, inputs, count, rows, dtype, out);
}

tow_status tow_numbers_stack_table(tow_call *call, const tow_table *table, tow_dtype dtype,
                                   tow_array **out) {
    const int64_t count = tow_table_column_count(table);
    tow_numbers_source *sources;
    TOW_TRY(TOW_ALLOCATE(call, sources, count));
    for (int64_t i = 0; i < count; i++) {
        const char *const name = tow_table_field(table, i)->name;
        sources[i] = (tow_numbers_source){.name = name ? name : "", .table = table, .column = i};
    }
    return tow_numbers_stack(call, sources, count, tow_table_row_count(table), dtype, out);
}

tow_status tow_table_to_array(const tow_table *table, tow_dtype dtype, tow_array **out,
                              tow_error *error) {
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_numbers_stack_table(&call, table, dtype, out), error);
}
