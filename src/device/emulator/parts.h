/* What the emulator's files share. All of it runs under the one lock in driver.c. */
#ifndef TOW_DEVICE_EMULATOR_PARTS_H
#define TOW_DEVICE_EMULATOR_PARTS_H

#include <stddef.h>

#include "device/driver.h"
#include "device/emulator/dialect.h"
#include "device/emulator/emulator.h"

typedef enum tow_task_kind {
    TOW_TASK_BOUND,
    TOW_TASK_COPY,
    TOW_TASK_FILL,
    TOW_TASK_LAUNCH,
    TOW_TASK_FOLLOW,
} tow_task_kind;

/* An event is all that its stream held up to a task's number. */
struct tow_event {
    int ordinal;
    tow_stream stream;
    int64_t number;
};

/* Something that a stream is to do. */
typedef struct tow_task {
    tow_task_kind kind;
    int ordinal;
    int64_t number; /* Tasks of all streams are numbered in the order in which they were given. */
    void *to;
    const void *from;
    int64_t size;
    uint8_t byte;
    tow_launch launch;
    tow_event event;
} tow_task;

/* An address has a mark that makes it unmappable, a slot, and an offset. Offsets start some way
 * in, so that a step back from an allocation is still blamed on it. */
enum { TOW_OFFSET_BITS = 35, TOW_SLOT_BITS = 20, TOW_FIRST_OFFSET = 1 << 30 };
#define TOW_GLOBAL_MARK UINT64_C(0x1080000000000000)
#define TOW_SHARED_MARK UINT64_C(0x2080000000000000)

static inline void *tow_address_make(uint64_t mark, int64_t slot) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)(mark | (uint64_t)slot << TOW_OFFSET_BITS | TOW_FIRST_OFFSET);
}

static inline bool tow_address_has(const void *address, uint64_t mark) {
    return ((uintptr_t)address ^ mark) >> (TOW_OFFSET_BITS + TOW_SLOT_BITS) == 0;
}

static inline int64_t tow_address_slot(const void *address) {
    return (int64_t)((uintptr_t)address >> TOW_OFFSET_BITS) & ((1 << TOW_SLOT_BITS) - 1);
}

static inline int64_t tow_address_offset(const void *address) {
    return (int64_t)((uintptr_t)address & ((UINT64_C(1) << TOW_OFFSET_BITS) - 1)) -
           TOW_FIRST_OFFSET;
}

/* memory.c: device and managed memory. NULL stands for no memory, or for a fault. */
void *tow_global_allocate(int ordinal, int64_t size);
void tow_global_free(void *address);
int64_t tow_global_used(int ordinal);
bool tow_global_bound(const tow_task *task, tow_error *fault);
void *tow_global_reach(const tow_task *task, const void *address, int64_t size, tow_access access,
                       tow_error *fault);

/* shared.c: the running block's shared memory. */
void tow_shared_start_block(void);
void tow_shared_pass_barrier(void);
void tow_shared_pass_warp_barrier(int warp);
void *tow_shared_declare(const void *key, int64_t size, tow_error *fault);
void *tow_shared_reach(const void *address, int64_t size, tow_access access, tow_error *fault);

/* grid.c: runs a launch. False on a fault. */
bool tow_grid_run(const tow_task *task, tow_error *fault);

/* streams.c. Adding copies the task, and is false if there is no memory. */
bool tow_streams_add(tow_stream stream, const tow_task *task);
tow_event tow_streams_now(int ordinal, tow_stream stream);
void tow_streams_run_to(tow_event event);

/* Reports the card's first fault since it was last asked. */
TOW_CHECKED tow_status tow_streams_take_fault(int ordinal, tow_error *error);

#endif
