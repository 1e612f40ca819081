/* Items become unsigned keys, whose order is found by radix.h. Results are then picked from the
 * items themselves, and so keep the signs of zeros and the bits of NaNs. */
#include "device/sort.h"

#include "device/arrays.h"
#include "device/kernels/order.h"
#include "device/radix.h"
#include "device/transfer.h"

/* An array's items, aligned and in C order. */
typedef struct items {
    const char *first;
    int64_t count;
    tow_dtype dtype;
    int32_t width; /* Of each of an item's numbers. */
    int32_t parts;
} items;

static tow_status pack_items(tow_work *work, const tow_array *array, items *out) {
    if (tow_array_size(array) > TOW_MAX_ROWS)
        return TOW_DECLINE(work->error, "more than 2**32 - 2 items");
    void *first;
    TOW_TRY(tow_work_pack(work, array, &first));
    const int64_t width = tow_dtype_alignment(array->dtype);
    *out = (items){first, tow_array_size(array), array->dtype, (int32_t)width,
                   (int32_t)(tow_dtype_width(array->dtype) / width)};
    return TOW_OK;
}

static uint64_t infinity_of(const items *from) {
    if (from->width == 2) return from->dtype == TOW_BF16 ? 0x7f80 : 0x7c00;
    return from->width == 4 ? 0x7f800000 : UINT64_C(0x7ff0000000000000);
}

static tow_key_meaning meaning_of(tow_dtype dtype) {
    switch (tow_dtype_kind(dtype)) {
    case TOW_KIND_BOOL: return TOW_KEY_OF_TRUTH;
    case TOW_KIND_UNSIGNED: return TOW_KEY_OF_UNSIGNED;
    case TOW_KIND_SIGNED: return TOW_KEY_OF_SIGNED;
    default: return TOW_KEY_OF_FLOAT;
    }
}

static tow_status add_word(tow_work *work, const items *from, int64_t part, tow_key_meaning meaning,
                           bool descending, tow_card_keys *keys) {
    const int32_t bits =
        meaning == TOW_KEY_OF_TRUTH || meaning == TOW_KEY_OF_NANS ? 2 : 8 * from->width;
    tow_keying_arguments keying = {.numbers = from->first + part * from->width,
                                   .count = from->count,
                                   .step = from->parts,
                                   .infinity = infinity_of(from),
                                   .flip = descending ? UINT64_MAX >> (64 - bits) : 0,
                                   .key_width = tow_key_width(bits)};
    TOW_TRY(tow_work_scratch(work, from->count * keying.key_width, &keying.keys));
    keys->words[keys->word_count++] = (tow_key_word){keying.keys, bits};
    tow_launch launch = tow_work_spread(work, &tow_kernel_make_keys, &keying, from->count);
    launch.choices[TOW_ORDER_WIDTH] = from->width;
    launch.choices[TOW_ORDER_MEANING] = (int32_t)meaning;
    return tow_work_launch(work, &launch);
}

static tow_status make_keys(tow_work *work, const items *from, bool descending,
                            tow_card_keys *keys) {
    *keys = (tow_card_keys){.count = from->count};
    if (from->parts > 1) {
        keys->lowest_nan = 1;
        TOW_TRY(add_word(work, from, 0, TOW_KEY_OF_NANS, descending, keys));
    } else if (tow_dtype_is_float(from->dtype)) {
        keys->lowest_nan = (UINT64_C(1) << (8 * from->width - 1)) + infinity_of(from) + 1;
    }
    for (int part = 0; part < from->parts; part++)
        TOW_TRY(add_word(work, from, part, meaning_of(from->dtype), descending, keys));
    return TOW_OK;
}

static tow_status pick_items(tow_work *work, const items *from, tow_pick_arguments pick) {
    pick.items = from->first;
    pick.parts = from->parts;
    return tow_work_each(work, &tow_kernel_pick_items, &pick, pick.count, from->width);
}

/* Sorting. */

/* `view` borrows its shape and strides from the structure. */
typedef struct turned {
    tow_array view;
    int64_t shape[TOW_MAX_DIMENSIONS];
    int64_t strides[TOW_MAX_DIMENSIONS];
} turned;

static const tow_array *with_axis_last(const tow_array *array, int axis, turned *out) {
    for (int i = 0; i < array->ndim; i++) {
        const int source = i + 1 == array->ndim ? axis : i + (i >= axis);
        out->shape[i] = array->shape[source];
        out->strides[i] = array->strides[source];
    }
    out->view = *array;
    out->view.shape = out->shape;
    out->view.strides = out->strides;
    return &out->view;
}

/* Along the last axis, into `out` in C order. */
static tow_status sort_lines(tow_work *work, const tow_array *lines, int64_t line,
                             tow_sort_options options, void *out) {
    items from;
    tow_card_keys keys;
    uint32_t *rows;
    TOW_TRY(pack_items(work, lines, &from));
    TOW_TRY(make_keys(work, &from, options.descending, &keys));
    TOW_TRY(tow_work_order(work, &keys, line, &rows));
    const tow_pick_arguments pick = {
        .rows = rows, .out = out, .count = from.count, .line = (uint32_t)line};
    return options.places
               ? tow_work_each(work, &tow_kernel_pick_rows, &pick, pick.count, sizeof(int64_t))
               : pick_items(work, &from, pick);
}

static tow_status sort_into(tow_work *work, const tow_array *array, tow_sort_options options,
                            const tow_array *result, void *address) {
    if (tow_array_size(array) == 0) return TOW_OK;
    const int64_t line = array->shape[options.axis];
    turned input, output;
    const tow_array *const lines = with_axis_last(array, options.axis, &input);
    const tow_array *const target = with_axis_last(result, options.axis, &output);
    if (tow_array_is(target, TOW_C_ORDER)) return sort_lines(work, lines, line, options, address);

    tow_array *sorted;
    TOW_TRY(tow_work_new_array(work, result->dtype, lines->ndim, lines->shape, &sorted, &address));
    tow_status status = sort_lines(work, lines, line, options, address);
    if (status == TOW_OK) status = tow_work_cast(work, target, sorted);
    tow_array_free(sorted);
    return status;
}

tow_status tow_work_sort(tow_work *work, const tow_array *array, tow_sort_options options,
                         tow_array **out) {
    tow_array *result;
    void *address;
    TOW_TRY(tow_work_new_array(work, options.places ? TOW_I64 : array->dtype, array->ndim,
                               array->shape, &result, &address));
    return tow_array_deliver(sort_into(work, array, options, result, address), result, out);
}

/* Distinct items. */

static tow_status write_part(tow_work *work, const items *from, const tow_card_runs *runs,
                             tow_unique_part part, void *out) {
    tow_pick_arguments pick = {
        .picks = runs->starts, .rows = runs->rows, .out = out, .count = runs->count};
    const tow_label_arguments label = {runs->rows, runs->numbers, NULL, out, from->count};
    switch (part) {
    case TOW_UNIQUE_VALUES: return pick_items(work, from, pick);
    case TOW_UNIQUE_INDICES:
        return tow_work_each(work, &tow_kernel_pick_rows, &pick, pick.count, sizeof(int64_t));
    case TOW_UNIQUE_INVERSE:
        return tow_work_each(work, &tow_kernel_label_rows, &label, label.count, sizeof(int64_t));
    default:
        pick.rows = runs->starts;
        return tow_work_each(work, &tow_kernel_measure_gaps, &pick, pick.count, sizeof(int64_t));
    }
}

static tow_status make_parts(tow_work *work, const tow_array *array, bool equal_nan,
                             const bool *wanted, tow_array **parts) {
    items from;
    tow_card_runs runs = {0};
    TOW_TRY(pack_items(work, array, &from));
    if (from.count > 0) {
        tow_card_keys keys;
        TOW_TRY(make_keys(work, &from, false, &keys));
        keys.nans_differ = !equal_nan;
        TOW_TRY(tow_work_find_runs(work, &keys, &runs));
    }
    for (tow_unique_part part = TOW_UNIQUE_VALUES; part < TOW_UNIQUE_PARTS; part++) {
        if (!wanted[part]) continue;
        const bool is_inverse = part == TOW_UNIQUE_INVERSE;
        void *out;
        TOW_TRY(tow_work_new_array(work, part == TOW_UNIQUE_VALUES ? array->dtype : TOW_I64,
                                   is_inverse ? array->ndim : 1,
                                   is_inverse ? array->shape : &runs.count, &parts[part], &out));
        if (from.count > 0) TOW_TRY(write_part(work, &from, &runs, part, out));
    }
    return TOW_OK;
}

tow_status tow_work_unique(tow_work *work, const tow_array *array, bool equal_nan,
                           const bool wanted[TOW_UNIQUE_PARTS],
                           tow_array *parts[TOW_UNIQUE_PARTS]) {
    for (int part = 0; part < TOW_UNIQUE_PARTS; part++) parts[part] = NULL;
    const tow_status status = make_parts(work, array, equal_nan, wanted, parts);
    for (int part = 0; part < TOW_UNIQUE_PARTS && status != TOW_OK; part++) {
        tow_array_free(parts[part]);
        parts[part] = NULL;
    }
    return status;
}
