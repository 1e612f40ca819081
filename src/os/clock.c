#include "os/clock.h"

#include <time.h>

int64_t tow_clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * TOW_SECOND + now.tv_nsec;
}
