/* swapcontext is portable and known to the sanitizers, but makes a system call at every switch. So
 * a plain x86-64 build swaps the registers itself. */
#include "os/fiber.h"

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "os/pages.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

enum { STACK_BYTES = 128 << 10 };

/* It lies just above its stack. */
struct tow_fiber {
    _Alignas(16) ucontext_t context;
    void **top; /* Of the stack, while paused. */
    void (*run)(void);
};

static tow_fiber resumer, *running;

tow_fiber *tow_fiber_new(void) {
    /* The lowest page stays unusable, so that an overflow faults. */
    const int64_t page = tow_pages_size();
    const int64_t usable = STACK_BYTES + ((int64_t)sizeof(tow_fiber) / page + 1) * page;
    char *const start = tow_pages_reserve(page + usable, page);
    if (!start) return NULL;
    if (tow_pages_commit(start + page, usable)) return (void *)(start + page + STACK_BYTES);
    tow_pages_unmap(start, page + usable);
    return NULL;
}

#if defined(__x86_64__) && !defined(__CET__) && !defined(IS_SANITIZED)

enum { SAVED_REGISTERS = 6 };

/* Pushes the registers that a call must keep, and pops them from the other stack. */
void tow_fiber_swap_stacks(void ***from, void **to);
/* NOLINTNEXTLINE(portability-no-assembler): C cannot switch stacks. */
__asm__(".pushsection .text\n"
        ".globl tow_fiber_swap_stacks\n"
        ".hidden tow_fiber_swap_stacks\n"
        ".type tow_fiber_swap_stacks, @function\n"
        "tow_fiber_swap_stacks:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n"
        ".popsection");

static void swap(tow_fiber *from, tow_fiber *to) {
    tow_fiber_swap_stacks(&from->top, to->top);
}

static void start(void) {
    running->run();
    tow_fiber_pause();
}

void tow_fiber_prepare(tow_fiber *fiber, void (*run)(void)) {
    /* The swap returns into `start`, which finds the stack aligned as after a call. */
    void **const frame = (void **)fiber - 2;
    frame[0] = __extension__(void *) start;
    frame[1] = NULL;
    fiber->top = frame - SAVED_REGISTERS;
    fiber->run = run;
}

#else

static void swap(tow_fiber *from, tow_fiber *to) {
    swapcontext(&from->context, &to->context);
}

void tow_fiber_prepare(tow_fiber *fiber, void (*run)(void)) {
    getcontext(&fiber->context);
    fiber->context.uc_stack =
        (stack_t){.ss_sp = (char *)fiber - STACK_BYTES, .ss_size = STACK_BYTES};
    fiber->context.uc_link = &resumer.context;
    makecontext(&fiber->context, run, 0);
}

#endif

void tow_fiber_resume(tow_fiber *fiber) {
    running = fiber;
    swap(&resumer, fiber);
}

void tow_fiber_pause(void) {
    swap(running, &resumer);
}
