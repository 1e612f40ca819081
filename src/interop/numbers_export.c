/* An array as an Arrow column, with a level of fixed-size lists for each axis after the first. */
#include "interop/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/card.h"
#include "interop/arrow_build.h"
#include "interop/arrow_format.h"
#include "ops/bitmap.h"

tow_status tow_numbers_schema(const tow_array *array, struct ArrowSchema *out, tow_error *error) {
    const char *const format = tow_format_for(array->dtype);
    if (!format)
        return TOW_DECLINE(error, "Arrow has no %s: %s", tow_dtype_name(array->dtype),
                           array->dtype == TOW_BF16 ? "cast to float32"
                                                    : "take the real and imaginary parts apart");
    if (array->ndim == 0)
        return TOW_DECLINE(error, "an array of no dimensions has no rows: give it an axis");

    struct ArrowSchema levels[TOW_MAX_DIMENSIONS], *children[TOW_MAX_DIMENSIONS];
    char formats[TOW_MAX_DIMENSIONS][16];
    for (int axis = 0; axis < array->ndim; axis++) {
        levels[axis] = (struct ArrowSchema){
            .format = format, .name = axis ? "item" : "", .flags = ARROW_FLAG_NULLABLE};
        if (axis + 1 == array->ndim) break;
        if (array->shape[axis + 1] > INT32_MAX)
            return TOW_DECLINE(error, "Arrow's fixed-size lists hold fewer than 2**31 items");
        (void)snprintf(formats[axis], sizeof formats[axis], "+w:%" PRId32,
                       (int32_t)array->shape[axis + 1]);
        children[axis] = &levels[axis + 1];
        levels[axis].format = formats[axis];
        levels[axis].n_children = 1;
        levels[axis].children = &children[axis];
    }
    return tow_arrow_copy_schema(levels, out, error);
}

static tow_status pack_booleans(tow_call *call, const tow_array *array, tow_buffer **bits) {
    if (!tow_device_is_host(array->device))
        return TOW_REFUSE(&call->error,
                          "Arrow's booleans are bits, which towpath cannot make on a device");
    const tow_chunk chunk = {.length = tow_array_size(array),
                             .dtype = TOW_U8,
                             .nulls = TOW_NULLS_MASK,
                             .marks = array->data,
                             .mask_stride = array->ndim == 1 ? array->strides[0] : 1};
    tow_bitmap bitmap;
    TOW_TRY(tow_bitmap_of_nulls(call, (tow_column){&chunk, 1}, true, &bitmap));
    *bits = tow_arena_buffer(&call->arena, bitmap.bits);
    return TOW_OK;
}

static tow_status share_values(tow_call *call, const tow_array *array, struct ArrowArray *out) {
    tow_buffer *owner = array->owner;
    const void *buffers[] = {NULL, array->data};
    if (array->dtype == TOW_BOOL) {
        TOW_TRY(pack_booleans(call, array, &owner));
        buffers[1] = owner->data;
    }
    struct ArrowArray levels[TOW_MAX_DIMENSIONS], *children[TOW_MAX_DIMENSIONS];
    int64_t length = 1;
    for (int axis = 0; axis < array->ndim; axis++) {
        const bool is_list = axis + 1 < array->ndim;
        length *= array->shape[axis];
        children[axis] = &levels[axis + 1];
        levels[axis] = (struct ArrowArray){.length = length,
                                           .n_buffers = is_list ? 1 : 2,
                                           .n_children = is_list,
                                           .buffers = buffers,
                                           .children = is_list ? &children[axis] : NULL};
    }
    return tow_arrow_share_array(levels, &owner, 1, out, &call->error);
}

/* What a batch's `sync_event` points into. */
typedef struct readiness {
    tow_event *event;
    const tow_card *card;
} readiness;

static void forget_readiness(void *context) {
    readiness *const self = context;
    if (self->event) self->card->driver->forget(self->card->ordinal, self->event);
    free(self);
}

/* Gives the batch an event for all that towpath has queued, which lasts as long as `*keep`. */
static tow_status record_readiness(const tow_card *card, struct ArrowDeviceArray *batch,
                                   tow_buffer **keep, tow_error *error) {
    readiness *const self = malloc(sizeof *self);
    if (!self) return TOW_LACK_MEMORY(error);
    *self = (readiness){NULL, card};
    *keep = tow_buffer_guard(forget_readiness, self);
    if (!*keep) return TOW_LACK_MEMORY(error);
    batch->sync_event = &self->event;
    return card->driver->record(card->ordinal, TOW_LEGACY_STREAM, &self->event, error);
}

tow_status tow_numbers_to_table(tow_call *call, const tow_array *array, tow_table **out) {
    const DLDevice device = tow_device_shown(array->device);
    const tow_card *const card = tow_device_is_gpu(device) ? tow_card_find(device) : NULL;
    tow_import_options options = {.as_column = true};
    struct ArrowSchema schema;
    struct ArrowDeviceArray batch = {
        .device_type = (ArrowDeviceType)device.device_type,
        .device_id = device.device_type == kDLCPU ? -1 : device.device_id,
    };
    TOW_TRY(tow_numbers_schema(array, &schema, &call->error));
    tow_status status = card ? record_readiness(card, &batch, &options.keep, &call->error) : TOW_OK;
    if (status == TOW_OK) status = share_values(call, array, &batch.array);
    if (status == TOW_OK)
        status = tow_table_import_batch(call, &schema, &batch, options, out);
    else
        schema.release(&schema);
    tow_buffer_release(options.keep);
    return status;
}
