/* The includer defines ENTRY, KEY, SUFFIX, and the functions FN(hash), FN(holds), FN(store) and
 * FN(key_in). */

static inline uint32_t FN(home)(const KEY *key, int64_t capacity) {
    return (uint32_t)(((uint64_t)FN(hash)(key) * (uint64_t)capacity) >> 32);
}

/* Hashes a whole block first, and asks for each entry long before it is needed. */
static inline void FN(find_homes)(const tow_table *table, const KEY *keys, int64_t count,
                                  uint32_t *restrict homes) {
    const ENTRY *const entries = table->entries;
    const int64_t capacity = table->capacity;
    for (int64_t i = 0; i < count; i++) {
        homes[i] = FN(home)(&keys[i], capacity);
        __builtin_prefetch(&entries[homes[i]]);
    }
}

/* The key's slot, or EMPTY if it needs a new one and the table is full. */
static inline uint32_t FN(insert_one)(tow_table *table, const KEY *key, int64_t at,
                                      tow_draw *draw) {
    for (int turns = 0;;) {
        ENTRY *const entry = (ENTRY *)table->entries + at;
        const uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
        if (slot == BUSY) {
            tow_spin(&turns);
        } else if (slot != EMPTY) {
            if (FN(holds)(entry, key)) return slot;
            if (++at == table->capacity) at = 0;
        } else if (draw->next == draw->end && !draw_slots(table, draw)) {
            return EMPTY;
        } else if (claim(&entry->slot)) {
            FN(store)(entry, key);
            atomic_store_explicit(&entry->slot, draw->next, memory_order_release);
            return draw->next++;
        }
    }
}

static int64_t FN(insert)(tow_table *table, const void *keys, int64_t count,
                          uint32_t *restrict slots, tow_draw *draw) {
    ENTRY *const entries = table->entries;
    FN(find_homes)(table, keys, count, slots);
    for (int64_t i = 0; i < count; i++) {
        const KEY *const key = (const KEY *)keys + i;
        ENTRY *const entry = &entries[slots[i]];
        uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
        if (__builtin_expect(slot <= BUSY || !FN(holds)(entry, key), 0)) {
            slot = FN(insert_one)(table, key, slots[i], draw);
            if (slot == EMPTY) return i;
        }
        slots[i] = slot;
    }
    return count;
}

static void FN(find)(const tow_table *table, const void *keys, int64_t count,
                     uint32_t *restrict slots) {
    ENTRY *const entries = table->entries;
    const int64_t capacity = table->capacity;
    FN(find_homes)(table, keys, count, slots);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t at = slots[i];; at = at + 1 == capacity ? 0 : at + 1) {
            slots[i] = atomic_load_explicit(&entries[at].slot, memory_order_relaxed);
            if (slots[i] == EMPTY || FN(holds)(&entries[at], (const KEY *)keys + i)) break;
        }
    }
}

static void FN(rehash)(tow_table *table, const void *old_entries, int64_t count) {
    ENTRY *const entries = table->entries;
    for (int64_t i = 0; i < count; i++) {
        const ENTRY *const old = (const ENTRY *)old_entries + i;
        const uint32_t slot = atomic_load_explicit(&old->slot, memory_order_relaxed);
        if (slot == EMPTY) continue;
        int64_t at = FN(home)(FN(key_in)(old), table->capacity);
        while (!claim(&entries[at].slot)) at = at + 1 == table->capacity ? 0 : at + 1;
        FN(store)(&entries[at], FN(key_in)(old));
        atomic_store_explicit(&entries[at].slot, slot, memory_order_relaxed);
    }
}

static const tow_table_kernels FN(table) = {sizeof(ENTRY), FN(insert), FN(find), FN(rehash)};

#undef ENTRY
#undef KEY
#undef SUFFIX
