/* Operations that make new strings out of others, and those that need to know about Unicode. */
#include "plan/row_step.h"

enum { STATES = 3, WIDEST_PADDING = 1 << 20 };

static inline bool concatenate(const tow_row_step *s, int64_t i) {
    const tow_span a = s->a->t[i], b = s->b->t[i], c = s->c->t[i];
    uint8_t *const begin = tow_row_begin(s, a.size + b.size + c.size);
    return begin &&
           tow_row_finish(s, i, begin, tow_row_put(tow_row_put(tow_row_put(begin, a), b), c));
}
TOW_ON_ACTIVE_ROWS(concatenate)

static inline bool replace(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i], old = s->b->t[i], substitute = s->c->t[i];
    if (!old.size) return false;
    int64_t at = tow_row_search(text, 0, old), done = 0, growth;
    s->out->t[i] = text;
    if (at < 0) return true;
    if (!tow_multiply(text.size / old.size, tow_max(substitute.size - old.size, 0), &growth) ||
        growth > INT32_MAX)
        return false;
    uint8_t *const begin = tow_row_begin(s, text.size + growth), *end = begin;
    if (!begin) return false;
    for (; at >= 0; at = tow_row_search(text, done, old)) {
        end = tow_row_put(end, (tow_span){text.bytes + done, at - done});
        end = tow_row_put(end, substitute);
        done = at + old.size;
    }
    end = tow_row_put(end, (tow_span){text.bytes + done, text.size - done});
    return tow_row_finish(s, i, begin, end);
}
TOW_ON_ACTIVE_ROWS(replace)

/* To a width, with copies of `c`. The option is a format's alignment: '<', '>', '^', or '=' to
 * keep a sign in front. */
static inline bool pad(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i], fill = s->c->t[i];
    const int64_t lack = tow_max(s->b->i[i], 0) - tow_row_characters(text);
    s->out->t[i] = text;
    if (lack <= 0) return true;
    if (lack > WIDEST_PADDING) return false;
    uint8_t *const begin = tow_row_begin(s, text.size + lack * fill.size), *end = begin;
    if (!begin) return false;
    const bool has_sign =
        s->option == '=' && text.size && (*text.bytes == '-' || *text.bytes == '+');
    const int64_t before = s->option == '<' ? 0 : lack >> (s->option == '^');
    if (has_sign) *end++ = *text.bytes;
    for (int64_t j = 0; j < before; j++) end = tow_row_put(end, fill);
    end = tow_row_put(end, (tow_span){text.bytes + has_sign, text.size - has_sign});
    for (int64_t j = before; j < lack; j++) end = tow_row_put(end, fill);
    return tow_row_finish(s, i, begin, end);
}
TOW_ON_ACTIVE_ROWS(pad)

/* The last two follow a machine of three states, which starts in state 0. Its table has an item for
 * each of the first code points in each state: four times the bytes to write, as a little-endian
 * number as long as the character, plus the next state. A negative item is a fault. */
static inline int64_t next_item(tow_row_table table, tow_span text, int64_t *at, int64_t state) {
    int64_t point = text.bytes[(*at)++];
    if (point >= 128) {
        const int64_t more = 1 + (point >= 0xE0) + (point >= 0xF0);
        if (more > text.size - *at) return -1;
        point &= 0x3F >> more;
        for (int64_t j = 0; j < more; j++) point = point << 6 | (text.bytes[(*at)++] & 0x3F);
    }
    return point * STATES + state < table.count ? table.ints[point * STATES + state] : -1;
}

/* Flips the case of the letters from `first` on, eight at a time. Says whether all were ASCII. */
static inline bool flip_case(uint8_t *to, tow_span text, uint64_t first) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t bits = 0;
    for (int64_t at = 0; at < text.size; at += 8) {
        const uint64_t word = tow_row_word(text, at), from_first = word + (128 - first) * ones;
        const uint64_t letters = from_first & ~(from_first - 26 * ones) & 128 * ones;
        memcpy(to + at, &(uint64_t){word ^ letters >> 2}, 8);
        bits |= word;
    }
    return !(bits & 128 * ones);
}

/* The option is 'A' or 'a' if all that the table does to ASCII is to flip that case, or else 0. */
static inline bool translate(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    uint8_t *const begin = tow_row_begin(s, text.size);
    if (!begin) return false;
    if (s->option && flip_case(begin, text, (uint64_t)s->option))
        return tow_row_finish(s, i, begin, begin + text.size);
    for (int64_t at = 0, item = 0; at < text.size;) {
        uint8_t *const place = begin + at;
        item = next_item(s->table, text, &at, item & 3);
        if (item < 0) return false;
        memcpy(place, &(uint32_t){(uint32_t)(item >> 2)}, 4);
    }
    return tow_row_finish(s, i, begin, begin + text.size);
}
TOW_ON_ACTIVE_ROWS(translate)

/* Whether it ends in state 1. There is no way out of state 2. */
static inline bool accepts(const tow_row_step *s, int64_t i) {
    const tow_span text = s->a->t[i];
    int64_t state = 0;
    for (int64_t at = 0; at < text.size && state != 2; state &= 3) {
        state = next_item(s->table, text, &at, state);
        if (state < 0) return false;
    }
    s->out->b[i] = state == 1;
    return true;
}
TOW_ON_ACTIVE_ROWS(accepts)

const tow_row_operation tow_row_edits[] = {
    {"concatenate", "tttt", .run = concatenate_rows},
    {"replace", "tttt", .run = replace_rows},
    {"pad", "ttit", .run = pad_rows},
    {"translate", "tt", .run = translate_rows, .table = 'i'},
    {"accepts", "bt", .run = accepts_rows, .table = 'i'},
    {0},
};
