/* What an import refuses, and what it must not. */
#include "interop/table.h"
#include "ops/call.h"
#include "producer.h"

static tow_status import(sample made, tow_error *error) {
    struct ArrowSchema schema;
    struct ArrowArray array;
    hand_over(made, &schema, &array);
    tow_table *table = NULL;
    const tow_status status = tow_table_from_batch(&schema, &array, &table, error);
    CHECK(!schema.release && !array.release);
    CHECK_EQUAL(table != NULL, status == TOW_OK);
    tow_table_free(table);
    CHECK_EQUAL(roots_out, 0);
    CHECK_EQUAL(tow_buffer_count(), 0);
    return status;
}

/* A NULL `cause` expects success. */
static void expect(sample made, const char *cause, int line) {
    tow_error error = {""};
    const tow_status status = import(made, &error);
    if (!check_true(cause ? status == TOW_REFUSED && strstr(error.message, cause)
                          : status == TOW_OK,
                    cause ? cause : "success", __FILE__, line))
        fprintf(stderr, "  the message is: %s\n", error.message);
}

/* Spoils a column, which the change knows as `s`, and imports a batch of it. */
#define EXPECT(cause, column, ...)                                                                 \
    do {                                                                                           \
        const sample s = (column), whole = batch_of(s);                                            \
        __VA_ARGS__;                                                                               \
        expect(whole, cause, __LINE__);                                                            \
    } while (0)

#define ALLOWED(...) EXPECT(NULL, __VA_ARGS__)
#define SET_BUFFER(index, ...) (s.array->buffers[index] = VALUES(__VA_ARGS__))
#define SET_METADATA(...)                                                                          \
    (s.schema->metadata =                                                                          \
         place_in(&schema_heap, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}), 1))

static void test_formats(void) {
    static const char *const malformed[] = {
        "",
        "x",
        "ii",
        "+",
        "v",
        "t",
        "tss",
        "tsx:",
        "tdd",
        "w",
        "w:",
        "w:-1",
        "w:4x",
        "w:2147483648",
        "+w:",
        "+w:+2",
        "d:",
        "d:5",
        "d:5,",
        "d:0,0",
        "d:39,0",
        "d:5,2,",
        "d:5,2,7",
        "d:5,--2",
        "d:10,2,32",
        "d:19,2,64",
        "d:77,2,256",
        "+us",
        "+us:,",
        "+us:1,",
        "+us:1,1",
        "+ud:128",
        "+ud:-1",
        "+ud:1 2",
        "w:99999999999999999999999",
    };
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        expect(make(malformed[i], 0, 0, NULL), "is unknown or malformed", __LINE__);

    static const struct {
        const char *text;
        int64_t width;
    } fixed[] = {{"e", 2},           {"w:0", 0},     {"d:38,-3", 16},   {"d:9,2,32", 4},
                 {"d:76,0,256", 32}, {"tss:", 8},    {"tsn:+01:00", 8}, {"tiM", 4},
                 {"tiD", 8},         {"tin", 16},    {"tdD", 4},        {"ttm", 4},
                 {"ttu", 8},         {"_pli128", 16}};
    tow_format format;
    for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++)
        CHECK(tow_format_parse(fixed[i].text, &format) && format.layout == TOW_LAYOUT_FIXED &&
              format.width == fixed[i].width);
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_F16; dtype++)
        if (dtype != TOW_TEXT)
            CHECK(tow_format_parse(tow_format_for(dtype), &format) && format.dtype == dtype);
    CHECK(tow_format_parse("tsn:", &format) && format.dtype == TOW_ANY_DTYPE);
    CHECK(tow_format_parse("+us:", &format) && format.children == 0);
}

static void test_schemas(void) {
    EXPECT("column 'c': its format is NULL", numbers(), s.schema->format = NULL);
    EXPECT("column 0: its format 'x'", numbers(), s.schema->format = "x", s.schema->name = NULL);
    EXPECT("column 0: its schema has been released", numbers(), s.schema->release = NULL);
    EXPECT("column 0: its schema is NULL", numbers(), whole.schema->children[0] = NULL);
    EXPECT("column 'c', in field 1: its schema is NULL", structs(), s.schema->children[1] = NULL);
    EXPECT("in its dictionary: its schema has been", dictionaries(),
           s.schema->dictionary->release = NULL);
    EXPECT("list of children is NULL", structs(), s.schema->children = NULL);
    EXPECT("cannot have -1 children", structs(), s.schema->n_children = -1);
    EXPECT("cannot have 9223372036854775807", structs(), s.schema->n_children = INT64_MAX);
    EXPECT("cannot have 0 children", lists(), s.schema->n_children = 0);
    EXPECT("cannot have 1 children", lists(), s.schema->format = "i");
    EXPECT("cannot have 2 children", sparse_unions(), s.schema->format = "+us:7");
    EXPECT("a map's child", lists(), s.schema->format = "+m");
    EXPECT("a map's child", maps(), s.schema->children[0]->n_children = 1);
    EXPECT("run ends must be", runs(), s.schema->children[0]->format = "S");
    EXPECT("run ends must be", runs(), encode(child_of(s, 0), numbers()));
    EXPECT("indices are integers", dictionaries(), s.schema->format = "e");
    EXPECT("indices are integers", dictionaries(), s.schema->format = "tdD");
    EXPECT("its metadata", numbers(), SET_METADATA(-1));
    EXPECT("its metadata", numbers(), SET_METADATA(INT32_MAX));
    EXPECT("its metadata", numbers(), SET_METADATA(1, -4));
    EXPECT("its metadata", numbers(), SET_METADATA(1, 0, INT32_MAX));
    EXPECT("the table: its metadata", numbers(), whole.schema->metadata = SET_METADATA(1, 0, -1));
    ALLOWED(numbers(), SET_METADATA(2, 4, 'k', 0, 0, 0));
}

static sample nested(int levels) {
    sample made = numbers();
    while (--levels) made = batch_of(made);
    return made;
}

static void test_nesting(void) {
    expect(batch_of(nested(TOW_MAX_NESTING)), NULL, __LINE__);
    expect(batch_of(nested(TOW_MAX_NESTING + 1)), "more than 64 levels", __LINE__);
    expect(encode(dictionaries(), nested(TOW_MAX_NESTING - 1)), NULL, __LINE__);
    expect(encode(dictionaries(), nested(TOW_MAX_NESTING)), "more than 64 levels", __LINE__);
    EXPECT("nested in itself", lists(), s.schema->children[0] = s.schema);
    EXPECT("nested in itself", dictionaries(), s.schema->dictionary = s.schema);
    EXPECT("nested in itself", lists(), s.schema->children[0] = whole.schema);

    /* A walk of this would have 2**60 steps. */
    sample doubling = numbers();
    for (int i = 0; i < 60; i++) doubling = nest(make("+s", 4, BUFFERS(NULL)), doubling, doubling);
    expect(doubling, "in two places", __LINE__);
}

static void test_faults_of_any_layout(void) {
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        sample (*const made)(void) = layouts[i].make;
        ALLOWED(made(), (void)s);
        EXPECT("column 'c': its array has been released", made(), s.array->release = NULL);
        EXPECT("column 'c': its array is NULL", made(), whole.array->children[0] = NULL);
        EXPECT("length is negative", made(), s.array->length = -1);
        EXPECT("offset is negative", made(), s.array->offset = INT64_MIN);
        EXPECT("overflow", made(), s.array->offset = INT64_MAX - 3);
        EXPECT("null_count is 5", made(), s.array->null_count = 5);
        EXPECT("null_count is -2", made(), s.array->null_count = -2);
        EXPECT("has -1 buffers", made(), s.array->n_buffers = -1);
        EXPECT("buffers, but its type has", made(), s.array->n_buffers = INT64_MAX);
        EXPECT("children, but its schema has", made(), s.array->n_children++);
        EXPECT("column 'c': it is too short", made(), s.array->length = 3);
        EXPECT("column 'c': it is too short", made(), whole.array->offset = 1);
    }
}

static void test_structures(void) {
    EXPECT("overflow", numbers(), s.array->length = INT64_MAX / 4 + 1);
    EXPECT("overflow", large_strings(), s.array->length = INT64_MAX / 8);
    EXPECT("overflow", fixed_lists(), s.array->offset = INT64_MAX / 2);
    EXPECT("has 2 buffers", strings(), s.array->n_buffers = 2);
    EXPECT("has 2 buffers", views(), s.array->n_buffers = 2);
    EXPECT("list of buffers is NULL", numbers(), s.array->buffers = NULL);
    EXPECT("validity buffer is NULL", numbers(), s.array->buffers[0] = NULL,
           s.array->null_count = 1);
    EXPECT("buffer 0 is NULL", sparse_unions(), s.array->buffers[0] = NULL);
    EXPECT("buffer 1 is NULL", numbers(), s.array->buffers[1] = NULL);
    EXPECT("buffer 1 is NULL", bools(), s.array->buffers[1] = NULL);
    EXPECT("buffer 1 is NULL", lists(), s.array->buffers[1] = NULL);
    EXPECT("buffer 1 is NULL", dense_unions(), s.array->buffers[1] = NULL);
    EXPECT("buffer 2 is NULL", strings(), s.array->buffers[2] = NULL);
    EXPECT("buffer 2 is NULL", list_views(), s.array->buffers[2] = NULL);
    EXPECT("list of children is NULL", lists(), s.array->children = NULL);
    EXPECT("its dictionary: its array is NULL", dictionaries(), s.array->dictionary = NULL);
    EXPECT("its schema has none", dictionaries(), s.schema->dictionary = NULL);
    EXPECT("in field 'c': it is too short", structs(), s.array->children[1]->length = 3);
    EXPECT("in field 'c': it is too short", sparse_unions(), s.array->children[0]->length = 3);
    EXPECT("in field 'c': it is too short", fixed_lists(), s.array->children[0]->length = 7);
    EXPECT("in field 'c': it is too short", runs(), s.array->children[1]->length = 3);
    EXPECT("in field 'c': it is too short", runs(), s.array->children[0]->length = 0);
    expect(structs(), "the struct has null rows", __LINE__);
    EXPECT("its bitmap has 1", numbers(), s.array->null_count = 0);
    EXPECT("its bitmap has 1", numbers(), s.array->null_count = 2);
}

static void test_what_producers_leave_out(void) {
    ALLOWED(make("n", 4, BUFFERS(NULL)), (void)s);
    ALLOWED(make("w:0", 4, BUFFERS(NULL, NULL)), (void)s);
    ALLOWED(make("u", 2, BUFFERS(NULL, VALUES(int32_t, 0, 0, 0), NULL)), (void)s);
    ALLOWED(make("vz", 1, BUFFERS(NULL, VALUES(tow_view, {.size = 12}), NULL)), (void)s);
    ALLOWED(make("vz", 1, BUFFERS(NULL, VALUES(tow_view, {0}), NULL, VALUES(int64_t, 0))), (void)s);
    for (int i = 0; i < LAYOUT_COUNT; i++)
        ALLOWED(layouts[i].make(), whole.array->length = s.array->length = 0;
                for (int j = 0; j < s.array->n_buffers; j++) s.array->buffers[j] = NULL);
}

static void test_offsets(void) {
    EXPECT("start at a negative -1", strings(), SET_BUFFER(1, int32_t, -1, 2, 4, 5, 8));
    EXPECT("backwards at row 1", strings(), SET_BUFFER(1, int32_t, 1, 5, 4, 5, 8));
    EXPECT("backwards at row 2", strings(), SET_BUFFER(1, int32_t, 1, 2, 6, 5, 8));
    EXPECT("backwards, from 1 to 0", strings(), SET_BUFFER(1, int32_t, 1, 2, 4, 5, 0));
    EXPECT("backwards at row 1", large_strings(),
           SET_BUFFER(1, int64_t, 1, INT64_MAX, INT64_MIN, -1, 8));
    EXPECT("past its child", lists(), SET_BUFFER(1, int32_t, 0, 1, 1, 2, 5));
    EXPECT("past its child", large_lists(), SET_BUFFER(1, int64_t, 0, 1, 1, 2, INT64_C(1) << 32));
    EXPECT("backwards at row 0", maps(), SET_BUFFER(1, int32_t, 2, 1, 1, 2, 4));
    EXPECT("in field 'c': its offsets run", lists(),
           s.array->children[0]->buffers[1] = VALUES(int32_t, 1, 5, 4, 5, 8));
    ALLOWED(strings(), SET_BUFFER(1, int32_t, -1, 2, 4, 5, 0), whole.array->offset = 1,
            whole.array->length = 2);

    EXPECT("outside its child at row 0", list_views(), SET_BUFFER(1, int32_t, 3, 4, 0, 1));
    EXPECT("outside its child at row 1", list_views(), SET_BUFFER(1, int32_t, 2, 5, 0, 1));
    EXPECT("outside its child at row 2", list_views(), SET_BUFFER(1, int32_t, 2, 4, -1, 1));
    EXPECT("outside its child at row 3", list_views(), SET_BUFFER(2, int32_t, 2, 0, 0, -1));
    EXPECT("outside its child at row 0", large_list_views(),
           SET_BUFFER(2, int64_t, INT64_MAX, 0, 0, 2));

    EXPECT("entry or key is null", maps(), s.array->children[0]->buffers[0] = THIRD_NULL);
    EXPECT("entry or key is null", maps(),
           s.array->children[0]->children[0]->buffers[0] = THIRD_NULL);
}

static void test_views(void) {
    static const tow_view bad[] = {
        {-1, "", 0, 0},
        {15, "", 0, 0},
        {14, "", 0, 1},
        {13, "", 0, -1},
        {13, "", 2, 0},
        {13, "", -1, 0},
        {13, "", 0, INT32_MAX},
        {INT32_MAX, "", 1, INT32_MAX},
        {INT32_MAX, "", 1, INT32_MIN},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        EXPECT("outside its buffers at row 3", views(),
               SET_BUFFER(1, tow_view, {0}, {0}, {0}, bad[i]));
        ALLOWED(views(), SET_BUFFER(1, tow_view, {0}, {0}, bad[i], {0}));
    }
    EXPECT("outside its buffers",
           make("vz", 1, BUFFERS(NULL, VALUES(tow_view, {.size = 13}), NULL)), (void)s);
    EXPECT("sizes is NULL", views(), s.array->buffers[4] = NULL);
    EXPECT("buffer 3 has a size of -1", views(), SET_BUFFER(4, int64_t, 14, -1));
    EXPECT("NULL buffer 2 has a size of 14", views(), s.array->buffers[2] = NULL);
}

static void test_indices(void) {
    EXPECT("outside its dictionary at row 1", dictionaries(), SET_BUFFER(1, int16_t, 0, 4, 0, 0));
    EXPECT("outside its dictionary at row 3", dictionaries(), SET_BUFFER(1, int16_t, 0, 0, 9, -1));
    EXPECT("outside its dictionary at row 0", dictionaries(), s.array->dictionary->length = 0);
    EXPECT("outside its dictionary at row 0", dictionaries(), s.schema->format = "L",
           SET_BUFFER(1, uint64_t, UINT64_MAX, 0, 0, 0));
    EXPECT("outside its dictionary at row 0", dictionaries(), s.schema->format = "c",
           encode(s, make("n", 256, 0, NULL)), SET_BUFFER(1, int8_t, -1, 0, 0, 0));
    ALLOWED(dictionaries(), s.schema->format = "C", encode(s, make("n", 256, 0, NULL)),
            SET_BUFFER(1, uint8_t, 255, 0, 0, 0));

    EXPECT("outside its dictionary at row 2", hidden_indices(), s.array->buffers[0] = NULL);
    ALLOWED(fixed_lists(), encode(child_of(s, 0), make("n", 4, 0, NULL)),
            SET_BUFFER(0, uint8_t, 3));
    EXPECT("at row 6", fixed_lists(), encode(child_of(s, 0), make("n", 4, 0, NULL)));
    ALLOWED(sparse_unions(), encode(child_of(s, 0), make("n", 11, 0, NULL)),
            SET_BUFFER(0, int8_t, 7, 3, 3, 3));
    EXPECT("at row 3", sparse_unions(), encode(child_of(s, 0), make("n", 11, 0, NULL)));

    EXPECT("type id is unknown at row 1", sparse_unions(), SET_BUFFER(0, int8_t, 7, 0, 3, 7));
    EXPECT("type id is unknown at row 3", sparse_unions(), SET_BUFFER(0, int8_t, 7, 3, 3, -121));
    EXPECT("at row 0", dense_unions(), SET_BUFFER(0, int8_t, 1, 3, 3, 7));
    EXPECT("outside its child at row 2", dense_unions(), SET_BUFFER(1, int32_t, 0, 0, 4, 0));
    EXPECT("outside its child at row 1", dense_unions(), SET_BUFFER(1, int32_t, 0, -1, 0, 0));
    EXPECT("outside its child at row 3", dense_unions(), s.array->children[0]->length = 3);
}

#define SET_ENDS(...) (s.array->children[0]->buffers[1] = VALUES(int16_t, __VA_ARGS__))

static void test_run_ends(void) {
    EXPECT("rising at row 0", runs(), SET_ENDS(0, 3, 4, 5));
    EXPECT("rising at row 2", runs(), SET_ENDS(1, 3, 3, 5));
    EXPECT("rising at row 1", runs(), SET_ENDS(1, -3, 4, 5));
    EXPECT("stop at 4, and its rows at 5", runs(), SET_ENDS(1, 2, 3, 4));
    EXPECT("run end is null", runs(), s.array->children[0]->buffers[0] = THIRD_NULL);
}

static void test_unaligned_values(void) {
    misalignment = 1;
    test_offsets();
    test_views();
    test_indices();
    test_run_ends();
    misalignment = 0;
}

/* The first bad row is found, wherever it lies among the blocks and the threads' pieces. */
static void test_long_scans(void) {
    enum { ROWS = 3000 };
    static int32_t rising[ROWS + 1];
    for (int row = 1; row < ROWS - 1; row += row % 512 > 2 && row % 512 < 500 ? 497 : 1) {
        for (int i = 0; i <= ROWS; i++) rising[i] = i + 1 - (i == row || i == ROWS - 1) * 2;
        const void *const values = place_in(&array_heap, rising, sizeof rising, (size_t)row % 2);
        const sample ends = make("i", ROWS, BUFFERS(NULL, values));
        const sample items = make("n", ROWS + 1, 0, NULL);
        const bool as_runs = row % 3 == 0;
        struct ArrowSchema schema;
        struct ArrowDeviceArray batch = {.device_type = ARROW_DEVICE_CPU};
        hand_over(as_runs ? nest(make("+r", ROWS, 0, NULL), ends, items)
                          : nest(make("+l", ROWS, BUFFERS(NULL, values)), items, none),
                  &schema, &batch.array);
        tow_call call = {.caller.threads = 3, .step = row % 2 ? 8 : 256, .room = INT64_MAX};
        tow_table *table;
        CHECK_EQUAL(tow_table_import_batch(&call, &schema, &batch, (tow_import_options){0}, &table),
                    TOW_REFUSED);
        const char *const number = strrchr(call.error.message, ' ');
        CHECK(number && strtol(number, NULL, 10) == row - !as_runs);
    }
}

int main(void) {
    RUN(test_formats);
    RUN(test_schemas);
    RUN(test_nesting);
    RUN(test_faults_of_any_layout);
    RUN(test_structures);
    RUN(test_what_producers_leave_out);
    RUN(test_offsets);
    RUN(test_views);
    RUN(test_indices);
    RUN(test_run_ends);
    RUN(test_unaligned_values);
    RUN(test_long_scans);
    return check_report();
}
