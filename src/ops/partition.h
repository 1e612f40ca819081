/* The step that ops share when their work outgrows the call's room: a stable partition of rows.
 *
 * Each row belongs to one of a few parts. Dealing copies a column so that each part's rows lie
 * together, in row order, and a row's place is where it lands. An op then works on one part at a
 * time, and collects its results back into row order. */
#ifndef TOW_OPS_PARTITION_H
#define TOW_OPS_PARTITION_H

#include "ops/call.h"

typedef struct tow_partition {
    int64_t length;
    int64_t part_count;
    uint8_t *parts;                       /* Of each row. */
    uint32_t *first_places;               /* For each piece of the call's step, in each part. */
    int64_t starts[TOW_MOST_STREAMS + 1]; /* The first place of each part, and the end. */
} tow_partition;

/* Writes the parts of a block of rows. Runs on any thread. */
typedef void tow_classify_fn(const void *rule, int64_t row, int64_t count, uint8_t *parts);

/* `part_count` is at most TOW_MOST_STREAMS. */
TOW_CHECKED tow_status tow_partition_init(tow_call *call, tow_partition *partition, int64_t length,
                                          int64_t part_count, tow_classify_fn *classify,
                                          const void *rule);

void tow_partition_clear(tow_call *call, tow_partition *partition);

static inline int64_t tow_part_length(const tow_partition *partition, int64_t part) {
    return partition->starts[part + 1] - partition->starts[part];
}

/* Follows the rows of one piece of tow_for_rows, which must be visited in order. */
typedef struct tow_cursors {
    const uint8_t *parts;
    uint32_t next[TOW_MOST_STREAMS];
} tow_cursors;

tow_cursors tow_cursors_of(const tow_partition *partition, tow_piece piece);

static inline uint32_t tow_next_place(tow_cursors *cursors, int64_t row) {
    return cursors->next[cursors->parts[row]]++;
}

/* The row at each place. */
TOW_CHECKED tow_status tow_deal_rows(tow_call *call, const tow_partition *partition,
                                     uint32_t **rows);

/* Copies such rows into a result, in which TOW_NO_ROW is -1. */
TOW_CHECKED tow_status tow_widen_rows(tow_call *call, const uint32_t *rows, int64_t count,
                                      int64_t *out);

/* The value at each place, with no nulls marked. Numbers become their keys, as TOW_U64. */
TOW_CHECKED tow_status tow_deal_values(tow_call *call, const tow_partition *partition,
                                       tow_column column, tow_chunk *dealt);

/* Marks the nulls among the values that were dealt. */
TOW_CHECKED tow_status tow_deal_nulls(tow_call *call, const tow_partition *partition,
                                      tow_column column, tow_chunk *dealt);

/* One part of the values that were dealt, as the only chunk of a column. */
static inline tow_chunk tow_dealt_part(const tow_partition *partition, tow_chunk dealt,
                                       int64_t part) {
    return tow_chunk_slice(dealt, partition->starts[part], tow_part_length(partition, part));
}

void tow_dealt_clear(tow_call *call, tow_chunk *dealt);

/* Gives each row the item at its place. */
TOW_CHECKED tow_status tow_collect(tow_call *call, const tow_partition *partition,
                                   const void *dealt, int64_t width, void *out);

#endif
