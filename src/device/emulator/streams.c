/* A stream is a queue that no thread serves. Whoever waits for it runs its tasks. */
#include <stdalign.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "device/emulator/parts.h"

enum { MOST_QUEUED = 1024 }; /* A stream that holds more runs its oldest. */

typedef struct entry {
    tow_task task;
    struct entry *next;
    alignas(max_align_t) char arguments[];
} entry;

typedef struct queue {
    entry *first;
    entry *last;
    int count;
} queue;

static queue queues[TOW_EMULATED_CARDS][TOW_EMULATED_STREAMS];
static tow_error faults[TOW_EMULATED_CARDS];
static int64_t last_number;

static void *reach_side(const tow_task *task, const void *address, tow_access access,
                        tow_error *fault) {
    if (!tow_address_has(address, TOW_GLOBAL_MARK)) return (void *)address;
    return tow_global_reach(task, address, task->size, access, fault);
}

static bool run_copy(const tow_task *task, tow_error *fault) {
    const void *const from = reach_side(task, task->from, TOW_READ, fault);
    void *const to = from ? reach_side(task, task->to, TOW_WRITE, fault) : NULL;
    if (to) memmove(to, from, (size_t)task->size);
    return to != NULL;
}

static bool run_fill(const tow_task *task, tow_error *fault) {
    void *const to = tow_global_reach(task, task->to, task->size, TOW_WRITE, fault);
    if (to) memset(to, task->byte, (size_t)task->size);
    return to != NULL;
}

/* NOLINTBEGIN(misc-no-recursion): an event is older than its followers, so there is no cycle. */
static bool run_task(const tow_task *task, tow_error *fault) {
    switch (task->kind) {
    case TOW_TASK_BOUND: return tow_global_bound(task, fault);
    case TOW_TASK_COPY: return run_copy(task, fault);
    case TOW_TASK_FILL: return run_fill(task, fault);
    case TOW_TASK_LAUNCH: return tow_grid_run(task, fault);
    case TOW_TASK_FOLLOW: tow_streams_run_to(task->event); break;
    }
    return true;
}

void tow_streams_run_to(tow_event event) {
    queue *const stream = &queues[event.ordinal][event.stream];
    while (stream->first && stream->first->task.number <= event.number) {
        entry *const oldest = stream->first;
        stream->first = oldest->next;
        stream->count--;
        tow_error fault = {"a copy to or from NULL"};
        if (!run_task(&oldest->task, &fault) && !*faults[event.ordinal].message)
            faults[event.ordinal] = fault;
        free(oldest);
    }
}
/* NOLINTEND(misc-no-recursion) */

bool tow_streams_add(tow_stream stream, const tow_task *task) {
    const size_t extra = task->launch.kernel ? (size_t)task->launch.kernel->argument_bytes : 0;
    entry *const added = malloc(sizeof *added + extra);
    if (!added) return false;
    *added = (entry){.task = *task};
    added->task.number = ++last_number;
    if (extra)
        added->task.launch.arguments = memcpy(added->arguments, task->launch.arguments, extra);

    queue *const into = &queues[task->ordinal][stream];
    *(into->first ? &into->last->next : &into->first) = added;
    into->last = added;
    if (++into->count > MOST_QUEUED)
        tow_streams_run_to((tow_event){task->ordinal, stream, into->first->task.number});
    return true;
}

tow_event tow_streams_now(int ordinal, tow_stream stream) {
    return (tow_event){ordinal, stream, last_number};
}

tow_status tow_streams_take_fault(int ordinal, tow_error *error) {
    if (!*faults[ordinal].message) return TOW_OK;
    tow_error_set(error, "a fault on the emulated device: %s", faults[ordinal].message);
    *faults[ordinal].message = '\0';
    return TOW_DEVICE_FAILED;
}
