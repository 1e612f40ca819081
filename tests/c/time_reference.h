/* Checks the reader of times against the C library's, for the tests and the fuzzer. */
#ifndef TOW_TESTS_TIME_REFERENCE_H
#define TOW_TESTS_TIME_REFERENCE_H

#include <ctype.h>

#include "check.h"
#include "text/time_reader.h"

enum { LONGEST_TIME = 1024 };

static inline int64_t write_with_library(char *out, size_t room, const char *format,
                                         const struct tm *parts) {
    /* Through a pointer, since the compiler wants to see a format. */
    size_t (*const volatile write)(char *, size_t, const char *, const struct tm *) = strftime;
    return (int64_t)write(out, room, format, parts);
}

static inline bool has_directive(const char *format, char letter) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 2, '%'))
        if (at[1] == letter) return true;
    return false;
}

/* The library has no fractions, and would take the "e" in "%be" for the end of June. */
static inline bool suits_library(const char *format) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 2, '%'))
        if (at[1] == 'f' || (strchr("ab", at[1]) && isalpha((unsigned char)at[2]))) return false;
    return true;
}

/* Reads the text. If it is a time, then the library must find the same one. */
static inline bool check_reading(const tow_time_reader *reader, tow_time_syntax syntax,
                                 const char *text, int64_t size, tow_zoned_time *time) {
    if (!tow_time_reader_read(reader, text, size, time)) return false;
    if (!suits_library(syntax.format)) return true;
    char ended[LONGEST_TIME + 1] = {0};
    REQUIRE(size <= LONGEST_TIME);
    memcpy(ended, text, (size_t)size);
    struct tm parts = {.tm_mday = 1};
    REQUIRE(strptime(ended, syntax.format, &parts) == ended + size);
    if (has_directive(syntax.format, 'j')) { /* It may have left the date unset. */
        parts.tm_mon = 0;
        parts.tm_mday = parts.tm_yday + 1;
    }
    REQUIRE(parts.tm_gmtoff == time->offset * 60L);
    const int64_t seconds = timegm(&parts) - time->offset * 60L;
    REQUIRE(time->ticks == seconds * (syntax.in_nanoseconds ? 1000000000 : 1000000));
    return true;
}

#endif
