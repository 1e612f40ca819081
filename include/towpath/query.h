/* Group-by and join, on tables in the host's memory.
 *
 * Each reads its inputs on all threads, and gives a new table of one batch that shares nothing with
 * them. The result is the same at any thread count.
 *
 * A column may have any Arrow type that is not nested, and may be dictionary-encoded. As keys, null
 * equals null, NaN equals NaN, and -0.0 equals 0.0. NaN is a value, which orders above infinity.
 * A name that is not exactly one column's is refused, and a type that will not do is declined. */
#ifndef TOWPATH_QUERY_H
#define TOWPATH_QUERY_H

#include <stdint.h>

#include "towpath/status.h"
#include "towpath/table.h"

/* All but the size pass over nulls. All but the first two are null for a group with no values. */
typedef enum tow_statistic {
    TOW_STAT_SIZE,     /* int64: the rows. It reads no column. */
    TOW_STAT_COUNT,    /* int64 */
    TOW_STAT_SUM,      /* int64, uint64, float64 or the column's own duration. Integers wrap. */
    TOW_STAT_MEAN,     /* float64 */
    TOW_STAT_MEDIAN,   /* float64 */
    TOW_STAT_VARIANCE, /* float64: of a sample, so null for a single value too. */
    TOW_STAT_MIN,      /* These four keep the column's type. */
    TOW_STAT_MAX,
    TOW_STAT_FIRST,
    TOW_STAT_LAST,
} tow_statistic;

typedef struct tow_summary {
    tow_statistic statistic;
    const char *column;
    const char *name; /* Of the result. NULL gives "size", "price_sum", "price_mean" and so on. */
} tow_summary;

/* A row for each distinct combination of one or more keys, in the order in which they first appear.
 * The columns are the keys and then the summaries, of which there may be none. */
TOW_API TOW_CHECKED tow_status tow_table_group_by(const tow_table *table, const char *const *keys,
                                                  int64_t key_count, const tow_summary *summaries,
                                                  int64_t summary_count, tow_table **out,
                                                  tow_error *error);

typedef enum tow_join_type {
    TOW_INNER_JOIN, /* By left row, and then by right row. */
    TOW_LEFT_JOIN,  /* The same. */
    TOW_RIGHT_JOIN, /* By right row, and then by left row. */
    TOW_OUTER_JOIN, /* By key with nulls last, then by left row, and then by right row. */
} tow_join_type;

typedef struct tow_join_key {
    const char *left;
    const char *right; /* NULL if the name is the same. */
} tow_join_key;

/* Pairs the rows that are equal in one or more keys. The columns are the left table's and then the
 * right's, but a key that has one name on both sides appears once. Any other right column that has
 * a left one's name takes the suffix "_right", as many times as it needs to be unique. */
TOW_API TOW_CHECKED tow_status tow_table_join(const tow_table *left, const tow_table *right,
                                              const tow_join_key *keys, int64_t key_count,
                                              tow_join_type type, tow_table **out,
                                              tow_error *error);

#endif
