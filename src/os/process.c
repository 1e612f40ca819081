#include "os/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/pages.h"

tow_process_memory tow_process_measure(void) {
    enum { TOTAL, RESIDENT, SHARED, TEXT, LIBRARIES, DATA, FIELDS };
    char line[256] = {0};
    const int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return (tow_process_memory){0};
    if (read(descriptor, line, sizeof line - 1) < 0) *line = '\0';
    close(descriptor);

    int64_t bytes[FIELDS];
    char *rest = line;
    for (int i = 0; i < FIELDS; i++) bytes[i] = strtoll(rest, &rest, 10) * tow_pages_size();
    return (tow_process_memory){bytes[RESIDENT] - bytes[SHARED], bytes[DATA]};
}

static int64_t limit_of(int resource) {
    struct rlimit limit;
    const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : INT64_MAX;
}

int64_t tow_process_data_limit(void) {
    return limit_of(RLIMIT_DATA);
}

int64_t tow_process_address_limit(void) {
    return limit_of(RLIMIT_AS);
}

void tow_process_complain(const char *message, int error) {
    char line[512];
    snprintf(line, sizeof line, "towpath: %s%s%s\n", message, error ? ": " : "",
             error ? strerror(error) : "");
    if (write(STDERR_FILENO, line, strlen(line)) < 0) return; /* There is no one else to tell. */
}

void tow_process_fail(const char *message, int error) {
    tow_process_complain(message, error);
    _exit(1);
}
