/* Cuts strings into parts, as Python's `split` does. Each piece of rows is measured, then written.
 */
#ifndef TOW_OPS_TEXT_SPLIT_H
#define TOW_OPS_TEXT_SPLIT_H

#include "ops/take_text.h"
#include "ops/text_rows.h"

typedef struct tow_split_rule {
    tow_span separator; /* If it is empty, a run of white space, and no part is empty. */
    int64_t most_cuts;  /* Negative for no limit. */
    bool cuts_last;     /* Which cuts the limit keeps. They are found from the start anyway. */
} tow_split_rule;

/* Every row's parts, end to end. `counts` gets how many each row has, or -1 for a null. */
TOW_CHECKED tow_status tow_text_split(tow_call *call, tow_column text, tow_split_rule rule,
                                      int64_t *counts, tow_text *parts);

#endif
