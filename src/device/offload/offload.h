/* Three ops on the host's columns, done by a card. Each has the arguments and the results of the op
 * that it is named for.
 *
 * One that declines, lacks memory or meets a fault has changed nothing but its results' memory, so
 * the CPU's op can run in its place. None makes the card's arrays spill. */
#ifndef TOW_DEVICE_OFFLOAD_OFFLOAD_H
#define TOW_DEVICE_OFFLOAD_OFFLOAD_H

#include "device/card.h"
#include "ops/factorize.h"
#include "ops/join.h"
#include "ops/sort.h"

typedef struct tow_offload {
    const tow_card *card;
    /* The CPU takes less time than the transfer would if its table has fewer entries than this, or
     * if one key is in order already. Such work is declined, unless this is 0. */
    int64_t least;
} tow_offload;

TOW_CHECKED tow_status tow_offload_factorize(tow_call *call, tow_offload to, tow_column column,
                                             tow_factorize_options options, tow_factors *factors);

TOW_CHECKED tow_status tow_offload_sort_rows(tow_call *call, tow_offload to,
                                             const tow_sort_key *keys, int64_t key_count,
                                             int64_t *rows, bool *has_ties);

TOW_CHECKED tow_status tow_offload_join(tow_call *call, tow_offload to, tow_join_keys keys,
                                        tow_join_kind kind, bool sorted, tow_pairs *pairs);

#endif
