/* Reading and writing files. None is mapped, so one that shrinks cannot raise a signal. */
#ifndef TOW_OS_FILE_H
#define TOW_OS_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Copies `size` bytes from `offset`, and leaves the file's position alone. False if the file ends
 * first, or cannot be read. */
bool tow_file_read(int descriptor, int64_t offset, int64_t size, char *out);

/* All of a file, for the caller to free. NULL if it cannot be read. */
char *tow_file_load(const char *path, int64_t *size);

/* Writes a whole file that only this user can read, and makes its folders. No reader sees it half
 * written. False if it cannot be written. */
bool tow_file_store(const char *path, const char *bytes, int64_t size);

#endif
