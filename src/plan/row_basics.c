/* Operations that only move values: columns, constants, tables, choices and the logic of masks. */
#include "plan/row_step.h"

static tow_status load_numbers(const tow_row_step *s) {
    const bool is_float = s->instruction->operation->column == TOW_ROW_FLOAT;
    const void *const values = tow_column_read(s->instruction->column, s->row, s->count,
                                               is_float ? TOW_AS_F64 : TOW_AS_I64, &s->out->block);
    if (values != s->out) memcpy(s->out, values, (size_t)s->count * 8);
    return TOW_OK;
}

static tow_status load_bools(const tow_row_step *s) {
    tow_block scratch;
    const int64_t count = s->count;
    const int32_t *const values =
        tow_column_read(s->instruction->column, s->row, count, TOW_AS_I32, &scratch);
    uint8_t *const out = s->out->b;
    for (int64_t i = 0; i < count; i++) out[i] = values[i] != 0;
    return TOW_OK;
}

/* A string near the end of its column's bytes is copied, to give it slack. */
static tow_status load_texts(const tow_row_step *s) {
    tow_text_rows rows = tow_text_rows_at(s->instruction->column, s->row);
    const int64_t count = s->count;
    tow_span *const out = s->out->t;
    for (int64_t i = 0; i < count; i++) {
        tow_span text = tow_text_rows_next(&rows);
        text.size = tow_max(text.size, 0);
        out[i] = text;
        if (rows.limit - text.bytes >= text.size + TOW_ROW_SLACK) continue;
        uint8_t *const copy = tow_row_begin(s, text.size);
        if (!copy) return TOW_NO_MEMORY;
        memcpy(copy, text.bytes, (size_t)text.size);
        tow_row_finish(s, i, copy, copy + text.size);
    }
    return TOW_OK;
}

static tow_status fill_bools(const tow_row_step *s) {
    memset(s->out->b, s->table.ints[0] != 0, (size_t)s->count);
    return TOW_OK;
}

static tow_status fill_numbers(const tow_row_step *s) {
    for (int64_t i = 0; i < s->count; i++) memcpy(&s->out->i[i], s->table.ints, 8);
    return TOW_OK;
}

static tow_status fill_texts(const tow_row_step *s) {
    for (int64_t i = 0; i < s->count; i++) s->out->t[i] = s->table.texts[0];
    return TOW_OK;
}

static tow_status fault(const tow_row_step *s) {
    (void)s;
    return TOW_DECLINED;
}

/* Bit 2a + b of the option is the result. */
static inline bool logic(const tow_row_step *s, int64_t i) {
    const uint8_t a = s->a->b[i], b = s->b->b[i], bits = (uint8_t)s->option;
    const uint8_t if_a = (b & bits >> 3) | (~b & bits >> 2);
    const uint8_t if_not_a = (b & bits >> 1) | (~b & bits);
    s->out->b[i] = ((a & if_a) | (~a & if_not_a)) & 1;
    return true;
}
TOW_ON_EVERY_ROW(logic)

static inline bool choose_bool(const tow_row_step *s, int64_t i) {
    s->out->b[i] = (s->a->b[i] & s->b->b[i]) | (~s->a->b[i] & s->c->b[i]);
    return true;
}
TOW_ON_EVERY_ROW(choose_bool)

static inline bool choose_number(const tow_row_step *s, int64_t i) {
    const int64_t first = -(int64_t)s->a->b[i];
    s->out->i[i] = (s->b->i[i] & first) | (s->c->i[i] & ~first);
    return true;
}
TOW_ON_EVERY_ROW(choose_number)

static inline bool choose_text(const tow_row_step *s, int64_t i) {
    const tow_row_register *const sides[] = {s->c, s->b};
    s->out->t[i] = sides[s->a->b[i]]->t[i];
    return true;
}
TOW_ON_EVERY_ROW(choose_text)

/* The table's item at a position, which counts from the end if it is negative. */
static inline bool find_item(const tow_row_step *s, int64_t i, int64_t *item) {
    const int64_t position = s->a->i[i] + (s->a->i[i] < 0 ? s->table.count : 0);
    const bool exists = position >= 0 && position < s->table.count;
    *item = exists ? position : 0;
    return exists;
}

static inline bool take_bool(const tow_row_step *s, int64_t i) {
    int64_t item;
    const bool exists = find_item(s, i, &item);
    s->out->b[i] = s->table.ints[item] != 0;
    return exists;
}
TOW_ON_EVERY_ROW(take_bool)

static inline bool take_number(const tow_row_step *s, int64_t i) {
    int64_t item;
    const bool exists = find_item(s, i, &item);
    memcpy(&s->out->i[i], s->table.ints + item, 8);
    return exists;
}
TOW_ON_EVERY_ROW(take_number)

static inline bool take_text(const tow_row_step *s, int64_t i) {
    int64_t item;
    const bool exists = find_item(s, i, &item);
    s->out->t[i] = s->table.texts[item];
    return exists;
}
TOW_ON_EVERY_ROW(take_text)

/* These three give a key's position in a rising table, or else the table's length. */

static inline bool locate_int(const tow_row_step *s, int64_t i) {
    const int64_t key = s->a->i[i], *const keys = s->table.ints;
    int64_t low = 0;
    for (int64_t count = s->table.count; count > 1; count -= count / 2)
        low += keys[low + count / 2] <= key ? count / 2 : 0;
    s->out->i[i] = keys[low] == key ? low : s->table.count;
    return true;
}
TOW_ON_EVERY_ROW(locate_int)

static inline bool locate_float(const tow_row_step *s, int64_t i) {
    const double key = s->a->f[i], *const keys = s->table.floats;
    int64_t low = 0;
    for (int64_t count = s->table.count; count > 1; count -= count / 2)
        low += keys[low + count / 2] <= key ? count / 2 : 0;
    s->out->i[i] = keys[low] == key ? low : s->table.count;
    return true;
}
TOW_ON_EVERY_ROW(locate_float)

/* Shorter strings come first, so that most comparisons read no bytes. */
static inline int order_by_size(tow_span a, tow_span b) {
    if (a.size != b.size) return a.size < b.size ? -1 : 1;
    return memcmp(a.bytes, b.bytes, (size_t)a.size);
}

static inline bool locate_text(const tow_row_step *s, int64_t i) {
    s->out->i[i] = s->table.count;
    for (int64_t low = 0, high = s->table.count; low < high;) {
        const int64_t middle = (low + high) / 2;
        const int order = order_by_size(s->table.texts[middle], s->a->t[i]);
        if (order == 0) s->out->i[i] = middle;
        if (order <= 0) low = middle + 1;
        if (order >= 0) high = middle;
    }
    return true;
}
TOW_ON_ACTIVE_ROWS(locate_text)

const tow_row_operation tow_row_basics[] = {
    {"load_b", "b", .run = load_bools, .column = 'b'},
    {"load_i", "i", .run = load_numbers, .column = 'i'},
    {"load_f", "f", .run = load_numbers, .column = 'f'},
    {"load_t", "t", .run = load_texts, .column = 't'},
    {"constant_b", "b", .run = fill_bools, .table = 'i', .is_constant = true},
    {"constant_i", "i", .run = fill_numbers, .table = 'i', .is_constant = true},
    {"constant_f", "f", .run = fill_numbers, .table = 'f', .is_constant = true},
    {"constant_t", "t", .run = fill_texts, .table = 't', .is_constant = true},
    {"fault", "b", .run = fault},
    {"logic", "bbb", .run = logic_rows},
    {"choose_b", "bbbb", .run = choose_bool_rows},
    {"choose_i", "ibii", .run = choose_number_rows},
    {"choose_f", "fbff", .run = choose_number_rows},
    {"choose_t", "tbtt", .run = choose_text_rows},
    {"take_b", "bi", .run = take_bool_rows, .table = 'i'},
    {"take_i", "ii", .run = take_number_rows, .table = 'i'},
    {"take_f", "fi", .run = take_number_rows, .table = 'f'},
    {"take_t", "ti", .run = take_text_rows, .table = 't'},
    {"locate_i", "ii", .run = locate_int_rows, .table = 'i'},
    {"locate_f", "if", .run = locate_float_rows, .table = 'f'},
    {"locate_t", "it", .run = locate_text_rows, .table = 't'},
    {0},
};
