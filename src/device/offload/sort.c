/* The card orders the packed keys. It finds their runs only if the caller asks about ties. */
#include "device/offload/trip.h"

typedef struct sort_job {
    int64_t *rows;
    bool *has_ties;
} sort_job;

/* Nulls are the first run or the last, and are no tie however many they are. */
static tow_status find_ties(tow_trip *trip, const tow_card_runs *runs, bool *has_ties) {
    const tow_field *const field = trip->packing.fields;
    uint32_t null_run[2] = {0, 0};
    if (field->extent.has_nulls)
        TOW_TRY(tow_work_download(&trip->work, null_run,
                                  runs->starts + (field->key.nulls_first ? 0 : runs->count - 1),
                                  sizeof null_run));
    *has_ties =
        runs->count - field->extent.has_nulls < trip->keys.count - (null_run[1] - null_run[0]);
    return TOW_OK;
}

static tow_status sort_on_card(tow_trip *trip, void *context) {
    const sort_job *const job = context;
    tow_card_runs runs;
    if (job->has_ties) {
        TOW_TRY(tow_work_find_runs(&trip->work, &trip->keys, &runs));
        TOW_TRY(find_ties(trip, &runs, job->has_ties));
    } else {
        TOW_TRY(tow_work_order(&trip->work, &trip->keys, trip->keys.count, &runs.rows));
    }
    return tow_trip_download_rows(trip, runs.rows, trip->keys.count, job->rows);
}

tow_status tow_offload_sort_rows(tow_call *call, tow_offload to, const tow_sort_key *keys,
                                 int64_t key_count, int64_t *rows, bool *has_ties) {
    tow_trip trip;
    TOW_TRY(tow_trip_plan(&trip, call, to, keys, key_count));
    return tow_trip_make(&trip, sort_on_card, &(sort_job){rows, has_ties});
}
