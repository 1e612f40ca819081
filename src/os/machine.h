/* How much of the machine this process may use. The container's limits are read once. */
#ifndef TOW_OS_MACHINE_H
#define TOW_OS_MACHINE_H

#include <stdint.h>

/* What the calling thread's present affinity and the container's quota allow: at least 1. */
int tow_machine_processors(void);

/* The bytes of physical memory, or the container's limit if that is lower. */
int64_t tow_machine_memory(void);

#endif
