/* Whether `towpath.disabled()` holds, for the hooks that NumPy calls without the GIL. */
#ifndef TOW_BINDING_DISPATCHER_H
#define TOW_BINDING_DISPATCHER_H

#include "binding.h"

/* On any thread, with or without the GIL, which it takes only while some block is disabled. False
 * on a thread that Python does not know, such as a worker. */
bool tow_py_is_enabled(void);

#endif
