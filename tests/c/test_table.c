/* Sound data in and out of tables, and who releases it when. */
#include <errno.h>
#include <pthread.h>

#include "interop/arrow_build.h"
#include "interop/table.h"
#include "ops/call.h"
#include "producer.h"

static void check_nothing_is_left(void) {
    CHECK_EQUAL(roots_out, 0);
    CHECK_EQUAL(tow_buffer_count(), 0);
}

static tow_table *table_of(sample made) {
    struct ArrowSchema schema;
    struct ArrowArray array;
    hand_over(made, &schema, &array);
    tow_table *table;
    REQUIRE(tow_table_from_batch(&schema, &array, &table, NULL) == TOW_OK);
    return table;
}

/* Frees the table, and then reads an export of its first column. */
static void check_export(tow_table *table, const char *const *rows, int64_t count) {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    REQUIRE(tow_table_to_schema(table, &schema, NULL) == TOW_OK);
    REQUIRE(tow_table_to_batch(table, 0, &batch, NULL) == TOW_OK);
    CHECK_EQUAL(tow_table_row_count(table), count);
    tow_table_free(table);
    CHECK(batch.offset == 0 && batch.length == count);
    check_null_counts((sample){&schema, &batch});
    check_rows(child_of((sample){&schema, &batch}, 0), rows, count);
    schema.release(&schema);
    batch.release(&batch);
    CHECK(!schema.release && !batch.release);
}

static void try_window(int layout, int first, int count) {
    const sample column = layouts[layout].make(), whole = batch_of(column);
    whole.array->offset = first;
    whole.array->length = count;
    tow_table *const table = table_of(whole), *copy;
    const struct ArrowArray chunk = tow_table_chunk(table, 0, 0);
    for (int64_t i = 1; i < chunk.n_buffers && count > 0; i++)
        CHECK(chunk.buffers[i] == column.array->buffers[i]);

    tow_call call = {.caller.threads = 1, .step = 8, .room = INT64_MAX};
    REQUIRE(tow_table_copy(&call, table, &copy) == TOW_OK);
    tow_call_clear(&call);
    check_export(table, layouts[layout].rows + first, count);
    CHECK_EQUAL(roots_out, 0);
    check_export(copy, layouts[layout].rows + first, count);
    check_nothing_is_left();
}

static void test_every_window_of_every_layout(void) {
    for (misalignment = 1; misalignment >= 0; misalignment--)
        for (int layout = 0; layout < LAYOUT_COUNT; layout++)
            for (int first = 0; first <= 4; first++)
                for (int count = 0; first + count <= 4; count++) try_window(layout, first, count);
    misalignment = 0;
}

static void test_another_type_is_one_column(void) {
    tow_table *const table = table_of(strings());
    CHECK_EQUAL(tow_table_column_count(table), 1);
    CHECK(strcmp(tow_table_field(table, 0)->name, "c") == 0);
    CHECK(!tow_table_field(table, 1) && !tow_table_field(table, -1));
    struct ArrowArray batch;
    CHECK(tow_table_to_batch(table, 1, &batch, NULL) == TOW_REFUSED && !batch.release);
    CHECK(tow_table_to_batch(table, -1, &batch, NULL) == TOW_REFUSED && !batch.release);
    check_export(table, (const char *[]){"a", "bc", "?", "def"}, 4);
    check_nothing_is_left();
}

/* Five users of one batch. */
typedef struct users {
    tow_table *table;
    tow_table *column;
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    struct ArrowArray moved; /* From two levels down in `batch`. */
    _Atomic int next;
} users;

enum { USERS = 5 };

static void make_users(users *all) {
    *all = (users){.table = table_of(batch_of(structs()))};
    REQUIRE(tow_table_select(all->table, 0, &all->column, NULL) == TOW_OK);
    REQUIRE(tow_table_to_stream(all->table, &all->stream, NULL) == TOW_OK);
    REQUIRE(tow_table_to_batch(all->table, 0, &all->batch, NULL) == TOW_OK);
    struct ArrowArray *const inner = all->batch.children[0]->children[1];
    all->moved = *inner;
    inner->release = NULL;
}

static void let_go(users *all, int user) {
    CHECK_EQUAL(roots_out, 1);
    switch (user) {
    case 0: tow_table_free(all->table); break;
    case 1: tow_table_free(all->column); break;
    case 2: all->stream.release(&all->stream); break;
    case 3: all->batch.release(&all->batch); break;
    default:
        CHECK(memcmp(all->moved.buffers[2], "-abc-def", 8) == 0);
        all->moved.release(&all->moved);
    }
}

static void test_release_in_every_order(void) {
    for (int order = 0; order < 120; order++) {
        users all;
        make_users(&all);
        int waiting[USERS] = {0, 1, 2, 3, 4};
        for (int left = USERS, code = order; left > 0; code /= left--) {
            let_go(&all, waiting[code % left]);
            waiting[code % left] = waiting[left - 1];
        }
        check_nothing_is_left();
    }
}

static void *let_one_go(void *context) {
    users *const all = context;
    let_go(all, all->next++);
    return NULL;
}

static void test_release_from_threads(void) {
    for (int round = 0; round < 100; round++) {
        users all;
        make_users(&all);
        pthread_t threads[USERS];
        for (int i = 0; i < USERS; i++)
            REQUIRE(pthread_create(&threads[i], NULL, let_one_go, &all) == 0);
        for (int i = 0; i < USERS; i++) pthread_join(threads[i], NULL);
        check_nothing_is_left();
    }
}

/* A stream of batches of one sample. Its calls are numbered from 1, the schema's. */
typedef struct script {
    sample (*make)(void);
    int batches;
    int failing_call;
    const char *message;
    int calls;
} script;

static int play(struct ArrowArrayStream *stream, struct ArrowSchema *schema,
                struct ArrowArray *array) {
    script *const self = stream->private_data;
    if (++self->calls == self->failing_call) return EIO;
    if (self->calls <= self->batches + 1) hand_over(batch_of(self->make()), schema, array);
    return 0;
}

static int play_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowArray unused = {0};
    const int code = play(stream, out, &unused);
    tow_arrow_release_array(&unused);
    return code;
}

static int play_batch(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct ArrowSchema unused = {0};
    out->release = NULL;
    const int code = play(stream, &unused, out);
    tow_arrow_release_schema(&unused);
    return code;
}

static const char *play_error(struct ArrowArrayStream *stream) {
    return ((script *)stream->private_data)->message;
}

static void end_play(struct ArrowArrayStream *stream) {
    stream->release = NULL;
    roots_out--;
}

static struct ArrowArrayStream stream_of(script *self) {
    roots_out++;
    return (struct ArrowArrayStream){play_schema, play_batch, play_error, end_play, self};
}

static void check_stream_is_refused(struct ArrowArrayStream stream, const char *cause) {
    tow_table *table = NULL;
    tow_error error = {""};
    CHECK_EQUAL(tow_table_from_stream(&stream, &table, &error), TOW_REFUSED);
    CHECK(strstr(error.message, cause) && !table && !stream.release);
    check_nothing_is_left();
}

static sample endless_nulls(void) {
    return make("n", INT64_MAX / 2, 0, NULL);
}

static void test_failing_streams(void) {
    for (int call = 1; call <= 5; call++) {
        check_stream_is_refused(stream_of(&(script){lists, 3, call, "%s on fire", 0}),
                                "%s on fire");
        check_stream_is_refused(stream_of(&(script){lists, 3, call, NULL, 0}), "errno 5");
    }
    check_stream_is_refused(stream_of(&(script){endless_nulls, .batches = 3}), "overflows");
    check_stream_is_refused((struct ArrowArrayStream){0}, "released");
    struct ArrowArrayStream lacking = stream_of(&(script){lists, .batches = 1});
    lacking.get_next = NULL;
    check_stream_is_refused(lacking, "NULL");
}

static bool after_two_batches(void *context) {
    (void)context;
    return roots_out > 2;
}

static sample slow_numbers(void) {
    tow_clock_sleep(TOW_MILLISECOND);
    return numbers();
}

static void test_an_endless_stream_is_interrupted(void) {
    script endless = {slow_numbers, .batches = 30000};
    struct ArrowArrayStream stream = stream_of(&endless);
    tow_call call = {
        .caller = {.threads = 1, .interrupted = after_two_batches}, .step = 8, .room = INT64_MAX};
    tow_table *table;
    CHECK_EQUAL(tow_table_import_stream(&call, &stream, (tow_import_options){0}, &table),
                TOW_INTERRUPTED);
    CHECK(endless.calls >= 3 && endless.calls < endless.batches);
    check_nothing_is_left();
}

/* Reads a stream of that many batches of a layout, and releases it. */
static tow_status drain(struct ArrowArrayStream *stream, int layout, int batches) {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    int code = stream->get_schema(stream, &schema);
    for (; code == 0 && (code = stream->get_next(stream, &batch)) == 0 && batch.release;
         batches--) {
        check_rows(child_of((sample){&schema, &batch}, 0), layouts[layout].rows, 4);
        batch.release(&batch);
    }
    CHECK(code == 0 ? batches == 0 : code == ENOMEM && *stream->get_last_error(stream));
    tow_arrow_release_schema(&schema);
    stream->release(stream);
    return code == 0 ? TOW_OK : TOW_NO_MEMORY;
}

static tow_status rebuild(const tow_table *table, tow_table **out) {
    struct ArrowSchema field;
    struct ArrowArray column;
    const struct ArrowArray chunk = tow_table_chunk(table, 0, 0);
    tow_buffer *const owners[] = {NULL, tow_table_owner(table, 0)};
    TOW_TRY(tow_arrow_copy_schema(tow_table_field(table, 0), &field, NULL));
    const tow_status status = tow_arrow_share_array(&chunk, owners, 2, &column, NULL);
    if (status == TOW_OK) return tow_table_from_columns(&field, &column, 1, 4, out, NULL);
    field.release(&field);
    return status;
}

/* Uses every function that allocates. Each stream outlives its table. */
static tow_status tour(int layout) {
    script three = {layouts[layout].make, .batches = 3};
    struct ArrowArrayStream stream = stream_of(&three), streams[2] = {0};
    struct ArrowArray empty = {0};
    tow_table *tables[4] = {0};
    tow_call call = {.caller.threads = 1, .step = 8, .room = INT64_MAX};
    tow_status status = tow_table_from_stream(&stream, &tables[0], NULL);
    if (status == TOW_OK) status = tow_table_copy(&call, tables[0], &tables[1]);
    if (status == TOW_OK) status = tow_table_select(tables[1], 0, &tables[2], NULL);
    if (status == TOW_OK) status = rebuild(tables[0], &tables[3]);
    for (int i = 0; i < 2 && status == TOW_OK; i++)
        status = tow_table_to_stream(tables[2 + i], &streams[i], NULL);
    if (status == TOW_OK)
        status = tow_export_batch((tow_export){tables[2], true}, TOW_EMPTY_BATCH, &empty, NULL);
    tow_arrow_release_array(&empty);
    tow_call_clear(&call);
    for (int i = 0; i < 4; i++) tow_table_free(tables[i]);
    for (int i = 0; i < 2; i++)
        if (streams[i].release && drain(&streams[i], layout, i ? 1 : 3) != TOW_OK)
            status = TOW_NO_MEMORY;
    return status;
}

static void test_every_allocation_fails(void) {
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        bool failed = true;
        for (int64_t successes = 0; failed; successes++) {
            tow_buffer_fail_after(successes);
            const tow_status status = tour(layout);
            failed = tow_buffer_fail_after(-1) < 0;
            CHECK_EQUAL(status, failed ? TOW_NO_MEMORY : TOW_OK);
            check_nothing_is_left();
        }
    }
}

static tow_status import_on(struct ArrowDeviceArray batch, sample made, tow_table **out) {
    struct ArrowSchema schema;
    hand_over(made, &schema, &batch.array);
    return tow_table_from_device_batch(&schema, &batch, out, NULL);
}

static void test_device_memory_is_never_read(void) {
    void *const nowhere = (void *)64, *const event =
                                          (void *)128; /* NOLINT(performance-no-int-to-ptr) */
    const struct ArrowDeviceArray on_gpu = {.device_id = 3, ARROW_DEVICE_CUDA, event};
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        const sample column = layouts[layout].make(), whole = batch_of(column);
        for (int64_t i = 0; i < column.array->n_buffers; i++) column.array->buffers[i] = nowhere;
        const int64_t offset = column.array->offset + 1;
        column.array->null_count = whole.array->offset = 1;
        whole.array->length = 3;
        tow_table *table, *again;
        REQUIRE(import_on(on_gpu, whole, &table) == TOW_OK);

        struct ArrowArrayStream host_stream;
        struct ArrowDeviceArrayStream stream;
        struct ArrowDeviceArray batch;
        tow_call call = {0};
        CHECK_EQUAL(tow_table_to_stream(table, &host_stream, NULL), TOW_REFUSED);
        CHECK_EQUAL(tow_table_to_batch(table, 0, &batch.array, NULL), TOW_REFUSED);
        CHECK_EQUAL(tow_table_copy(&call, table, &again), TOW_REFUSED);
        REQUIRE(tow_table_to_device_stream(table, &stream, NULL) == TOW_OK);
        tow_table_free(table);
        REQUIRE(tow_table_from_device_stream(&stream, &again, NULL) == TOW_OK);
        CHECK(tow_device_equal(tow_table_device(again), (DLDevice){kDLCUDA, 3}));
        REQUIRE(tow_table_to_device_batch(again, 0, &batch, NULL) == TOW_OK);
        tow_table_free(again);

        const struct ArrowArray *const chunk = batch.array.children[0];
        CHECK(batch.device_type == ARROW_DEVICE_CUDA && batch.device_id == 3 &&
              batch.sync_event == event);
        CHECK(chunk->offset == offset && chunk->length == 3 && chunk->null_count == -1);
        for (int64_t i = 0; i < chunk->n_buffers; i++) CHECK(chunk->buffers[i] == nowhere);
        batch.array.release(&batch.array);
        check_nothing_is_left();
    }
    tow_table *table;
    const struct ArrowDeviceArray bad[] = {{.device_id = 0, 0},
                                           {.device_id = -2, ARROW_DEVICE_CUDA},
                                           {.device_id = INT64_MAX, ARROW_DEVICE_CUDA},
                                           {.device_id = 0, ARROW_DEVICE_CUDA_HOST, event}};
    for (int i = 0; i < 4; i++) CHECK_EQUAL(import_on(bad[i], numbers(), &table), TOW_REFUSED);
    CHECK_EQUAL(import_on(on_gpu, structs(), &table), TOW_REFUSED);
    check_nothing_is_left();
}

int main(void) {
    RUN(test_every_window_of_every_layout);
    RUN(test_another_type_is_one_column);
    RUN(test_release_in_every_order);
    RUN(test_release_from_threads);
    RUN(test_failing_streams);
    RUN(test_an_endless_stream_is_interrupted);
    RUN(test_every_allocation_fails);
    RUN(test_device_memory_is_never_read);
    return check_report();
}
