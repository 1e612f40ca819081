/* Gives each distinct key of a column a slot. Integers that lie close together are their own slots,
 * and anything else goes through a hash table. */
#ifndef TOW_OPS_DICTIONARY_H
#define TOW_OPS_DICTIONARY_H

#include "kernels/slots.h"
#include "ops/call.h"

typedef struct tow_copied_keys tow_copied_keys;

typedef struct tow_dictionary {
    tow_hash_table table; /* No entries unless the keys are hashed. */
    tow_column column;
    uint32_t *row_slots; /* Hashed keys: the slot of each row. */
    uint64_t lowest;     /* Other keys: the one in TOW_SLOT_FIRST. The slots are in key order. */
    int64_t slot_count;
    int64_t most_in_use;     /* No more slots than this have a row, counting TOW_SLOT_NULL. */
    tow_copied_keys *copies; /* Of long strings, if the column's own are too far apart. */
    /* There are several keys, and with four bytes a slot for its user they would not fit the call's
     * room. The dictionary then holds nothing, and must not be used or cleared. */
    bool outgrown;
} tow_dictionary;

/* `sought` is how many other rows will be looked for. Many repay a sparser table. */
TOW_CHECKED tow_status tow_dictionary_init(tow_call *call, tow_dictionary *dictionary,
                                           tow_column column, int64_t sought);

void tow_dictionary_clear(tow_call *call, tow_dictionary *dictionary);

/* Frees most of the memory early. Only tow_dictionary_slots works afterwards. */
void tow_dictionary_drop_table(tow_call *call, tow_dictionary *dictionary);

static inline bool tow_dictionary_is_hashed(const tow_dictionary *dictionary) {
    return dictionary->row_slots != NULL;
}

/* The slots of a block of the dictionary's own rows: in place, or in `scratch`. */
const uint32_t *tow_dictionary_slots(const tow_dictionary *dictionary, int64_t row, int64_t count,
                                     uint32_t *scratch);

/* The slots of a block of a comparable column. A key that the dictionary never saw gets
 * TOW_SLOT_ABSENT, or another slot that no row has. */
void tow_dictionary_find(const tow_dictionary *dictionary, tow_column column, int64_t row,
                         int64_t count, uint32_t *slots);

#endif
