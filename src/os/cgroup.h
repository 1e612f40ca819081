/* The limits that control groups, version 1 or 2, put on this process.
 *
 * Each function gives the lowest limit among the process's group and its visible ancestors, or
 * INT64_MAX if there is none. `root` goes before every path: "" for the real system. */
#ifndef TOW_OS_CGROUP_H
#define TOW_OS_CGROUP_H

#include <stdint.h>

/* The CPU quota, rounded up to whole processors. */
int64_t tow_cgroup_processors(const char *root);

/* In bytes. */
int64_t tow_cgroup_memory(const char *root);

#endif
