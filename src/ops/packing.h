/* Several sort keys as a few unsigned words a row, which compare as the keys do.
 *
 * Each key becomes a field of as few bits as its range needs, with direction and nulls folded in,
 * and the fields are packed into as few words as hold them. Text is first replaced by its ranks. */
#ifndef TOW_OPS_PACKING_H
#define TOW_OPS_PACKING_H

#include "ops/measure.h"
#include "ops/sort.h"

typedef struct tow_field {
    tow_sort_key key;
    tow_chunk ranks; /* What `key.column` points at, if it was ranked. */
    tow_extent extent;
    int bits;
    int64_t word;
} tow_field;

typedef struct tow_packing {
    tow_field *fields;
    int64_t field_count;
    int64_t word_count;
    int64_t row_count;
} tow_packing;

/* The keys have one length. Declines more than TOW_MAX_ROWS. */
TOW_CHECKED tow_status tow_packing_plan(tow_call *call, const tow_sort_key *keys, int64_t key_count,
                                        tow_packing *packing);

/* How many of a word's low bits are in use. */
int tow_packing_bits(const tow_packing *packing, int64_t word);

/* One word of each of `count` rows, which are TOW_BLOCK at most. */
void tow_packing_read(const tow_packing *packing, int64_t word, int64_t row, int64_t count,
                      uint64_t *words);

/* What a null becomes, in a field that has any. */
static inline uint64_t tow_field_null(const tow_field *field) {
    return field->key.nulls_first ? 0 : field->extent.span + 1;
}

#endif
