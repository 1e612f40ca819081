#include "os/file.h"

#include <errno.h>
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
