/* One column of a table, across all of its batches, in a form that the ops can read. */
#ifndef TOW_INTEROP_QUERY_SOURCE_H
#define TOW_INTEROP_QUERY_SOURCE_H

#include "interop/arrow_format.h"
#include "interop/table.h"
#include "ops/rows.h"

/* It borrows from the table and from the call's arena. */
typedef struct tow_source {
    struct ArrowSchema field; /* Shallow, and its name is not NULL. */
    tow_format format;        /* Of the entries. */
    int64_t length;
    /* The values, or else the dictionaries end to end. Strings are text, and a bool is a byte. A
     * half is a TOW_U16, and any other item that no dtype holds is a TOW_U8 with a wider stride. */
    tow_column entries;
    const int64_t *positions; /* Each row's entry, or -1. NULL if the rows are the entries. */
} tow_source;

/* Of the entries. */
static inline const struct ArrowSchema *tow_source_type(const tow_source *source) {
    return source->field.dictionary ? source->field.dictionary : &source->field;
}

/* For a source that has them. */
static inline tow_rows tow_source_positions(const tow_source *source) {
    return (tow_rows){source->positions, source->length, TOW_NEGATIVES_FILL};
}

static inline bool tow_may_have_nulls(tow_column column) {
    for (int64_t i = 0; i < column.chunk_count; i++)
        if (column.chunks[i].nulls != TOW_NULLS_NONE) return true;
    return false;
}

/* Never NULL. */
const char *tow_source_name(const tow_table *table, int64_t column);

/* The one column of that name. A message calls the table `title`. */
TOW_CHECKED tow_status tow_source_find(tow_call *call, const tow_table *table, const char *title,
                                       const char *name, int64_t *column);

TOW_CHECKED tow_status tow_source_read(tow_call *call, const tow_table *table, int64_t column,
                                       tow_source *source);

/* Declines with the column's name and type, and then `reason`. */
TOW_CHECKED tow_status tow_source_decline(tow_call *call, const tow_source *source,
                                          const char *reason);

/* The entries as keys that are equal only where their bytes are, as -0.0 and 0.0 are not. Items of
 * a fixed width become text. */
TOW_CHECKED tow_status tow_source_bytes(tow_call *call, const tow_source *source, tow_column *keys);

/* Puts the rows of `more` after those of `source`, which stays encoded only if both are. Their
 * entries are both text, or of one type. */
TOW_CHECKED tow_status tow_source_append(tow_call *call, tow_source *source,
                                         const tow_source *more);

#endif
