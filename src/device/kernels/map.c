/* Neighbouring threads take neighbouring items. Each thread loads its whole batch before it uses
 * any of it, since one load at a time leaves most of the memory's bandwidth idle. */
#include "device/kernels/map.h"

typedef struct item {
    tow_number loaded[TOW_MAP_ARRAYS];
    char *out;
} item;

TOW_INLINE int32_t form_of(int array) {
    return tow_choice(TOW_MAP_FORMS + array);
}

TOW_INLINE void load_item(const tow_map_arguments *arguments, int64_t index, item *self) {
    const int axes = tow_axes_count(tow_choice(TOW_MAP_AXES), arguments->axis_count);
    const tow_offsets at = tow_axes_locate(arguments->axes, axes, index);
    self->out = arguments->arrays[TOW_MAP_OUT] + at.of[TOW_MAP_OUT];
    TOW_UNROLL
    for (int i = TOW_MAP_INPUTS; i < TOW_MAP_ARRAYS; i++)
        self->loaded[i] = form_of(i) & TOW_FORM_CONSTANT
                              ? arguments->constants[i]
                              : tow_number_load(arguments->arrays[i] + at.of[i], form_of(i));
}

/* The host has cast the constants. */
TOW_INLINE tow_number input_of(const item *self, int input, tow_dtype dtype) {
    const int32_t form = form_of(TOW_MAP_INPUTS + input);
    const tow_number loaded = self->loaded[TOW_MAP_INPUTS + input];
    return form & TOW_FORM_CONSTANT ? loaded : tow_number_cast(loaded, tow_form_dtype(form), dtype);
}

TOW_INLINE void finish_item(const tow_map_arguments *arguments, const item *self) {
    if (!(form_of(TOW_MAP_MASK) & TOW_MAP_ALL) && !self->loaded[TOW_MAP_MASK].truth) return;
    const int32_t function = tow_choice(TOW_CHOSEN_FUNCTION), out = form_of(TOW_MAP_OUT);
    const tow_dtype loop = tow_chosen_loop(), gives = (tow_dtype)tow_choice(TOW_MAP_RESULT);
    const tow_number a = input_of(self, 0, function == TOW_FN_WHERE ? TOW_BOOL : loop),
                     b = input_of(self, 1, loop), c = input_of(self, 2, loop);
    if (function == TOW_FN_POW && tow_dtype_is_signed(loop) && arguments->invalid &&
        tow_number_cast(b, loop, TOW_I64).i64 < 0)
        tow_atomic_or(arguments->invalid, 1);
    const tow_number result = function == TOW_FUNCTIONS ? a : tow_number_apply(a, b, c);
    tow_number_store(self->out, out, tow_number_cast(result, gives, tow_form_dtype(out)));
}

TOW_KERNEL(map, tow_map_arguments) {
    const int64_t step = tow_thread_count();
    const int64_t first = tow_block_index() * step * TOW_MAP_BATCH + tow_thread_index();
    if (first >= arguments->count) return;
    item batch[TOW_MAP_BATCH];
    TOW_UNROLL
    for (int i = 0; i < TOW_MAP_BATCH; i++) /* No branch comes between the loads. */
        load_item(arguments, first + i * step < arguments->count ? first + i * step : first,
                  &batch[i]);
    TOW_UNROLL
    for (int i = 0; i < TOW_MAP_BATCH; i++)
        if (first + i * step < arguments->count) finish_item(arguments, &batch[i]);
}
