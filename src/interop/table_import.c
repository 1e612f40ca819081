/* A batch goes under a guard as soon as it arrives, so every path releases it exactly once. Then
 * its structure is checked and copied, the copy is cut to the batch's rows, and that is settled. */
#include "interop/table_import.h"

#include <inttypes.h>

#include "interop/arrow_build.h"
#include "interop/arrow_check.h"
#include "interop/arrow_format.h"
#include "interop/arrow_settle.h"
#include "interop/table_build.h"

static tow_status start_table(tow_import *import, struct ArrowSchema *schema,
                              ArrowDeviceType device_type) {
    tow_error *const error = &import->call->error;
    if (!schema->release) return TOW_REFUSE(error, "the schema has been released");
    if (device_type < ARROW_DEVICE_CPU)
        return TOW_REFUSE(error, "%d is not a type of device", device_type);

    /* An extension type is a column's, even if a struct stores it. */
    import->options.as_column |=
        !schema->format || strcmp(schema->format, "+s") != 0 ||
        (tow_metadata_size(schema->metadata) > 0 && tow_arrow_is_extension(schema));
    const bool as_column = import->options.as_column;
    const tow_place column = {.name = schema->name};
    TOW_TRY(tow_arrow_check_schema(schema, as_column ? &column : NULL, error));
    const struct ArrowSchema wrapper = {.format = "+s", .n_children = 1, .children = &schema};
    return tow_table_new(as_column ? &wrapper : schema, (DLDevice){(DLDeviceType)device_type, 0},
                         import->options.keep, &import->table, error);
}

tow_status tow_import_start(tow_import *import, struct ArrowSchema *schema,
                            ArrowDeviceType device_type) {
    const tow_status status = start_table(import, schema, device_type);
    tow_arrow_release_schema(schema);
    return status;
}

typedef struct loan {
    tow_buffer *storage; /* That of this structure. */
    tow_buffer *keep;
    struct ArrowArray array;
} loan;

static void end_loan(void *context) {
    loan *const self = context;
    tow_arrow_release_array(&self->array);
    tow_buffer_release(self->keep);
    tow_buffer_release(self->storage);
}

/* Moves the array under a guard. NULL if there is no memory, and then it has been released. */
static tow_buffer *guard_array(struct ArrowArray *array, tow_buffer *keep) {
    tow_buffer *const storage = tow_buffer_new(sizeof(loan));
    if (!storage) {
        tow_arrow_release_array(array);
        return NULL;
    }
    loan *const self = storage->data;
    *self = (loan){storage, keep ? tow_buffer_retain(keep) : NULL, *array};
    array->release = NULL;
    return tow_buffer_guard(end_loan, self);
}

static tow_status check_device(const struct ArrowDeviceArray *batch, DLDevice device,
                               tow_error *error) {
    if (batch->device_type != (ArrowDeviceType)device.device_type)
        return TOW_REFUSE(error, "a batch is on a device of type %d, but its stream's type is %d",
                          batch->device_type, (int)device.device_type);
    if (batch->device_id < -1 || batch->device_id > INT32_MAX)
        return TOW_REFUSE(error, "%" PRId64 " is not the number of a device", batch->device_id);
    if (batch->sync_event && tow_device_is_host(device))
        return TOW_REFUSE(error, "a batch in host memory has a sync_event, which towpath cannot "
                                 "wait for: synchronize it first");
    return TOW_OK;
}

static tow_status check_no_null_rows(const struct ArrowArray *batch, bool on_host,
                                     tow_error *error) {
    const bool has_nulls =
        on_host ? tow_arrow_count_nulls(batch->buffers[0], batch->offset, batch->length) > 0
                : batch->buffers[0] && batch->length > 0 && batch->null_count < 0;
    if (!has_nulls && batch->null_count <= 0) return TOW_OK;
    return TOW_REFUSE(error,
                      "the struct %s null rows, which a table cannot hold: make it a column of one",
                      on_host || batch->null_count > 0 ? "has" : "may have");
}

/* Moves the struct's offset and length down to its columns. */
static void cut_columns(struct ArrowArray *batch) {
    for (int64_t i = 0; i < batch->n_children; i++) {
        struct ArrowArray *const column = batch->children[i];
        if (column->length > batch->length && column->null_count > 0) column->null_count = -1;
        if (batch->length > 0) column->offset += batch->offset;
        column->length = batch->length;
    }
    batch->offset = batch->null_count = 0;
    batch->buffers[0] = NULL;
}

/* Checks the producer's structure, and makes a struct of columns that shares its buffers. */
static tow_status share_batch(const tow_import *import, struct ArrowArray *given, tow_buffer *owner,
                              struct ArrowArray *out) {
    tow_error *const error = &import->call->error;
    const struct ArrowSchema *const schema = tow_table_schema(import->table);
    if (import->options.as_column) {
        const tow_place column = tow_place_of(NULL, schema, 0);
        TOW_TRY(tow_arrow_check_array(schema->children[0], given, &column, error));
        const struct ArrowArray wrapper = {
            .length = given->length, .n_buffers = 1, .n_children = 1, .children = &given};
        return tow_arrow_share_array(&wrapper, &owner, 1, out, error);
    }
    TOW_TRY(tow_arrow_check_array(schema, given, NULL, error));
    TOW_TRY(check_no_null_rows(given, tow_device_is_host(tow_table_device(import->table)), error));
    TOW_TRY(tow_arrow_share_array(given, &owner, 1, out, error));
    cut_columns(out);
    return TOW_OK;
}

static tow_status settle_batch(tow_import *import, struct ArrowArray *batch) {
    const tow_table *const table = import->table;
    if (!tow_device_is_host(tow_table_device(table))) return TOW_OK;
    const struct ArrowArray *const earlier =
        import->last_is_sound ? &tow_table_batch(table, tow_table_batch_count(table) - 1)->array
                              : NULL;
    tow_settling settling = {.call = import->call, .trusted = import->options.trusted};
    const tow_status status = tow_arrow_settle(&settling, tow_table_schema(table), batch, earlier);
    import->last_is_sound = !settling.excused;
    if (status != TOW_OK) tow_arrow_release_array(batch);
    return status;
}

/* `given` is only a description by now: `owner` holds the producer's structure. */
static tow_status add_guarded(tow_import *import, struct ArrowDeviceArray *given,
                              tow_buffer *owner) {
    tow_error *const error = &import->call->error;
    TOW_TRY(check_device(given, tow_table_device(import->table), error));
    struct ArrowDeviceArray batch = {.device_id = given->device_id,
                                     .device_type = given->device_type,
                                     .sync_event = given->sync_event};
    TOW_TRY(share_batch(import, &given->array, owner, &batch.array));
    TOW_TRY(settle_batch(import, &batch.array));
    return tow_table_append(import->table, &batch, owner, error);
}

tow_status tow_import_add(tow_import *import, struct ArrowDeviceArray *batch) {
    struct ArrowDeviceArray given = *batch;
    tow_buffer *const owner = guard_array(&batch->array, import->options.keep);
    if (!owner) return TOW_LACK_MEMORY(&import->call->error);
    const tow_status status = add_guarded(import, &given, owner);
    tow_buffer_release(owner);
    return status;
}

tow_status tow_table_import_batch(tow_call *call, struct ArrowSchema *schema,
                                  struct ArrowDeviceArray *batch, tow_import_options options,
                                  tow_table **out) {
    tow_import import = {.call = call, .options = options};
    tow_status status = tow_import_start(&import, schema, batch->device_type);
    if (status == TOW_OK && !options.schema_only) status = tow_import_add(&import, batch);
    tow_arrow_release_array(&batch->array);
    return tow_table_finish(import.table, status, out);
}

static tow_status import_alone(struct ArrowSchema *schema, struct ArrowDeviceArray *batch,
                               tow_import_options options, tow_table **out, tow_error *error) {
    tow_call call;
    tow_call_init(&call);
    return tow_call_finish(&call, tow_table_import_batch(&call, schema, batch, options, out),
                           error);
}

tow_status tow_table_from_device_batch(struct ArrowSchema *schema, struct ArrowDeviceArray *batch,
                                       tow_table **out, tow_error *error) {
    return import_alone(schema, batch, (tow_import_options){0}, out, error);
}

tow_status tow_table_from_batch(struct ArrowSchema *schema, struct ArrowArray *batch,
                                tow_table **out, tow_error *error) {
    struct ArrowDeviceArray on_cpu = tow_arrow_on_cpu(batch);
    return tow_table_from_device_batch(schema, &on_cpu, out, error);
}

/* Makes a struct of each kind, and moves the fields and the columns into them. */
static tow_status gather(struct ArrowSchema *fields, struct ArrowArray *columns, int64_t count,
                         struct ArrowSchema *schema, struct ArrowArray *batch, tow_error *error) {
    tow_buffer *const list = tow_buffer_new(count * (int64_t)sizeof(void *));
    if (!list) return TOW_LACK_MEMORY(error);
    const struct ArrowSchema whole = {.format = "+s", .n_children = count, .children = list->data};
    for (int64_t i = 0; i < count; i++) whole.children[i] = &fields[i];
    const tow_status status = tow_arrow_copy_schema(&whole, schema, error);
    tow_buffer_release(list);
    TOW_TRY(status);

    const struct ArrowArray top = {.length = batch->length, .n_buffers = 1, .n_children = count};
    TOW_TRY(tow_arrow_share_level(&top, NULL, 0, batch, error));
    for (int64_t i = 0; i < count; i++) {
        *batch->children[i] = columns[i];
        columns[i].release = NULL;
    }
    return TOW_OK;
}

tow_status tow_table_from_columns(struct ArrowSchema *fields, struct ArrowArray *columns,
                                  int64_t count, int64_t rows, tow_table **out, tow_error *error) {
    struct ArrowSchema schema = {0};
    struct ArrowArray batch = {.length = rows};
    const tow_status status = gather(fields, columns, count, &schema, &batch, error);
    for (int64_t i = 0; i < count; i++) {
        tow_arrow_release_schema(&fields[i]);
        tow_arrow_release_array(&columns[i]);
    }
    if (status != TOW_OK) {
        tow_arrow_release_schema(&schema);
        return status;
    }
    struct ArrowDeviceArray on_cpu = tow_arrow_on_cpu(&batch);
    return import_alone(&schema, &on_cpu, (tow_import_options){.trusted = true}, out, error);
}
