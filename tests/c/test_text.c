#include <ctype.h>

#include "ops/text_case.h"
#include "ops/text_edit.h"
#include "ops/text_search.h"
#include "ops/text_split.h"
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

static tow_span text_in(const cell *string) {
    return (tow_span){(const uint8_t *)string->text, string->length};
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
    const bool empty_is_null = draw(2);
    tow_text sliced;
    TOW_TRY(tow_text_lengths(call, text.column, lengths));
    TOW_TRY(tow_text_slice(call, text.column, start, stop, empty_is_null, &sliced));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        int64_t starts[LONGEST_TEXT + 1] = {0};
        const int64_t count = list_characters(string, starts);
        const int64_t begin = starts[clamp(start, count)], end = starts[clamp(stop, count)];
        CHECK_EQUAL(lengths[row], string->null ? -1 : count);
        check_row(sliced, row, string->null || (empty_is_null && end <= begin),
                  string->text + begin, tow_max(end - begin, 0));
    }
    return TOW_OK;
}

static tow_status trim(tow_call *call) {
    static const uint8_t dropped[256] = {[' '] = 1, ['a'] = 1};
    const sample text = draw_text(draw_length());
    const unsigned sides = (unsigned)draw(4);
    const char *const letters = draw(2) ? " " : "a ";
    tow_text trimmed;
    TOW_TRY(tow_text_trim(call, text.column, sides, letters[1] ? dropped : NULL, &trimmed));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        int64_t begin = 0, end = string->length;
        while (sides & TOW_SIDE_START && begin < end && strchr(letters, string->text[begin]))
            begin++;
        while (sides & TOW_SIDE_END && begin < end && strchr(letters, string->text[end - 1])) end--;
        check_row(trimmed, row, string->null, string->text + begin, end - begin);
    }
    return TOW_OK;
}

static tow_status compare(tow_call *call) {
    const sample left = draw_text(draw_length()), right = draw(4) ? draw_text(left.length) : left;
    const unsigned outcomes = (unsigned)draw(16);
    uint8_t *const found = new_output(left.length);
    TOW_TRY(tow_text_compare(call, left.column, right.column, outcomes, found));
    for (int64_t row = 0; row < left.length; row++) {
        const cell *const a = &left.cells[row], *const b = &right.cells[row];
        const int order = memcmp(a->text, b->text, LONGEST_TEXT);
        unsigned outcome = order < 0 ? TOW_TEXT_LESS : TOW_TEXT_GREATER;
        if (order == 0) outcome = TOW_TEXT_EQUAL;
        if (a->null || b->null) outcome = TOW_TEXT_NULL;
        CHECK_EQUAL(found[row], (outcomes & outcome) != 0);
    }
    return TOW_OK;
}

static tow_status pad(tow_call *call) {
    const sample text = draw_text(draw_length());
    const tow_padding padding = {(int)draw(50), 1 + (unsigned)draw(3), '*', false};
    tow_text padded;
    TOW_TRY(tow_text_pad(call, text.column, padding, &padded));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        int64_t starts[LONGEST_TEXT + 1];
        const int64_t lack = tow_max(padding.width - list_characters(string, starts), 0);
        const int64_t before[] = {0, lack, 0, lack / 2 + (lack & padding.width & 1)};
        char expected[2 * LONGEST_TEXT];
        memset(expected, '*', sizeof expected);
        memcpy(expected + before[padding.sides], string->text, (size_t)string->length);
        check_row(padded, row, string->null, expected, string->length + lack);
    }
    return TOW_OK;
}

static bool has_at(const cell *string, int64_t at, const cell *pattern) {
    return at + pattern->length <= string->length &&
           memcmp(string->text + at, pattern->text, (size_t)pattern->length) == 0;
}

static tow_status replace(tow_call *call) {
    const sample text = draw_text(draw_length());
    const cell new = draw_string(draw(2) ? 2 : 40, 3);
    cell old = draw_string(2, 4);
    append(&old, "a", 1);
    const int64_t most = draw(4) - 1;
    tow_text replaced;
    TOW_TRY(tow_text_replace(call, text.column, text_in(&old), text_in(&new), most, &replaced));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        char expected[LONGEST_TEXT * LONGEST_TEXT];
        int64_t size = 0;
        for (int64_t at = 0, done = 0; at < string->length;) {
            if (done == most || !has_at(string, at, &old)) {
                expected[size++] = string->text[at++];
                continue;
            }
            memcpy(expected + size, new.text, (size_t)new.length);
            size += new.length;
            at += old.length;
            done++;
        }
        check_row(replaced, row, string->null, expected, size);
    }
    return TOW_OK;
}

/* Returns how many parts there are when every cut is made. */
static int64_t list_parts(const cell *string, const cell *separator, int64_t *begins,
                          int64_t *ends) {
    const cell *const sought = separator->length ? separator : &(cell){.length = 1, .text = " "};
    int64_t count = 0;
    for (int64_t at = 0; at <= string->length; at += sought->length) {
        begins[count] = at;
        while (at < string->length && !has_at(string, at, sought)) at++;
        ends[count] = at;
        count += separator->length || at > begins[count];
    }
    return count;
}

static tow_status split(tow_call *call) {
    const sample text = draw_text(draw_length());
    const cell separator = draw_string(2, 4);
    const tow_split_rule rule = {text_in(&separator), draw(4) - 1, draw(2)};
    int64_t *const counts = new_output(text.length * 8), part = 0;
    tow_text parts;
    TOW_TRY(tow_text_split(call, text.column, rule, counts, &parts));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        int64_t begins[LONGEST_TEXT + 1] = {0}, ends[LONGEST_TEXT + 1] = {0}, first = 0;
        int64_t count = list_parts(string, &separator, begins, ends);
        if (rule.most_cuts >= 0 && count > rule.most_cuts) {
            first = rule.cuts_last ? count - rule.most_cuts - 1 : 0;
            count = rule.most_cuts + 1;
            if (rule.cuts_last) begins[first] = 0;
            if (!rule.cuts_last) ends[count - 1] = string->length;
        }
        REQUIRE(counts[row] == (string->null ? -1 : count));
        for (int64_t i = first; i < first + counts[row]; i++)
            check_row(parts, part++, false, string->text + begins[i], ends[i] - begins[i]);
    }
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

enum { ANY = -1, NO_LIMIT = INT32_MAX };

static tow_pattern_step new_step(tow_pattern_action action, int number, int most, int member) {
    tow_pattern_step step = {(int32_t)action, number, most, {0}};
    for (int point = 0; point < TOW_PATTERN_POINTS; point++)
        step.members[point] = member == ANY || point == member;
    return step;
}

/* (a+)(.)B, in which the run may have to give back its last letter. */
static tow_pattern sample_pattern(bool is_wide) {
    static tow_pattern_step steps[8];
    for (int i = 0; i < 4; i++) steps[(i + 1) / 2 + i] = new_step(TOW_PATTERN_MARK, i + 2, 0, 0);
    steps[1] = new_step(TOW_PATTERN_RUN, 1, NO_LIMIT, 'a');
    steps[4] = new_step(TOW_PATTERN_RUN, 1, 1, ANY);
    steps[6] = new_step(TOW_PATTERN_RUN, 1, 1, 'B');
    steps[7] = new_step(TOW_PATTERN_DONE, 0, 0, 0);
    tow_pattern pattern;
    CHECK(!tow_pattern_init(&pattern, steps, 7, 2, is_wide));
    CHECK(!tow_pattern_init(&pattern, steps, 8, 1, is_wide));
    REQUIRE(tow_pattern_init(&pattern, steps, 8, 2, is_wide));
    return pattern;
}

/* Where that pattern's first match from `at` on, its second group and its B start. */
static bool find_match(const cell *string, int64_t at, int64_t places[3]) {
    for (; at < string->length; at++) {
        int64_t end = at;
        while (end < string->length && string->text[end] == 'a') end++;
        for (; end > at; end--) {
            const int64_t last = end + 1 + (end < string->length && string->text[end] == '\xc3');
            if (last >= string->length || string->text[last] != 'B') continue;
            memcpy(places, (int64_t[]){at, end, last}, 3 * sizeof *places);
            return true;
        }
    }
    return false;
}

/* A narrow pattern may also run out of effort on any but a short string. */
static void check_left(const cell *string, bool is_wide, bool is_left) {
    const size_t size = string->null ? 0 : (size_t)string->length;
    const bool must =
        memchr(string->text, '\xf0', size) || (!is_wide && memchr(string->text, '\xc3', size));
    if (must || is_wide || size < 4) CHECK_EQUAL(is_left, must);
}

static tow_status find_and_cut_groups(tow_call *call) {
    const sample text = draw_text(draw_length());
    const tow_pattern pattern = sample_pattern(draw(2));
    tow_text_bounds *const groups = new_output(2 * text.length * (int64_t)sizeof *groups);
    uint8_t *const outcomes = new_output(text.length);
    TOW_TRY(tow_text_find_groups(call, text.column, &pattern, groups, outcomes));
    for (int group = 0; group < 2; group++) {
        tow_text cut;
        TOW_TRY(tow_text_cut(call, text.column, groups + group * text.length, &cut));
        for (int64_t row = 0; row < text.length; row++) {
            const cell *const string = &text.cells[row];
            int64_t places[3] = {0};
            const bool left = outcomes[row] == TOW_PATTERN_LEFT;
            check_left(string, pattern.is_wide, left);
            const bool is_null = string->null || left || !find_match(string, 0, places);
            CHECK_EQUAL(outcomes[row] == TOW_PATTERN_FOUND, !is_null);
            check_row(cut, row, is_null, string->text + places[group],
                      places[group + 1] - places[group]);
        }
    }
    return TOW_OK;
}

static tow_status substitute(tow_call *call) {
    const sample text = draw_text(draw_length());
    const tow_pattern pattern = sample_pattern(draw(2));
    const tow_span replacement = {(const uint8_t *)"-\\2", 3};
    CHECK(!tow_pattern_accepts(&pattern, (tow_span){replacement.bytes, 2}));
    CHECK(!tow_pattern_accepts(&pattern, (tow_span){(const uint8_t *)"\\3", 2}));
    uint8_t *const left = new_output(text.length);
    tow_text replaced;
    TOW_TRY(tow_text_substitute(call, text.column, &pattern, replacement, left, &replaced));
    for (int64_t row = 0; row < text.length; row++) {
        const cell *const string = &text.cells[row];
        cell expected = {0};
        int64_t at = 0;
        for (int64_t places[3]; find_match(string, at, places); at = places[2] + 1) {
            append(&expected, string->text + at, places[0] - at);
            append(&expected, "-", 1);
            append(&expected, string->text + places[1], places[2] - places[1]);
        }
        append(&expected, string->text + at, string->length - at);
        check_left(string, pattern.is_wide, left[row]);
        check_row(replaced, row, string->null || left[row], expected.text, expected.length);
    }
    return TOW_OK;
}

static tow_status change_case(tow_call *call) {
    const int64_t length = draw_length(), bound = draw(2) ? 128 : 130;
    const tow_text_case to = (tow_text_case)draw(TOW_CASES);
    int64_t *const offsets = NEW(int64_t, length + 1);
    offsets[0] = draw(3);
    for (int64_t row = 0; row < length; row++) offsets[row + 1] = offsets[row] + draw(9);
    uint8_t *const bytes = NEW(uint8_t, offsets[length]), *const marks = new_output(length);
    uint8_t *const changed = new_output(offsets[length] - offsets[0]);
    for (int64_t i = 0; i < offsets[length]; i++) bytes[i] = (uint8_t)draw(bound);
    const tow_chunk chunk = {.length = length, .values = (const char *)bytes, .offsets = offsets};
    TOW_TRY(tow_text_change_case(call, &chunk, to, changed, marks));
    for (int64_t row = 0; row < length; row++) {
        bool is_marked = false;
        for (int64_t i = offsets[row]; i < offsets[row + 1]; i++) {
            const bool is_first = i == offsets[row];
            const bool is_upper[] = {false, true, is_first, is_first || !isalpha(bytes[i - 1])};
            CHECK_EQUAL(changed[i - offsets[0]], (is_upper[to] ? toupper : tolower)(bytes[i]));
            is_marked |= bytes[i] >= 128;
        }
        CHECK_EQUAL(marks[row], is_marked);
    }
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(search);
    RUN_TRIALS(lengths_and_slices);
    RUN_TRIALS(trim);
    RUN_TRIALS(compare);
    RUN_TRIALS(pad);
    RUN_TRIALS(replace);
    RUN_TRIALS(find_and_cut_groups);
    RUN_TRIALS(substitute);
    RUN_TRIALS(split);
    RUN_TRIALS(concatenate);
    RUN_TRIALS(change_case);
    return check_report();
}
