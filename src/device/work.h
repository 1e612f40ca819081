/* One op's use of a card. transfer.c has examples:
 *
 *     tow_work work;
 *     TOW_TRY(tow_work_begin(&work, array->device, error));
 *     return tow_work_end(&work, steps(&work, array));
 *
 * The `data` of an array on a device may be a handle, as allocation.h explains. A kernel is given
 * only addresses from here, which hold until the work ends. Two arrays overlap if those addresses
 * say so, whatever their `data`.
 *
 * Launches, copies and fills are queued, and run in order. Only transfers wait. An array may be
 * freed while work on it is still queued. A kernel's fault comes from a later wait, as
 * TOW_DEVICE_FAILED. */
#ifndef TOW_DEVICE_WORK_H
#define TOW_DEVICE_WORK_H

#include <stddef.h>

#include "array/array.h"
#include "device/card.h"

typedef struct tow_work {
    const tow_card *card;
    DLDevice device; /* Where new arrays go: the card's own memory, never managed memory. */
    tow_error *error;
    struct tow_held *held;
    bool must_wait; /* It has used memory that others may touch or free as soon as it ends. */
} tow_work;

/* `device` is one for which tow_device_is_gpu holds. After a failure there is nothing to end. */
TOW_CHECKED tow_status tow_work_begin(tow_work *work, DLDevice device, tow_error *error);

/* Frees the scratch, lets the arrays spill again, and returns `status` or a later failure. */
TOW_CHECKED tow_status tow_work_end(tow_work *work, tow_status status);

/* The address of the array's first item, or NULL if it has none. An array that is on another card
 * or on the host is refused, with a message that names both devices. */
TOW_CHECKED tow_status tow_work_use(tow_work *work, const tow_array *array, void **address);

/* An uninitialised array in C order, for the caller to free, and its address. */
TOW_CHECKED tow_status tow_work_new_array(tow_work *work, tow_dtype dtype, int32_t ndim,
                                          const int64_t *shape, tow_array **out, void **address);

/* Uninitialised bytes, aligned to 256, which last until the work ends or they are freed. */
TOW_CHECKED tow_status tow_work_scratch(tow_work *work, int64_t size, void **address);
void tow_work_free(tow_work *work, const void *scratch);

/* Points `pointer` at `count` items of scratch, and gives a status. */
#define TOW_SCRATCH(work, pointer, count)                                                          \
    __extension__({                                                                                \
        void *scratch_ = NULL;                                                                     \
        const tow_status status_ =                                                                 \
            tow_work_scratch(work, (count) * (int64_t)sizeof *(pointer), &scratch_);               \
        (pointer) = scratch_;                                                                      \
        status_;                                                                                   \
    })

TOW_CHECKED tow_status tow_work_launch(tow_work *work, const tow_launch *launch);

/* A launch with a thread for each of `count` items, or with enough to fill the card if that is
 * fewer. The kernel strides over the items by tow_grid_count(). Its choices are 0 until they are
 * set. */
tow_launch tow_work_spread(const tow_work *work, const tow_device_kernel *kernel,
                           const void *arguments, int64_t count);

/* Makes such a launch, of a kernel that has one choice at most. */
TOW_CHECKED tow_status tow_work_each(tow_work *work, const tow_device_kernel *kernel,
                                     const void *arguments, int64_t count, int32_t choice);

/* Within the card. Any size here may be 0. */
TOW_CHECKED tow_status tow_work_copy(tow_work *work, void *to, const void *from, int64_t size);
TOW_CHECKED tow_status tow_work_fill(tow_work *work, void *to, uint8_t byte, int64_t size);

/* From and to the host. These are counted, and wait for all earlier work. */
TOW_CHECKED static inline tow_status tow_work_upload(tow_work *work, void *to, const void *from,
                                                     int64_t size) {
    return tow_card_transfer(work->card, TOW_TO_DEVICE, to, from, size, work->error);
}

TOW_CHECKED static inline tow_status tow_work_download(tow_work *work, void *to, const void *from,
                                                       int64_t size) {
    return tow_card_transfer(work->card, TOW_TO_HOST, to, from, size, work->error);
}

/* Refuses an op whose arrays are on both. */
TOW_CHECKED static inline tow_status tow_refuse_mixed_devices(DLDevice a, DLDevice b,
                                                              tow_error *error) {
    return TOW_REFUSE(error,
                      "the arrays are on different devices, '%s' and '%s': move one with to_device",
                      tow_device_name(a).text, tow_device_name(b).text);
}

/* As tow_array_new, on the CPU or in any space of a card. */
TOW_CHECKED tow_status tow_array_new_on(DLDevice device, tow_dtype dtype, int32_t ndim,
                                        const int64_t *shape, tow_array **out, tow_error *error);

#endif
