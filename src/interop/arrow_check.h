/* Checks a producer's Arrow structures, without reading any of their buffers. */
#ifndef TOW_INTEROP_ARROW_CHECK_H
#define TOW_INTEROP_ARROW_CHECK_H

#include "base/status.h"
#include "towpath/arrow.h"

/* Where a walk has got to, for its messages. A NULL place is the table itself. */
typedef struct tow_place {
    const struct tow_place *parent; /* NULL in a column. */
    const char *name;               /* It may be NULL. */
    int64_t index;                  /* Among its parent's children, or -1 in a dictionary. */
} tow_place;

/* The place of a part of `field`, which is at `parent`. The part is not NULL or released. */
tow_place tow_place_of(const tow_place *parent, const struct ArrowSchema *field, int64_t part);

/* Writes a message that starts with the place. */
__attribute__((cold, format(printf, 3, 4))) void
tow_error_set_at(tow_error *error, const tow_place *place, const char *format, ...);

#define TOW_REFUSE_AT(error, ...) (tow_error_set_at(error, __VA_ARGS__), TOW_REFUSED)

/* Takes time in proportion to the memory that the schema fills, however its pointers are laid. The
 * place is NULL for a struct of columns. */
TOW_CHECKED tow_status tow_arrow_check_schema(const struct ArrowSchema *schema,
                                              const tow_place *place, tow_error *error);

/* For a schema that has been checked. Afterwards no position in a buffer overflows. */
TOW_CHECKED tow_status tow_arrow_check_array(const struct ArrowSchema *schema,
                                             const struct ArrowArray *array, const tow_place *place,
                                             tow_error *error);

#endif
