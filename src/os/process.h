/* This process: its memory, its limits and its last words. Nothing here allocates. */
#ifndef TOW_OS_PROCESS_H
#define TOW_OS_PROCESS_H

#include <stdint.h>

/* In bytes. Zeros if the system does not tell. */
typedef struct tow_process_memory {
    int64_t resident; /* What no file backs. */
    int64_t mapped;   /* Private and writable, touched or not: what RLIMIT_DATA counts. */
} tow_process_memory;

tow_process_memory tow_process_measure(void);

/* RLIMIT_DATA and RLIMIT_AS, or INT64_MAX. */
int64_t tow_process_data_limit(void);
int64_t tow_process_address_limit(void);

/* Prints a line to standard error, followed by what `error` means unless that is 0. */
void tow_process_complain(const char *message, int error);

/* Complains, and exits with 1 at once: no handler runs, and no stream is flushed. */
_Noreturn void tow_process_fail(const char *message, int error);

#endif
