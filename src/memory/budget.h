/* The memory limit, and how it is shared out.
 *
 * Ordinary memory is quicker than a file's, but can never leave RAM. So it serves every request
 * until the process holds a quarter of the limit, and the rest is for the spill file's pages. Small
 * blocks get a little more, since the interpreter's own are touched all the time. Any thread may
 * call any function, and none allocates. */
#ifndef TOW_MEMORY_BUDGET_H
#define TOW_MEMORY_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#define TOW_NO_LIMIT INT64_MAX

void tow_budget_set(int64_t bytes);
int64_t tow_budget_limit(void);

/* Whether `size` more bytes may be ordinary memory. With no limit this is one load. */
bool tow_budget_grant(int64_t size);

/* Looks at the process again, and returns how many bytes of the spill file may be in memory. */
int64_t tow_budget_review(void);

/* How many bytes an op may touch at random, or TOW_NO_LIMIT. */
int64_t tow_budget_room(void);

#endif
