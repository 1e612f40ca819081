/* The whole of the C library. An extension module includes towpath/python.h instead. */
#ifndef TOWPATH_TOWPATH_H
#define TOWPATH_TOWPATH_H

#include "towpath/array.h"
#include "towpath/compute.h"
#include "towpath/query.h"
#include "towpath/table.h"

/* The release that is running, such as "0.1.0". */
TOW_API const char *tow_version(void);

/* The threads that one call may use, counting its caller. Unless it is set, this is the number of
 * processors that the CPU affinity and the container's quota allow. */
TOW_API int tow_threads_get(void);

/* For the whole process. Zero or less restores the default, and more than 1024 counts as 1024. */
TOW_API void tow_threads_set(int count);

#endif
