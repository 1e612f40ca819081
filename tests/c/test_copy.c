/* The ops that copy for a hand-over, each against a loop over the items. */
#include <math.h>

#include "ops/bitmap.h"
#include "ops/copy.h"
#include "ops/stack.h"
#include "trials.h"

enum { AXES = 4, MOST_COLUMNS = 5 };

static bool bit_at(const uint8_t *bits, int64_t index) {
    return bits[index / 8] >> (index % 8) & 1;
}

/* Unaligned int16s, whose axes lie in any order and direction, with or without gaps. */
static tow_array draw_array(void) {
    static const int64_t lengths[] = {1, 1, 2, 3, 17, 70};
    int64_t *const shape = NEW(int64_t, AXES), *const strides = NEW(int64_t, AXES);
    int64_t reach = 2, start = 1;
    const int64_t fastest = draw(AXES), longest = draw(AXES), turn = draw(2) ? 1 : AXES - 1;
    for (int64_t i = 0, axis = fastest; i < AXES; i++, axis = (axis + turn) % AXES) {
        shape[axis] = reach > 2000 || trial_fewest_rows ? 1 : DRAW_FROM(lengths);
        if (axis == longest) shape[axis] = draw_length() % 300 + trial_fewest_rows * 700;
        strides[axis] = reach + (draw(3) ? 0 : draw(4));
        reach = strides[axis] * tow_max(shape[axis], 1);
        if (draw(4) || shape[axis] == 0) continue;
        start += strides[axis] * (shape[axis] - 1);
        strides[axis] = -strides[axis];
    }
    uint8_t *const bytes = NEW(uint8_t, reach + 1);
    for (int64_t i = 0; i <= reach; i++) bytes[i] = (uint8_t)draw(256);
    return (tow_array){bytes + start, shape, strides, AXES, TOW_I16, TOW_CPU, true, NULL};
}

static int16_t item_at(const tow_array *array, int64_t index, bool swapped) {
    const uint8_t *item = array->data;
    for (int axis = array->ndim - 1; axis >= 0; index /= array->shape[axis--])
        item += index % array->shape[axis] * array->strides[axis];
    return (int16_t)(item[swapped] | item[!swapped] << 8);
}

static tow_status copies(tow_call *call) {
    const tow_array source = draw_array();
    const bool swapped = draw(2), casts = draw(2);
    tow_array *copy;
    TOW_TRY(tow_copy(call, &source, swapped, casts ? TOW_F64 : TOW_ANY_DTYPE, &copy));
    CHECK(tow_array_is(copy, TOW_C_ORDER | TOW_LINE_ALIGNED | TOW_WRITABLE));
    for (int64_t i = 0; i < tow_array_size(&source); i++)
        CHECK_EQUAL(casts ? ((double *)copy->data)[i] : ((int16_t *)copy->data)[i],
                    item_at(&source, i, swapped));
    tow_array_free(copy);
    return TOW_OK;
}

/* Two chunks of int32s, or of packed booleans. `expected` gets each row, and NaN for a null. */
static tow_stack_input draw_column(int64_t rows, double *expected, int64_t stride) {
    tow_chunk *const chunks = NEW(tow_chunk, 2);
    const bool packed = draw(3) == 0;
    const int64_t cut = draw(rows + 1);
    for (int i = 0; i < 2; i++) {
        const int64_t start = i ? cut : 0, length = i ? rows - cut : cut, first = draw(20);
        const int64_t bytes = tow_divide_up(first + length, 8);
        uint8_t *const valid = NEW(uint8_t, bytes), *const bits = NEW(uint8_t, bytes);
        int32_t *const numbers = NEW(int32_t, length);
        for (int64_t at = 0; at < bytes; at++) {
            valid[at] = draw(4) ? 0xff : (uint8_t)draw(256);
            bits[at] = (uint8_t)draw(256);
        }
        for (int64_t row = 0; row < length; row++) {
            numbers[row] = packed ? bit_at(bits, first + row) : (int32_t)draw_bits();
            expected[(start + row) * stride] =
                bit_at(valid, first + row) ? (double)numbers[row] : (double)NAN;
        }
        chunks[i] = (tow_chunk){.start = start,
                                .length = length,
                                .dtype = packed ? TOW_BOOL : TOW_I32,
                                .nulls = TOW_NULLS_VALIDITY,
                                .values = packed ? (char *)bits : (char *)numbers,
                                .stride = 4,
                                .marks = valid,
                                .first_bit = first};
    }
    return (tow_stack_input){{chunks, 2}, packed, "name"};
}

static tow_status stacks(tow_call *call) {
    const int64_t rows = draw_length() + trial_fewest_rows * 700, count = 1 + draw(MOST_COLUMNS);
    double *const expected = NEW(double, rows *count);
    tow_stack_input inputs[MOST_COLUMNS];
    for (int64_t i = 0; i < count; i++)
        inputs[i] = draw_column(rows, expected + (rows ? i : 0), count);
    tow_array *matrix;
    TOW_TRY(tow_stack(call, inputs, count, rows, TOW_F64, &matrix));
    for (int64_t i = 0; i < rows * count; i++) {
        const double actual = ((double *)matrix->data)[i];
        CHECK(isnan(expected[i]) ? isnan(actual) : actual == expected[i]);
    }
    tow_array_free(matrix);
    return TOW_OK;
}

static tow_status packs_nulls(tow_call *call) {
    const int64_t rows = draw_length() + trial_fewest_rows * 700;
    double *const expected = NEW(double, rows);
    const bool null_bit = draw(2);
    tow_bitmap bitmap;
    TOW_TRY(tow_bitmap_of_nulls(call, draw_column(rows, expected, 1).column, null_bit, &bitmap));
    for (int64_t row = 0; row < rows; row++) {
        CHECK_EQUAL(bit_at(bitmap.bits, row) == null_bit, isnan(expected[row]) != 0);
        bitmap.null_count -= isnan(expected[row]) != 0;
    }
    CHECK_EQUAL(bitmap.null_count, 0);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(copies);
    RUN_TRIALS(stacks);
    RUN_TRIALS(packs_nulls);
    return check_report();
}
