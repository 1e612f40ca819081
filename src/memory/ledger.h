/* The pool's live blocks: a hash table from address to size. It has no lock of its own. */
#ifndef TOW_MEMORY_LEDGER_H
#define TOW_MEMORY_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tow_ledger_entry {
    const void *block; /* NULL in an empty slot. */
    int64_t size;
} tow_ledger_entry;

/* Starts zeroed. */
typedef struct tow_ledger {
    tow_ledger_entry *slots;
    int64_t count;
    int64_t capacity; /* Zero or a power of two, and at least twice `count`. */
} tow_ledger;

/* `block` is not NULL, and not there yet. False if there is no memory. */
bool tow_ledger_add(tow_ledger *ledger, const void *block, int64_t size);

/* NULL if `block` is not there. The entry stays valid until one is added or removed. */
tow_ledger_entry *tow_ledger_find(const tow_ledger *ledger, const void *block);

void tow_ledger_remove(tow_ledger *ledger, tow_ledger_entry *entry);

#endif
