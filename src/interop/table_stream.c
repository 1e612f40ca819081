/* Reads a producer's stream into a table. A host stream is read as a device stream on the CPU. */
#include <errno.h>

#include "interop/table_build.h"
#include "interop/table_import.h"

typedef struct reading {
    tow_import import;
    struct ArrowDeviceArrayStream *stream;
    bool ended;
} reading;

static tow_status report_failure(const reading *self, int code) {
    struct ArrowDeviceArrayStream *const stream = self->stream;
    tow_error *const error = &self->import.call->error;
    const char *const message = stream->get_last_error ? stream->get_last_error(stream) : NULL;
    if (message && *message)
        tow_error_set(error, "the stream's producer failed: %s", message);
    else
        tow_error_set(error, "the stream's producer failed with errno %d", code);
    return code == ENOMEM ? TOW_NO_MEMORY : TOW_REFUSED;
}

static tow_status read_batch(void *context, tow_piece piece) {
    (void)piece;
    reading *const self = context;
    struct ArrowDeviceArray batch = {0};
    const int code = self->stream->get_next(self->stream, &batch);
    if (code != 0) return report_failure(self, code);
    self->ended = !batch.array.release;
    return self->ended ? TOW_OK : tow_import_add(&self->import, &batch);
}

static tow_status read_stream(reading *self) {
    struct ArrowDeviceArrayStream *const stream = self->stream;
    tow_call *const call = self->import.call;
    if (!stream->release) return TOW_REFUSE(&call->error, "the stream has been released");
    if (!stream->get_schema || !stream->get_next)
        return TOW_REFUSE(&call->error, "the stream's get_schema or get_next is NULL");
    struct ArrowSchema schema = {0};
    const int code = stream->get_schema(stream, &schema);
    if (code != 0) return report_failure(self, code);
    TOW_TRY(tow_import_start(&self->import, &schema, stream->device_type));
    /* A loop of one piece runs on this thread, unless the caller has been interrupted. */
    while (!self->ended) TOW_TRY(tow_parallel_for(&call->caller, 1, 1, read_batch, self));
    return TOW_OK;
}

tow_status tow_table_import_device_stream(tow_call *call, struct ArrowDeviceArrayStream *stream,
                                          tow_import_options options, tow_table **out) {
    reading self = {{.call = call, .options = options}, stream, .ended = options.schema_only};
    const tow_status status = read_stream(&self);
    if (stream->release) stream->release(stream);
    return tow_table_finish(self.import.table, status, out);
}

static int get_host_schema(struct ArrowDeviceArrayStream *adapter, struct ArrowSchema *out) {
    struct ArrowArrayStream *const stream = adapter->private_data;
    return stream->get_schema(stream, out);
}

static int get_host_batch(struct ArrowDeviceArrayStream *adapter, struct ArrowDeviceArray *out) {
    struct ArrowArrayStream *const stream = adapter->private_data;
    struct ArrowArray batch = {0};
    const int code = stream->get_next(stream, &batch);
    *out = tow_arrow_on_cpu(&batch);
    return code;
}

static const char *get_host_error(struct ArrowDeviceArrayStream *adapter) {
    struct ArrowArrayStream *const stream = adapter->private_data;
    return stream->get_last_error(stream);
}

static void release_host_stream(struct ArrowDeviceArrayStream *adapter) {
    struct ArrowArrayStream *const stream = adapter->private_data;
    stream->release(stream);
}

tow_status tow_table_import_stream(tow_call *call, struct ArrowArrayStream *stream,
                                   tow_import_options options, tow_table **out) {
    struct ArrowDeviceArrayStream adapter = {
        .device_type = ARROW_DEVICE_CPU,
        .get_schema = stream->get_schema ? get_host_schema : NULL,
        .get_next = stream->get_next ? get_host_batch : NULL,
        .get_last_error = stream->get_last_error ? get_host_error : NULL,
        .release = stream->release ? release_host_stream : NULL,
        .private_data = stream,
    };
    return tow_table_import_device_stream(call, &adapter, options, out);
}

tow_status tow_table_from_stream(struct ArrowArrayStream *stream, tow_table **out,
                                 tow_error *error) {
    tow_call call;
    tow_call_init(&call);
    const tow_status status = tow_table_import_stream(&call, stream, (tow_import_options){0}, out);
    return tow_call_finish(&call, status, error);
}

tow_status tow_table_from_device_stream(struct ArrowDeviceArrayStream *stream, tow_table **out,
                                        tow_error *error) {
    tow_call call;
    tow_call_init(&call);
    const tow_status status =
        tow_table_import_device_stream(&call, stream, (tow_import_options){0}, out);
    return tow_call_finish(&call, status, error);
}
