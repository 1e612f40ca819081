#include "device/work.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integer.h"
#include "device/allocation.h"

enum { BLOCKS_PER_PROCESSOR = 8 };

/* An allocation that the work has pinned. */
typedef struct tow_held {
    const void *handle;
    const void *address;
    struct tow_held *next;
} held;

tow_status tow_array_new_on(DLDevice device, tow_dtype dtype, int32_t ndim, const int64_t *shape,
                            tow_array **out, tow_error *error) {
    if (device.device_type == kDLCPU) return tow_array_new(dtype, ndim, shape, out, error);
    tow_array description = {.shape = shape, .ndim = ndim, .dtype = dtype, .device = device};
    int64_t bytes;
    TOW_TRY(tow_array_measure(&description, &bytes, error));
    TOW_TRY(tow_allocation_new(device, bytes, &description.owner, &description.data, error));
    const tow_status status = tow_array_view(&description, out, error);
    tow_buffer_release(description.owner);
    return status;
}

tow_status tow_work_begin(tow_work *work, DLDevice device, tow_error *error) {
    const tow_card *card;
    TOW_TRY(tow_card_open(device, &card, error));
    *work = (tow_work){.card = card, .device = card->device, .error = error};
    return TOW_OK;
}

static tow_status hold(tow_work *work, const void *handle, void **address) {
    held *const added = malloc(sizeof *added);
    if (!added) return TOW_LACK_MEMORY(work->error);
    const tow_status status = tow_allocation_pin(handle, TOW_PIN_FOR_WORK, address, work->error);
    if (status != TOW_OK) {
        free(added);
        return status;
    }
    *added = (held){handle, *address, work->held};
    work->held = added;
    return TOW_OK;
}

static void let_go(held **link) {
    held *const gone = *link;
    *link = gone->next;
    tow_allocation_unpin(gone->handle);
    free(gone);
}

tow_status tow_work_end(tow_work *work, tow_status status) {
    while (work->held) let_go(&work->held);
    if (!work->must_wait) return status;
    const tow_status waited =
        tow_card_wait(work->card, TOW_LEGACY_STREAM, status == TOW_OK ? work->error : NULL);
    return status == TOW_OK ? waited : status;
}

tow_status tow_work_use(tow_work *work, const tow_array *array, void **address) {
    if (!tow_device_is_gpu(array->device) || tow_card_find(array->device) != work->card)
        return tow_refuse_mixed_devices(work->device, array->device, work->error);
    *address = tow_array_size(array) ? array->data : NULL;
    if (tow_is_handle(*address)) return hold(work, array->data, address);
    work->must_wait |= *address != NULL;
    return TOW_OK;
}

tow_status tow_work_new_array(tow_work *work, tow_dtype dtype, int32_t ndim, const int64_t *shape,
                              tow_array **out, void **address) {
    tow_array *array;
    TOW_TRY(tow_array_new_on(work->device, dtype, ndim, shape, &array, work->error));
    return tow_array_deliver(tow_work_use(work, array, address), array, out);
}

tow_status tow_work_scratch(tow_work *work, int64_t size, void **address) {
    tow_buffer *owner;
    void *handle;
    TOW_TRY(tow_allocation_new(work->device, size, &owner, &handle, work->error));
    const tow_status status = hold(work, handle, address);
    tow_buffer_release(owner);
    return status;
}

void tow_work_free(tow_work *work, const void *scratch) {
    held **link = &work->held;
    while (*link && (*link)->address != scratch) link = &(*link)->next;
    if (*link) let_go(link);
}

tow_status tow_work_launch(tow_work *work, const tow_launch *launch) {
    if (launch->blocks < 1 || launch->blocks > INT32_MAX || launch->threads < 1 ||
        launch->threads > TOW_MOST_THREADS || launch->threads % TOW_WARP != 0)
        return TOW_FAIL_DEVICE(work->error,
                               "kernel %s cannot run as %" PRId64 " blocks of %d threads",
                               launch->kernel->name, launch->blocks, launch->threads);
    for (int i = 0; i < TOW_CHOICES; i++)
        if (launch->choices[i] < 0)
            return TOW_FAIL_DEVICE(work->error, "kernel %s has a negative choice",
                                   launch->kernel->name);
    /* A kernel's first launch loads its code, for which a full card has no room. */
    const tow_card *const card = work->card;
    for (;;) {
        const tow_status status =
            card->driver->launch(card->ordinal, TOW_LEGACY_STREAM, launch, work->error);
        if (status != TOW_NO_MEMORY) return status;
        TOW_TRY(tow_allocation_yield(card, work->error));
    }
}

tow_launch tow_work_spread(const tow_work *work, const tow_device_kernel *kernel,
                           const void *arguments, int64_t count) {
    const int64_t warps = tow_divide_up(tow_max(count, 1), TOW_WARP);
    const int64_t most_blocks = (int64_t)work->card->facts.processors * BLOCKS_PER_PROCESSOR;
    return (tow_launch){
        .kernel = kernel,
        .arguments = arguments,
        .blocks = tow_min(tow_divide_up(warps, TOW_MOST_THREADS / TOW_WARP), most_blocks),
        .threads = (int32_t)tow_min(warps, TOW_MOST_THREADS / TOW_WARP) * TOW_WARP,
    };
}

tow_status tow_work_each(tow_work *work, const tow_device_kernel *kernel, const void *arguments,
                         int64_t count, int32_t choice) {
    tow_launch launch = tow_work_spread(work, kernel, arguments, count);
    launch.choices[0] = choice;
    return tow_work_launch(work, &launch);
}

tow_status tow_work_copy(tow_work *work, void *to, const void *from, int64_t size) {
    if (size == 0) return TOW_OK;
    return work->card->driver->copy(work->card->ordinal, TOW_LEGACY_STREAM, to, from, size,
                                    work->error);
}

tow_status tow_work_fill(tow_work *work, void *to, uint8_t byte, int64_t size) {
    if (size == 0) return TOW_OK;
    return work->card->driver->fill(work->card->ordinal, TOW_LEGACY_STREAM, to, byte, size,
                                    work->error);
}
