/* The input is a date or a time. */
#include "csv_read_reference.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer finds it by name. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void)check_time((const char *)data, (int64_t)size);
    return 0;
}
