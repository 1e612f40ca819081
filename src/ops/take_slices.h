/* Takes from a table that outgrows the call's room, as part of tow_take. */
#ifndef TOW_OPS_TAKE_SLICES_H
#define TOW_OPS_TAKE_SLICES_H

#include "ops/take.h"

/* Whether an ordinary take might touch too much at once. */
bool tow_take_outgrows_room(const tow_call *call, tow_table_take table, tow_rows rows);

TOW_CHECKED tow_status tow_take_within_room(tow_call *call, tow_table_take table, tow_rows rows);

#endif
