/* Random tables for the trials of queries. Each is a grid of plain cells, which references read,
 * and a table that holds the same values in random Arrow layouts. */
#ifndef TOW_TESTS_QUERY_SAMPLES_H
#define TOW_TESTS_QUERY_SAMPLES_H

#include <math.h>

#include "interop/arrow_format.h"
#include "interop/query.h"
#include "interop/table.h"
#include "trials.h"

enum { LONGEST_ITEM = 32, MOST_COLUMNS = 3, MOST_BATCHES = 3 };

typedef struct item_type {
    const char *format;
    enum { SIGNED, UNSIGNED, REAL, BOOLEAN, STRING, COUNTED, OPAQUE, NOTHING } kind;
    int width; /* Of an item, an offset or a view. */
} item_type;

static const item_type item_types[] = {
    {"c", SIGNED, 1},
    {"s", SIGNED, 2},
    {"i", SIGNED, 4},
    {"l", SIGNED, 8},
    {"C", UNSIGNED, 1},
    {"S", UNSIGNED, 2},
    {"I", UNSIGNED, 4},
    {"L", UNSIGNED, 8},
    {"e", REAL, 2},
    {"f", REAL, 4},
    {"g", REAL, 8},
    {"b", BOOLEAN, 1},
    {"u", STRING, 4},
    {"U", STRING, 8},
    {"vu", STRING, 16},
    {"z", STRING, 4},
    {"Z", STRING, 8},
    {"vz", STRING, 16},
    {"tdD", COUNTED, 4},
    {"ttn", COUNTED, 8},
    {"tsu:UTC", COUNTED, 8},
    {"tDs", COUNTED, 8},
    {"d:9,2,32", COUNTED, 4},
    {"d:20,2", COUNTED, 16},
    {"d:20,2,128", COUNTED, 16},
    {"d:50,0,256", COUNTED, 32},
    {"w:3", OPAQUE, 3},
    {"w:8", OPAQUE, 8},
    {"n", NOTHING, 0},
};

static inline const item_type *type_named(const char *format) {
    const item_type *type = item_types;
    while (strcmp(type->format, format) != 0) REQUIRE(++type < item_types + COUNT_OF(item_types));
    return type;
}

typedef struct cell {
    bool null;
    const item_type *type;
    int64_t size;
    uint8_t bytes[LONGEST_ITEM];
} cell;

static const struct {
    double number;
    uint16_t half;
} reals[] = {{0.0, 0},         {-0.0, 0x8000},     {1.5, 0x3e00}, {-2.0, 0xc000}, {0.25, 0x3400},
             {1024.0, 0x6400}, {INFINITY, 0x7c00}, {NAN, 0x7e00}, {-NAN, 0xfe00}};

/* Equal keys give equal values in every type of one kind. */
static inline cell cell_for(const item_type *type, int64_t key) {
    cell made = {.null = type->kind == NOTHING, .type = type, .size = type->width};
    const int64_t integer = key - 2, real = key % COUNT_OF(reals);
    const float single = (float)reals[real].number;
    if (type->kind == STRING) {
        made.size = key * 11 % LONGEST_ITEM;
        for (int64_t i = 0; i < made.size; i++)
            made.bytes[i] = 'a' + (i + 1 == made.size) * key % 26;
    } else if (type->kind == REAL) {
        const void *const by_width[] = {
            [2] = &reals[real].half, [4] = &single, [8] = &reals[real].number};
        memcpy(made.bytes, by_width[type->width], (size_t)type->width);
    } else if (type->kind == BOOLEAN) {
        made.bytes[0] = key % 2;
    } else {
        memset(made.bytes, integer < 0 ? 0xff : 0, (size_t)type->width);
        memcpy(made.bytes, &integer, (size_t)tow_min(type->width, sizeof integer));
    }
    return made;
}

static inline long double number_of(const cell *of) {
    uint64_t bits = 0;
    const int64_t size = tow_min(of->size, sizeof bits), unused = 64 - 8 * size;
    memcpy(&bits, of->bytes, (size_t)size);
    if (of->type->kind == UNSIGNED) return bits;
    if (of->type->kind != REAL) return (int64_t)(bits << unused) >> unused;
    int64_t key = 0;
    while (memcmp(cell_for(of->type, key).bytes, &bits, (size_t)size) != 0)
        REQUIRE(++key < COUNT_OF(reals));
    return reals[key].number;
}

/* Nulls are last, and NaN is just before them. */
static inline int compare_cells(const cell *a, const cell *b) {
    if (a->null || b->null) return a->null - b->null;
    if (a->type->kind == STRING || a->type->kind == OPAQUE) {
        const int order = memcmp(a->bytes, b->bytes, (size_t)tow_min(a->size, b->size));
        return order ? order : (int)(a->size - b->size);
    }
    const long double x = number_of(a), y = number_of(b);
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static inline bool is_identical(cell a, cell b) {
    if (a.null || b.null) return a.null == b.null;
    return a.type == b.type && a.size == b.size && memcmp(a.bytes, b.bytes, (size_t)a.size) == 0;
}

/* Writing Arrow's layouts. A trial owns their memory. */

static inline void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static inline void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

typedef struct laid_out {
    struct ArrowArray array;
    const void *buffers[4];
    int64_t size;
} laid_out;

static inline void set_bit(uint8_t *bits, int64_t index, bool value) {
    bits[index / 8] |= (uint8_t)(value << index % 8);
}

static inline void write_string(laid_out *out, char *item, char *bytes, const cell *from) {
    tow_view view = {.size = (int32_t)from->size, .offset = (int32_t)out->size};
    memcpy(bytes + out->size, from->bytes, (size_t)from->size);
    out->size += from->size;
    if (from->type->width != sizeof view) {
        memcpy(item + from->type->width, &out->size, (size_t)from->type->width);
    } else if (from->null) {
        memset(item, 0x7f, sizeof view);
    } else {
        memcpy(item, &view, sizeof view);
        memcpy(item + 4, from->bytes,
               from->size > TOW_VIEW_INLINE_BYTES ? 4 : TOW_VIEW_INLINE_BYTES);
    }
}

/* At a random offset, and sometimes unaligned. `direction` is 1, or -1 to reverse the cells. */
static inline void lay_out(laid_out *out, const item_type *type, const cell *cells, int64_t length,
                           int direction) {
    const int64_t offset = draw(11), end = offset + length, skew = draw(4) == 0;
    const int64_t item_bytes = skew + (end + 1) * type->width, bit_bytes = tow_divide_up(end, 8);
    char *const memory = NEW(char, item_bytes + bit_bytes + length * LONGEST_ITEM);
    char *const items = memory + skew, *const bytes = memory + item_bytes + bit_bytes;
    uint8_t *const validity = (uint8_t *)memory + item_bytes;
    for (int64_t row = offset; row < end; row++) {
        const cell *const from = &cells[direction > 0 ? row - offset : end - 1 - row];
        set_bit(validity, row, !from->null);
        if (type->kind == BOOLEAN) {
            set_bit((uint8_t *)items, row, from->bytes[0]);
        } else if (type->kind == STRING) {
            write_string(out, items + row * type->width, bytes, from);
        } else {
            memcpy(items + row * type->width, from->bytes, (size_t)type->width);
        }
    }
    memcpy(out->buffers, (const void *[]){validity, items, bytes, &out->size}, sizeof out->buffers);
    const int64_t buffers = type->kind == STRING ? 3 + (type->width == sizeof(tow_view)) : 2;
    out->array = (struct ArrowArray){length,
                                     -1,
                                     offset,
                                     type->kind == NOTHING ? 0 : buffers,
                                     .buffers = out->buffers,
                                     .release = release_array};
}

typedef struct sample_column {
    cell *cells;
    const item_type *type;
    const item_type *index; /* NULL unless it is encoded. */
    bool one_dictionary;
    struct ArrowSchema field, value_field;
    laid_out arrays[MOST_BATCHES], dictionaries[MOST_BATCHES];
} sample_column;

/* The dictionary is some or all of the cells in reverse, repeats and nulls included. */
static inline void lay_out_batch(sample_column *column, int64_t batch, int64_t begin, int64_t end,
                                 int64_t rows) {
    laid_out *const out = &column->arrays[batch], *const dictionary = &column->dictionaries[batch];
    if (!column->index) {
        lay_out(out, column->type, column->cells + begin, end - begin, 1);
        return;
    }
    const int64_t first = column->one_dictionary ? 0 : begin,
                  last = column->one_dictionary ? rows : end;
    if (column->one_dictionary && batch > 0) {
        *dictionary = column->dictionaries[0];
    } else {
        lay_out(dictionary, column->type, column->cells + first, last - first, -1);
    }
    cell *const indices = calloc((size_t)(end - begin + 1), sizeof *indices);
    REQUIRE(indices);
    for (int64_t row = begin; row < end; row++) {
        const bool null = column->cells[row].null && draw(2);
        indices[row - begin] = cell_for(column->index, null ? 30000 : last - 1 - row + 2);
        indices[row - begin].null = null;
    }
    lay_out(out, column->index, indices, end - begin, 1);
    out->array.dictionary = &dictionary->array;
    free(indices);
}

typedef struct sample {
    int64_t rows;
    int64_t width;
    sample_column columns[MOST_COLUMNS];
    int64_t batch_count, batches_read;
    struct ArrowSchema *fields[MOST_COLUMNS];
    struct ArrowArray batches[MOST_BATCHES], *children[MOST_BATCHES][MOST_COLUMNS];
} sample;

static inline sample *new_sample(int64_t rows) {
    sample *const made = NEW(sample, 1);
    made->rows = rows;
    return made;
}

/* With about `keys` distinct values. */
static inline void add_column(sample *to, const char *name, const item_type *type, int64_t keys) {
    static const char *const indices[] = {"s", "S", "i", "I", "l", "L"};
    sample_column *const column = &to->columns[to->width];
    *column = (sample_column){NEW(cell, to->rows), type, .one_dictionary = draw(2)};
    const bool has_nulls = draw(2);
    for (int64_t row = 0; row < to->rows; row++) {
        column->cells[row] = cell_for(type, draw(keys));
        column->cells[row].null |= has_nulls && draw(4) == 0;
    }
    column->field = column->value_field =
        (struct ArrowSchema){type->format, name, .release = release_schema};
    if (draw(3) == 0) {
        column->index = type_named(DRAW_FROM(indices));
        column->field.format = column->index->format;
        column->field.dictionary = &column->value_field;
    }
    to->fields[to->width++] = &column->field;
}

static inline int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    sample *const from = stream->private_data;
    *out = (struct ArrowSchema){"+s", .n_children = from->width, .children = from->fields,
                                .release = release_schema};
    return 0;
}

static inline int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    sample *const from = stream->private_data;
    out->release = NULL;
    if (from->batches_read < from->batch_count) *out = from->batches[from->batches_read++];
    return 0;
}

static inline const char *give_no_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static inline void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

/* Cut into batches at random. The import is not on trial, so its allocations do not fail. */
static inline tow_table *table_of(sample *from) {
    static const void *no_nulls[1];
    from->batch_count = from->rows ? 1 + draw(MOST_BATCHES) : draw(2);
    for (int64_t batch = 0, begin = 0, end; batch < from->batch_count; batch++, begin = end) {
        end = batch + 1 == from->batch_count ? from->rows : begin + draw(from->rows - begin + 1);
        for (int64_t i = 0; i < from->width; i++) {
            lay_out_batch(&from->columns[i], batch, begin, end, from->rows);
            from->children[batch][i] = &from->columns[i].arrays[batch].array;
        }
        from->batches[batch] = (struct ArrowArray){end - begin,
                                                   0,
                                                   0,
                                                   1,
                                                   from->width,
                                                   no_nulls,
                                                   from->children[batch],
                                                   .release = release_array};
    }
    struct ArrowArrayStream stream = {give_schema, give_batch, give_no_error, release_stream, from};
    tow_table *table = NULL;
    tow_error error;
    const int64_t successes = tow_buffer_fail_after(-1);
    if (tow_table_from_stream(&stream, &table, &error) != TOW_OK)
        fprintf(stderr, "%s\n", error.message);
    tow_buffer_fail_after(successes);
    REQUIRE(table);
    return table;
}

/* Reading a result. */

static inline cell read_item(const char *format, const struct ArrowArray *array, int64_t row) {
    const item_type *const type = type_named(format);
    cell read = {.type = type, .size = type->width};
    row += array->offset;
    read.null =
        type->kind == NOTHING || (array->null_count && !tow_arrow_bit(array->buffers[0], row));
    if (read.null) return read;
    const char *bytes = (const char *)array->buffers[1] + row * type->width;
    if (type->kind == BOOLEAN) {
        read.bytes[0] = tow_arrow_bit(array->buffers[1], row);
        return read;
    }
    if (type->kind == STRING && type->width == sizeof(tow_view)) {
        const tow_view *const view = (const tow_view *)bytes;
        read.size = view->size;
        bytes = read.size > TOW_VIEW_INLINE_BYTES
                    ? (const char *)array->buffers[2 + view->buffer] + view->offset
                    : bytes + 4;
    } else if (type->kind == STRING) {
        const int64_t begin = tow_arrow_integer(bytes, type->width, 0);
        read.size = tow_arrow_integer(bytes, type->width, 1) - begin;
        bytes = (const char *)array->buffers[2] + begin;
    }
    memcpy(read.bytes, bytes, (size_t)read.size);
    return read;
}

static inline cell read_cell(const tow_table *table, int64_t column, int64_t row) {
    const struct ArrowSchema *const field = tow_table_field(table, column);
    const struct ArrowArray array = tow_table_chunk(table, 0, column);
    const cell read = read_item(field->format, &array, row);
    if (read.null || !field->dictionary) return read;
    return read_item(field->dictionary->format, array.dictionary, (int64_t)number_of(&read));
}

static inline bool has_type_of(const tow_table *table, int64_t column,
                               const sample_column *source) {
    const struct ArrowSchema *const field = tow_table_field(table, column);
    if (strcmp(field->format, source->field.format) != 0) return false;
    return field->dictionary
               ? source->index && strcmp(field->dictionary->format, source->type->format) == 0
               : !source->index;
}

static inline bool is_named(const tow_table *table, int64_t column, const char *name) {
    return strcmp(tow_table_field(table, column)->name, name) == 0;
}

#endif
