/* Reading an open file. It is never mapped, so one that shrinks cannot raise a signal. */
#ifndef TOW_OS_FILE_H
#define TOW_OS_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Copies `size` bytes from `offset`, and leaves the file's position alone. False if the file ends
 * first, or cannot be read. */
bool tow_file_read(int descriptor, int64_t offset, int64_t size, char *out);

#endif
