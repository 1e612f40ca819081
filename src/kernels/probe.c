#include "kernels/probe.h"

#include <string.h>

#include "base/hash.h"
#include "kernels/slots.h"
#include "kernels/variant.h"
#include "runtime/relay.h"

/* A search that ends at an empty entry reports what it read there. */
enum { EMPTY = TOW_SLOT_ABSENT, BUSY = TOW_SLOT_FIRST - 1 };

static inline bool claim(_Atomic uint32_t *slot) {
    uint32_t expected = EMPTY;
    return atomic_compare_exchange_strong_explicit(slot, &expected, BUSY, memory_order_relaxed,
                                                   memory_order_relaxed);
}

static bool draw_slots(tow_table *table, tow_draw *draw) {
    int64_t first = atomic_load_explicit(&table->next_slot, memory_order_relaxed);
    do {
        if (first + TOW_SLOTS_PER_DRAW > table->slot_limit) return false;
    } while (!atomic_compare_exchange_weak_explicit(&table->next_slot, &first,
                                                    first + TOW_SLOTS_PER_DRAW,
                                                    memory_order_relaxed, memory_order_relaxed));
    *draw = (tow_draw){(uint32_t)first, (uint32_t)(first + TOW_SLOTS_PER_DRAW)};
    return true;
}

static inline uint32_t hash_number(const uint64_t *key) {
    return tow_hash_words(*key, 0);
}

static inline bool holds_number(const tow_number_entry *entry, const uint64_t *key) {
    return entry->key == *key;
}

static inline void store_number(tow_number_entry *entry, const uint64_t *key) {
    entry->key = *key;
}

static inline const uint64_t *key_in_number(const tow_number_entry *entry) {
    return &entry->key;
}

#define ENTRY tow_number_entry
#define KEY uint64_t
#define SUFFIX number
#include "kernels/probe_tmpl.h"

static inline uint32_t hash_text(const tow_text_entry *text) {
    const uint64_t rest = text->length <= TOW_INLINE_TEXT ? text->key.words[1] : 0;
    return tow_hash_words(text->key.words[0], rest);
}

static inline bool holds_text(const tow_text_entry *entry, const tow_text_entry *text) {
    if (entry->key.words[0] != text->key.words[0] || entry->length != text->length) return false;
    if (__builtin_expect(entry->key.words[1] == text->key.words[1], 1)) return true;
    return text->length > TOW_INLINE_TEXT &&
           memcmp(entry->key.far.address, text->key.far.address, text->length) == 0;
}

static inline void store_text(tow_text_entry *entry, const tow_text_entry *text) {
    entry->key = text->key;
    entry->length = text->length;
}

static inline const tow_text_entry *key_in_text(const tow_text_entry *entry) {
    return entry;
}

#define ENTRY tow_text_entry
#define KEY tow_text_entry
#define SUFFIX text
#include "kernels/probe_tmpl.h"

typedef uint8_t sixteen_bytes __attribute__((vector_size(TOW_INLINE_TEXT)));

static void make_text_keys(tow_text_entry *restrict keys, const char *bytes, int64_t size,
                           const int64_t *offsets, int64_t count) {
    /* Sixteen bytes from `window + 16 - n` keep the first n bytes of a key. */
    static const uint8_t window[2 * TOW_INLINE_TEXT] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                        255, 255, 255, 255, 255, 255, 255, 255};
    const bool can_overread = offsets[count] + TOW_INLINE_TEXT <= size;
    for (int64_t i = 0; i < count; i++) {
        const char *const text = bytes + offsets[i];
        const int64_t length = offsets[i + 1] - offsets[i];
        keys[i].length = (uint32_t)length;
        if (__builtin_expect(length <= TOW_INLINE_TEXT && can_overread, 1)) {
            sixteen_bytes key, keep;
            memcpy(&key, text, sizeof key);
            memcpy(&keep, window + TOW_INLINE_TEXT - length, sizeof keep);
            key &= keep;
            memcpy(&keys[i].key, &key, sizeof key);
        } else if (length <= TOW_INLINE_TEXT) {
            keys[i].key = (tow_text_key){{0}};
            memcpy(keys[i].key.bytes, text, (size_t)length);
        } else {
            keys[i].key = (tow_text_key){.far = {tow_hash_bytes(text, length), text}};
        }
    }
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_probe_kernels TOW_VARIANT(tow_probe) = {&table_number, &table_text, make_text_keys};
