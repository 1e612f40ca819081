/* Memory straight from the system. Every start and size is a multiple of the page size. */
#ifndef TOW_OS_PAGES_H
#define TOW_OS_PAGES_H

#include <stdbool.h>
#include <stdint.h>

int64_t tow_pages_size(void);

/* Private zeroed pages at a multiple of `alignment`, a power of two. They count against the
 * process's limits as malloc's do. NULL if the system refuses. */
void *tow_pages_map(int64_t size, int64_t alignment);

/* Addresses alone, which no other mapping will take. NULL if the system refuses. */
void *tow_pages_reserve(int64_t size, int64_t alignment);

/* Turns reserved addresses into zeroed pages, and keeps the contents of any that already are. */
bool tow_pages_commit(void *start, int64_t size);

/* Turns any mapping back into reserved addresses. */
bool tow_pages_decommit(void *start, int64_t size);

/* Brings the pages into memory, by reading a byte of each. */
void tow_pages_touch(const void *start, int64_t size);

/* Whether the process has touched any page of the range since it was last unmapped. False if the
 * system does not tell. */
bool tow_pages_any_mapped(const void *start, int64_t size);

/* The range may be part of a mapping, or span adjacent ones. */
void tow_pages_unmap(void *start, int64_t size);

/* Gives up the contents and the memory, and keeps the addresses. */
void tow_pages_discard(void *start, int64_t size);

/* Whether later faults in the range should take huge pages. The system may ignore it. */
void tow_pages_prefer_huge(void *start, int64_t size, bool huge);

#endif
