/* Runs a launch a block at a time. Each thread is a fiber, which runs until it must wait for
 * others. Blocks and threads go from the last to the first, since a kernel that wrongly depends on
 * an order most likely expects the other. */
#include <inttypes.h>

#include "device/emulator/parts.h"
#include "os/fiber.h"

typedef enum state { READY, AT_EXCHANGE, AT_WARP_BARRIER, AT_BARRIER, FINISHED, FAULTED } state;

typedef struct thread {
    tow_fiber *fiber; /* NULL until it starts. */
    state state;
    int line; /* Of its barrier. */
    uint64_t offer;
} thread;

tow_emulated_place tow_emulated_here;

static const tow_task *task;
static tow_error reason;
static thread threads[TOW_MOST_THREADS];
static uint64_t offers[TOW_WARP];

/* A thread that finishes without a pause leaves its fiber to the next. */
static tow_fiber *fibers[TOW_MOST_THREADS];
static int fibers_taken;

static void pause_as(state why) {
    threads[tow_thread_index()].state = why;
    tow_fiber_pause();
}

static void *or_fault(void *address) {
    if (!address) pause_as(FAULTED);
    return address;
}

void *tow_emulated_reach(const void *address, int64_t size, int64_t alignment, tow_access access) {
    if ((uintptr_t)address & (uintptr_t)(alignment - 1)) {
        tow_error_set(&reason, "a misaligned use of %" PRId64 " bytes", size);
        return or_fault(NULL);
    }
    return or_fault(tow_address_has(address, TOW_SHARED_MARK)
                        ? tow_shared_reach(address, size, access, &reason)
                        : tow_global_reach(task, address, size, access, &reason));
}

void *tow_emulated_share(const void *key, int64_t size) {
    return or_fault(tow_shared_declare(key, size, &reason));
}

void tow_emulated_barrier(int line) {
    threads[tow_thread_index()].line = line;
    pause_as(AT_BARRIER);
}

void tow_warp_barrier(void) {
    pause_as(AT_WARP_BARRIER);
}

const uint64_t *tow_emulated_exchange(uint64_t value) {
    threads[tow_thread_index()].offer = value;
    pause_as(AT_EXCHANGE);
    return offers;
}

static void run_kernel(void) {
    task->launch.kernel->emulate(task->launch.arguments);
    threads[tow_thread_index()].state = FINISHED;
}

static bool fail(const char *why) {
    tow_error_set(&reason, "%s", why);
    return false;
}

static bool run_thread(int index) {
    thread *const self = &threads[index];
    const bool is_new = !self->fiber;
    tow_emulated_here.thread = index;
    if (is_new) {
        if (!fibers[fibers_taken]) fibers[fibers_taken] = tow_fiber_new();
        self->fiber = fibers[fibers_taken];
        if (!self->fiber) return fail("no memory for a thread's stack");
        tow_fiber_prepare(self->fiber, run_kernel);
    }
    tow_fiber_resume(self->fiber);
    fibers_taken += is_new && self->state != FINISHED;
    return self->state != FAULTED;
}

/* Whether the threads all stopped in the same place. If not, it blames one that did not. */
static bool agree(int first, int count) {
    for (int index = first; index < first + count; index++) {
        tow_emulated_here.thread = index;
        if (threads[index].state != threads[first].state ||
            threads[index].line != threads[first].line)
            return fail("the threads did not all reach the same barrier or exchange");
    }
    return true;
}

/* Until its threads finish, or reach a barrier of the block. */
static bool run_warp(int warp) {
    const int first = warp * TOW_WARP;
    for (;;) {
        for (int lane = TOW_WARP - 1; lane >= 0; lane--)
            if (!run_thread(first + lane)) return false;
        if (!agree(first, TOW_WARP)) return false;
        if (threads[first].state >= AT_BARRIER) return true;
        if (threads[first].state == AT_WARP_BARRIER) tow_shared_pass_warp_barrier(warp);
        for (int lane = 0; lane < TOW_WARP; lane++) offers[lane] = threads[first + lane].offer;
    }
}

static bool run_block(void) {
    const int count = tow_thread_count();
    for (int index = 0; index < count; index++) threads[index] = (thread){.state = READY};
    fibers_taken = 0;
    tow_shared_start_block();
    for (;;) {
        for (int warp = count / TOW_WARP - 1; warp >= 0; warp--)
            if (!run_warp(warp)) return false;
        if (!agree(0, count)) return false;
        if (threads[0].state == FINISHED) return true;
        tow_shared_pass_barrier();
    }
}

bool tow_grid_run(const tow_task *launched, tow_error *fault) {
    task = launched;
    for (int64_t block = task->launch.blocks - 1; block >= 0; block--) {
        tow_emulated_here = (tow_emulated_place){&task->launch, block, 0};
        if (run_block()) continue;
        tow_error_set(fault, "kernel %s, block %" PRId64 ", thread %d: %s",
                      task->launch.kernel->name, block, tow_thread_index(), reason.message);
        return false;
    }
    return true;
}
