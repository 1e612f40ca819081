#include "os/pages.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/integer.h"
#include "os/file.h"

int64_t tow_pages_size(void) {
    return sysconf(_SC_PAGESIZE);
}

static void *map_aligned(int64_t size, int64_t alignment, int access) {
    char *mapping =
        mmap(NULL, (size_t)size + (size_t)alignment, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return NULL;

    /* Linux places mappings downwards. Keeping the highest aligned part leaves no gap below the
     * previous mapping, so the two can count as one against the limit on their number. */
    const int64_t tail = (int64_t)((uintptr_t)mapping & (uintptr_t)(alignment - 1));
    const int64_t head = alignment - tail;
    tow_pages_unmap(mapping, head);
    tow_pages_unmap(mapping + head + size, tail);
    return mapping + head;
}

void *tow_pages_map(int64_t size, int64_t alignment) {
    return map_aligned(size, alignment, PROT_READ | PROT_WRITE);
}

void *tow_pages_reserve(int64_t size, int64_t alignment) {
    return map_aligned(size, alignment, PROT_NONE);
}

bool tow_pages_commit(void *start, int64_t size) {
    return mprotect(start, (size_t)size, PROT_READ | PROT_WRITE) == 0;
}

bool tow_pages_decommit(void *start, int64_t size) {
    return mmap(start, (size_t)size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
           MAP_FAILED;
}

void tow_pages_touch(const void *start, int64_t size) {
    const volatile char *const bytes = start;
    for (int64_t at = 0, page = tow_pages_size(); at < size; at += page) (void)bytes[at];
}

/* The page map has a word for each page, whose top bit says that it is present. */
bool tow_pages_any_mapped(const void *start, int64_t size) {
    enum { PAGES = 512 };
    const int descriptor = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const int64_t first = (int64_t)((uintptr_t)start / (uintptr_t)tow_pages_size());
    const int64_t count = size / tow_pages_size();
    uint64_t seen = 0, words[PAGES];
    for (int64_t at = 0; at < count && !(seen >> 63); at += PAGES) {
        const int64_t part = tow_min(count - at, PAGES);
        if (!tow_file_read(descriptor, (first + at) * 8, part * 8, (char *)words)) break;
        for (int64_t i = 0; i < part; i++) seen |= words[i];
    }
    close(descriptor);
    return seen >> 63;
}

void tow_pages_unmap(void *start, int64_t size) {
    /* A hole makes one more mapping, which the system can refuse. The memory still goes back. */
    if (size > 0 && munmap(start, (size_t)size) != 0) tow_pages_discard(start, size);
}

void tow_pages_discard(void *start, int64_t size) {
    if (size > 0) madvise(start, (size_t)size, MADV_DONTNEED);
}

void tow_pages_prefer_huge(void *start, int64_t size, bool huge) {
    if (size > 0) madvise(start, (size_t)size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}
