/* Arrays: their checks, their traits, and DLPack with no Python in between. */
#include <pthread.h>
#include <stddef.h>

#include "array/array.h"
#include "check.h"

static _Atomic int releases;
static int32_t values[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static void count_release(void *context) {
    CHECK(context == values);
    releases++;
}

static tow_array description_of(int32_t ndim, const int64_t *shape, const int64_t *strides) {
    return (tow_array){values + 4, shape, strides, ndim, TOW_I32, TOW_CPU, false, NULL};
}

static tow_array *wrap(tow_array description) {
    tow_array *array;
    releases = 0;
    REQUIRE(tow_array_wrap(&description, count_release, values, &array, NULL) == TOW_OK);
    return array;
}

static void check_refused(tow_array description, const char *words) {
    tow_array *array = NULL;
    tow_error error;
    releases = 0;
    CHECK_EQUAL(tow_array_wrap(&description, count_release, values, &array, &error), TOW_REFUSED);
    CHECK(strstr(error.message, words) && !array && releases == 1);
}

static void bad_descriptions_are_refused_and_released(void) {
    check_refused(description_of(1, (int64_t[]){-1}, NULL), "negative");
    check_refused(description_of(2, (int64_t[]){INT64_MAX, 2}, NULL), "overflows");
    check_refused(description_of(TOW_MAX_DIMENSIONS + 1, (int64_t[]){1}, NULL), "dimensions");
    check_refused(description_of(1, NULL, NULL), "NULL");
    check_refused(description_of(1, (int64_t[]){2}, (int64_t[]){INT64_MIN}), "strides");
    check_refused(description_of(1, (int64_t[]){3}, (int64_t[]){INT64_MAX}), "strides");
    tow_array text = description_of(0, NULL, NULL);
    text.dtype = TOW_TEXT;
    check_refused(text, "dtype");
}

static unsigned layout_of(int64_t rows, int64_t columns, int64_t down, int64_t across) {
    const tow_array array =
        description_of(2, (int64_t[]){rows, columns}, (int64_t[]){down, across});
    return tow_array_traits(&array) & (TOW_ALIGNED - 1);
}

static void traits_follow_the_strides(void) {
    enum { PLAIN = TOW_FORWARD | TOW_WHOLE_STEPS, DENSE = PLAIN | TOW_DENSE };
    CHECK_EQUAL(layout_of(2, 3, 12, 4), DENSE | TOW_C_ORDER);
    CHECK_EQUAL(layout_of(2, 3, 4, 8), DENSE | TOW_FORTRAN_ORDER);
    CHECK_EQUAL(layout_of(1, 3, -7, 4), DENSE | TOW_C_ORDER | TOW_FORTRAN_ORDER);
    CHECK_EQUAL(layout_of(2, 2, 4, 4), PLAIN);
    CHECK_EQUAL(layout_of(2, 3, 0, 4), PLAIN);
    CHECK_EQUAL(layout_of(2, 3, -12, 4), TOW_WHOLE_STEPS);
    CHECK_EQUAL(layout_of(2, 3, 15, 5), TOW_FORWARD);
}

static void dlpack_keeps_the_layout_and_the_flag(void) {
    tow_array description = description_of(2, (int64_t[]){2, 2}, (int64_t[]){-16, 8});
    description.readonly = true;
    tow_array *const array = wrap(description), *back;
    struct DLManagedTensorVersioned *tensor;
    DLManagedTensor *legacy;
    CHECK_EQUAL(tow_array_to_legacy_dlpack(array, &legacy, NULL), TOW_REFUSED);
    REQUIRE(tow_array_to_dlpack(array, &tensor, NULL) == TOW_OK);
    tow_array_free(array);
    CHECK(tensor->dl_tensor.strides[0] == -4 && tensor->dl_tensor.strides[1] == 2);
    REQUIRE(tow_array_from_dlpack(tensor, &back, NULL) == TOW_OK);
    CHECK(back->data == values + 4 && back->strides[0] == -16 && back->readonly && releases == 0);
    tow_array_free(back);
    CHECK_EQUAL(releases, 1);
}

static void delete_short_tensor(struct DLManagedTensorVersioned *tensor) {
    free(tensor);
    releases++;
}

/* The allocation ends at the flags, so that ASan sees a read of anything later. */
static void another_major_version_is_not_read(void) {
    const struct DLManagedTensorVersioned head = {{2, 0}, NULL, delete_short_tensor, 0, {0}};
    const volatile size_t size = offsetof(struct DLManagedTensorVersioned, dl_tensor);
    void *const tensor = malloc(size);
    REQUIRE(tensor);
    tow_array *array;
    releases = 0;
    CHECK_EQUAL(tow_array_from_dlpack(memcpy(tensor, &head, size), &array, NULL), TOW_REFUSED);
    CHECK_EQUAL(releases, 1);
}

static void *delete_tensor(void *argument) {
    DLManagedTensor *const tensor = argument;
    tensor->deleter(tensor);
    return NULL;
}

static void racing_threads_release_once(void) {
    enum { THREADS = 4 };
    for (int round = 0; round < 50; round++) {
        tow_array *const array = wrap(description_of(0, NULL, NULL));
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            DLManagedTensor *tensor;
            REQUIRE(tow_array_to_legacy_dlpack(array, &tensor, NULL) == TOW_OK);
            REQUIRE(pthread_create(&threads[i], NULL, delete_tensor, tensor) == 0);
        }
        tow_array_free(array);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        CHECK_EQUAL(releases, 1);
    }
}

static void a_failed_import_still_deletes(void) {
    tow_array *const array = wrap(description_of(0, NULL, NULL)), *back;
    DLManagedTensor *tensor;
    REQUIRE(tow_array_to_legacy_dlpack(array, &tensor, NULL) == TOW_OK);
    tow_array_free(array);
    tow_buffer_fail_after(0);
    CHECK_EQUAL(tow_array_from_legacy_dlpack(tensor, &back, NULL), TOW_NO_MEMORY);
    CHECK(releases == 1 && tow_buffer_count() == 0);
}

int main(void) {
    RUN(bad_descriptions_are_refused_and_released);
    RUN(traits_follow_the_strides);
    RUN(dlpack_keeps_the_layout_and_the_flag);
    RUN(another_major_version_is_not_read);
    RUN(racing_threads_release_once);
    RUN(a_failed_import_still_deletes);
    return check_report();
}
