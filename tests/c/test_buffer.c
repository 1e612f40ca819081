#include <pthread.h>

#include "check.h"
#include "memory/buffer.h"
#include "memory/pool.h"

static void only_large_buffers_come_from_the_pool(void) {
    const int64_t sizes[] = {0,      1, 63, 64, 4097, TOW_POOL_MIN_BYTES - 1, TOW_POOL_MIN_BYTES,
                             5 << 20};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        tow_buffer *buffer = tow_buffer_new(sizes[i]);
        REQUIRE(buffer && buffer->data);
        CHECK_EQUAL(buffer->size, sizes[i]);
        CHECK_EQUAL((uintptr_t)buffer->data % TOW_BUFFER_ALIGNMENT, 0);
        CHECK_EQUAL(tow_pool_size(buffer->data), sizes[i] < TOW_POOL_MIN_BYTES ? -1 : sizes[i]);
        memset(buffer->data, 0xFF, (size_t)sizes[i]);
        CHECK_EQUAL(buffer->references, 1);
        tow_buffer_release(buffer);
    }
    CHECK_EQUAL(tow_buffer_count(), 0);
    CHECK_EQUAL(tow_pool_measure().live_bytes, 0);
}

static void impossible_sizes_are_refused(void) {
    CHECK(!tow_buffer_new(-1));
    CHECK(!tow_buffer_new(INT64_C(1) << 60));
    CHECK(!tow_buffer_new(INT64_MAX));
    CHECK_EQUAL(tow_buffer_count(), 0);
    tow_buffer_release(NULL);
}

static void shrinking_keeps_the_first_bytes(void) {
    for (int64_t size = 1000; size <= 10000000; size *= 100) {
        tow_buffer *buffer = tow_buffer_new(size);
        REQUIRE(buffer);
        const void *data = memcpy(buffer->data, "towpath", 8);
        tow_buffer_shrink(buffer, 8);
        CHECK_EQUAL(buffer->size, 8);
        CHECK(buffer->data == data && memcmp(data, "towpath", 8) == 0);
        CHECK(tow_pool_measure().live_bytes <= TOW_POOL_ALIGNMENT);
        tow_buffer_shrink(buffer, 0);
        tow_buffer_release(buffer);
        CHECK_EQUAL(tow_pool_measure().live_bytes, 0);
    }
}

static void *share_then_release(void *argument) {
    tow_buffer *buffer = argument;
    for (int i = 0; i < 10000; i++) tow_buffer_release(tow_buffer_retain(buffer));
    CHECK_EQUAL(buffer->size, 100);
    tow_buffer_release(buffer);
    return NULL;
}

static void any_thread_may_release_last(void) {
    tow_buffer *buffer = tow_buffer_new(100);
    REQUIRE(buffer);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, share_then_release, tow_buffer_retain(buffer)));
    tow_buffer_release(buffer);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    CHECK_EQUAL(tow_buffer_count(), 0);
}

static bool can_allocate(void) {
    tow_buffer *buffer = tow_buffer_new(8);
    const bool allocated = buffer != NULL;
    tow_buffer_release(buffer);
    return allocated;
}

static void an_injected_fault_strikes_once(void) {
    CHECK(tow_buffer_fail_after(2) < 0);
    for (int i = 0; i < 5; i++) CHECK_EQUAL(can_allocate(), i != 2);
    CHECK(tow_buffer_fail_after(1) < 0);
    CHECK(can_allocate());
    CHECK_EQUAL(tow_buffer_fail_after(-1), 0);
    CHECK(can_allocate());
}

int main(void) {
    RUN(only_large_buffers_come_from_the_pool);
    RUN(impossible_sizes_are_refused);
    RUN(shrinking_keeps_the_first_bytes);
    RUN(any_thread_may_release_last);
    RUN(an_injected_fault_strikes_once);
    return check_report();
}
