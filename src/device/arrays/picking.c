/* Indexing by arrays of places. They are first turned into one offset each, and checked, so that
 * the kernel that moves the items knows of neither their number nor their types. */
#include "device/arrays.h"

#include <inttypes.h>

#include "device/arrays/describing.h"

/* The picked items, as views of the table and of the offsets that have their shape. */
typedef struct picked {
    tow_array table;
    tow_array offsets;
    int64_t shape[TOW_MAX_DIMENSIONS];
    int64_t table_strides[TOW_MAX_DIMENSIONS];
    int64_t offset_strides[TOW_MAX_DIMENSIONS];
} picked;

static tow_status new_offsets(tow_work *work, const tow_picking *picking, tow_array **out) {
    const tow_array *const places = picking->places[0];
    const int ndim = picking->table->ndim - picking->count + places->ndim;
    if (ndim > TOW_MAX_DIMENSIONS)
        return TOW_DECLINE(work->error, "the index gives more than %d dimensions",
                           TOW_MAX_DIMENSIONS);
    return tow_array_new_on(work->device, TOW_I64, places->ndim, places->shape, out, work->error);
}

static void describe(picked *self, const tow_picking *picking, const tow_array *offsets) {
    const tow_array *const table = picking->table;
    const int ndim = table->ndim - picking->count + offsets->ndim;
    for (int axis = 0, kept = picking->count, own = 0; axis < ndim; axis++) {
        const bool is_own = axis >= picking->leading && own < offsets->ndim;
        self->shape[axis] = is_own ? offsets->shape[own] : table->shape[kept];
        self->table_strides[axis] = is_own ? 0 : table->strides[kept++];
        self->offset_strides[axis] = is_own ? offsets->strides[own++] : 0;
    }
    self->table = *table;
    self->offsets = *offsets;
    self->table.ndim = self->offsets.ndim = ndim;
    self->table.shape = self->offsets.shape = self->shape;
    self->table.strides = self->table_strides;
    self->offsets.strides = self->offset_strides;
}

/* `stray` may be NULL if no place can be refused. */
static tow_status measure(tow_work *work, const tow_picking *picking, const tow_array *offsets,
                          tow_stray_place *stray) {
    tow_measure_places_arguments plan = {.stray = stray, .count = tow_array_size(offsets)};
    tow_launch launch = tow_work_spread(work, &tow_kernel_measure_places, &plan, plan.count);
    launch.choices[TOW_MEASURE_BOUNDS] = (int32_t)picking->bounds;
    TOW_TRY(tow_work_describe(work, offsets, &plan.offsets, &(int32_t){0}));
    for (plan.axis = 0; plan.axis < picking->count; plan.axis++) {
        const tow_array *const places = picking->places[plan.axis];
        plan.length = picking->table->shape[plan.axis];
        plan.stride = picking->table->strides[plan.axis];
        if (plan.length == 0)
            return TOW_DECLINE(work->error, "an empty axis has no items to index");
        tow_walk walk;
        tow_walk_init(&walk, (const tow_array *[]){offsets, places}, 2, 1);
        plan.axis_count = tow_axes_of(&walk, plan.axes);
        launch.choices[TOW_MEASURE_AXES] = tow_axes_choose(plan.axis_count);
        TOW_TRY(tow_work_describe(work, places, &plan.places, &launch.choices[TOW_MEASURE_FORM]));
        TOW_TRY(tow_work_launch(work, &launch));
    }
    return TOW_OK;
}

static tow_status find_offsets(tow_work *work, const tow_picking *picking,
                               const tow_array *offsets) {
    const tow_array *const table = picking->table;
    if (tow_array_size(offsets) == 0) return TOW_OK;
    if (picking->bounds != TOW_BOUNDS_RAISE) return measure(work, picking, offsets, NULL);
    tow_stray_place stray;
    void *address;
    TOW_TRY(tow_work_scratch(work, sizeof stray, &address));
    TOW_TRY(tow_work_fill(work, address, 0, sizeof stray));
    TOW_TRY(measure(work, picking, offsets, address));
    TOW_TRY(tow_work_download(work, &stray, address, sizeof stray));
    if (!stray.axis) return TOW_OK;
    return TOW_DECLINE(work->error,
                       "index %" PRId64 " is out of bounds for an axis of %" PRId64 " items",
                       (int64_t)stray.place, table->shape[stray.axis - 1]);
}

static tow_status move(tow_work *work, const tow_array *table, const picked *items,
                       const tow_array *list, bool scatters) {
    tow_move_placed_arguments plan = {.count = tow_array_size(&items->offsets)};
    if (plan.count == 0) return TOW_OK;
    int32_t list_form, table_form;
    TOW_TRY(tow_work_describe(work, list, &plan.list, &list_form));
    TOW_TRY(tow_work_describe(work, table, &plan.table, &table_form));
    TOW_TRY(tow_work_describe(work, &items->offsets, &plan.offsets, &(int32_t){0}));
    tow_walk walk;
    tow_walk_init(&walk, (const tow_array *[]){&items->table, &items->offsets, list}, 3, 0);
    plan.axis_count = tow_axes_of(&walk, plan.axes);

    tow_launch launch = tow_work_spread(work, &tow_kernel_move_placed, &plan, plan.count);
    launch.choices[TOW_PLACED_FORM] = tow_form_of_bits(list_form | table_form);
    launch.choices[TOW_PLACED_SCATTERS] = scatters;
    launch.choices[TOW_PLACED_AXES] = tow_axes_choose(plan.axis_count);
    return tow_work_launch(work, &launch);
}

static tow_status gather(tow_work *work, const tow_picking *picking, const tow_array *offsets,
                         tow_array **out) {
    picked items;
    describe(&items, picking, offsets);
    TOW_TRY(find_offsets(work, picking, offsets));
    tow_array *list;
    TOW_TRY(tow_array_new_on(work->device, items.table.dtype, items.table.ndim, items.shape, &list,
                             work->error));
    return tow_array_deliver(move(work, picking->table, &items, list, false), list, out);
}

tow_status tow_work_gather(tow_work *work, const tow_picking *picking, tow_array **out) {
    tow_array *offsets;
    TOW_TRY(new_offsets(work, picking, &offsets));
    const tow_status status = gather(work, picking, offsets, out);
    tow_array_free(offsets);
    return status;
}

static tow_status drop_repeats(tow_work *work, const tow_array *offsets) {
    const int64_t count = tow_array_size(offsets);
    const int bits = tow_bit_width((uint64_t)(2 * count - 1));
    const int64_t size = (int64_t)sizeof(tow_claim) << bits;
    void *address, *claims;
    TOW_TRY(tow_work_use(work, offsets, &address));
    TOW_TRY(tow_work_scratch(work, size, &claims));
    TOW_TRY(tow_work_fill(work, claims, 0, size));
    const tow_drop_repeats_arguments plan = {address, count, claims, bits};
    TOW_TRY(tow_work_each(work, &tow_kernel_drop_repeats, &plan, count, TOW_REPEATS_CLAIM));
    return tow_work_each(work, &tow_kernel_drop_repeats, &plan, count, TOW_REPEATS_DROP);
}

/* Whether two places may be given different values. */
static bool varies_by_place(const picked *items, const tow_array *values) {
    for (int axis = 0; axis < items->offsets.ndim; axis++)
        if (items->offset_strides[axis] && tow_broadcast_stride(values, items->offsets.ndim, axis))
            return true;
    return false;
}

static tow_status scatter(tow_work *work, const tow_picking *picking, const tow_array *offsets,
                          const tow_array *values, bool may_repeat) {
    picked items;
    describe(&items, picking, offsets);
    if (!tow_array_broadcasts_to(values, &items.table))
        return TOW_REFUSE(work->error, "the values do not broadcast to the items that are indexed");
    TOW_TRY(find_offsets(work, picking, offsets));
    if (may_repeat && tow_array_size(&items.offsets) > 0 && varies_by_place(&items, values))
        TOW_TRY(drop_repeats(work, offsets));
    return move(work, picking->table, &items, values, true);
}

tow_status tow_work_scatter(tow_work *work, const tow_picking *picking, const tow_array *values,
                            bool may_repeat) {
    tow_array *offsets;
    TOW_TRY(new_offsets(work, picking, &offsets));
    const tow_status status = scatter(work, picking, offsets, values, may_repeat);
    tow_array_free(offsets);
    return status;
}
