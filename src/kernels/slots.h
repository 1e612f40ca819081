/* Kernels over slots and codes.
 *
 * A slot is a small number that stands for one key, in no set order, and perhaps with gaps. A code
 * is the key's final, dense number, stored as narrowly as it fits; -1 is a row that has none. */
#ifndef TOW_KERNELS_SLOTS_H
#define TOW_KERNELS_SLOTS_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/dtype.h"
#include "kernels/lookahead.h"

enum {
    TOW_SLOT_ABSENT, /* A key that was looked for and is not there. */
    TOW_SLOT_NULL,
    TOW_SLOT_FIRST,
};

#define TOW_NO_ROW UINT32_MAX

/* TOW_NO_ROW wraps round to -1. */
static inline int64_t tow_row_or_none(uint32_t row) {
    return (int64_t)(row + 1U) - 1;
}

/* Tables of rows are plain between loops, and atomic in the loops where threads share them. */
_Static_assert(sizeof(_Atomic uint32_t) == sizeof(uint32_t) && ATOMIC_INT_LOCK_FREE == 2,
               "an atomic row must be a plain one");

typedef struct tow_code_kernels {
    /* codes[i] = code_of[slots[i]] */
    void (*remap)(void *restrict codes, const uint32_t *restrict code_of,
                  const uint32_t *restrict slots, int64_t count);

    /* Appends a digit in base `size` to each number. A negative digit or number gives -1. */
    void (*append_digit)(int64_t *restrict numbers, const void *restrict codes, int64_t count,
                         int64_t size);

    /* The same for numbers that stay within 31 bits, in twice as many lanes. */
    void (*append_narrow_digit)(int32_t *restrict numbers, const void *restrict codes,
                                int64_t count, int32_t size);

    /* These two store numbers that fit, of 64 and of 32 bits, as codes. */
    void (*narrow)(void *restrict codes, const int64_t *restrict numbers, int64_t count);
    void (*from_narrow)(void *restrict codes, const int32_t *restrict numbers, int64_t count);
} tow_code_kernels;

typedef struct tow_slot_kernels {
    const tow_code_kernels *codes[TOW_SIGNED_DTYPES];

    /* Gives the keys from `lowest` to `lowest + span` a slot each, in order. */
    void (*offset)(uint32_t *restrict slots, const uint64_t *restrict keys, int64_t count,
                   uint64_t lowest, uint64_t span);
    void (*offset_narrow)(uint32_t *restrict slots, const int32_t *restrict keys, int64_t count,
                          int32_t lowest, uint32_t span);

    /* Gives each row the count of its group, and then raises that by one. */
    void (*take_places)(uint32_t *restrict places, uint32_t *restrict counts,
                        const uint32_t *restrict groups, int64_t count, const tow_lookahead *ahead);

    /* Lowers each slot's first row, beside other threads. Returns how many slots had none. */
    int64_t (*note_first_rows)(_Atomic uint32_t *first_rows, const uint32_t *slots, int64_t count,
                               uint32_t first_row);
} tow_slot_kernels;

#endif
