/* device/driver.h on the emulator. It holds the one lock, and injects the failures of tests. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/integer.h"
#include "device/emulator/parts.h"
#include "os/thread.h"

enum { PROCESSORS = 2, ALIGNMENT = 256 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t capacity = INT64_C(2) << 30;
static _Atomic int64_t successes_left = -1;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor(TOW_FORK_ORDER_DRIVER))) static void watch_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

int64_t tow_emulator_set_capacity(int64_t bytes) {
    return atomic_exchange(&capacity, bytes);
}

int64_t tow_emulator_fail_after(int64_t count) {
    return atomic_exchange(&successes_left, count);
}

static tow_status inject(tow_error *error) {
    if (successes_left < 0 || atomic_fetch_sub(&successes_left, 1) != 0) return TOW_OK;
    return TOW_FAIL_DEVICE(error, "an injected error on the emulated device");
}

static tow_status check_stream(tow_stream stream, tow_error *error) {
    if (stream != TOW_NO_STREAM && stream < TOW_EMULATED_STREAMS) return TOW_OK;
    return TOW_FAIL_DEVICE(error, "the emulated device has no stream %" PRIuPTR, stream);
}

static tow_status open_card(int ordinal, tow_card_facts *facts, tow_error *error) {
    if (ordinal >= TOW_EMULATED_CARDS)
        return TOW_FAIL_DEVICE(error, "there are only %d emulated devices", TOW_EMULATED_CARDS);
    *facts = (tow_card_facts){"an emulated GPU, for tests", PROCESSORS};
    return TOW_OK;
}

static tow_status measure(int ordinal, tow_card_memory *memory, tow_error *error) {
    TOW_TRY(inject(error));
    lock();
    *memory = (tow_card_memory){tow_max(capacity - tow_global_used(ordinal), 0), capacity};
    unlock();
    return TOW_OK;
}

/* As on CUDA, nothing here keeps managed memory within what the card has. */
static tow_status allocate(int ordinal, tow_space space, int64_t size, void **out,
                           tow_error *error) {
    TOW_TRY(inject(error));
    if (space == TOW_SPACE_PINNED)
        return posix_memalign(out, ALIGNMENT, (size_t)size) ? TOW_LACK_MEMORY(error) : TOW_OK;
    lock();
    const bool fits = space == TOW_SPACE_MANAGED || size <= capacity - tow_global_used(ordinal);
    *out = fits ? tow_global_allocate(ordinal, size) : NULL;
    unlock();
    return *out ? TOW_OK : TOW_LACK_MEMORY(error);
}

static void free_memory(int ordinal, tow_space space, void *address) {
    (void)ordinal;
    if (space == TOW_SPACE_PINNED) {
        free(address);
        return;
    }
    lock();
    tow_global_free(address);
    unlock();
}

static tow_status add(tow_stream stream, tow_task task, tow_error *error) {
    TOW_TRY(inject(error));
    TOW_TRY(check_stream(stream, error));
    lock();
    const bool added = tow_streams_add(stream, &task);
    unlock();
    return added ? TOW_OK : TOW_LACK_MEMORY(error);
}

static void bound(int ordinal, void *address, int64_t size) {
    const tow_task task = {TOW_TASK_BOUND, ordinal, .to = address, .size = size};
    lock();
    tow_streams_add(TOW_LEGACY_STREAM, &task);
    unlock();
}

static tow_status copy(int ordinal, tow_stream stream, void *to, const void *from, int64_t size,
                       tow_error *error) {
    return add(stream, (tow_task){TOW_TASK_COPY, ordinal, .to = to, .from = from, .size = size},
               error);
}

static tow_status fill(int ordinal, tow_stream stream, void *to, uint8_t byte, int64_t size,
                       tow_error *error) {
    return add(stream, (tow_task){TOW_TASK_FILL, ordinal, .to = to, .size = size, .byte = byte},
               error);
}

static tow_status launch(int ordinal, tow_stream stream, const tow_launch *what, tow_error *error) {
    return add(stream, (tow_task){TOW_TASK_LAUNCH, ordinal, .launch = *what}, error);
}

/* They come round again, since there are few. */
static tow_status add_stream(int ordinal, tow_stream *out, tow_error *error) {
    enum { FIRST = TOW_PER_THREAD_STREAM + 1 };
    static _Atomic unsigned added[TOW_EMULATED_CARDS];
    *out = FIRST + added[ordinal]++ % (TOW_EMULATED_STREAMS - FIRST);
    return inject(error);
}

/* Even a wait that fails leaves nothing to run later, when its host memory may be gone. */
static tow_status wait_for(int ordinal, tow_stream stream, tow_error *error) {
    if (stream != TOW_NO_STREAM) TOW_TRY(check_stream(stream, error));
    lock();
    for (tow_stream each = 1; each < TOW_EMULATED_STREAMS; each++)
        if (stream == TOW_NO_STREAM || stream == each)
            tow_streams_run_to(tow_streams_now(ordinal, each));
    const tow_status status = tow_streams_take_fault(ordinal, error);
    unlock();
    return status == TOW_OK ? inject(error) : status;
}

static tow_status record(int ordinal, tow_stream stream, tow_event **out, tow_error *error) {
    TOW_TRY(inject(error));
    TOW_TRY(check_stream(stream, error));
    *out = malloc(sizeof **out);
    if (!*out) return TOW_LACK_MEMORY(error);
    lock();
    **out = tow_streams_now(ordinal, stream);
    unlock();
    return TOW_OK;
}

static tow_status follow(int ordinal, tow_stream stream, tow_event *event, tow_error *error) {
    return add(stream, (tow_task){TOW_TASK_FOLLOW, ordinal, .event = *event}, error);
}

static void forget(int ordinal, tow_event *event) {
    (void)ordinal;
    free(event);
}

const tow_driver tow_emulator_driver = {
    .open = open_card,
    .measure = measure,
    .allocate = allocate,
    .free = free_memory,
    .bound = bound,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .add_stream = add_stream,
    .wait = wait_for,
    .record = record,
    .follow = follow,
    .forget = forget,
};
