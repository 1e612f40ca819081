/* Writes times by a format of strftime's, with names in English. */
#ifndef TOW_TEXT_TIME_WRITER_H
#define TOW_TEXT_TIME_WRITER_H

#include <stdbool.h>

#include "text/format_time.h"

enum { TOW_MOST_WRITER_STEPS = 48 };

typedef struct tow_writer_step {
    uint8_t field;
    uint8_t size; /* Of a number with its padding, or the most letters of a name. */
    char padding; /* '0', ' ', or 0 for none. */
    uint8_t literal_size;
    char literal[4]; /* What follows the field. */
} tow_writer_step;

typedef struct tow_time_writer {
    tow_writer_step steps[TOW_MOST_WRITER_STEPS];
    int step_count;
    int longest; /* No time takes more bytes. */
} tow_time_writer;

/* Takes %Y %y %m %b %B %d %e %j %a %A %w %H %I %p %M %S %f %%, and a minus to drop a number's
 * padding. %f has `places` digits, from 1 to 9. False for anything else, or for too many steps. */
bool tow_time_writer_init(tow_time_writer *writer, const char *format, int places);

/* May overwrite TOW_FORMAT_ROOM bytes past the end. NULL for a year without four digits. */
char *tow_time_writer_write(const tow_time_writer *writer, char *out, tow_moment moment);

#endif
