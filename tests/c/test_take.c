#include "ops/filter.h"
#include "ops/take.h"
#include "samples.h"

/* Rows of a source, and whether an op must decline them. */
typedef struct request {
    tow_rows rows;
    int64_t length;
    bool is_bad;
} request;

static request draw_request(int64_t length, tow_negatives negatives) {
    const int64_t count = draw_length(), lowest_by_rule[] = {0, -length, -1};
    const int64_t lowest = lowest_by_rule[negatives];
    const bool rising = draw(3) == 0, uses_negatives = draw(3);
    int64_t *const rows = NEW(int64_t, count);
    for (int64_t i = 0; i < count && length; i++) {
        rows[i] = rising ? i * length / count : draw(length);
        if (lowest && uses_negatives && draw(8) == 0) rows[i] = lowest + draw(-lowest);
    }
    const bool is_bad = count && (length == 0 || draw(8) == 0);
    const int64_t bad_rows[] = {length, lowest - 1, INT64_MAX, INT64_MIN};
    if (is_bad) {
        const int64_t at = draw(count);
        rows[at] = DRAW_FROM(bad_rows);
    }
    return (request){{rows, count, negatives}, length, is_bad};
}

/* -1 if the row is missing. */
static int64_t source_row(request asked, int64_t i) {
    const int64_t row = asked.rows.values[i];
    return row < 0 && asked.rows.negatives == TOW_NEGATIVES_WRAP ? row + asked.length : row;
}

static tow_status expect_decline(const tow_call *call, tow_status status) {
    CHECK(status != TOW_OK);
    if (status != TOW_DECLINED) return status;
    CHECK(strcmp(call->error.message, TOW_OUT_OF_RANGE) == 0 ||
          strcmp(call->error.message, TOW_EMPTY_SOURCE) == 0);
    return TOW_OK;
}

static tow_fixed_take draw_fixed(request asked) {
    static const int64_t widths[] = {1, 2, 3, 4, 8, 16, 24};
    const int64_t width = DRAW_FROM(widths), length = asked.length, columns = 1 + draw(3);
    const int64_t size = width * length * columns;
    char *const bytes = NEW(char, size), *const fill = new_output(width);
    for (int64_t i = 0; i < size; i++) bytes[i] = (char)(i + i / 251);
    fill[0] = 1;
    char *const out = new_output(asked.rows.count * columns * width);
    const tow_fixed_take layouts[] = {
        {{bytes, width, width}, columns, length * width, fill, out},
        {{bytes, columns * width, width}, columns, width, fill, out},
        {{bytes + tow_max(size - width, 0), -width, width}, columns, -length * width, fill, out},
    };
    return DRAW_FROM(layouts);
}

static void check_fixed(tow_fixed_take source, request asked) {
    const int64_t width = source.first_column.width, columns = source.column_count;
    const char *out = source.out, *const fill = source.fill;
    for (int64_t column = 0; column < columns; column++) {
        for (int64_t i = 0; i < asked.rows.count; i++, out += width) {
            const int64_t row = source_row(asked, i);
            const int64_t offset = column * source.column_stride + row * source.first_column.stride;
            CHECK(memcmp(out, row < 0 ? fill : source.first_column.first + offset, (size_t)width) ==
                  0);
        }
    }
}

static tow_status take_range(tow_call *call) {
    const int64_t start = draw(100) - 50, step = draw(9) - 4, length = draw_length();
    const request asked = draw_request(length, (tow_negatives)draw(3));
    int64_t *const out =
        asked.rows.negatives == TOW_NEGATIVES_FILL ? NULL : new_output(asked.rows.count * 8);
    const tow_status status = tow_take_range(call, start, step, length, asked.rows, out);
    if (asked.is_bad) return expect_decline(call, status);
    TOW_TRY(status);
    for (int64_t i = 0; out && i < asked.rows.count; i++)
        CHECK_EQUAL(out[i], start + step * source_row(asked, i));
    return TOW_OK;
}

static void check_text(tow_call *call, sample source, tow_text text, request asked) {
    int64_t nulls = 0, size = 0;
    CHECK_EQUAL(text.offsets[0], 0);
    for (int64_t i = 0; i < asked.rows.count; i++) {
        const int64_t row = source_row(asked, i);
        const bool null = row < 0 || source.cells[row].null;
        /* A null that was in the source may keep its bytes, as Arrow allows. */
        int64_t length = row < 0 ? 0 : source.cells[row].length;
        if (null && row >= 0) length = tow_max(text.offsets[i + 1] - size, 0);
        CHECK_EQUAL(!text.validity || text.validity[i / 8] >> i % 8 & 1, !null);
        if (CHECK_EQUAL(text.offsets[i + 1], size + length) && !null)
            CHECK(memcmp(text.bytes + size, source.cells[row].text, (size_t)length) == 0);
        nulls += null;
        size += length;
    }
    CHECK_EQUAL(text.null_count, nulls);
    CHECK_EQUAL(text.validity != NULL, nulls > 0);
    CHECK_EQUAL(tow_arena_buffer(&call->arena, text.bytes)->size, size);
}

static tow_status take(tow_call *call) {
    enum { MOST = 2 };
    const request asked = draw_request(draw_length(), (tow_negatives)draw(3));
    tow_fixed_take fixed[MOST];
    tow_text_take text[MOST];
    sample sources[MOST];
    const tow_table_take table = {asked.length, fixed, draw(MOST + 1), text, draw(MOST + 1)};
    for (int64_t i = 0; i < table.fixed_count; i++) fixed[i] = draw_fixed(asked);
    for (int64_t i = 0; i < table.text_count; i++) {
        population from = any_population();
        from.dtype = TOW_TEXT;
        sources[i] = draw_sample(from, asked.length);
        text[i].column = sources[i].column;
    }
    const tow_status status = tow_take(call, table, asked.rows);
    if (asked.is_bad) return expect_decline(call, status);
    TOW_TRY(status);
    for (int64_t i = 0; i < table.fixed_count; i++) check_fixed(fixed[i], asked);
    for (int64_t i = 0; i < table.text_count; i++)
        check_text(call, sources[i], text[i].result, asked);
    return TOW_OK;
}

static tow_status marked_rows(tow_call *call) {
    static const int64_t percents[] = {0, 1, 50, 99, 100};
    const int64_t length = draw_length(), percent = DRAW_FROM(percents);
    uint8_t *const marks = NEW(uint8_t, length);
    for (int64_t row = 0; row < length; row++)
        if (draw(100) < percent) marks[row] = (uint8_t)(1 + draw(255));
    int64_t *rows, count, at = 0;
    TOW_TRY(tow_marked_rows(call, marks, length, &rows, &count));

    for (int64_t row = 0; row < length; row++) {
        if (marks[row] && at < count) CHECK_EQUAL(rows[at], row);
        at += marks[row] != 0;
    }
    CHECK_EQUAL(count, at);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(take);
    RUN_TRIALS(take_range);
    RUN_TRIALS(marked_rows);
    RUN_CRAMPED_TRIALS(take);
    return check_report();
}
