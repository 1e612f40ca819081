/* An exported batch retains only that batch's memory, and an exported stream retains the table. */
#include <errno.h>
#include <inttypes.h>

#include "interop/arrow_build.h"
#include "interop/arrow_settle.h"
#include "interop/table.h"

const struct ArrowSchema *tow_export_type(tow_export source) {
    return source.as_column ? tow_table_field(source.table, 0) : tow_table_schema(source.table);
}

static tow_status require_host(const tow_table *table, tow_error *error) {
    if (tow_device_is_host(tow_table_device(table))) return TOW_OK;
    return TOW_REFUSE(error, "the table is on a device, where the CPU cannot read it: use Arrow's "
                             "device interface, or have its producer copy it to the host");
}

tow_status tow_export_schema(tow_export source, struct ArrowSchema *out, tow_error *error) {
    return tow_arrow_copy_schema(tow_export_type(source), out, error);
}

static tow_status export_empty(tow_export source, struct ArrowDeviceArray *out, tow_error *error) {
    const DLDevice device = tow_table_device(source.table);
    out->device_type = (ArrowDeviceType)device.device_type;
    out->device_id = device.device_type == kDLCPU ? -1 : device.device_id;
    TOW_TRY(tow_arrow_empty_array(tow_export_type(source), &out->array, error));
    if (tow_device_is_host(device)) tow_arrow_settle_empty(tow_export_type(source), &out->array);
    return TOW_OK;
}

tow_status tow_export_device_batch(tow_export source, int64_t batch, struct ArrowDeviceArray *out,
                                   tow_error *error) {
    *out = (struct ArrowDeviceArray){0};
    if (batch == TOW_EMPTY_BATCH) return export_empty(source, out, error);
    const struct ArrowDeviceArray *const held = tow_table_batch(source.table, batch);
    *out = *held;
    return tow_arrow_duplicate_array(source.as_column ? held->array.children[0] : &held->array,
                                     &out->array, error);
}

tow_status tow_export_batch(tow_export source, int64_t batch, struct ArrowArray *out,
                            tow_error *error) {
    *out = (struct ArrowArray){0};
    TOW_TRY(require_host(source.table, error));
    struct ArrowDeviceArray on_host;
    TOW_TRY(tow_export_device_batch(source, batch, &on_host, error));
    *out = on_host.array;
    return TOW_OK;
}

/* Streams. Both kinds keep a cursor, in a buffer that is their private data. */

typedef struct cursor {
    tow_table *table;
    bool as_column;
    int64_t next;
    tow_error error;
} cursor;

static tow_status open_cursor(tow_export source, void **out, tow_error *error) {
    tow_buffer *const storage = tow_buffer_new(sizeof(cursor));
    if (!storage) return TOW_LACK_MEMORY(error);
    *(cursor *)storage->data =
        (cursor){.table = tow_table_retain(source.table), .as_column = source.as_column};
    *out = storage;
    return TOW_OK;
}

static cursor *cursor_in(const tow_buffer *storage) {
    return storage->data;
}

/* Only memory can fail these two. */

static int read_schema(cursor *self, struct ArrowSchema *out) {
    const tow_export source = {self->table, self->as_column};
    return tow_export_schema(source, out, &self->error) == TOW_OK ? 0 : ENOMEM;
}

static int read_batch(cursor *self, struct ArrowDeviceArray *out) {
    const tow_export source = {self->table, self->as_column};
    *out = (struct ArrowDeviceArray){0};
    if (self->next == tow_table_batch_count(self->table)) return 0;
    if (tow_export_device_batch(source, self->next, out, &self->error) != TOW_OK) return ENOMEM;
    self->next++;
    return 0;
}

static void close_cursor(tow_buffer *storage) {
    tow_table_free(cursor_in(storage)->table);
    tow_buffer_release(storage);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    return read_schema(cursor_in(stream->private_data), out);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct ArrowDeviceArray on_host;
    const int code = read_batch(cursor_in(stream->private_data), &on_host);
    *out = on_host.array;
    return code;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return cursor_in(stream->private_data)->error.message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
    close_cursor(stream->private_data);
}

tow_status tow_export_stream(tow_export source, struct ArrowArrayStream *out, tow_error *error) {
    void *storage;
    *out = (struct ArrowArrayStream){0};
    TOW_TRY(require_host(source.table, error));
    TOW_TRY(open_cursor(source, &storage, error));
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, storage};
    return TOW_OK;
}

static int get_device_schema(struct ArrowDeviceArrayStream *stream, struct ArrowSchema *out) {
    return read_schema(cursor_in(stream->private_data), out);
}

static int get_device_next(struct ArrowDeviceArrayStream *stream, struct ArrowDeviceArray *out) {
    return read_batch(cursor_in(stream->private_data), out);
}

static const char *get_device_error(struct ArrowDeviceArrayStream *stream) {
    return cursor_in(stream->private_data)->error.message;
}

static void release_device_stream(struct ArrowDeviceArrayStream *stream) {
    stream->release = NULL;
    close_cursor(stream->private_data);
}

tow_status tow_export_device_stream(tow_export source, struct ArrowDeviceArrayStream *out,
                                    tow_error *error) {
    *out = (struct ArrowDeviceArrayStream){
        .device_type = (ArrowDeviceType)tow_table_device(source.table).device_type,
        .get_schema = get_device_schema,
        .get_next = get_device_next,
        .get_last_error = get_device_error,
    };
    TOW_TRY(open_cursor(source, &out->private_data, error));
    out->release = release_device_stream;
    return TOW_OK;
}

/* The public forms. */

static tow_status require_batch(const tow_table *table, int64_t batch, tow_error *error) {
    if (batch >= 0 && batch < tow_table_batch_count(table)) return TOW_OK;
    return TOW_REFUSE(error, "there is no batch %" PRId64 " in a table of %" PRId64, batch,
                      tow_table_batch_count(table));
}

tow_status tow_table_to_schema(const tow_table *table, struct ArrowSchema *out, tow_error *error) {
    return tow_export_schema((tow_export){.table = table}, out, error);
}

tow_status tow_table_to_batch(const tow_table *table, int64_t batch, struct ArrowArray *out,
                              tow_error *error) {
    out->release = NULL;
    TOW_TRY(require_batch(table, batch, error));
    return tow_export_batch((tow_export){.table = table}, batch, out, error);
}

tow_status tow_table_to_stream(const tow_table *table, struct ArrowArrayStream *out,
                               tow_error *error) {
    return tow_export_stream((tow_export){.table = table}, out, error);
}

tow_status tow_table_to_device_batch(const tow_table *table, int64_t batch,
                                     struct ArrowDeviceArray *out, tow_error *error) {
    out->array.release = NULL;
    TOW_TRY(require_batch(table, batch, error));
    return tow_export_device_batch((tow_export){.table = table}, batch, out, error);
}

tow_status tow_table_to_device_stream(const tow_table *table, struct ArrowDeviceArrayStream *out,
                                      tow_error *error) {
    return tow_export_device_stream((tow_export){.table = table}, out, error);
}
