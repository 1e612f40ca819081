/* Partitions a column by ranges of its keys, so that equal keys share a part and the parts are in
 * key order. Nulls have the last part to themselves.
 *
 * The column that was sampled never lands whole in one part, unless it has a single key or only
 * nulls. So an op may recurse on parts that are still too large. */
#ifndef TOW_OPS_KEY_PARTS_H
#define TOW_OPS_KEY_PARTS_H

#include "ops/partition.h"

/* Where one part ends and the next begins. */
typedef struct tow_splitter {
    uint64_t number; /* One of these two is the key. */
    tow_span text;
    bool is_above; /* The next part begins just above the key, rather than at it. */
} tow_splitter;

typedef struct tow_splitters {
    tow_splitter *each; /* Rising. */
    int64_t count;
} tow_splitters;

/* Chooses from a sample, for parts of about equal length, and at most `most_parts` of them, which
 * is at least 4. A key that alone fills a part gets one to itself. */
TOW_CHECKED tow_status tow_splitters_choose(tow_call *call, tow_column column, int64_t most_parts,
                                            tow_splitters *splitters);

/* Whether a part can hold only one key, which for the last is null. */
bool tow_splitters_isolate(tow_splitters splitters, int64_t part);

/* The most parts into which a column can be dealt at once. */
static inline int64_t tow_most_parts(const tow_call *call, tow_column column) {
    return tow_streams(call) / (tow_column_dtype(column) == TOW_TEXT ? 2 : 1);
}

typedef struct tow_key_parts {
    tow_partition partition;
    tow_chunk dealt;
} tow_key_parts;

/* `column` is comparable with the one that was sampled. */
TOW_CHECKED tow_status tow_key_parts_init(tow_call *call, tow_key_parts *parts,
                                          tow_splitters splitters, tow_column column);

/* One part's keys, as the only chunk of a column. */
tow_chunk tow_key_parts_chunk(const tow_key_parts *parts, int64_t part);

/* Turns `count` positions in a part into the rows that were dealt there, which `dealt_rows` lists
 * for all the parts. A position of -1 gives TOW_NO_ROW. */
TOW_CHECKED tow_status tow_key_parts_rows(tow_call *call, const tow_key_parts *parts, int64_t part,
                                          const uint32_t *dealt_rows, const int64_t *positions,
                                          int64_t count, uint32_t **rows);

#endif
