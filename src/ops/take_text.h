/* Takes one column of text, a piece of rows at a time, as part of tow_take. */
#ifndef TOW_OPS_TAKE_TEXT_H
#define TOW_OPS_TAKE_TEXT_H

#include "kernels/gather.h"
#include "ops/rows.h"
#include "runtime/relay.h"

/* The buffers of an Arrow large_string array. */
typedef struct tow_text {
    int64_t *offsets;
    char *bytes;
    uint8_t *validity; /* NULL if no row is null. */
    int64_t null_count;
} tow_text;

/* The text as the only chunk of a column. */
tow_chunk tow_text_chunk(tow_text text, int64_t length);

typedef struct tow_text_taker {
    tow_column column;
    bool has_nulls;
    /* The chunk of each row `i << guide_shift`. Those after it are mostly there or in the next. */
    const tow_chunk **guide;
    int guide_shift;
    tow_string *listed; /* NULL, or every string of the column. */
    int64_t room;       /* For the result's bytes. */
    tow_relay relay;
    _Atomic int64_t null_count;
    bool finished;
    tow_text *text;
} tow_text_taker;

/* `list` asks for the column's strings to be listed first, which pays for many scattered rows. */
TOW_CHECKED tow_status tow_text_taker_init(tow_call *call, tow_text_taker *taker, tow_column column,
                                           tow_rows rows, bool list, tow_text *text);

/* In a pass, every piece that starts calls one of these two. A piece starts at a multiple of eight
 * rows, and `scratch` holds a string for each. */
void tow_text_taker_run(tow_text_taker *taker, const tow_row_piece *read, tow_string *scratch,
                        bool streams);
void tow_text_taker_skip(tow_text_taker *taker, tow_piece piece);

/* Completes the result, or else makes room for it and leaves the taker ready for another pass. */
TOW_CHECKED tow_status tow_text_taker_end_pass(tow_call *call, tow_text_taker *taker);

#endif
