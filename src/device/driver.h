/* All that towpath asks of a GPU. CUDA and the emulator each provide it, and only card.h's users
 * call it. Any thread may call any function. `ordinal` is that of a card that has been opened.
 *
 * Copies, fills and launches are queued on a stream, and run later in that stream's order. Their
 * errors may come from any later call. Host memory must be left alone until its copy is waited for.
 */
#ifndef TOW_DEVICE_DRIVER_H
#define TOW_DEVICE_DRIVER_H

#include "base/device.h"
#include "base/status.h"
#include "device/kernel.h"

/* Numbered as DLPack and the CUDA array interface number them. Others are CUDA's addresses. */
typedef uintptr_t tow_stream;
enum { TOW_NO_STREAM = 0, TOW_LEGACY_STREAM = 1, TOW_PER_THREAD_STREAM = 2 };

/* A point in a stream. On CUDA it is a CUevent. */
typedef struct tow_event tow_event;

typedef struct tow_card_facts {
    char description[160];
    int32_t processors; /* Each runs several blocks at once. */
} tow_card_facts;

typedef struct tow_card_memory {
    int64_t free;
    int64_t total;
} tow_card_memory;

typedef struct tow_driver {
    /* Never on two threads at once. A failure names what is missing. */
    tow_status (*open)(int ordinal, tow_card_facts *facts, tow_error *error);
    tow_status (*measure)(int ordinal, tow_card_memory *memory, tow_error *error);

    /* `size` is positive. The memory is aligned to 256 bytes. TOW_NO_MEMORY if the card is full. */
    tow_status (*allocate)(int ordinal, tow_space space, int64_t size, void **out,
                           tow_error *error);
    /* Nothing that is queued may use it. */
    void (*free)(int ordinal, tow_space space, void *address);
    /* Says that, from this point in the legacy stream, only the first `size` bytes of a device
     * allocation may be used, and that they hold nothing. NULL if the driver does not check. */
    void (*bound)(int ordinal, void *address, int64_t size);

    /* Either side may be the host's. */
    tow_status (*copy)(int ordinal, tow_stream stream, void *to, const void *from, int64_t size,
                       tow_error *error);
    tow_status (*fill)(int ordinal, tow_stream stream, void *to, uint8_t byte, int64_t size,
                       tow_error *error);
    tow_status (*launch)(int ordinal, tow_stream stream, const tow_launch *launch,
                         tow_error *error);

    /* A stream that waits for no other, and lasts. Only those who play another library need one. */
    tow_status (*add_stream)(int ordinal, tow_stream *out, tow_error *error);
    /* The host waits for a stream, or for all of the card's if it is TOW_NO_STREAM. */
    tow_status (*wait)(int ordinal, tow_stream stream, tow_error *error);
    /* A new event, which happens once all that the stream now holds has run. */
    tow_status (*record)(int ordinal, tow_stream stream, tow_event **out, tow_error *error);
    /* What the stream is given from now on runs after the event. The host does not wait. */
    tow_status (*follow)(int ordinal, tow_stream stream, tow_event *event, tow_error *error);
    /* Streams that follow it still do. */
    void (*forget)(int ordinal, tow_event *event);
} tow_driver;

extern const tow_driver tow_cuda_driver, tow_emulator_driver;

#endif
