/* Reads times by a format of strptime's.
 *
 * The format becomes a list of steps. Each takes as much of the text as it can, and none is undone,
 * so whatever is read is what a regular expression for the format would match at its first try. */
#ifndef TOW_TEXT_TIME_READER_H
#define TOW_TEXT_TIME_READER_H

#include <stdbool.h>
#include <stdint.h>

enum { TOW_MOST_TIME_STEPS = 48 };

typedef struct tow_time_step {
    uint8_t kind;
    uint8_t field;
    uint8_t size; /* The most digits, or letters of a name. */
    char then;    /* The byte that must follow, or 0. */
} tow_time_step;

typedef struct tow_time_syntax {
    const char *format;
    /* A space then stands for one and not for a run, and an offset may leave out its minutes. */
    bool is_iso;
    bool in_nanoseconds; /* Or else in microseconds. */
} tow_time_syntax;

typedef struct tow_time_reader {
    tow_time_step steps[TOW_MOST_TIME_STEPS];
    int step_count;
    unsigned fields; /* A bit for each that the format has. */
    bool is_iso;
    bool in_nanoseconds;
} tow_time_reader;

typedef struct tow_zoned_time {
    int64_t ticks;  /* Since 1970, in UTC. */
    int32_t offset; /* Minutes east of UTC. */
} tow_zoned_time;

/* Takes printable ASCII and %Y %y %m %b %B %d %j %a %A %H %I %p %M %S %f %z %%. False for anything
 * else, for two directives that give one field, and for a format with none or too many steps. */
bool tow_time_reader_init(tow_time_reader *reader, tow_time_syntax syntax);

/* Names are English, in any case. A missing field is that of the start of 1900 in UTC. False for
 * text of another shape, for a time that the calendar lacks, for a fraction finer than the unit,
 * and in nanoseconds for a year outside 1678 to 2261. */
bool tow_time_reader_read(const tow_time_reader *reader, const char *text, int64_t size,
                          tow_zoned_time *time);

#endif
