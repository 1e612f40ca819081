/* Finds the keys of one column in another. Null finds null. */
#ifndef TOW_OPS_LOOKUP_H
#define TOW_OPS_LOOKUP_H

#include "ops/dictionary.h"

typedef struct tow_lookup {
    tow_dictionary dictionary;
    uint32_t *row_of;  /* For each slot, one of its rows, or TOW_NO_ROW. */
    int64_t key_count; /* Null is one. */
    bool unique;       /* No slot has two rows. */
} tow_lookup;

/* For about `sought` rows. If the dictionary is outgrown, so is the lookup. */
TOW_CHECKED tow_status tow_lookup_init(tow_call *call, tow_lookup *lookup, tow_column column,
                                       int64_t sought);

void tow_lookup_clear(tow_call *call, tow_lookup *lookup);

/* For a block of a comparable column, a row with the same key, or TOW_NO_ROW. */
void tow_lookup_rows(const tow_lookup *lookup, tow_column column, int64_t row, int64_t count,
                     uint32_t *rows);

/* Marks the rows of `column` whose key is among `members`, and clears the others. */
TOW_CHECKED tow_status tow_mark_members(tow_call *call, tow_column column, tow_column members,
                                        uint8_t *marks);

#endif
