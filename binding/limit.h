/* The memory limit, as the rest of the binding sees it. */
#ifndef TOW_BINDING_LIMIT_H
#define TOW_BINDING_LIMIT_H

#include "binding.h"

/* Acts on TOWPATH_MEMORY_LIMIT if that has changed. False, with an exception, if it is bad. */
bool tow_py_limit_follow_variable(void);

#endif
