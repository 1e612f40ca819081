/* A table keeps its own copy of each batch's structure, which is what exports copy in turn. The
 * producer's structure is only released. Both a table and a batch live as long as a guard does. */
#include "interop/table.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "base/status.h"
#include "interop/arrow_build.h"
#include "interop/table_build.h"

typedef struct held_batch {
    struct ArrowDeviceArray batch;
    tow_buffer *owner; /* Retained by the batch. */
} held_batch;

struct tow_table {
    tow_buffer *storage; /* That of this structure. */
    tow_buffer *guard;
    tow_buffer *keep;
    struct ArrowSchema schema;
    DLDevice device;
    int64_t row_count;
    int64_t batch_count;
    tow_buffer *batches;
};

static held_batch *batches_of(const tow_table *table) {
    return table->batches->data;
}

static void destroy(void *context) {
    tow_table *const self = context;
    for (int64_t i = 0; i < self->batch_count; i++)
        tow_arrow_release_array(&batches_of(self)[i].batch.array);
    tow_arrow_release_schema(&self->schema);
    tow_buffer_release(self->batches);
    tow_buffer_release(self->keep);
    tow_buffer_release(self->storage);
}

tow_status tow_table_new(const struct ArrowSchema *schema, DLDevice device, tow_buffer *keep,
                         tow_table **out, tow_error *error) {
    tow_buffer *const storage = tow_buffer_new(sizeof(tow_table));
    if (!storage) return TOW_LACK_MEMORY(error);
    tow_table *const self = storage->data;
    *self = (tow_table){
        .storage = storage, .keep = keep ? tow_buffer_retain(keep) : NULL, .device = device};
    tow_buffer *const guard = tow_buffer_guard(destroy, self);
    if (!guard) return TOW_LACK_MEMORY(error);
    self->guard = guard;
    return tow_table_finish(self, tow_arrow_copy_schema(schema, &self->schema, error), out);
}

tow_table *tow_table_retain(const tow_table *table) {
    tow_buffer_retain(table->guard);
    return table->storage->data;
}

void tow_table_free(tow_table *table) {
    if (table) tow_buffer_release(table->guard);
}

static tow_status make_room(tow_table *table, tow_error *error) {
    const int64_t width = sizeof(held_batch), used = table->batch_count * width;
    if (table->batches && table->batches->size > used) return TOW_OK;
    tow_buffer *const larger = tow_buffer_new(tow_max(2 * used, width));
    if (!larger) return TOW_LACK_MEMORY(error);
    if (table->batches) memcpy(larger->data, table->batches->data, (size_t)used);
    tow_buffer_release(table->batches);
    table->batches = larger;
    return TOW_OK;
}

static tow_status admit(tow_table *table, const struct ArrowDeviceArray *batch, tow_error *error) {
    const int32_t id =
        batch->device_type == ARROW_DEVICE_CPU ? 0 : (int32_t)tow_max(batch->device_id, 0);
    if (table->batch_count == 0) table->device.device_id = id;
    if (id != table->device.device_id)
        return TOW_REFUSE(error, "a table is on one device, but its batches are on %d and %d",
                          table->device.device_id, id);
    if (!tow_add(table->row_count, batch->array.length, &table->row_count))
        return TOW_REFUSE(error, "the table's count of rows overflows 64 bits");
    return make_room(table, error);
}

tow_status tow_table_append(tow_table *table, struct ArrowDeviceArray *batch, tow_buffer *owner,
                            tow_error *error) {
    const tow_status status = admit(table, batch, error);
    if (status == TOW_OK)
        batches_of(table)[table->batch_count++] = (held_batch){*batch, owner};
    else
        tow_arrow_release_array(&batch->array);
    batch->array.release = NULL;
    return status;
}

int64_t tow_table_row_count(const tow_table *table) {
    return table->row_count;
}

int64_t tow_table_column_count(const tow_table *table) {
    return table->schema.n_children;
}

int64_t tow_table_batch_count(const tow_table *table) {
    return table->batch_count;
}

DLDevice tow_table_device(const tow_table *table) {
    return table->device;
}

const struct ArrowSchema *tow_table_schema(const tow_table *table) {
    return &table->schema;
}

const struct ArrowSchema *tow_table_field(const tow_table *table, int64_t column) {
    return column >= 0 && column < table->schema.n_children ? table->schema.children[column] : NULL;
}

const struct ArrowDeviceArray *tow_table_batch(const tow_table *table, int64_t batch) {
    return &batches_of(table)[batch].batch;
}

struct ArrowArray tow_table_chunk(const tow_table *table, int64_t batch, int64_t column) {
    return *tow_table_batch(table, batch)->array.children[column];
}

tow_buffer *tow_table_owner(const tow_table *table, int64_t batch) {
    return batches_of(table)[batch].owner;
}

static tow_status append_chunk(tow_table *table, const held_batch *source, int64_t column,
                               tow_error *error) {
    struct ArrowArray narrowed = source->batch.array;
    narrowed.n_children = 1;
    narrowed.children += column;
    struct ArrowDeviceArray batch = source->batch;
    TOW_TRY(tow_arrow_share_array(&narrowed, &source->owner, 1, &batch.array, error));
    return tow_table_append(table, &batch, source->owner, error);
}

tow_status tow_table_select(const tow_table *table, int64_t column, tow_table **out,
                            tow_error *error) {
    if (!tow_table_field(table, column))
        return TOW_REFUSE(error, "the table has no column %" PRId64, column);
    const struct ArrowSchema schema = {
        .format = "+s", .n_children = 1, .children = table->schema.children + column};
    tow_table *self;
    TOW_TRY(tow_table_new(&schema, table->device, table->keep, &self, error));
    tow_status status = TOW_OK;
    for (int64_t i = 0; i < table->batch_count && status == TOW_OK; i++)
        status = append_chunk(self, &batches_of(table)[i], column, error);
    return tow_table_finish(self, status, out);
}
