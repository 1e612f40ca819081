/* Linear probing. A removal closes its gap, so there are no tombstones and it never allocates. */
#include "memory/ledger.h"

#include <stdlib.h>

#include "base/integer.h"

enum { FIRST_CAPACITY = 64 };

/* Fibonacci hashing. It takes the product's top bits, since the low bits of every block are 0. */
static int64_t home_of(const tow_ledger *ledger, const void *block) {
    const uint64_t product = (uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15);
    return (int64_t)(product >> (64 - __builtin_ctzll((uint64_t)ledger->capacity)));
}

/* The slot that holds `block`, or the empty one where it belongs. */
static tow_ledger_entry *probe(const tow_ledger *ledger, const void *block) {
    int64_t i = home_of(ledger, block);
    while (ledger->slots[i].block && ledger->slots[i].block != block)
        i = (i + 1) & (ledger->capacity - 1);
    return &ledger->slots[i];
}

static bool grow(tow_ledger *ledger) {
    tow_ledger grown = *ledger;
    grown.capacity = tow_max(2 * ledger->capacity, FIRST_CAPACITY);
    grown.slots = calloc((size_t)grown.capacity, sizeof *grown.slots);
    if (!grown.slots) return false;
    for (int64_t i = 0; i < ledger->capacity; i++)
        if (ledger->slots[i].block) *probe(&grown, ledger->slots[i].block) = ledger->slots[i];
    free(ledger->slots);
    *ledger = grown;
    return true;
}

bool tow_ledger_add(tow_ledger *ledger, const void *block, int64_t size) {
    if (2 * ledger->count == ledger->capacity && !grow(ledger)) return false;
    *probe(ledger, block) = (tow_ledger_entry){block, size};
    ledger->count++;
    return true;
}

tow_ledger_entry *tow_ledger_find(const tow_ledger *ledger, const void *block) {
    if (ledger->count == 0) return NULL;
    tow_ledger_entry *entry = probe(ledger, block);
    return entry->block ? entry : NULL;
}

void tow_ledger_remove(tow_ledger *ledger, tow_ledger_entry *entry) {
    const int64_t mask = ledger->capacity - 1;
    int64_t gap = entry - ledger->slots;
    for (int64_t i = (gap + 1) & mask; ledger->slots[i].block; i = (i + 1) & mask) {
        /* An entry may move back as far as its home, and no further. */
        const int64_t from_home = (i - home_of(ledger, ledger->slots[i].block)) & mask;
        if (from_home < ((i - gap) & mask)) continue;
        ledger->slots[gap] = ledger->slots[i];
        gap = i;
    }
    ledger->slots[gap].block = NULL;
    ledger->count--;
}
