/* Operations that compare strings, search them, or give a part of one without a copy. Positions
 * count characters. */
#include "plan/row_step.h"

static inline tow_span between(tow_span text, int64_t begin, int64_t end) {
    return (tow_span){text.bytes + begin, tow_max(end - begin, 0)};
}

/* UTF-8's bytes are ordered as its characters are. */
static inline int order(tow_span a, tow_span b) {
    const int found = memcmp(a.bytes, b.bytes, (size_t)tow_min(a.size, b.size));
    return found ? found : (a.size > b.size) - (a.size < b.size);
}

static inline bool less(const tow_row_step *s, int64_t i) {
    s->out->b[i] = order(s->a->t[i], s->b->t[i]) < 0;
    return true;
}
TOW_ON_ACTIVE_ROWS(less)

static inline bool at_most(const tow_row_step *s, int64_t i) {
    s->out->b[i] = order(s->a->t[i], s->b->t[i]) <= 0;
    return true;
}
TOW_ON_ACTIVE_ROWS(at_most)

static inline bool starts_with(const uint8_t *bytes, tow_span part) {
    if (!part.size) return true;
    return tow_row_word((tow_span){bytes, part.size}, 0) == tow_row_word(part, 0) &&
           (part.size <= 8 || memcmp(bytes, part.bytes, (size_t)part.size) == 0);
}

static inline bool equal(const tow_row_step *s, int64_t i) {
    s->out->b[i] = s->a->t[i].size == s->b->t[i].size && starts_with(s->a->t[i].bytes, s->b->t[i]);
    return true;
}
TOW_ON_ACTIVE_ROWS(equal)

/* At the start, or with the option at the end. */
static inline bool has_affix(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i], part = s->b->t[i];
    const int64_t spare = text.size - part.size;
    s->out->b[i] = spare >= 0 && starts_with(text.bytes + (s->option ? spare : 0), part);
    return true;
}
TOW_ON_ACTIVE_ROWS(has_affix)

static inline bool contains(const tow_row_step *s, int64_t i) {
    s->out->b[i] = tow_row_search(s->a->t[i], 0, s->b->t[i]) >= 0;
    return true;
}
TOW_ON_ACTIVE_ROWS(contains)

static inline bool find(const tow_row_step *s, int64_t i) {
    const int64_t at = tow_row_search(s->a->t[i], 0, s->b->t[i]);
    s->out->i[i] = at < 0 ? -1 : tow_row_characters(between(s->a->t[i], 0, at));
    return true;
}
TOW_ON_ACTIVE_ROWS(find)

static inline bool count(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i], part = s->b->t[i];
    int64_t found = part.size ? 0 : tow_row_characters(text) + 1;
    for (int64_t at = 0; part.size && (at = tow_row_search(text, at, part)) >= 0; at += part.size)
        found++;
    s->out->i[i] = found;
    return true;
}
TOW_ON_ACTIVE_ROWS(count)

static inline bool length(const tow_row_step *s, int64_t i) {
    s->out->i[i] = tow_row_characters(s->a->t[i]);
    return true;
}
TOW_ON_ACTIVE_ROWS(length)

/* The byte at which a character starts, or the nearer end if there is no such character. */
static inline int64_t byte_of(tow_span text, int64_t position) {
    if (position >= text.size) return text.size;
    int64_t at = position < 0 ? text.size : 0;
    while (position < 0 && at > 0) position += tow_text_starts_character(text.bytes[--at]);
    while (position > 0 && ++at < text.size) position -= tow_text_starts_character(text.bytes[at]);
    return at;
}

static inline bool slice(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    s->out->t[i] = between(text, byte_of(text, s->b->i[i]), byte_of(text, s->c->i[i]));
    return true;
}
TOW_ON_ACTIVE_ROWS(slice)

static inline int64_t character_end(tow_span text, int64_t at) {
    do at++;
    while (at < text.size && !tow_text_starts_character(text.bytes[at]));
    return at;
}

static inline bool character(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    const int64_t position = s->b->i[i], at = byte_of(text, position);
    if (at == text.size || (position < 0 && position < -tow_row_characters(text))) return false;
    s->out->t[i] = between(text, at, character_end(text, at));
    return true;
}
TOW_ON_ACTIVE_ROWS(character)

/* One of the pieces between separators, counted from 0. */
static inline bool piece(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i], separator = s->b->t[i];
    if (!separator.size || s->c->i[i] < 0) return false;
    int64_t begin = 0, end = tow_row_search(text, 0, separator);
    for (int64_t skipped = 0; skipped < s->c->i[i]; skipped++) {
        if (end < 0) return false;
        begin = end + separator.size;
        end = tow_row_search(text, begin, separator);
    }
    s->out->t[i] = between(text, begin, end < 0 ? text.size : end);
    return true;
}
TOW_ON_ACTIVE_ROWS(piece)

/* The rest take a set of characters as their table: two words with a bit for each one of ASCII,
 * and then the bytes of each other one as a little-endian number. */
static bool is_wide_member(tow_row_table set, tow_span text, int64_t at) {
    int64_t bytes = 0;
    memcpy(&bytes, text.bytes + at, (size_t)tow_min(character_end(text, at) - at, 4));
    for (int64_t i = 2; i < set.count; i++)
        if (set.ints[i] == bytes) return true;
    return false;
}

static inline bool is_in_set(tow_row_table set, tow_span text, int64_t at) {
    const uint8_t first = text.bytes[at];
    if (first >= 128) return is_wide_member(set, text, at);
    return first / 64 < set.count && set.ints[first / 64] >> first % 64 & 1;
}

static inline int64_t skip(tow_row_table set, tow_span text, int64_t at, bool members) {
    while (at < text.size && is_in_set(set, text, at) == members)
        at = text.bytes[at] < 128 ? at + 1 : character_end(text, at);
    return at;
}

/* Bit 0 of the option is for the start, and bit 1 for the end. */
static inline bool strip(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    const int64_t begin = s->option & 1 ? skip(s->table, text, 0, true) : 0;
    int64_t end = text.size;
    while (s->option & 2 && end > begin) {
        int64_t last = end - 1;
        while (last > begin && !tow_text_starts_character(text.bytes[last])) last--;
        if (!is_in_set(s->table, text, last)) break;
        end = last;
    }
    s->out->t[i] = between(text, begin, end);
    return true;
}
TOW_ON_ACTIVE_ROWS(strip)

static inline bool count_words(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    int64_t found = 0;
    for (int64_t at = 0; (at = skip(s->table, text, at, true)) < text.size; found++)
        at = skip(s->table, text, at, false);
    s->out->i[i] = found;
    return true;
}
TOW_ON_ACTIVE_ROWS(count_words)

static inline bool word(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    for (int64_t end = 0, passed = 0;; passed++) {
        const int64_t begin = skip(s->table, text, end, true);
        if (begin == text.size) return false;
        end = skip(s->table, text, begin, false);
        s->out->t[i] = between(text, begin, end);
        if (passed == s->b->i[i]) return true;
    }
}
TOW_ON_ACTIVE_ROWS(word)

const tow_row_operation tow_row_searches[] = {
    {"less_t", "btt", .run = less_rows},
    {"at_most_t", "btt", .run = at_most_rows},
    {"equal_t", "btt", .run = equal_rows},
    {"has_affix", "btt", .run = has_affix_rows},
    {"contains", "btt", .run = contains_rows},
    {"find", "itt", .run = find_rows},
    {"count", "itt", .run = count_rows},
    {"length", "it", .run = length_rows},
    {"slice", "ttii", .run = slice_rows},
    {"character", "tti", .run = character_rows},
    {"piece", "ttti", .run = piece_rows},
    {"strip", "tt", .run = strip_rows, .table = 'i'},
    {"count_words", "it", .run = count_words_rows, .table = 'i'},
    {"word", "tti", .run = word_rows, .table = 'i'},
    {0},
};
