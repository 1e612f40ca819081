#include "os/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

bool tow_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    /* A fault whose signal is blocked kills the process without running its crash handler. */
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);

    /* The thread inherits the mask, so there is no moment at which it could take a signal. */
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);

    if (started) pthread_setname_np(*thread, name);
    return started;
}

bool tow_thread_is_main(void) {
    return syscall(SYS_gettid) == getpid();
}

void tow_thread_yield(void) {
    sched_yield();
}

void tow_thread_sleep(_Atomic uint32_t *word, uint32_t seen, uint32_t ticket) {
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, 1U << ticket % 32);
}

void tow_thread_wake(_Atomic uint32_t *word, uint32_t ticket) {
    syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, 1U << ticket % 32);
}

void tow_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void tow_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline) {
    const struct timespec time = {.tv_sec = deadline / TOW_SECOND,
                                  .tv_nsec = deadline % TOW_SECOND};
    pthread_cond_timedwait(condition, lock, &time);
}
