/* A member holds a read lock on a range of the folder /proc, at an offset made of its team and its
 * process number, and as long as it has callers. Any process can ask which locks there are.
 *
 * The kernel drops a lock with its holder. /proc belongs to one machine or container, as process
 * numbers do, and no one can lock a folder for writing, so no other program ever waits for these.
 * They belong to the descriptor: the other kind ends when any library closes /proc. */
#include "os/roster.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"

enum {
    MEMBER_SPAN = TOW_ROSTER_MOST_CALLERS,
    PROCESS_NUMBERS = 1 << 22, /* Linux's limit. */
    FRESH_NS = 5 * TOW_MILLISECOND,
};

static const char folder[] = "/proc";

/* Threads that count at once store much the same, so there is no lock for a fork to inherit. */
static struct {
    _Atomic int descriptor;
    _Atomic int callers;
    _Atomic int64_t team_start;
    _Atomic int count;
    _Atomic int64_t stale_at;
} own = {.descriptor = -1};

/* A program may close every descriptor, and its own file then gets our number. */
static bool is_the_folder(int descriptor) {
    struct stat held, named;
    return fstat(descriptor, &held) == 0 && stat(folder, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static int64_t start_of(pid_t member) {
    return own.team_start + (int64_t)member * MEMBER_SPAN;
}

void tow_roster_join(int team, int callers) {
    own.callers = 0;
    const int former = atomic_exchange(&own.descriptor, -1);
    if (former >= 0 && is_the_folder(former)) close(former);
    if (!callers) return;

    own.team_start = (int64_t)team * PROCESS_NUMBERS * MEMBER_SPAN;
    own.descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct flock place = {
        .l_type = F_RDLCK,
        .l_whence = SEEK_SET,
        .l_start = start_of(getpid()),
        .l_len = callers,
    };
    const bool is_listed = own.descriptor >= 0 && fcntl(own.descriptor, F_OFD_SETLK, &place) == 0;
    own.count = INT32_MAX;
    own.stale_at = is_listed ? 0 : INT64_MAX;
    own.callers = callers;
}

/* The system names any one lock of another's in a range, and the rest lie on either side of it. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the team has members. */
static int64_t count_others(int64_t start, int64_t end) {
    if (start >= end) return 0;
    struct flock found = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};
    if (fcntl(own.descriptor, F_OFD_GETLK, &found) != 0) return INT32_MAX;
    if (found.l_type == F_UNLCK) return 0;
    if (found.l_len <= 0 || found.l_len > MEMBER_SPAN) return INT32_MAX; /* Not a member's. */
    return count_others(start, found.l_start) + found.l_len +
           count_others(found.l_start + found.l_len, end);
}

int tow_roster_count(void) {
    if (!own.callers) return 1;
    if (own.stale_at <= tow_clock_now()) {
        const pid_t parent = getppid();
        const int64_t all = own.callers + count_others(start_of(0), start_of(parent)) +
                            count_others(start_of(parent + 1), start_of(PROCESS_NUMBERS));
        own.count = all < INT32_MAX ? (int)all : INT32_MAX;
        own.stale_at = tow_clock_now() + FRESH_NS;
    }
    return own.count;
}
