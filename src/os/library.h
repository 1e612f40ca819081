/* Shared libraries that are opened at run time, and stay open. */
#ifndef TOW_OS_LIBRARY_H
#define TOW_OS_LIBRARY_H

#include <stddef.h>

/* A name without a slash is searched for as the loader does. NULL on failure. */
void *tow_library_open(const char *path);

/* Why this thread's last tow_library_open failed. */
const char *tow_library_failure(void);

/* The path of the program or library that holds `code`, or "". */
const char *tow_library_path(const void *code);

/* A function's name, and where its address goes in a table of function pointers. */
typedef struct tow_symbol {
    const char *name;
    size_t offset;
} tow_symbol;

/* Fills `table`. Returns the first name that the library lacks, or NULL. */
const char *tow_library_bind(void *library, const tow_symbol *symbols, size_t count, void *table);

#endif
