#include "os/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * TOW_SECOND + now.tv_nsec;
}

int64_t tow_clock_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t tow_clock_used(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void tow_clock_sleep(int64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / TOW_SECOND, nanoseconds % TOW_SECOND}, NULL);
}
