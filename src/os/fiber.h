/* Functions that can pause half-way, each on a stack of its own. One runs at a time in the whole
 * process, so callers share a lock. */
#ifndef TOW_OS_FIBER_H
#define TOW_OS_FIBER_H

typedef struct tow_fiber tow_fiber;

/* It lasts as long as the process. NULL if there is no memory. */
tow_fiber *tow_fiber_new(void);

/* Makes the next resumption call `run`. Whatever the fiber was in the middle of is forgotten. */
void tow_fiber_prepare(tow_fiber *fiber, void (*run)(void));

/* Runs the fiber until it pauses, or its function returns. */
void tow_fiber_resume(tow_fiber *fiber);

/* For the running fiber. */
void tow_fiber_pause(void);

#endif
