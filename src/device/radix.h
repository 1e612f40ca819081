/* The order of rows by keys that are on a card, and their runs of equal keys. Sorting, `unique`,
 * factorizing and joining are all made of these. Results are the work's scratch. */
#ifndef TOW_DEVICE_RADIX_H
#define TOW_DEVICE_RADIX_H

#include "device/kernels/runs.h"
#include "device/work.h"

/* Replaces each of `count` unsigned numbers, of 4 or 8 bytes, by the sum of those before it, and
 * writes the total after the last. `count` is positive. */
TOW_CHECKED tow_status tow_work_prefix_sum(tow_work *work, void *counts, int32_t width,
                                           int64_t count);

/* Lists the rows in order, within each line of `line` rows. Rows that tie keep their order. */
TOW_CHECKED tow_status tow_work_order(tow_work *work, const tow_card_keys *keys, int64_t line,
                                      uint32_t **rows);

/* Orders all the rows as one line, and finds their runs. It waits, to learn how many there are. */
TOW_CHECKED tow_status tow_work_find_runs(tow_work *work, const tow_card_keys *keys,
                                          tow_card_runs *runs);

#endif
