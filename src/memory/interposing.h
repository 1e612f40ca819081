/* Puts all of malloc under the budget, by way of the preloaded shim. */
#ifndef TOW_MEMORY_INTERPOSING_H
#define TOW_MEMORY_INTERPOSING_H

#include <stdbool.h>

/* Call it after tow_spill_start. False if the shim is not there.
 *
 * A library whose path holds `careless` does not check for NULL, so a request of its own that fails
 * ends the process with a message. The text must last for good. */
bool tow_interpose_malloc(const char *careless);

#endif
