#include "kernels/slots.h"

#include "kernels/variant.h"

#define T int8_t
#define SUFFIX i8
#include "kernels/slots_tmpl.h"

#define T int16_t
#define SUFFIX i16
#include "kernels/slots_tmpl.h"

#define T int32_t
#define SUFFIX i32
#include "kernels/slots_tmpl.h"

#define T int64_t
#define SUFFIX i64
#include "kernels/slots_tmpl.h"

static void offset(uint32_t *restrict slots, const uint64_t *restrict keys, int64_t count,
                   uint64_t lowest, uint64_t span) {
    for (int64_t i = 0; i < count; i++) {
        const uint64_t distance = keys[i] - lowest;
        slots[i] = distance <= span ? (uint32_t)distance + TOW_SLOT_FIRST : TOW_SLOT_ABSENT;
    }
}

static void offset_narrow(uint32_t *restrict slots, const int32_t *restrict keys, int64_t count,
                          int32_t lowest, uint32_t span) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t distance = (uint32_t)keys[i] - (uint32_t)lowest;
        slots[i] = distance <= span ? distance + TOW_SLOT_FIRST : TOW_SLOT_ABSENT;
    }
}

static void take_places(uint32_t *restrict places, uint32_t *restrict counts,
                        const uint32_t *restrict groups, int64_t count,
                        const tow_lookahead *ahead) {
    tow_fetcher fetcher = tow_fetcher_start(ahead, count);
    int64_t i = 0;
    while (i + TOW_LOOKAHEAD_ROWS <= count) {
        tow_fetcher_step(&fetcher);
        for (int n = 0; n < TOW_LOOKAHEAD_ROWS; n++, i++) places[i] = counts[groups[i]]++;
    }
    for (; i < count; i++) places[i] = counts[groups[i]]++;
}

static int64_t note_first_rows(_Atomic uint32_t *first_rows, const uint32_t *slots, int64_t count,
                               uint32_t first_row) {
    for (int64_t i = 0; i < count; i++) __builtin_prefetch((const void *)&first_rows[slots[i]]);
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++) {
        _Atomic uint32_t *const first = &first_rows[slots[i]];
        const uint32_t row = first_row + (uint32_t)i;
        uint32_t seen = atomic_load_explicit(first, memory_order_relaxed);
        while (seen > row) {
            if (atomic_compare_exchange_weak_explicit(first, &seen, row, memory_order_relaxed,
                                                      memory_order_relaxed)) {
                found += seen == TOW_NO_ROW;
                break;
            }
        }
    }
    return found;
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): kernels.c declares it. */
const tow_slot_kernels TOW_VARIANT(tow_slots) = {
    .codes = {&codes_i8, &codes_i16, &codes_i32, &codes_i64},
    .offset = offset,
    .offset_narrow = offset_narrow,
    .take_places = take_places,
    .note_first_rows = note_first_rows,
};
