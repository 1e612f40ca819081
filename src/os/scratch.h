/* A nameless file on disk that backs memory. Byte N of the file lies at `base + N`.
 *
 * The system moves its pages between memory and disk, so an address stays valid whatever is done
 * here, and no write can be lost: a page that is mapped or dirty is never dropped. Starts and sizes
 * are multiples of the page size. A function that returns an int gives 0 or an errno. */
#ifndef TOW_OS_SCRATCH_H
#define TOW_OS_SCRATCH_H

#include <stdbool.h>
#include <stdint.h>

enum { TOW_SCRATCH_IN_MEMORY = -1 }; /* In place of an errno: the folder is on tmpfs or ramfs. */

typedef struct tow_scratch {
    const char *base;
    int descriptor;
    /* A program may close every descriptor, and its own file then gets our number. */
    uint64_t device;
    uint64_t inode;
    /* The descriptor reaches the file's own pages. On overlayfs only the mapping does. */
    bool is_direct;
} tow_scratch;

/* Only its owner can read the file, and it ends with its last descriptor and mapping. */
int tow_scratch_open(tow_scratch *file, const char *folder, const char *base);

/* Mappings outlive it. */
void tow_scratch_close(const tow_scratch *file);

/* Maps a range, shared, after reserving its blocks on disk: or a full disk would be SIGBUS. Pages
 * come in huge runs, or if `page_by_page` each on its own. */
int tow_scratch_map(const tow_scratch *file, char *start, int64_t size, bool page_by_page);

/* Maps a range again, with the same contents, so that later writes stay in this process. */
int tow_scratch_make_private(const tow_scratch *file, char *start, int64_t size);

/* Frees a range's memory and disk, and leaves zeros. False if the contents are still there. */
bool tow_scratch_discard(const tow_scratch *file, char *start, int64_t size);

/* The bytes of a range that are in memory, mapped or not. */
int64_t tow_scratch_cached(const tow_scratch *file, char *start, int64_t size);

/* The same, with any pages that a private mapping has copied. It is slower. */
int64_t tow_scratch_present(char *start, int64_t size);

/* Unmaps a range's pages, so that only those touched from now on count as in use, and starts to
 * write the dirty ones. */
void tow_scratch_cool(const tow_scratch *file, char *start, int64_t size, bool is_private);

/* Waits for a range to be written, and frees the pages that are not in use. After an error, the
 * file may not hold what was written to it. */
int tow_scratch_drop(const tow_scratch *file, char *start, int64_t size);

#endif
