/* The input is a date or a time, or else a byte of options, a format, a NUL and a time. */
#include "csv_read_reference.h"
#include "time_reference.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer finds it by name. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *const input = (const char *)data;
    (void)check_time(input, (int64_t)size);

    const char *const nul = size ? memchr(input + 1, 0, size - 1) : NULL;
    if (!nul || size > LONGEST_TIME) return 0;
    const tow_time_syntax syntax = {input + 1, data[0] & 1, data[0] & 2};
    tow_time_reader reader;
    tow_zoned_time time;
    if (tow_time_reader_init(&reader, syntax))
        (void)check_reading(&reader, syntax, nul + 1, input + size - (nul + 1), &time);
    return 0;
}
