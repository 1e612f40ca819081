/* Time, for deadlines. */
#ifndef TOW_OS_CLOCK_H
#define TOW_OS_CLOCK_H

#include <stdint.h>

enum { TOW_MICROSECOND = 1000, TOW_MILLISECOND = 1000000, TOW_SECOND = 1000000000 };

/* Nanoseconds since an arbitrary moment. Never goes back. */
int64_t tow_clock_now(void);

/* The nanoseconds for which the calling thread has run. */
int64_t tow_clock_used(void);

/* A signal may cut it short. */
void tow_clock_sleep(int64_t nanoseconds);

#endif
