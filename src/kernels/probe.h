/* One open-addressed hash table from keys to slots, which all threads fill at once.
 *
 * An entry's slot is also its lock: 0 is empty, 1 is being written, and anything higher is final,
 * published with a release store. Nothing is ever removed. Threads draw slots a few at a time from
 * one counter, and the table counts as full when that reaches `slot_limit`, which is below its
 * capacity, so every probe ends. Entries lie in the order of their hashes, so a rehash streams. */
#ifndef TOW_KERNELS_PROBE_H
#define TOW_KERNELS_PROBE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "kernels/block.h"
#include "kernels/gather.h"
#include "kernels/lookahead.h"

enum { TOW_SLOTS_PER_DRAW = 32 };

/* Two words that are equal for equal strings. A short string is its own words, as a tow_string with
 * zeros after its bytes, so comparing it follows no pointer. A long one has its hash in place of
 * the address, which comes third. */
typedef struct tow_text_key {
    union {
        uint64_t words[2];
        tow_string string;
    };
    const char *address;
} tow_text_key;

typedef struct tow_number_entry {
    uint64_t key;
    _Atomic uint32_t slot;
} tow_number_entry;

typedef struct tow_text_entry {
    tow_text_key key;
    _Atomic uint32_t slot;
} tow_text_entry;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the counter has its own cache line. */
typedef struct tow_hash_table {
    void *entries; /* Zeroed at the start. */
    int64_t capacity;
    int64_t slot_limit;
    _Alignas(64) _Atomic int64_t next_slot;
} tow_hash_table;

/* The slots that one thread has drawn and not yet used. */
typedef struct tow_draw {
    uint32_t next;
    uint32_t end;
} tow_draw;

/* `keys` are at most a block of uint64_t for numbers, or of tow_text_key for text. */
typedef struct tow_hash_table_kernels {
    int64_t entry_size;

    /* Returns how many keys it gave a slot: fewer than `count` if the table is full. */
    int64_t (*insert)(tow_hash_table *table, const void *keys, int64_t count,
                      uint32_t *restrict slots, tow_draw *draw, const tow_lookahead *ahead);

    /* Only once every insertion has ended. */
    void (*find)(const tow_hash_table *table, const void *keys, int64_t count,
                 uint32_t *restrict slots, const tow_lookahead *ahead);

    /* Copies in `count` entries of a smaller table, empty ones and all. */
    void (*rehash)(tow_hash_table *table, const void *entries, int64_t count);
} tow_hash_table_kernels;

typedef struct tow_probe_kernels {
    const tow_hash_table_kernels *numbers;
    const tow_hash_table_kernels *text;

    /* Reads no byte at or past `bytes + size`. */
    void (*make_text_keys)(tow_text_key *restrict keys, const char *bytes, int64_t size,
                           const int64_t *offsets, int64_t count);
} tow_probe_kernels;

#endif
