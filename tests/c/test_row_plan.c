#include "plan/row_plan.h"
#include "samples.h"

static tow_row_instruction step(const char *name, int mask, int a, int b, int c) {
    const tow_row_operation *const operation = tow_row_operation_find(name);
    REQUIRE(operation);
    return (tow_row_instruction){operation, mask, {a, b, c}, .fault = name};
}

static tow_row_instruction load(const char *name, tow_column column) {
    tow_row_instruction made = step(name, TOW_EVERY_ROW, 0, 0, 0);
    made.column = column;
    return made;
}

static tow_row_instruction constant(const int64_t *value) {
    tow_row_instruction made = step("constant_i", TOW_EVERY_ROW, 0, 0, 0);
    made.table = (tow_row_table){.ints = value, .count = 1};
    return made;
}

static sample draw_column(tow_dtype dtype, int64_t length) {
    cell *const cells = NEW(cell, length);
    for (int64_t row = 0; row < length; row++) {
        cells[row].number = (long double)(draw(21) - 10);
        cells[row].length = draw(draw(4) ? 20 : LONGEST_TEXT);
        for (int64_t i = 0; i < cells[row].length; i++) cells[row].text[i] = (char)('a' + draw(3));
    }
    return (sample){cells, length, lay_out(cells, length, (tow_chunk){.dtype = dtype})};
}

/* `(s[n:] + s + str(100 // n)).rjust(300) if n > 0 else None`, beside the condition. */
static tow_status branch_and_build_text(tow_call *call) {
    static const int64_t zero = 0, hundred = 100, width = 300;
    static const uint8_t space_and_slack[1 + TOW_ROW_SLACK] = " ";
    static const tow_span space = {space_and_slack, 1};
    const int64_t rows = draw_length();
    const sample numbers = draw_column(TOW_I16, rows), texts = draw_column(TOW_TEXT, rows);
    tow_row_instruction steps[] = {
        load("load_i", numbers.column),
        load("load_t", texts.column),
        constant(&zero),
        constant(&hundred),
        step("less_i", TOW_EVERY_ROW, 2, 0, 0),
        step("floor_divide_i", 4, 3, 0, 0),
        step("i_to_t", 4, 5, 0, 0),
        step("slice", 4, 1, 0, 3),
        step("concatenate", 4, 7, 1, 6),
        constant(&width),
        step("constant_t", TOW_EVERY_ROW, 0, 0, 0),
        step("pad", 4, 8, 9, 10),
    };
    steps[10].table = (tow_row_table){.texts = &space, .count = 1};
    steps[11].option = '>';
    uint8_t *const marks = new_output(rows);
    tow_row_output outputs[] = {{4, TOW_EVERY_ROW, .values = marks}, {.source = 11, .mask = 4}};
    TOW_TRY(tow_row_plan_run(call, (tow_row_plan){steps, COUNT_OF(steps), outputs, 2}, rows));

    const tow_text text = outputs[1].text;
    int64_t nulls = 0;
    for (int64_t row = 0; row < rows; row++) {
        const int n = (int)numbers.cells[row].number, size = (int)texts.cells[row].length;
        const char *const s = texts.cells[row].text;
        nulls += n <= 0;
        CHECK_EQUAL(marks[row], n > 0);
        CHECK_EQUAL(!text.validity || text.validity[row / 8] >> row % 8 & 1, n > 0);
        if (!CHECK_EQUAL(text.offsets[row + 1] - text.offsets[row], n > 0 ? width : 0) || n <= 0)
            continue;
        char joined[256], padded[301];
        const int cut = n < size ? n : size;
        snprintf(joined, sizeof joined, "%.*s%.*s%d", size - cut, s + cut, size, s, 100 / n);
        snprintf(padded, sizeof padded, "%300s", joined);
        CHECK(memcmp(text.bytes + text.offsets[row], padded, (size_t)width) == 0);
    }
    CHECK_EQUAL(text.null_count, nulls);
    return TOW_OK;
}

/* Without the mask, a zero in any row declines the call. */
static tow_status fault_anywhere(tow_call *call) {
    const int64_t rows = draw_length() + 1;
    const sample numbers = draw_column(TOW_I64, rows);
    const tow_row_instruction steps[] = {
        load("load_i", numbers.column),
        step("modulo_i", TOW_EVERY_ROW, 0, 0, 0),
    };
    tow_row_output output = {1, TOW_EVERY_ROW, .values = new_output(rows * 8)};
    const tow_status status = tow_row_plan_run(call, (tow_row_plan){steps, 2, &output, 1}, rows);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    bool has_zero = false;
    for (int64_t row = 0; row < rows; row++) has_zero |= numbers.cells[row].number == 0;
    CHECK_EQUAL(status == TOW_DECLINED && strcmp(call->error.message, "modulo_i") == 0, has_zero);
    return TOW_OK;
}

static void faults_decline(void) {
    trial_in_hand = fault_anywhere;
    try_every_configuration();
}

static void mismatched_types_decline(void) {
    static const int64_t one = 1;
    const tow_row_instruction wrong[] = {
        step("length", TOW_EVERY_ROW, 0, 0, 0),
        step("add_i", TOW_EVERY_ROW, 0, 1, 0),
        step("add_i", 0, 0, 0, 0),
    };
    for (int64_t i = 0; i < COUNT_OF(wrong); i++) {
        const tow_row_instruction steps[] = {constant(&one), wrong[i]};
        tow_call call;
        tow_call_init(&call);
        CHECK_EQUAL(tow_row_plan_run(&call, (tow_row_plan){steps, 2, NULL, 0}, 5), TOW_DECLINED);
        tow_call_clear(&call);
    }
    CHECK(!tow_row_operation_find("jump"));
}

int main(void) {
    RUN_TRIALS(branch_and_build_text);
    RUN(faults_decline);
    RUN(mismatched_types_decline);
    return check_report();
}
