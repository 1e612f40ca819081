#include "memory/interposing.h"

#include <errno.h>
#include <string.h>

#include "memory/budget.h"
#include "memory/slabs.h"
#include "memory/spill.h"
#include "os/library.h"
#include "os/preload.h"
#include "os/process.h"

static const char *careless_path;

static bool wants(size_t size) {
    const int saved = errno;
    const bool is_granted = tow_budget_grant((int64_t)size);
    errno = saved;
    return !is_granted;
}

static void *allocate(size_t size, size_t alignment, bool zeroed, const void *caller) {
    const int64_t unit = alignment > INT64_MAX ? INT64_MAX : (int64_t)alignment;
    void *const block = tow_spill_allocate((int64_t)size, unit, zeroed ? TOW_ZEROED : 0);
    if (!block && strstr(tow_library_path(caller), careless_path))
        tow_process_fail("stopping, since memory has run out in code that would crash on that", 0);
    return block;
}

static bool resize(void *block, size_t size) {
    return size <= INT64_MAX && tow_spill_resize(block, (int64_t)size);
}

static size_t measure(const void *block) {
    return (size_t)tow_spill_size(block);
}

bool tow_interpose_malloc(const char *careless) {
    static tow_shim_heap heap;
    if (!heap.size) {
        careless_path = careless;
        heap = (tow_shim_heap){tow_spill_base, tow_spill_span, TOW_SLAB_LEAST, wants,
                               allocate,       resize,         measure,        tow_spill_free};
    }
    return tow_preload_attach(&heap);
}
