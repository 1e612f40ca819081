/* Threads that race to fill a cache store the same value, so there is no lock for a fork to
 * inherit. */
#include "os/machine.h"

#include <sched.h>
#include <unistd.h>

#include "base/integer.h"
#include "os/cgroup.h"
#include "os/pages.h"

static int64_t affinity_count(void) {
    cpu_set_t sets[8192 / CPU_SETSIZE]; /* Linux supports up to 8,192 processors. */
    if (sched_getaffinity(0, sizeof sets, sets) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT_S(sizeof sets, sets);
}

int tow_machine_processors(void) {
    static _Atomic int64_t quota;
    if (!quota) quota = tow_cgroup_processors("");
    return (int)tow_max(1, tow_min(affinity_count(), quota));
}

int64_t tow_machine_memory(void) {
    static _Atomic int64_t bytes;
    if (!bytes) bytes = tow_min(sysconf(_SC_PHYS_PAGES) * tow_pages_size(), tow_cgroup_memory(""));
    return bytes;
}
