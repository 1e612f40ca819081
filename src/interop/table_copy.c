/* Each batch is copied, and then imported as if a producer had given it. */
#include "interop/arrow_build.h"
#include "interop/arrow_copy.h"
#include "interop/table_build.h"
#include "interop/table_import.h"

/* `last` holds the copy of the batch before, if there is one, and is given this one's. */
static tow_status copy_batch(tow_import *import, const tow_table *table, int64_t index,
                             struct ArrowArray *last) {
    tow_precedent before = {0};
    if (index > 0) before = (tow_precedent){&tow_table_batch(table, index - 1)->array, last};
    struct ArrowArray copy;
    TOW_TRY(tow_arrow_copy_array(import->call, tow_table_schema(table),
                                 &tow_table_batch(table, index)->array, before, &copy));
    tow_arrow_release_array(last);
    *last = copy;
    TOW_TRY(tow_arrow_duplicate_array(last, &copy, &import->call->error));
    struct ArrowDeviceArray batch = tow_arrow_on_cpu(&copy);
    return tow_import_add(import, &batch);
}

tow_status tow_table_copy(tow_call *call, const tow_table *table, tow_table **out) {
    if (!tow_device_is_host(tow_table_device(table)))
        return TOW_REFUSE(&call->error, "the table is on a device, where the CPU cannot copy it");
    tow_import import = {.call = call, .options.trusted = true};
    struct ArrowArray last = {0};
    tow_status status =
        tow_table_new(tow_table_schema(table), TOW_CPU, NULL, &import.table, &call->error);
    for (int64_t i = 0; i < tow_table_batch_count(table) && status == TOW_OK; i++)
        status = copy_batch(&import, table, i, &last);
    tow_arrow_release_array(&last);
    return tow_table_finish(import.table, status, out);
}
