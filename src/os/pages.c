#include "os/pages.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

int64_t tow_pages_size(void) {
    return sysconf(_SC_PAGESIZE);
}

void *tow_pages_map(int64_t size, int64_t alignment) {
    char *mapping = mmap(NULL, (size_t)size + (size_t)alignment, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return NULL;

    /* Linux places mappings downwards. Keeping the highest aligned part leaves no gap below the
     * previous mapping, so the two can count as one against the limit on their number. */
    const int64_t tail = (int64_t)((uintptr_t)mapping & (uintptr_t)(alignment - 1));
    const int64_t head = alignment - tail;
    tow_pages_unmap(mapping, head);
    tow_pages_unmap(mapping + head + size, tail);
    return mapping + head;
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
