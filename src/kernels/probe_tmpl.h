/* The includer defines ENTRY, KEY, SUFFIX, the functions FN(hash), FN(equal) and FN(plainly_equal),
 * and with AVX2 FN(four_homes). */

static inline uint32_t FN(home)(const KEY *key, int64_t capacity) {
    return tow_hash_scale(FN(hash)(key), capacity);
}

static inline void FN(find_homes)(uint32_t *restrict homes, const KEY *keys, int64_t count,
                                  int64_t capacity) {
    int64_t i = 0;
#ifdef __AVX2__
    for (; i + 4 <= count; i += 4) FN(four_homes)(homes + i, keys + i, capacity);
#endif
#pragma GCC unroll 4
    for (; i < count; i++) homes[i] = FN(home)(&keys[i], capacity);
}

/* Replaces a home by the key's slot, if the key is there. A `far` table outgrows the cache. */
SPECIALISED bool FN(is_at_home)(const ENTRY *entries, const KEY *key, uint32_t *home, bool far) {
    const ENTRY *const entry = &entries[*home];
    const uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
    if (USUALLY(slot > BUSY) && FN(equal)(&entry->key, key)) {
        *home = slot;
        return true;
    }
    if (far && slot != EMPTY) __builtin_prefetch((const char *)entry + TOW_LINE);
    return false;
}

/* The same once nothing is being inserted, when an empty home settles the search too. Whether a key
 * is there is often anyone's guess, so this has no branch. */
SPECIALISED bool FN(ends_at_home)(const ENTRY *entries, const KEY *key, uint32_t *home) {
    const ENTRY *const entry = &entries[*home];
    const uint32_t slot = atomic_load_explicit(&entry->slot, memory_order_relaxed);
    const bool ends = (slot == EMPTY) | FN(plainly_equal)(&entry->key, key);
    *home ^= (*home ^ slot) & -(uint32_t)ends;
    return ends;
}

/* Gives a slot to each key that is in its home entry, which nearly all are. Lists the others, and
 * leaves their homes in `slots`. Keeping those out of the loop is what keeps it short. */
SPECIALISED int64_t FN(look_at_homes)(const ENTRY *entries, const KEY *keys, int64_t count,
                                      uint32_t *restrict slots, uint16_t *restrict others,
                                      const tow_lookahead *ahead, bool far, bool inserting) {
    for (int64_t i = 0; far && i < count && i < PREFETCH_DISTANCE; i++)
        __builtin_prefetch(&entries[slots[i]]);
    tow_fetcher fetcher = tow_fetcher_start(ahead, count);
    int64_t other_count = 0, i = 0;
    while (i + TOW_LOOKAHEAD_ROWS <= count) {
        tow_fetcher_step(&fetcher);
        if (far && i + PREFETCH_DISTANCE + TOW_LOOKAHEAD_ROWS <= count)
            for (int n = 0; n < TOW_LOOKAHEAD_ROWS; n++)
                __builtin_prefetch(&entries[slots[i + PREFETCH_DISTANCE + n]]);
#pragma GCC unroll 4
        for (int n = 0; n < TOW_LOOKAHEAD_ROWS; n++, i++) {
            if (!inserting) {
                others[other_count] = (uint16_t)i;
                other_count += !FN(ends_at_home)(entries, &keys[i], &slots[i]);
            } else if (!FN(is_at_home)(entries, &keys[i], &slots[i], far)) {
                others[other_count++] = (uint16_t)i;
            }
        }
    }
    for (; i < count; i++) others[other_count++] = (uint16_t)i;
    return other_count;
}

SPECIALISED int64_t FN(look)(const tow_hash_table *table, const KEY *keys, int64_t count,
                             uint32_t *restrict slots, uint16_t *restrict others,
                             const tow_lookahead *ahead, bool inserting) {
    FN(find_homes)(slots, keys, count, table->capacity);
    return table->slot_limit > CACHED_KEYS ? FN(look_at_homes)(table->entries, keys, count, slots,
                                                               others, ahead, true, inserting)
                                           : FN(look_at_homes)(table->entries, keys, count, slots,
                                                               others, ahead, false, inserting);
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
                          uint32_t *restrict slots, tow_draw *draw, const tow_lookahead *ahead) {
    uint16_t others[TOW_BLOCK];
    const int64_t other_count = FN(look)(table, keys, count, slots, others, ahead, true);
    for (int64_t n = 0; n < other_count; n++) {
        const int64_t i = others[n];
        slots[i] = FN(insert_one)(table, (const KEY *)keys + i, slots[i], draw);
        if (slots[i] == EMPTY) return i;
    }
    return count;
}

static void FN(find)(const tow_hash_table *table, const void *keys, int64_t count,
                     uint32_t *restrict slots, const tow_lookahead *ahead) {
    ENTRY *const entries = table->entries;
    uint16_t others[TOW_BLOCK];
    const int64_t other_count = FN(look)(table, keys, count, slots, others, ahead, false);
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
