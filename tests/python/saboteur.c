/* Preloaded, this undoes the one guard that SABOTAGE names. A test that passes with the guard must
 * fail without it, or it shows nothing. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Declares `next`, the function that this one stands in for. */
#define FIND_NEXT(name)                                                                            \
    __typeof__(name) *next;                                                                        \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

static bool is_asked(const char *what) {
    const char *const asked = getenv("SABOTAGE");
    return asked && strcmp(asked, what) == 0;
}

static bool is_nameless(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

/* Evicts as a store of copies would: reads the bytes out, and later writes them back. */
static void copy_out_and_back(int descriptor, off_t offset, off_t size) {
    static char bytes[1 << 20];
    for (off_t at = offset; at < offset + size; at += (off_t)sizeof bytes) {
        const ssize_t count = pread(descriptor, bytes, sizeof bytes, at);
        usleep(1000);
        if (count > 0 && pwrite(descriptor, bytes, (size_t)count, at) < 0) return;
    }
}

int posix_fadvise64(int descriptor, off64_t offset, off64_t size, int advice) {
    FIND_NEXT(posix_fadvise64);
    if (is_asked("copy") && is_nameless(descriptor)) copy_out_and_back(descriptor, offset, size);
    if (is_asked("forget") && is_nameless(descriptor))
        fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
    return next(descriptor, offset, size, advice);
}

int posix_fallocate64(int descriptor, off64_t offset, off64_t size) {
    FIND_NEXT(posix_fallocate64);
    if (is_asked("descriptors") && dup(descriptor) < 0) return EMFILE;
    const int error = next(descriptor, offset, size);
    return is_asked("reserve") ? 0 : error;
}

int sync_file_range(int descriptor, off64_t offset, off64_t size, unsigned flags) {
    FIND_NEXT(sync_file_range);
    if (!is_asked("broken disk")) return next(descriptor, offset, size, flags);
    errno = EIO;
    return -1;
}

int msync(void *start, size_t size, int flags) {
    FIND_NEXT(msync);
    if (!is_asked("broken disk")) return next(start, size, flags);
    errno = EIO;
    return -1;
}

int fstatfs64(int descriptor, struct statfs64 *system) {
    FIND_NEXT(fstatfs64);
    const int result = next(descriptor, system);
    if (is_asked("overlay")) system->f_type = OVERLAYFS_SUPER_MAGIC;
    return result;
}

int open64(const char *path, int flags, ...) {
    FIND_NEXT(open64);
    va_list rest;
    va_start(rest, flags);
    const bool is_temporary = (flags & O_TMPFILE) == O_TMPFILE;
    const int mode = flags & O_CREAT || is_temporary ? va_arg(rest, int) : 0;
    va_end(rest);
    if (!is_temporary || !(is_asked("name") || is_asked("no O_TMPFILE")))
        return next(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

int unlink(const char *path) {
    FIND_NEXT(unlink);
    return is_asked("name") ? 0 : next(path);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* What pthread_atfork calls. No header declares it. */
/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*, misc-use-internal-linkage) */
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void *owner);
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void),
                      void *owner) {
    FIND_NEXT(__register_atfork);
    return is_asked("fork") ? 0 : next(before, parent, child, owner);
}

/* NOLINTEND(*-reserved-identifier, cert-dcl*, misc-use-internal-linkage) */
