/* The result of a join: pairs of rows, counted a piece at a time and then written. */
#ifndef TOW_OPS_PAIRS_H
#define TOW_OPS_PAIRS_H

#include "kernels/slots.h"
#include "ops/call.h"

typedef struct tow_pairs {
    int64_t count;
    int64_t *left; /* -1 where a side has no row. NULL may stand for every left row, in order. */
    int64_t *right;
} tow_pairs;

/* `starts` holds each piece's count of pairs, and is left with where each one begins. A result that
 * cannot fit is refused with its size in the message. */
TOW_CHECKED tow_status tow_pairs_allocate(tow_call *call, int64_t *starts, int64_t pieces,
                                          bool with_left, tow_pairs *pairs);

/* One side's rows for one key. */
typedef struct tow_side {
    const uint32_t *rows;
    int64_t count;
} tow_side;

/* Writes one part of a piece's pairs: it passes over `skip` of them, and then takes `room`. */
typedef struct tow_pair_writer {
    int64_t *left;
    int64_t *right;
    int64_t skip;
    int64_t room;
} tow_pair_writer;

/* Offers every left row with every right row. */
static inline void tow_pair_writer_cross(tow_pair_writer *writer, tow_side left, tow_side right) {
    if (right.count == 0 || left.count * right.count <= writer->skip) {
        writer->skip -= left.count * right.count;
        return;
    }
    int64_t l = 0, r = 0;
    if (writer->skip > 0) {
        l = writer->skip / right.count;
        r = writer->skip % right.count;
        writer->skip = 0;
    }
    for (; l < left.count && writer->room; l++, r = 0) {
        const int64_t count = tow_min(right.count - r, writer->room);
        writer->room -= count;
        for (int64_t i = 0; i < count; i++) {
            *writer->left++ = tow_row_or_none(left.rows[l]);
            *writer->right++ = tow_row_or_none(right.rows[r + i]);
        }
    }
}

typedef struct tow_pair_source {
    int64_t count; /* The range that was counted, in pieces of `step`. */
    int64_t step;
    const int64_t *starts; /* As tow_pairs_allocate left them. */
    /* Offers the writer the pairs of a piece, in order, until it has no room. */
    void (*offer)(const void *job, tow_piece piece, tow_pair_writer writer);
    const void *job;
} tow_pair_source;

/* A piece with many pairs is written in parts, so that even one hot key uses every thread, and can
 * be interrupted. */
TOW_CHECKED tow_status tow_pairs_write(tow_call *call, tow_pair_source source,
                                       const tow_pairs *pairs);

#endif
