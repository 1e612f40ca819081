/* Sorts the distinct keys of a dictionary. */
#ifndef TOW_OPS_KEY_ORDER_H
#define TOW_OPS_KEY_ORDER_H

#include "ops/dictionary.h"

/* Lists the slots of a hashed dictionary's `count` keys, lowest key first, without the null slot.
 * Text is ordered by its bytes, which for UTF-8 is by code point. */
TOW_CHECKED tow_status tow_order_keys(tow_call *call, const tow_dictionary *dictionary,
                                      int64_t count, uint32_t *slots);

#endif
