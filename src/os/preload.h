/* The shim: a small library that is preloaded to stand in for malloc. It passes every request on to
 * the next allocator, until the engine attaches a heap that takes some of them. */
#ifndef TOW_OS_PRELOAD_H
#define TOW_OS_PRELOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any thread may call these. Smaller requests than `least` are never offered, so that the heap can
 * make some itself. */
typedef struct tow_shim_heap {
    uintptr_t base; /* Its blocks, and nothing else, lie in `size` bytes from here. */
    size_t size;
    size_t least;
    bool (*wants)(size_t size);
    /* `alignment` is a power of two. `caller` is the address of the code that asked. */
    void *(*allocate)(size_t size, size_t alignment, bool zeroed, const void *caller);
    bool (*resize)(void *block, size_t size); /* Where it is, or not at all. */
    size_t (*measure)(const void *block);
    void (*release)(void *block);
} tow_shim_heap;

/* The shim's own entry. What is `given` must last for good. */
void tow_shim_attach(const tow_shim_heap *given);

/* Calls that, if the shim is preloaded. */
bool tow_preload_attach(const tow_shim_heap *heap);

#endif
