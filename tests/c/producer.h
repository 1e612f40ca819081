/* A producer of Arrow data in every layout, and a plain reader of it.
 *
 * Every piece is allocated at its exact size and freed by the root's release, so ASan sees a read
 * past its end or after its time. A test may spoil any field, since releasing depends on none. */
#ifndef TOW_TESTS_PRODUCER_H
#define TOW_TESTS_PRODUCER_H

#include <stdarg.h>

#include "check.h"
#include "interop/arrow_format.h"

/* NOLINTBEGIN(misc-no-recursion): the samples are shallow. */

typedef struct sample {
    struct ArrowSchema *schema;
    struct ArrowArray *array;
} sample;

/* The pieces of one root. */
typedef struct heap {
    void *blocks[1024];
    int count;
} heap;

static heap schema_heap, array_heap;
static _Atomic int roots_out; /* Given to a consumer, and not yet released. */
static int misalignment;      /* Of every buffer, in bytes. */

static inline void *place_in(heap *pieces, const void *bytes, size_t size, size_t shift) {
    char *const block = malloc(size + shift);
    REQUIRE(block && pieces->count < 1024);
    pieces->blocks[pieces->count++] = block;
    return memcpy(block + shift, bytes, size);
}

#define VALUES(type, ...)                                                                          \
    place_in(&array_heap, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}),                    \
             (size_t)misalignment)
#define BYTES(text) place_in(&array_heap, text, sizeof(text) - 1, 0)
#define BUFFERS(...)                                                                               \
    sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *), (const void *[]) {                     \
        __VA_ARGS__                                                                                \
    }

static inline void release_inner_schema(struct ArrowSchema *schema) {
    CHECK(!schema); /* Only a root is the consumer's to release. */
}

static inline void release_inner_array(struct ArrowArray *array) {
    CHECK(!array);
}

static inline sample make(const char *format, int64_t length, size_t count, const void **buffers) {
    const struct ArrowSchema schema = {.format =
                                           place_in(&schema_heap, format, strlen(format) + 1, 0),
                                       .name = "c",
                                       .release = release_inner_schema};
    const struct ArrowArray array = {
        .length = length,
        .null_count = -1,
        .n_buffers = (int64_t)count,
        .buffers = count ? place_in(&array_heap, buffers, count * sizeof *buffers, 0) : NULL,
        .release = release_inner_array};
    return (sample){place_in(&schema_heap, &schema, sizeof schema, 0),
                    place_in(&array_heap, &array, sizeof array, 0)};
}

/* Gives it one child, or two. */
static inline sample nest(sample parent, sample first, sample second) {
    const size_t count = second.schema ? 2 : 1;
    const void *const schemas[] = {first.schema, second.schema};
    const void *const arrays[] = {first.array, second.array};
    parent.schema->n_children = parent.array->n_children = (int64_t)count;
    parent.schema->children = place_in(&schema_heap, schemas, count * sizeof *schemas, 0);
    parent.array->children = place_in(&array_heap, arrays, count * sizeof *arrays, 0);
    return parent;
}

static const sample none;

static inline sample encode(sample indices, sample values) {
    indices.schema->dictionary = values.schema;
    indices.array->dictionary = values.array;
    return indices;
}

static inline sample batch_of(sample column) {
    return nest(make("+s", column.array->length, BUFFERS(NULL)), column, none);
}

static inline heap *detach(heap *pieces) {
    heap *const own = malloc(sizeof *own);
    REQUIRE(own);
    *own = *pieces;
    pieces->count = 0;
    roots_out++;
    return own;
}

static inline void free_heap(heap *pieces) {
    while (pieces->count) free(pieces->blocks[--pieces->count]);
    free(pieces);
    roots_out--;
}

static inline void release_root_schema(struct ArrowSchema *schema) {
    free_heap(schema->private_data);
    schema->release = NULL;
}

static inline void release_root_array(struct ArrowArray *array) {
    free_heap(array->private_data);
    array->release = NULL;
}

/* Makes roots of a sample. They own all that has been made since the last ones. */
static inline void hand_over(sample made, struct ArrowSchema *schema, struct ArrowArray *array) {
    *schema = *made.schema;
    schema->release = release_root_schema;
    schema->private_data = detach(&schema_heap);
    *array = *made.array;
    array->release = release_root_array;
    array->private_data = detach(&array_heap);
}

/* Samples of four rows. Where a layout has a bitmap, the third row is null. */

#define THIRD_NULL VALUES(uint8_t, 0xfb)

static inline sample nulls(void) {
    return make("n", 4, 0, NULL);
}

static inline sample bools(void) {
    sample made = make("b", 4, BUFFERS(VALUES(uint8_t, 0xff, 0xfe), VALUES(uint8_t, 0x40, 0x02)));
    made.array->offset = 6;
    return made;
}

static inline sample numbers(void) {
    return make("i", 4, BUFFERS(THIRD_NULL, VALUES(int32_t, 10, 11, 12, 13)));
}

static inline sample strings(void) {
    return make("u", 4, BUFFERS(THIRD_NULL, VALUES(int32_t, 1, 2, 4, 5, 8), BYTES("-abc-def")));
}

static inline sample large_strings(void) {
    return make("U", 4, BUFFERS(THIRD_NULL, VALUES(int64_t, 1, 2, 4, 5, 8), BYTES("-abc-def")));
}

static inline sample views(void) {
    const void *const items = VALUES(tow_view, {13, {'m', 'n', 'o', 'p'}, 1, 1}, {2, "hi", 0, 0},
                                     {99, "", -5, -5}, {14, {'A', 'B', 'C', 'D'}, 0, 0});
    return make("vu", 4,
                BUFFERS(THIRD_NULL, items, BYTES("ABCDEFGHIJKLMN"), BYTES("-mnopqrstuvwxy"),
                        VALUES(int64_t, 14, 14)));
}

static inline sample lists(void) {
    return nest(make("+l", 4, BUFFERS(THIRD_NULL, VALUES(int32_t, 0, 1, 1, 2, 4))), strings(),
                none);
}

static inline sample large_lists(void) {
    return nest(make("+L", 4, BUFFERS(THIRD_NULL, VALUES(int64_t, 0, 1, 1, 2, 4))), views(), none);
}

static inline sample list_views(void) {
    const void *const offsets = VALUES(int32_t, 2, 4, 0, 1), *const sizes =
                                                                 VALUES(int32_t, 2, 0, 0, 2);
    return nest(make("+vl", 4, BUFFERS(THIRD_NULL, offsets, sizes)), numbers(), none);
}

static inline sample large_list_views(void) {
    const void *const offsets = VALUES(int64_t, 2, 4, 0, 1), *const sizes =
                                                                 VALUES(int64_t, 2, 0, 0, 2);
    return nest(make("+vL", 4, BUFFERS(THIRD_NULL, offsets, sizes)), numbers(), none);
}

static inline sample fixed_lists(void) {
    const sample items = make("s", 8, BUFFERS(NULL, VALUES(int16_t, 0, 1, 2, 3, 4, 5, 6, 7)));
    return nest(make("+w:2", 4, BUFFERS(THIRD_NULL)), items, none);
}

static inline sample structs(void) {
    return nest(make("+s", 4, BUFFERS(THIRD_NULL)), numbers(), strings());
}

static inline sample maps(void) {
    const sample keys = make("s", 4, BUFFERS(NULL, VALUES(int16_t, 1, 2, 3, 4)));
    const sample entries = nest(make("+s", 4, BUFFERS(NULL)), keys, strings());
    return nest(make("+m", 4, BUFFERS(THIRD_NULL, VALUES(int32_t, 0, 1, 1, 2, 4))), entries, none);
}

static inline sample sparse_unions(void) {
    return nest(make("+us:7,3", 4, BUFFERS(VALUES(int8_t, 7, 3, 3, 7))), numbers(), strings());
}

static inline sample dense_unions(void) {
    const void *const ids = VALUES(int8_t, 7, 3, 3, 7), *const offsets =
                                                            VALUES(int32_t, 1, 0, 3, 3);
    return nest(make("+ud:7,3", 4, BUFFERS(ids, offsets)), numbers(), strings());
}

static inline sample runs(void) {
    const sample ends = make("s", 4, BUFFERS(NULL, VALUES(int16_t, 1, 3, 4, 5)));
    const sample made = nest(make("+r", 4, 0, NULL), ends, strings());
    made.array->offset = 1;
    return made;
}

static inline sample dictionaries(void) {
    return encode(make("s", 4, BUFFERS(THIRD_NULL, VALUES(int16_t, 3, 0, -77, 3))), strings());
}

/* As pyarrow makes it: under the null struct is an index that is not null, and leads nowhere. */
static inline sample hidden_indices(void) {
    const sample indices = make("s", 4, BUFFERS(NULL, VALUES(int16_t, 3, 0, 4, 1)));
    return nest(make("+s", 4, BUFFERS(THIRD_NULL)), encode(indices, strings()), none);
}

static const struct {
    sample (*make)(void);
    const char *rows[4];
} layouts[] = {
    {nulls, {"?", "?", "?", "?"}},
    {bools, {"1", "0", "?", "1"}},
    {numbers, {"10", "11", "?", "13"}},
    {strings, {"a", "bc", "?", "def"}},
    {large_strings, {"a", "bc", "?", "def"}},
    {views, {"mnopqrstuvwxy", "hi", "?", "ABCDEFGHIJKLMN"}},
    {lists, {"(a )", "()", "?", "(? def )"}},
    {large_lists, {"(mnopqrstuvwxy )", "()", "?", "(? ABCDEFGHIJKLMN )"}},
    {list_views, {"(? 13 )", "()", "?", "(11 ? )"}},
    {large_list_views, {"(? 13 )", "()", "?", "(11 ? )"}},
    {fixed_lists, {"(0 1 )", "(2 3 )", "?", "(6 7 )"}},
    {structs, {"10:a:", "11:bc:", "?", "13:def:"}},
    {maps, {"(1:a: )", "()", "?", "(3:?: 4:def: )"}},
    {sparse_unions, {"10", "bc", "?", "13"}},
    {dense_unions, {"11", "a", "def", "13"}},
    {runs, {"bc", "bc", "?", "def"}},
    {dictionaries, {"def", "a", "?", "def"}},
    {hidden_indices, {"def:", "a:", "?", "bc:"}},
};

enum { LAYOUT_COUNT = sizeof layouts / sizeof *layouts };

/* The reader. It writes a row as text. */

typedef struct page {
    char text[128];
} page;

__attribute__((format(printf, 2, 3))) static inline void print(page *out, const char *format, ...) {
    const size_t used = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

static inline sample child_of(sample parent, int64_t index) {
    return (sample){parent.schema->children[index], parent.array->children[index]};
}

static inline void show(page *out, sample from, int64_t row);

static inline void show_items(page *out, sample list, int64_t first, int64_t count) {
    print(out, "(");
    for (int64_t i = 0; i < count; i++) show(out, child_of(list, 0), first + i), print(out, " ");
    print(out, ")");
}

static inline void show_view(page *out, const void **buffers, int64_t at) {
    const char *const bytes = (const char *)buffers[1] + at * 16;
    tow_view view;
    memcpy(&view, bytes, sizeof view);
    print(out, "%.*s", view.size,
          view.size <= 12 ? bytes + 4 : (const char *)buffers[2 + view.buffer] + view.offset);
}

static inline void show_run(page *out, sample from, int64_t at) {
    const struct ArrowArray *const ends = from.array->children[0];
    int64_t run = 0;
    while (tow_arrow_integer(ends->buffers[1], 2, ends->offset + run) <= at) run++;
    show(out, child_of(from, 1), run);
}

static inline void show(page *out, sample from, int64_t row) {
    REQUIRE(row >= 0 && row < from.array->length);
    const tow_format format = tow_format_of(from.schema);
    const void **const buffers = from.array->buffers;
    const int64_t at = from.array->offset + row, width = format.width;
    if (tow_layout_has_validity(format.layout) && buffers[0] && !tow_arrow_bit(buffers[0], at)) {
        print(out, "?");
        return;
    }
    const int64_t value =
        format.buffers > 1 && width ? tow_arrow_integer(buffers[1], width, at) : at;
    switch (format.layout) {
    case TOW_LAYOUT_NULL: print(out, "?"); break;
    case TOW_LAYOUT_BITS: print(out, "%d", tow_arrow_bit(buffers[1], at)); break;
    case TOW_LAYOUT_FIXED:
        if (from.schema->dictionary)
            show(out, (sample){from.schema->dictionary, from.array->dictionary}, value);
        else
            print(out, "%" PRId64, value);
        break;
    case TOW_LAYOUT_BYTES:
        print(out, "%.*s", (int)(tow_arrow_integer(buffers[1], width, at + 1) - value),
              (const char *)buffers[2] + value);
        break;
    case TOW_LAYOUT_VIEWS: show_view(out, buffers, at); break;
    case TOW_LAYOUT_LIST:
        show_items(out, from, value, tow_arrow_integer(buffers[1], width, at + 1) - value);
        break;
    case TOW_LAYOUT_LIST_VIEWS:
        show_items(out, from, value, tow_arrow_integer(buffers[2], width, at));
        break;
    case TOW_LAYOUT_FIXED_LIST: show_items(out, from, at * width, width); break;
    case TOW_LAYOUT_STRUCT:
        for (int64_t i = 0; i < from.array->n_children; i++)
            show(out, child_of(from, i), at), print(out, ":");
        break;
    case TOW_LAYOUT_SPARSE_UNION:
    case TOW_LAYOUT_DENSE_UNION:
        REQUIRE(buffers[0]);
        show(out, child_of(from, ((const int8_t *)buffers[0])[at] == 3), value);
        break;
    case TOW_LAYOUT_RUNS: show_run(out, from, at); break;
    }
}

static inline void check_rows(sample column, const char *const *rows, int64_t count) {
    CHECK_EQUAL(column.array->length, count);
    for (int64_t i = 0; i < count; i++) {
        page shown = {""};
        show(&shown, column, i);
        if (!CHECK(strcmp(shown.text, rows[i]) == 0))
            fprintf(stderr, "  '%s' is not '%s', in %s\n", shown.text, rows[i],
                    column.schema->format);
    }
}

static inline void check_null_counts(sample from) {
    const struct ArrowArray *const array = from.array;
    const tow_layout layout = tow_format_of(from.schema).layout;
    int64_t count = layout == TOW_LAYOUT_NULL ? array->length : 0;
    if (tow_layout_has_validity(layout) && array->buffers[0])
        for (int64_t i = 0; i < array->length; i++)
            count += !tow_arrow_bit(array->buffers[0], array->offset + i);
    CHECK_EQUAL(array->null_count, count);
    for (int64_t i = 0; i < array->n_children; i++) check_null_counts(child_of(from, i));
    if (array->dictionary) check_null_counts((sample){from.schema->dictionary, array->dictionary});
}

/* NOLINTEND(misc-no-recursion) */

#endif
