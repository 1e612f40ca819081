#include "os/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/integer.h"
#include "os/pages.h"

/* Headers older than Linux 5.4 and 6.5 lack these. */
#ifndef MADV_PAGEOUT
#define MADV_PAGEOUT 21
#endif
#ifndef SYS_cachestat
#define SYS_cachestat 451
#endif

static int open_nameless(const char *folder) {
    const int descriptor = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return descriptor;

    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/towpath-XXXXXX", folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const int named = mkostemp(path, O_CLOEXEC);
    if (named >= 0) unlink(path);
    return named;
}

/* If the program has closed a standard stream, what it prints must not land in the file. */
static int above_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* Btrfs would else need new blocks for each overwrite, which cannot be reserved. */
static void overwrite_in_place(int descriptor) {
    int flags = FS_NOCOW_FL;
    ioctl(descriptor, FS_IOC_SETFLAGS, &flags);
}

int tow_scratch_open(tow_scratch *file, const char *folder, const char *base) {
    const int descriptor = above_streams(open_nameless(folder));
    if (descriptor < 0) return errno;
    struct stat identity = {0};
    struct statfs system = {0};
    int error = fstat(descriptor, &identity) || fstatfs(descriptor, &system) ? errno : 0;
    const uint32_t kind = (uint32_t)system.f_type;
    if (kind == TMPFS_MAGIC || kind == RAMFS_MAGIC) error = TOW_SCRATCH_IN_MEMORY;
    if (error) {
        close(descriptor);
        return error;
    }
    if (kind == BTRFS_SUPER_MAGIC) overwrite_in_place(descriptor);
    const bool is_direct =
        kind == EXT4_SUPER_MAGIC || kind == XFS_SUPER_MAGIC || kind == BTRFS_SUPER_MAGIC;
    *file = (tow_scratch){base, descriptor, identity.st_dev, identity.st_ino, is_direct};
    return 0;
}

static bool is_still_open(const tow_scratch *file) {
    struct stat identity;
    return fstat(file->descriptor, &identity) == 0 && identity.st_dev == file->device &&
           identity.st_ino == file->inode;
}

void tow_scratch_close(const tow_scratch *file) {
    if (is_still_open(file)) close(file->descriptor);
}

/* libc's wrapper would tell TSan that every byte has been written. But a live block that is mapped
 * again keeps its contents, and other threads may go on using it. */
static int map(const tow_scratch *file, char *start, int64_t size, long flags) {
    const long result = syscall(SYS_mmap, start, size, (long)(PROT_READ | PROT_WRITE),
                                flags | MAP_FIXED, (long)file->descriptor, start - file->base);
    return result == -1 ? errno : 0;
}

/* Asks first, since a request that fails halfway has filled the disk for everyone. */
static int reserve(const tow_scratch *file, char *start, int64_t size) {
    struct statfs system;
    if (fstatfs(file->descriptor, &system) == 0 && system.f_blocks > 0 &&
        system.f_bavail < (uint64_t)size / (uint64_t)system.f_bsize)
        return ENOSPC;
    int error = EINTR;
    while (error == EINTR) error = posix_fallocate(file->descriptor, start - file->base, size);
    return error;
}

static void advise(char *start, int64_t size, bool page_by_page) {
    if (page_by_page)
        madvise(start, (size_t)size, MADV_RANDOM);
    else if (tow_pages_size() == 4096) /* Larger pages have huge pages of up to 512 MiB. */
        tow_pages_prefer_huge(start, size, true);
}

int tow_scratch_map(const tow_scratch *file, char *start, int64_t size, bool page_by_page) {
    int error = is_still_open(file) ? reserve(file, start, size) : EBADF;
    if (!error) error = map(file, start, size, MAP_SHARED);
    if (!error) advise(start, size, page_by_page);
    return error;
}

int tow_scratch_make_private(const tow_scratch *file, char *start, int64_t size) {
    return is_still_open(file) ? map(file, start, size, MAP_PRIVATE | MAP_NORESERVE) : EBADF;
}

bool tow_scratch_discard(const tow_scratch *file, char *start, int64_t size) {
    return is_still_open(file) &&
           fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                     start - file->base, size) == 0;
}

/* It works on any mapping, but looks at every page, where cachestat sees only those in memory. */
int64_t tow_scratch_present(char *start, int64_t size) {
    enum { PAGES = 4096 };
    const int64_t page = tow_pages_size();
    int64_t pages = 0;
    for (int64_t at = 0; at < size; at += PAGES * page) {
        unsigned char present[PAGES];
        const int64_t part = tow_min(size - at, PAGES * page);
        if (mincore(start + at, (size_t)part, present) != 0) continue;
        for (int64_t i = 0; i < part / page; i++) pages += present[i] & 1;
    }
    return pages * page;
}

int64_t tow_scratch_cached(const tow_scratch *file, char *start, int64_t size) {
    const struct {
        int64_t offset, size;
    } range = {start - file->base, size};
    struct {
        int64_t cached, dirty, being_written, evicted, recently_evicted;
    } pages;
    if (file->is_direct && syscall(SYS_cachestat, file->descriptor, &range, &pages, 0) == 0)
        return pages.cached * tow_pages_size();
    return tow_scratch_present(start, size);
}

void tow_scratch_cool(const tow_scratch *file, char *start, int64_t size, bool is_private) {
    /* On a private mapping, MADV_DONTNEED would throw away what has been written since. */
    madvise(start, (size_t)size, is_private ? MADV_PAGEOUT : MADV_DONTNEED);
    if (file->is_direct)
        sync_file_range(file->descriptor, start - file->base, size, SYNC_FILE_RANGE_WRITE);
}

/* msync works everywhere, but also makes the disk flush its own cache. */
static int write_back(const tow_scratch *file, char *start, int64_t size) {
    static const unsigned all_the_way =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    if (file->is_direct) {
        if (sync_file_range(file->descriptor, start - file->base, size, all_the_way) == 0) return 0;
        if (errno != ENOSYS && errno != EPERM) return errno;
    }
    return msync(start, (size_t)size, MS_SYNC) == 0 ? 0 : errno;
}

int tow_scratch_drop(const tow_scratch *file, char *start, int64_t size) {
    if (!is_still_open(file)) return 0;
    const int error = write_back(file, start, size);
    if (!error) posix_fadvise(file->descriptor, start - file->base, size, POSIX_FADV_DONTNEED);
    return error;
}
