/* Each run of the sorted rows is a key, and nulls are the last. The sort is stable, so a run starts
 * with its key's first row, and sorting the runs by those rows numbers the keys as they appear. */
#include "device/kernels/order.h"
#include "device/offload/trip.h"

typedef struct factorize_job {
    tow_factorize_options options;
    tow_factors *factors;
    tow_card_runs runs;
    int64_t size;    /* The runs that get a code. */
    uint32_t *order; /* The run of each code. NULL if they have the same numbers. */
} factorize_job;

static tow_status pick_rows(tow_work *work, const uint32_t *rows, const uint32_t *picks,
                            int64_t count, uint32_t **out) {
    TOW_TRY(TOW_SCRATCH(work, *out, count));
    const tow_pick_arguments pick = {.picks = picks, .rows = rows, .out = *out, .count = count};
    return tow_work_each(work, &tow_kernel_pick_rows, &pick, count, sizeof **out);
}

static tow_status find_first_rows(tow_trip *trip, factorize_job *job) {
    tow_work *const work = &trip->work;
    TOW_TRY(TOW_ALLOCATE(trip->call, job->factors->first_rows, job->size));
    if (job->size == 0) return TOW_OK;
    uint32_t *rows;
    TOW_TRY(pick_rows(work, job->runs.rows, job->runs.starts, job->size, &rows));
    if (!job->options.sorted) {
        const tow_key_word word = {rows, tow_bit_width((uint64_t)trip->keys.count - 1)};
        const tow_card_keys by_row = {.count = job->size, .word_count = 1, .words = {word}};
        TOW_TRY(tow_work_order(work, &by_row, job->size, &job->order));
        TOW_TRY(pick_rows(work, rows, job->order, job->size, &rows));
    }
    return tow_trip_download_rows(trip, rows, job->size, job->factors->first_rows);
}

/* A run that gets none has -1. */
static tow_status find_codes_of_runs(tow_work *work, const factorize_job *job, uint32_t **codes) {
    TOW_TRY(TOW_SCRATCH(work, *codes, job->runs.count));
    TOW_TRY(tow_work_fill(work, *codes, 0xff, job->runs.count * (int64_t)sizeof **codes));
    const tow_label_arguments label = {.rows = job->order, .out = *codes, .count = job->size};
    return tow_work_each(work, &tow_kernel_label_rows, &label, label.count, sizeof **codes);
}

static tow_status find_codes(tow_trip *trip, const factorize_job *job) {
    tow_work *const work = &trip->work;
    tow_codes *const codes = &job->factors->codes;
    int64_t *const into = job->options.into;
    if (!into) TOW_TRY(tow_codes_allocate(trip->call, codes->length, codes->size, codes));
    const int64_t width = into ? (int64_t)sizeof(uint32_t) : tow_dtype_width(codes->dtype);

    uint32_t *of_runs;
    TOW_TRY(find_codes_of_runs(work, job, &of_runs));
    tow_label_arguments label = {job->runs.rows, job->runs.numbers, of_runs, NULL, codes->length};
    TOW_TRY(tow_work_scratch(work, label.count * width, &label.out));
    TOW_TRY(tow_work_each(work, &tow_kernel_label_rows, &label, label.count, (int32_t)width));
    return into ? tow_trip_download_rows(trip, label.out, label.count, into)
                : tow_work_download(work, codes->values, label.out, label.count * width);
}

static tow_status factorize_on_card(tow_trip *trip, void *context) {
    factorize_job *const job = context;
    TOW_TRY(tow_work_find_runs(&trip->work, &trip->keys, &job->runs));
    const bool drops_nulls = trip->packing.fields->extent.has_nulls && !job->options.keep_nulls;
    job->size = job->runs.count - drops_nulls;
    job->factors->codes = (tow_codes){job->options.into, TOW_I64, trip->keys.count, job->size};
    TOW_TRY(find_first_rows(trip, job));
    return job->options.no_codes ? TOW_OK : find_codes(trip, job);
}

tow_status tow_offload_factorize(tow_call *call, tow_offload to, tow_column column,
                                 tow_factorize_options options, tow_factors *factors) {
    tow_trip trip;
    TOW_TRY(tow_trip_require_numbers(call, column));
    TOW_TRY(tow_trip_plan(&trip, call, to, &(tow_sort_key){.column = column}, 1));
    if (trip.packing.fields->extent.span < (uint64_t)to.least)
        return tow_decline(call, "keys in a narrow range");
    return tow_trip_make(&trip, factorize_on_card,
                         &(factorize_job){.options = options, .factors = factors});
}
