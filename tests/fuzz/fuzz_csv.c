/* The first two bytes choose the settings, and the rest is a CSV. */
#include "csv_read_reference.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer finds it by name. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || size > CSV_MOST_BYTES) return 0;
    const tow_punctuation marks = {",;\t "[data[0] & 3], data[0] & 4 ? '"' : 0,
                                   data[0] & 8 ? '#' : 0};
    const tow_csv_source source = {(const char *)data + 2, 0, (int64_t)size - 2, marks};
    tow_call call = {.caller.threads = 1 + (data[0] >> 4 & 1),
                     .step = TOW_STEP_UNIT << (data[0] >> 5),
                     .room = data[1] & 128 ? 256 : INT64_MAX};
    const tow_status status = check_csv(&call, &source, data[1] % (TOW_CSV_RAW + 1));
    REQUIRE(status == TOW_OK || (status == TOW_DECLINED && !strstr(call.error.message, "changed")));
    tow_call_clear(&call);
    return 0;
}
