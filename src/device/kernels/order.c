#include "device/kernels/order.h"

#include "device/kernels/unsigned.h"

static inline uint64_t number_at(const void *numbers, int64_t index) {
    return tow_unsigned_load(numbers, tow_choice(TOW_ORDER_WIDTH), index);
}

static inline void put_number(void *numbers, int64_t index, uint64_t value) {
    tow_unsigned_store(numbers, tow_choice(TOW_ORDER_WIDTH), index, value);
}

static inline int64_t look_up(const uint32_t *table, int64_t index) {
    return table ? TOW_LOAD(table + index) : index;
}

static inline uint64_t key_of(const tow_keying_arguments *keying, int64_t index) {
    const uint64_t sign = UINT64_C(1) << (8 * tow_choice(TOW_ORDER_WIDTH) - 1);
    const uint64_t bits = number_at(keying->numbers, index), size = bits & ~sign;
    switch (tow_choice(TOW_ORDER_MEANING)) {
    case TOW_KEY_OF_TRUTH: return bits != 0;
    case TOW_KEY_OF_SIGNED: return bits ^ sign;
    case TOW_KEY_OF_FLOAT:
        if (size > keying->infinity) return sign + keying->infinity + 1;
        return bits & sign ? sign - size : sign + size;
    case TOW_KEY_OF_NANS:
        return (uint64_t)(size > keying->infinity) << 1 |
               ((number_at(keying->numbers, index + 1) & ~sign) > keying->infinity);
    default: return bits;
    }
}

TOW_KERNEL(make_keys, tow_keying_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count())
        tow_unsigned_store(arguments->keys, arguments->key_width, i,
                           key_of(arguments, i * arguments->step) ^ arguments->flip);
}

TOW_KERNEL(pick_items, tow_pick_arguments) {
    const int parts = arguments->parts;
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const int64_t row = TOW_LOAD(arguments->rows + look_up(arguments->picks, i));
        for (int part = 0; part < parts; part++)
            put_number(arguments->out, i * parts + part,
                       number_at(arguments->items, row * parts + part));
    }
}

TOW_KERNEL(pick_rows, tow_pick_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const uint32_t row = TOW_LOAD(arguments->rows + look_up(arguments->picks, i));
        put_number(arguments->out, i, arguments->line ? row % arguments->line : row);
    }
}

TOW_KERNEL(measure_gaps, tow_pick_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count())
        put_number(arguments->out, i,
                   TOW_LOAD(arguments->rows + i + 1) - TOW_LOAD(arguments->rows + i));
}

TOW_KERNEL(label_rows, tow_label_arguments) {
    for (int64_t i = tow_grid_index(); i < arguments->count; i += tow_grid_count()) {
        const int64_t code = look_up(arguments->codes, look_up(arguments->numbers, i));
        put_number(arguments->out, look_up(arguments->rows, i),
                   code == UINT32_MAX ? UINT64_MAX : (uint64_t)code);
    }
}
