/* A borrowed view of one column, in the layout that NumPy or Arrow already gave it, and the
 * readers through which ops see it: a block at a time, in one of a few forms. */
#ifndef TOW_COLUMN_COLUMN_H
#define TOW_COLUMN_COLUMN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/dtype.h"
#include "kernels/block.h"
#include "kernels/convert.h"
#include "kernels/lookahead.h"
#include "kernels/probe.h"

typedef enum tow_nulls {
    TOW_NULLS_NONE,
    TOW_NULLS_VALUE,    /* NaN, or a signed integer below `floor`, such as NaT or a code of -1. */
    TOW_NULLS_MASK,     /* A byte for each row, not 0 where it is null. */
    TOW_NULLS_VALIDITY, /* Arrow's bit for each row, clear where it is null. */
} tow_nulls;

typedef struct tow_chunk {
    int64_t start; /* The column's row at which this chunk begins. */
    int64_t length;
    tow_dtype dtype;
    tow_nulls nulls;
    const char *values; /* Aligned numbers, or the bytes of text. Never NULL. */
    union {
        int64_t stride; /* Numbers: the bytes from one to the next. */
        int64_t size;   /* Text: the bytes that may be read. */
    };
    const int64_t *offsets; /* Text: `length + 1` of them, rising. */
    const uint8_t *marks;
    union {
        int64_t floor;
        int64_t mask_stride;
        int64_t first_bit;
    };
} tow_chunk;

/* At least one chunk, end to end. They are all signed, all unsigned, all floats or all text. */
typedef struct tow_column {
    const tow_chunk *chunks;
    int64_t chunk_count;
} tow_column;

/* One string, in place. */
typedef struct tow_span {
    const uint8_t *bytes;
    int64_t size;
} tow_span;

/* Room for one block of numbers, in any form. */
typedef union tow_block {
    _Alignas(64) uint64_t keys[TOW_BLOCK];
    int32_t i32[TOW_BLOCK];
    int64_t i64[TOW_BLOCK];
    float f32[TOW_BLOCK];
    double f64[TOW_BLOCK];
} tow_block;

static inline int64_t tow_column_length(tow_column column) {
    const tow_chunk *const last = &column.chunks[column.chunk_count - 1];
    return last->start + last->length;
}

static inline tow_dtype tow_column_dtype(tow_column column) {
    return column.chunks[0].dtype;
}

/* Whether the keys of one compare with those of the other. */
bool tow_column_comparable(tow_column a, tow_column b);

/* The chunk that holds `row`. */
const tow_chunk *tow_column_chunk(tow_column column, int64_t row);

/* The `length` rows of a chunk from its `offset`, as the only chunk of a column. */
tow_chunk tow_chunk_slice(tow_chunk chunk, int64_t offset, int64_t length);

/* The `length` rows from `row`, which are at least one. `chunks` has room for all the column's. */
tow_column tow_column_slice(tow_column column, int64_t row, int64_t length, tow_chunk *chunks);

/* An estimate of the bytes in a row of text, from the ends of a few chunks. */
double tow_column_mean_size(tow_column column);

/* The readers take from 1 to TOW_BLOCK rows, starting at `row`. What they give for the value of a
 * null row means nothing. */

/* The numbers in `form`: in place if they are stored so, else in `scratch`. */
const void *tow_column_read(tow_column column, int64_t row, int64_t count, tow_form form,
                            tow_block *scratch);

void tow_column_read_text(tow_column column, int64_t row, int64_t count, tow_text_key *keys);

/* Reads only the offsets. */
void tow_column_read_spans(tow_column column, int64_t row, int64_t count, tow_span *spans);

/* What a reader that is now at `row` will soon want. Numbers use only the first stretch. */
tow_lookahead tow_column_lookahead(tow_column column, int64_t row);

/* True if any row is null, and only then is `nulls` filled in, with 0 or 1. */
bool tow_column_read_nulls(tow_column column, int64_t row, int64_t count, uint8_t *nulls);

/* The range of the keys of the rows that are not null. Sets `has_nulls` if there are others. */
tow_key_range tow_column_read_range(tow_column column, int64_t row, int64_t count, bool *has_nulls);

#endif
