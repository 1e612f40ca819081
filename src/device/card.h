/* A GPU that is open. All of towpath's work on it goes to the legacy stream, which is the default
 * of CuPy and PyTorch too, and so runs in the order in which it was given. */
#ifndef TOW_DEVICE_CARD_H
#define TOW_DEVICE_CARD_H

#include "device/driver.h"

enum { TOW_MOST_CARDS = 80 };

/* Never changes, and lasts as long as the process. */
typedef struct tow_card {
    const tow_driver *driver;
    int ordinal;
    int index;       /* Among all that are open. */
    DLDevice device; /* That of its own memory. */
    tow_card_facts facts;
} tow_card;

/* The card that provides `device`, in whichever space. It is opened on first use. */
TOW_CHECKED tow_status tow_card_open(DLDevice device, const tow_card **out, tow_error *error);

/* The same, but NULL unless it is open already. */
const tow_card *tow_card_find(DLDevice device);

/* NULL past the last that is open. */
const tow_card *tow_card_at(int index);

/* Whether this process was forked after the card was opened. CUDA then fails every call. */
bool tow_card_is_inherited(const tow_card *card);

/* Makes what `later` is given from now on wait for what `earlier` holds. The host does not wait. */
TOW_CHECKED tow_status tow_card_order(const tow_card *card, tow_stream earlier, tow_stream later,
                                      tow_error *error);

/* The host waits for a stream, or for all if it is TOW_NO_STREAM. */
TOW_CHECKED static inline tow_status tow_card_wait(const tow_card *card, tow_stream stream,
                                                   tow_error *error) {
    return card->driver->wait(card->ordinal, stream, error);
}

typedef enum tow_direction { TOW_TO_DEVICE, TOW_TO_HOST } tow_direction;

/* A copy between the host and the card, which is counted, and is over when this returns. */
TOW_CHECKED tow_status tow_card_transfer(const tow_card *card, tow_direction direction, void *to,
                                         const void *from, int64_t size, tow_error *error);

/* Of all cards, since the process began. */
typedef struct tow_traffic {
    int64_t count;
    int64_t bytes;
} tow_traffic;

tow_traffic tow_card_traffic(tow_direction direction);

#endif
