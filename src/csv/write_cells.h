/* Reads single cells where they lie. A line takes one from each column, so blocks would not pay. */
#ifndef TOW_CSV_WRITE_CELLS_H
#define TOW_CSV_WRITE_CELLS_H

#include <math.h>

#include "csv/write.h"

/* A uint64_t keeps its bits. */
static inline int64_t tow_cell_integer(const tow_chunk *chunk, int64_t row) {
    const void *const cell = chunk->values + row * chunk->stride;
    switch (chunk->dtype) {
    case TOW_I8: return *(const int8_t *)cell;
    case TOW_I16: return *(const int16_t *)cell;
    case TOW_I32: return *(const int32_t *)cell;
    case TOW_U8: return *(const uint8_t *)cell;
    case TOW_U16: return *(const uint16_t *)cell;
    case TOW_U32: return *(const uint32_t *)cell;
    default: return *(const int64_t *)cell;
    }
}

static inline double tow_cell_float(const tow_chunk *chunk, int64_t row) {
    const void *const cell = chunk->values + row * chunk->stride;
    return chunk->dtype == TOW_F32 ? *(const float *)cell : *(const double *)cell;
}

/* The text of `count` rows, end to end. */
static inline tow_csv_bytes tow_cell_text(const tow_chunk *chunk, int64_t row, int64_t count) {
    const int64_t start = chunk->offsets[row];
    return (tow_csv_bytes){chunk->values + start, chunk->offsets[row + count] - start};
}

static inline bool tow_cell_is_null(const tow_chunk *chunk, int64_t row) {
    switch (chunk->nulls) {
    case TOW_NULLS_VALUE:
        return tow_dtype_is_float(chunk->dtype) ? isnan(tow_cell_float(chunk, row))
                                                : tow_cell_integer(chunk, row) < chunk->floor;
    case TOW_NULLS_MASK: return chunk->marks[row * chunk->mask_stride];
    case TOW_NULLS_VALIDITY: {
        const int64_t bit = chunk->first_bit + row;
        return !(chunk->marks[bit >> 3] >> (bit & 7) & 1);
    }
    case TOW_NULLS_NONE: break;
    }
    return false;
}

#endif
