/* Memory straight from the system. Every start and size is a multiple of the page size. */
#ifndef TOW_OS_PAGES_H
#define TOW_OS_PAGES_H

#include <stdbool.h>
#include <stdint.h>

int64_t tow_pages_size(void);

/* Private zeroed pages at a multiple of `alignment`, a power of two. They count against the
 * process's limits as malloc's do. NULL if the system refuses. */
void *tow_pages_map(int64_t size, int64_t alignment);

/* The range may be part of a mapping, or span adjacent ones. */
void tow_pages_unmap(void *start, int64_t size);

/* Gives up the contents and the memory, and keeps the addresses. */
void tow_pages_discard(void *start, int64_t size);

/* Whether later faults in the range should take huge pages. The system may ignore it. */
void tow_pages_prefer_huge(void *start, int64_t size, bool huge);

#endif
