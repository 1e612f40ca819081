/* The ops in which each result depends on its own row, against plain loops. */
#include "ops/choose.h"
#include "ops/encode.h"
#include "ops/loop.h"
#include "trials.h"

static char *draw_bytes(int64_t size) {
    char *const bytes = NEW(char, size);
    for (int64_t i = 0; i < size; i++) bytes[i] = (char)draw(128);
    return bytes;
}

static tow_status choose(tow_call *call) {
    static const int64_t odds[] = {1, 2, 600};
    const int64_t length = draw_length(), width = INT64_C(1) << draw(4), odd = DRAW_FROM(odds);
    uint8_t *const marks = NEW(uint8_t, length);
    for (int64_t i = 0; i < length; i++) marks[i] = (uint8_t)draw(odd);
    const char *const values = draw_bytes(length * width);
    tow_choosing choice = {values, .marks = marks, .width = width, .length = length};
    choice.has_one_other = draw(2);
    choice.marks_kept = draw(2);
    choice.others = draw_bytes((choice.has_one_other ? 1 : length) * width);
    choice.out = new_output(length * width);
    if (draw(2)) choice.values = memcpy(choice.out, values, (size_t)(length * width));
    TOW_TRY(tow_choose(call, choice));
    for (int64_t i = 0; i < length; i++) {
        const char *const other = choice.others + (choice.has_one_other ? 0 : i * width);
        const char *const wanted =
            (marks[i] != 0) == choice.marks_kept ? values + i * width : other;
        CHECK(memcmp(choice.out + i * width, wanted, (size_t)width) == 0);
    }
    return TOW_OK;
}

static tow_status encode(tow_call *call) {
    static const struct {
        uint32_t point;
        const char *bytes;
    } letters[] = {{'a', "a"},
                   {0x7F, "\x7F"},
                   {0x80, "\xC2\x80"},
                   {0x7FF, "\xDF\xBF"},
                   {0x800, "\xE0\xA0\x80"},
                   {0xFFFF, "\xEF\xBF\xBF"},
                   {0x10000, "\xF0\x90\x80\x80"}};
    const int64_t rows = draw_length(), width = 1 + draw(20), known = 1 + draw(COUNT_OF(letters));
    uint32_t *const points = NEW(uint32_t, rows *width);
    char *const bytes = NEW(char, rows * width * 4 + 1);
    int64_t *const offsets = NEW(int64_t, rows + 1);
    for (int64_t row = 0; row < rows; row++) {
        char *end = bytes + offsets[row];
        for (int64_t i = 0, length = draw(width + 1); i < length; i++) {
            const int64_t letter = draw(known);
            points[row * width + i] = letters[letter].point;
            end = stpcpy(end, letters[letter].bytes);
        }
        offsets[row + 1] = end - bytes;
    }
    tow_text text;
    TOW_TRY(tow_encode_text(call, points, rows, width, &text));
    REQUIRE(memcmp(text.offsets, offsets, (size_t)(rows + 1) * sizeof *offsets) == 0);
    CHECK(memcmp(text.bytes, bytes, (size_t)offsets[rows]) == 0);
    return TOW_OK;
}

static void subtract(char **operands, const intptr_t *count, const intptr_t *strides, void *data) {
    (void)data;
    for (intptr_t i = 0; i < *count; i++)
        *(double *)(operands[2] + i * strides[2]) =
            *(double *)(operands[0] + i * strides[0]) - *(double *)(operands[1] + i * strides[1]);
}

static tow_status run_loop(tow_call *call) {
    const int64_t length = draw_length(), right_length = draw(2) ? length : 1;
    const char *const left = draw_bytes(length), *const right = draw_bytes(right_length);
    const tow_chunk chunks[] = {
        {.length = length, .dtype = TOW_I8, .values = left, .stride = 1},
        {.length = right_length, .dtype = TOW_I8, .values = right, .stride = 1}};
    const tow_column inputs[] = {{&chunks[0], 1}, {&chunks[1], 1}};
    double *const out = new_output(length * 8);
    const tow_loop loop = {subtract, NULL, 2, TOW_AS_F64, 8};
    TOW_TRY(tow_run_loop(call, loop, inputs, length, (char *)out));
    for (int64_t i = 0; i < length; i++) CHECK(out[i] == left[i] - right[i % right_length]);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(choose);
    RUN_TRIALS(encode);
    RUN_TRIALS(run_loop);
    return check_report();
}
