#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool tow_file_read(int descriptor, int64_t offset, int64_t size, char *out) {
    for (int64_t done = 0; done < size;) {
        const ssize_t count = pread(descriptor, out + done, (size_t)(size - done), offset + done);
        if (count > 0)
            done += count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

char *tow_file_load(const char *path, int64_t *size) {
    /* Opening a pipe would otherwise wait for its writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return NULL;
    struct stat facts = {0};
    char *bytes = fstat(descriptor, &facts) == 0 ? malloc((size_t)facts.st_size + 1) : NULL;
    if (bytes && !tow_file_read(descriptor, 0, facts.st_size, bytes)) {
        free(bytes);
        bytes = NULL;
    }
    close(descriptor);
    *size = facts.st_size;
    return bytes;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int descriptor, const char *bytes, int64_t size) {
    for (int64_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, bytes + done, (size_t)(size - done));
        if (count > 0)
            done += count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool tow_file_store(const char *path, const char *bytes, int64_t size) {
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft) return false;
    make_folders(draft);
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool written = write_all(descriptor, bytes, size);
    if (close(descriptor) == 0 && written && rename(draft, path) == 0) return true;
    unlink(draft);
    return false;
}
