/* The includer defines ENTRY, KEY, SUFFIX, and the functions FN(hash) and FN(equal). */

static inline uint32_t FN(home)(const KEY *key, int64_t capacity) {
    return (uint32_t)(((uint64_t)FN(hash)(key) * (uint64_t)capacity) >> 32);
}

/* Gives a slot to each key that is in its home entry, which nearly all are. Lists the others, and
 * leaves their homes in `slots`. Keeping those out of the loop is what keeps it short. */
SPECIALISED int64_t FN(look_at_homes)(const tow_hash_table *table, const KEY *keys, int64_t count,
                                      uint32_t *restrict slots, uint16_t *restrict others,
                                      bool far) {
    ENTRY *const entries = table->entries;
    const int64_t capacity = table->capacity;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) slots[i] = FN(home)(&keys[i], capacity);
    for (int64_t i = 0; far && i < count && i < PREFETCH_DISTANCE; i++)
        __builtin_prefetch(&entries[slots[i]]);

    int64_t other_count = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        if (far && i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&entries[slots[i + PREFETCH_DISTANCE]]);
        ENTRY *const entry = &entries[slots[i]];
        const uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
        if (__builtin_expect(slot > BUSY && FN(equal)(&entry->key, &keys[i]), 1)) {
            slots[i] = slot;
        } else {
            if (far && slot != EMPTY) __builtin_prefetch((const char *)entry + LINE);
            others[other_count++] = (uint16_t)i;
        }
    }
    return other_count;
}

static int64_t FN(look)(const tow_hash_table *table, const KEY *keys, int64_t count,
                        uint32_t *restrict slots, uint16_t *restrict others) {
    return table->slot_limit > CACHED_KEYS
               ? FN(look_at_homes)(table, keys, count, slots, others, true)
               : FN(look_at_homes)(table, keys, count, slots, others, false);
}

/* The key's slot, or EMPTY if it needs a new one and the table is full. */
static inline uint32_t FN(insert_one)(tow_hash_table *table, const KEY *key, int64_t at,
                                      tow_draw *draw) {
    for (int turns = 0;;) {
        ENTRY *const entry = (ENTRY *)table->entries + at;
        const uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
        if (slot == BUSY) {
            tow_spin(&turns);
        } else if (slot != EMPTY) {
            if (FN(equal)(&entry->key, key)) return slot;
            if (++at == table->capacity) at = 0;
        } else if (draw->next == draw->end && !draw_slots(table, draw)) {
            return EMPTY;
        } else if (claim(&entry->slot)) {
            entry->key = *key;
            atomic_store_explicit(&entry->slot, draw->next, memory_order_release);
            return draw->next++;
        }
    }
}

static int64_t FN(insert)(tow_hash_table *table, const void *keys, int64_t count,
                          uint32_t *restrict slots, tow_draw *draw) {
    uint16_t others[TOW_BLOCK];
    const int64_t other_count = FN(look)(table, keys, count, slots, others);
    for (int64_t n = 0; n < other_count; n++) {
        const int64_t i = others[n];
        slots[i] = FN(insert_one)(table, (const KEY *)keys + i, slots[i], draw);
        if (slots[i] == EMPTY) return i;
    }
    return count;
}

static void FN(find)(const tow_hash_table *table, const void *keys, int64_t count,
                     uint32_t *restrict slots) {
    ENTRY *const entries = table->entries;
    uint16_t others[TOW_BLOCK];
    const int64_t other_count = FN(look)(table, keys, count, slots, others);
    for (int64_t n = 0; n < other_count; n++) {
        const int64_t i = others[n];
        for (int64_t at = slots[i];; at = at + 1 == table->capacity ? 0 : at + 1) {
            slots[i] = atomic_load_explicit(&entries[at].slot, memory_order_relaxed);
            if (slots[i] == EMPTY || FN(equal)(&entries[at].key, (const KEY *)keys + i)) break;
        }
    }
}

static void FN(rehash)(tow_hash_table *table, const void *old_entries, int64_t count) {
    ENTRY *const entries = table->entries;
    for (int64_t i = 0; i < count; i++) {
        const ENTRY *const old = (const ENTRY *)old_entries + i;
        const uint32_t slot = atomic_load_explicit(&old->slot, memory_order_relaxed);
        if (slot == EMPTY) continue;
        int64_t at = FN(home)(&old->key, table->capacity);
        while (!claim(&entries[at].slot)) at = at + 1 == table->capacity ? 0 : at + 1;
        entries[at].key = old->key;
        atomic_store_explicit(&entries[at].slot, slot, memory_order_relaxed);
    }
}

static const tow_hash_table_kernels FN(table) = {sizeof(ENTRY), FN(insert), FN(find), FN(rehash)};

#undef ENTRY
#undef KEY
#undef SUFFIX
