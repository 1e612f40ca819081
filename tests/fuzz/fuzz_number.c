/* The input is a number. Only one syntax has a reference, and the others must merely be safe. */
#include "csv_read_reference.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer finds it by name. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static tow_number_syntax plain, others[2];
    if (!plain.decimal) {
        tow_number_syntax_init(&plain, '.', 0, TOW_ROUND_NEAREST);
        tow_number_syntax_init(&others[0], ',', '.', TOW_ROUND_TWICE);
        tow_number_syntax_init(&others[1], '.', ' ', TOW_ROUND_EACH_DIGIT);
    }
    char *const text = calloc(size + TOW_PARSE_SLACK, 1);
    REQUIRE(text);
    memcpy(text, data, size);
    (void)check_number(&plain, text, (int64_t)size);
    memset(text + size, '7', TOW_PARSE_SLACK);
    for (int i = 0; i < 2; i++) {
        tow_parsed_number number;
        if (tow_parse_number(&others[i], text, (int64_t)size, &number) == TOW_NUMBER_REAL)
            REQUIRE(!isnan(number.real));
    }
    free(text);
    return 0;
}
