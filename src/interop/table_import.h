/* One import of a producer's schema and batches. */
#ifndef TOW_INTEROP_TABLE_IMPORT_H
#define TOW_INTEROP_TABLE_IMPORT_H

#include "interop/table.h"
#include "ops/call.h"

/* Set the first two fields, and zero the rest. However it ends, `table` is the caller's. */
typedef struct tow_import {
    tow_call *call;
    tow_import_options options;
    tow_table *table;
    bool last_is_sound; /* There is a batch, and the last one needed no excuse. */
} tow_import;

/* These move their Arrow arguments, even if they fail. */
TOW_CHECKED tow_status tow_import_start(tow_import *import, struct ArrowSchema *schema,
                                        ArrowDeviceType device_type);
TOW_CHECKED tow_status tow_import_add(tow_import *import, struct ArrowDeviceArray *batch);

#endif
