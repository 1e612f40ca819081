#include "device/kernels/places.h"

TOW_KERNEL(count_up, tow_count_up_arguments) {
    const tow_dtype dtype = tow_form_dtype(tow_choice(0));
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count())
        tow_number_store(arguments->out + i * tow_dtype_width(dtype), dtype,
                         tow_number_of(arguments->first + (uint64_t)i * arguments->step, 0));
}

TOW_KERNEL(list_true, tow_list_true_arguments) {
    const tow_dtype dtype = tow_form_dtype(tow_choice(0));
    const int64_t width = tow_dtype_width(dtype);
    for (int64_t i = tow_grid_index(); i < arguments->size; i += tow_grid_count()) {
        const char *const count = arguments->counts + i * width;
        const int64_t before = i > 0 ? tow_number_load(count - width, dtype).i64 : 0;
        if (tow_number_load(count, dtype).i64 == before) continue;
        int64_t rest = i;
        for (int axis = 0, row = arguments->axis_count - 1; row >= 0; axis++, row--) {
            const int64_t slower = row ? tow_axis_divide(&arguments->axes[axis], rest) : 0;
            TOW_STORE(arguments->out + row * arguments->found + before,
                      rest - slower * arguments->axes[axis].length);
            rest = slower;
        }
    }
}

TOW_INLINE int64_t bring_within(const tow_measure_places_arguments *arguments, int64_t place) {
    const int64_t length = arguments->length;
    if (place >= 0 && place < length) return place;
    if (tow_choice(TOW_MEASURE_BOUNDS) == TOW_BOUNDS_CLIP) return place < 0 ? 0 : length - 1;
    if (tow_choice(TOW_MEASURE_BOUNDS) == TOW_BOUNDS_WRAP) place %= length;
    if (place >= -length && place < length) return place < 0 ? place + length : place;
    tow_atomic_swap(&arguments->stray->axis, (uint64_t)arguments->axis + 1);
    tow_atomic_swap(&arguments->stray->place, (uint64_t)place);
    return 0;
}

TOW_KERNEL(measure_places, tow_measure_places_arguments) {
    const int32_t form = tow_choice(TOW_MEASURE_FORM);
    const int axes = tow_axes_count(tow_choice(TOW_MEASURE_AXES), arguments->axis_count);
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const tow_offsets at = tow_axes_locate(arguments->axes, axes, i);
        int64_t *const offset = (int64_t *)(arguments->offsets + at.of[TOW_MEASURE_OFFSETS]);
        const int64_t so_far = arguments->axis > 0 ? TOW_LOAD(offset) : 0;
        const tow_number given =
            tow_number_load(arguments->places + at.of[TOW_MEASURE_PLACES], form);
        const int64_t place = tow_number_cast(given, tow_form_dtype(form), TOW_I64).i64;
        TOW_STORE(offset, so_far + bring_within(arguments, place) * arguments->stride);
    }
}

/* Takes a free slot, unless the offset has one. Offsets are often evenly spaced, so they are mixed
 * twice. */
TOW_INLINE tow_claim *find_claim(const tow_drop_repeats_arguments *arguments, int64_t offset) {
    const uint64_t key = (uint64_t)offset ^ (uint64_t)TOW_NO_OFFSET, odd = 0x9e3779b97f4a7c15U;
    const uint64_t mixed = key * odd, last_slot = (UINT64_C(1) << arguments->claim_bits) - 1;
    for (uint64_t slot = (mixed ^ mixed >> 32) * odd >> (64 - arguments->claim_bits);; slot++) {
        tow_claim *const claim = arguments->claims + (slot & last_slot);
        const uint64_t held = tow_choice(0) == TOW_REPEATS_CLAIM
                                  ? tow_atomic_swap_if(&claim->key, 0, key)
                                  : TOW_LOAD(&claim->key);
        if (held == 0 || held == key) return claim;
    }
}

TOW_KERNEL(drop_repeats, tow_drop_repeats_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        tow_claim *const claim = find_claim(arguments, TOW_LOAD(arguments->offsets + i));
        if (tow_choice(0) == TOW_REPEATS_CLAIM)
            tow_atomic_max(&claim->last, (uint64_t)i);
        else if (TOW_LOAD(&claim->last) != (uint64_t)i)
            TOW_STORE(arguments->offsets + i, TOW_NO_OFFSET);
    }
}

TOW_KERNEL(move_placed, tow_move_placed_arguments) {
    const int32_t form = tow_choice(TOW_PLACED_FORM);
    const int axes = tow_axes_count(tow_choice(TOW_PLACED_AXES), arguments->axis_count);
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const tow_offsets at = tow_axes_locate(arguments->axes, axes, i);
        const int64_t offset =
            TOW_LOAD((const int64_t *)(arguments->offsets + at.of[TOW_PLACED_OFFSETS]));
        if (offset == TOW_NO_OFFSET) continue;
        char *const listed = arguments->list + at.of[TOW_PLACED_LIST];
        char *const placed = arguments->table + at.of[TOW_PLACED_TABLE] + offset;
        if (tow_choice(TOW_PLACED_SCATTERS))
            tow_number_store(placed, form, tow_number_load(listed, form));
        else
            tow_number_store(listed, form, tow_number_load(placed, form));
    }
}
