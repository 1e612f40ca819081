/* Reference-counted bytes: the engine's only allocation, and its only counted object. */
#ifndef TOW_MEMORY_BUFFER_H
#define TOW_MEMORY_BUFFER_H

#include <stdatomic.h>
#include <stdint.h>

enum { TOW_BUFFER_ALIGNMENT = 64 };

typedef struct tow_buffer {
    void *data; /* Aligned, and NULL only in a guard. */
    int64_t size;
    _Atomic int64_t references;
} tow_buffer;

/* Uninitialised bytes with one reference: from the pool if large, else from malloc. NULL if there
 * is no memory, or if `size` is negative. */
tow_buffer *tow_buffer_new(int64_t size);

/* The same, but always in the spill file, which must have been started. */
tow_buffer *tow_buffer_new_spillable(int64_t size);

/* A buffer of no bytes that stands for someone else's memory. `release` may be NULL. Otherwise it
 * is called when the last reference goes, or at once if this fails for want of memory. */
tow_buffer *tow_buffer_guard(void (*release)(void *context), void *context);

tow_buffer *tow_buffer_retain(tow_buffer *buffer);

/* Any thread may drop the last reference. NULL is allowed. */
void tow_buffer_release(tow_buffer *buffer);

/* Keeps the first `size` bytes where they are. */
void tow_buffer_shrink(tow_buffer *buffer, int64_t size);

/* For tests: how many buffers exist. */
int64_t tow_buffer_count(void);

/* For tests: lets `count` more buffers be made, and fails the one after. A negative count fails
 * none. Returns what was left of the previous count, negative if it had run out. */
int64_t tow_buffer_fail_after(int64_t count);

#endif
