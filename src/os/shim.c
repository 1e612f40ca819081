/* The preloaded library, which is no part of the engine. A block is told apart by its address. */
#include "os/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#define CALLER __builtin_return_address(0)

static const tow_shim_heap no_heap = {.least = SIZE_MAX};
static const tow_shim_heap *_Atomic heap = &no_heap;

/* libc's allocator, or one that the user has preloaded. */
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    size_t (*malloc_usable_size)(void *);
    void (*free)(void *);
} next;

/* The first call comes before there is a second thread. An old dlsym asks for memory itself, and
 * does without if this says no. */
static bool find_next(void) {
    static volatile bool is_looking;
    if (next.free) return true;
    if (is_looking) return false;
    is_looking = true;
    *(void **)&next.malloc = dlsym(RTLD_NEXT, "malloc");
    *(void **)&next.calloc = dlsym(RTLD_NEXT, "calloc");
    *(void **)&next.realloc = dlsym(RTLD_NEXT, "realloc");
    *(void **)&next.memalign = dlsym(RTLD_NEXT, "memalign");
    *(void **)&next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    *(void **)&next.malloc_usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    *(void **)&next.free = dlsym(RTLD_NEXT, "free");
    return true;
}

void tow_shim_attach(const tow_shim_heap *given) {
    heap = given;
}

static bool is_ours(const void *block) {
    const tow_shim_heap *const now = heap;
    return (uintptr_t)block - now->base < now->size;
}

static bool is_wanted(size_t size) {
    const tow_shim_heap *const now = heap;
    return size >= now->least && size <= PTRDIFF_MAX && now->wants(size);
}

static bool is_power_of_two(size_t number) {
    return number && !(number & (number - 1));
}

static void *allocate(size_t size, const void *caller) {
    if (is_wanted(size)) return heap->allocate(size, alignof(max_align_t), false, caller);
    return find_next() ? next.malloc(size) : NULL;
}

static void *allocate_aligned(size_t alignment, size_t size, const void *caller) {
    if (is_power_of_two(alignment) && is_wanted(size))
        return heap->allocate(size, alignment, false, caller);
    return find_next() ? next.memalign(alignment, size) : NULL;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

void *malloc(size_t size) {
    return allocate(size, CALLER);
}

void *calloc(size_t count, size_t width) {
    size_t size;
    if (!__builtin_mul_overflow(count, width, &size) && is_wanted(size))
        return heap->allocate(size, alignof(max_align_t), true, CALLER);
    return find_next() ? next.calloc(count, width) : NULL;
}

void *memalign(size_t alignment, size_t size) {
    return allocate_aligned(alignment, size, CALLER);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return allocate_aligned(alignment, size, CALLER);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *) || !is_wanted(size))
        return find_next() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    void *const ours = heap->allocate(size, alignment, false, CALLER);
    if (ours) *block = ours;
    return ours ? 0 : ENOMEM;
}

void free(void *block) {
    if (is_ours(block))
        heap->release(block);
    else if (find_next())
        next.free(block);
}

size_t malloc_usable_size(void *block) {
    if (is_ours(block)) return heap->measure(block);
    return find_next() ? next.malloc_usable_size(block) : 0;
}

static void *move(void *block, size_t size, void *to) {
    if (!to) return NULL;
    const size_t held = malloc_usable_size(block);
    memcpy(to, block, held < size ? held : size);
    free(block);
    return to;
}

void *realloc(void *block, size_t size) {
    if (!block) return allocate(size, CALLER);
    if (is_ours(block))
        return heap->resize(block, size) ? block : move(block, size, allocate(size, CALLER));
    if (size > malloc_usable_size(block) && is_wanted(size))
        return move(block, size, heap->allocate(size, alignof(max_align_t), false, CALLER));
    return find_next() ? next.realloc(block, size) : NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
