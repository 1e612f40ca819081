#include <ctype.h>

#include "ops/text_edit.h"
#include "ops/text_search.h"
#include "samples.h"

static void append(cell *to, const void *bytes, int64_t size) {
    if (to->length + size > LONGEST_TEXT) return;
    memcpy(to->text + to->length, bytes, (size_t)size);
    to->length += size;
}

static cell draw_string(int64_t most, int64_t letter_count) {
    static const char *const letters[] = {"a", "B", " ", "\xc3\xa9", "\xf0\x9f\x98\x80"};
    cell made = {0};
    for (int64_t count = draw(most + 1); count > 0; count--) {
        const char *const letter = letters[draw(letter_count)];
        append(&made, letter, (int64_t)strlen(letter));
    }
    return made;
}

static sample draw_text(int64_t length) {
    const tow_chunk model = {.dtype = TOW_TEXT, .nulls = draw_null_rule(TOW_TEXT)};
    const int64_t most = draw(2) ? 4 : 45, letter_count = draw(2) ? 3 : 5;
    cell *const cells = NEW(cell, length);
    for (int64_t row = 0; row < length; row++) {
        cells[row] = draw_string(most, letter_count);
        cells[row].null = model.nulls != TOW_NULLS_NONE && draw(5) == 0;
    }
    return (sample){cells, length, lay_out(cells, length, model)};
}

static tow_row_text text_in(const cell *string) {
    return (tow_row_text){(const uint8_t *)string->text, string->length};
}

/* Where each character starts, and then the end. Returns how many there are. */
static int64_t list_characters(const cell *string, int64_t *starts) {
    int64_t count = 0;
    for (int64_t at = 0; at < string->length; count++) {
        const uint8_t lead = (uint8_t)string->text[at];
        starts[count] = at;
        at += 1 + (lead >= 0xC0) + 2 * (lead >= 0xF0);
    }
    starts[count] = string->length;
    return count;
}

static void check_row(tow_text text, int64_t row, bool is_null, const char *bytes, int64_t size) {
    CHECK_EQUAL(text.validity && !(text.validity[row / 8] >> row % 8 & 1), is_null);
    if (CHECK_EQUAL(text.offsets[row + 1] - text.offsets[row], is_null ? 0 : size) && !is_null)
        CHECK(memcmp(text.bytes + text.offsets[row], bytes, (size_t)size) == 0);
}

static tow_status search(tow_call *call) {
    const sample text = draw_text(draw_length());
    const cell pattern = draw_string(4, 4);
    const tow_text_place place = (tow_text_place)draw(TOW_TEXT_PLACES);
    const bool if_null = draw(2);
    uint8_t *const found = new_output(text.length);
    TOW_TRY(tow_text_has(call, text.column, text_in(&pattern), place, if_null, found));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        const int64_t last = string->length - pattern.length;
        bool has = false;
        for (int64_t at = 0; at <= last; at++) {
            const bool allows[] = {last == 0, at == 0, at == last, true};
            has |=
                allows[place] && !memcmp(string->text + at, pattern.text, (size_t)pattern.length);
        }
        CHECK_EQUAL(found[row], string->null ? if_null : has);
    }
    return TOW_OK;
}

static int64_t clamp(int64_t position, int64_t count) {
    return position < 0 ? tow_max(count + position, 0) : tow_min(position, count);
}

static tow_status lengths_and_slices(tow_call *call) {
    const sample text = draw_text(draw_length());
    const int64_t start = draw(15) - 7, stop = draw(4) ? draw(15) - 7 : INT64_MAX;
    int64_t *const lengths = new_output(text.length * 8);
    tow_text sliced;
    TOW_TRY(tow_text_lengths(call, text.column, lengths));
    TOW_TRY(tow_text_slice(call, text.column, start, stop, &sliced));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        int64_t starts[LONGEST_TEXT + 1] = {0};
        const int64_t count = list_characters(string, starts);
        const int64_t begin = starts[clamp(start, count)], end = starts[clamp(stop, count)];
        CHECK_EQUAL(lengths[row], string->null ? -1 : count);
        check_row(sliced, row, string->null, string->text + begin, tow_max(end - begin, 0));
    }
    return TOW_OK;
}

static tow_status trim(tow_call *call) {
    const sample text = draw_text(draw_length());
    const uint8_t sides[256] = {[' '] = TOW_TRIM_START | TOW_TRIM_END, ['a'] = TOW_TRIM_END};
    tow_text trimmed;
    TOW_TRY(tow_text_trim(call, text.column, sides, false, &trimmed));
    bool has_other_ends = false;
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        const uint8_t *const bytes = text_in(string).bytes;
        int64_t begin = 0, end = string->length;
        while (begin < end && bytes[begin] == ' ') begin++;
        while (begin < end && strchr("a ", bytes[end - 1])) end--;
        check_row(trimmed, row, string->null, string->text + begin, end - begin);
        has_other_ends |= !string->null && begin < end && (bytes[begin] | bytes[end - 1]) >= 128;
    }
    const tow_status status = tow_text_trim(call, text.column, sides, true, &trimmed);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    CHECK_EQUAL(status == TOW_DECLINED, has_other_ends);
    return TOW_OK;
}

static tow_status concatenate(tow_call *call) {
    const sample left = draw_text(draw_length()), right = draw_text(left.length);
    const cell before = draw_string(2, 5), between = draw_string(45, 3), none = {0};
    const bool has_right = draw(2);
    tow_text joined;
    TOW_TRY(tow_text_concatenate(call, text_in(&before), left.column, text_in(&between),
                                 has_right ? right.column : (tow_column){0}, &joined));
    for (int64_t row = 0; row < left.length; row++) {
        const cell *parts[] = {&before, &left.cells[row], &between,
                               has_right ? &right.cells[row] : &none};
        char expected[4 * LONGEST_TEXT];
        int64_t size = 0;
        for (int i = 0; i < 4; size += parts[i++]->length)
            memcpy(expected + size, parts[i]->text, (size_t)parts[i]->length);
        check_row(joined, row, parts[1]->null || parts[3]->null, expected, size);
    }
    return TOW_OK;
}

static tow_status change_case(tow_call *call) {
    const int64_t size = 8 * draw_length();
    const bool to_upper = draw(2), is_spoilt = size && draw(4) == 0;
    uint8_t *const bytes = NEW(uint8_t, size), *const changed = new_output(size);
    for (int64_t i = 0; i < size; i++) bytes[i] = (uint8_t)draw(128);
    if (is_spoilt) bytes[size - 1] = 0xA9;
    const tow_status status =
        tow_text_change_case(call, (tow_row_text){bytes, size}, to_upper, changed);
    if (status != TOW_OK && status != TOW_DECLINED) return status;
    CHECK_EQUAL(status == TOW_DECLINED, is_spoilt);
    for (int64_t i = 0; i < size && !is_spoilt; i++)
        CHECK_EQUAL(changed[i], (to_upper ? toupper : tolower)(bytes[i]));
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(search);
    RUN_TRIALS(lengths_and_slices);
    RUN_TRIALS(trim);
    RUN_TRIALS(concatenate);
    RUN_TRIALS(change_case);
    return check_report();
}
