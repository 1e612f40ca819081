/* What the engine needs of threads beyond plain mutexes. */
#ifndef TOW_OS_THREAD_H
#define TOW_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Priorities for the constructors that call pthread_atfork. The last to register is the first to
 * prepare, and workers may allocate until they stop, so they stop before memory is locked. */
#define TOW_FORK_ORDER_SPILL 101
#define TOW_FORK_ORDER_MEMORY 102
#define TOW_FORK_ORDER_WORKERS 103
#define TOW_FORK_ORDER_DRIVER 104
#define TOW_FORK_ORDER_DEVICE 105

/* Starts a joinable thread that takes no asynchronous signal, so that those reach the program's
 * own threads. `name` has at most 15 characters. False if the system refuses. */
bool tow_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

void tow_thread_yield(void);

/* Sleeps unless `*word` differs from `seen`, until a wake with the same `ticket`. May return early.
 */
void tow_thread_sleep(_Atomic uint32_t *word, uint32_t seen, uint32_t ticket);
void tow_thread_wake(_Atomic uint32_t *word, uint32_t ticket);

/* Whether this is the thread that the process began with, or that forked it. */
bool tow_thread_is_main(void);

/* Makes a condition whose deadlines are on tow_clock_now's scale. In a forked child, this also
 * makes it forget the parent's waiters. */
void tow_condition_init(pthread_cond_t *condition);

/* May return early, as any wait on a condition may. */
void tow_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

#endif
