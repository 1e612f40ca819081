/* The emulator runs sound kernels, and catches each fault that is planted in one. */
#include "check.h"

#include <pthread.h>
#include <signal.h>

#include "device/dialect.h"
#include "device/emulator/emulator.h"
#include "device/work.h"

enum { THREADS = 64, BLOCKS = 3, COUNT = THREADS * BLOCKS, BYTES = COUNT * 8, SIDE_STREAM = 3 };

typedef enum planted {
    NOTHING,
    NO_BARRIER,
    NO_SECOND_BARRIER,
    SKIPPED_BARRIER,
    NO_WARP_BARRIER,
    SKIPPED_EXCHANGE,
    WRITE_PAST_THE_END,
    WRITE_BEFORE_THE_START,
    READ_PAST_THE_END,
    WRITE_PAST_SHARED,
    MISALIGNED,
    HOST_POINTER,
} planted;

typedef struct sample_arguments {
    uint64_t *items;
    uint64_t *totals;
} sample_arguments;

extern const tow_device_kernel tow_kernel_reverse, tow_kernel_total, tow_kernel_spin;

static bool has(planted fault) {
    return tow_choice(0) == (int32_t)fault;
}

/* Reverses each block's items through shared memory, and then swaps neighbours. */
TOW_KERNEL(reverse, sample_arguments) {
    TOW_SHARED(uint64_t, tile, THREADS);
    const int own = tow_thread_index();
    uint64_t *const item = arguments->items + tow_grid_index();
    TOW_STORE(tile + own + has(WRITE_PAST_SHARED), TOW_LOAD(item + has(READ_PAST_THE_END)));
    if (has(SKIPPED_BARRIER) && own == 5) return;
    if (!has(NO_BARRIER)) tow_barrier();
    const uint64_t mirrored = TOW_LOAD(tile + THREADS - 1 - own);
    if (!has(NO_SECOND_BARRIER)) tow_barrier();
    TOW_STORE(tile + own, mirrored);
    if (!has(NO_WARP_BARRIER)) tow_warp_barrier();
    TOW_STORE(item + has(WRITE_PAST_THE_END) - has(WRITE_BEFORE_THE_START),
              TOW_LOAD(tile + (own ^ 1)));
}

/* The sum, the greatest, and how many are odd. */
TOW_KERNEL(total, sample_arguments) {
    static uint64_t on_host;
    const uint64_t *item = has(HOST_POINTER) ? &on_host : arguments->items + tow_grid_index();
    if (has(MISALIGNED)) item = (const uint64_t *)((const char *)arguments->items + 4);
    const int lane = tow_thread_index() % TOW_WARP;
    uint64_t sum = TOW_LOAD(item);
    tow_atomic_max(arguments->totals + 1, sum);
    if (has(SKIPPED_EXCHANGE) && lane == 7) return;
    const uint32_t odd = tow_warp_vote(sum & 1);
    for (int step = 1; step < TOW_WARP; step *= 2) sum += tow_warp_read(sum, lane ^ step);
    if (lane != 0) return;
    tow_atomic_add(arguments->totals, sum);
    tow_atomic_add(arguments->totals + 2, (uint64_t)__builtin_popcount(odd));
}

static _Atomic bool is_spinning;

TOW_KERNEL(spin, sample_arguments) {
    for (is_spinning = true; is_spinning;) TOW_STORE(arguments->items, 1);
}

static tow_work work;
static tow_error error;
static sample_arguments sample;
static uint64_t items[COUNT];

static void begin(void) {
    void *first, *second;
    for (int i = 0; i < COUNT; i++) items[i] = (uint64_t)i;
    REQUIRE(tow_work_begin(&work, tow_device_emulated(TOW_SPACE_DEVICE, 0), &error) == TOW_OK);
    REQUIRE(tow_work_scratch(&work, BYTES, &first) == TOW_OK);
    REQUIRE(tow_work_scratch(&work, 24, &second) == TOW_OK);
    REQUIRE(tow_work_upload(&work, first, items, BYTES) == TOW_OK);
    REQUIRE(tow_work_fill(&work, second, 0, 24) == TOW_OK);
    sample = (sample_arguments){first, second};
}

static void end(void) {
    CHECK_EQUAL(tow_work_end(&work, tow_card_wait(work.card, TOW_NO_STREAM, &error)), TOW_OK);
}

static void launch(const tow_device_kernel *kernel, planted fault) {
    const tow_launch how = {kernel, &sample, BLOCKS, THREADS, {(int32_t)fault}};
    REQUIRE(tow_work_launch(&work, &how) == TOW_OK);
}

static void expect_fault(const char *words) {
    CHECK_EQUAL(tow_card_wait(work.card, TOW_NO_STREAM, &error), TOW_DEVICE_FAILED);
    if (!CHECK(strstr(error.message, words))) fprintf(stderr, "not %s: %s\n", words, error.message);
}

static void sound_kernels_run(void) {
    uint64_t totals[3];
    begin();
    launch(&tow_kernel_reverse, NOTHING);
    launch(&tow_kernel_total, NOTHING);
    CHECK_EQUAL(tow_work_download(&work, items, sample.items, BYTES), TOW_OK);
    CHECK_EQUAL(tow_work_download(&work, totals, sample.totals, sizeof totals), TOW_OK);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(items[i], i ^ (THREADS - 1) ^ 1);
    CHECK_EQUAL(totals[0], COUNT * (COUNT - 1) / 2);
    CHECK_EQUAL(totals[1], COUNT - 1);
    CHECK_EQUAL(totals[2], COUNT / 2);
    end();
}

static void faults_in_kernels_are_caught(void) {
    static const struct {
        const tow_device_kernel *kernel;
        planted fault;
        const char *words;
    } cases[] = {
        {&tow_kernel_reverse, NO_BARRIER, "is a barrier missing"},
        {&tow_kernel_reverse, NO_SECOND_BARRIER, "a barrier is missing"},
        {&tow_kernel_reverse, NO_WARP_BARRIER, "a barrier is missing"},
        {&tow_kernel_reverse, SKIPPED_BARRIER, "the same barrier"},
        {&tow_kernel_reverse, WRITE_PAST_THE_END, "out-of-bounds write of 8 bytes at 1536 of 1536"},
        {&tow_kernel_reverse, WRITE_BEFORE_THE_START, "out-of-bounds write of 8 bytes at -8"},
        {&tow_kernel_reverse, READ_PAST_THE_END, "out-of-bounds read"},
        {&tow_kernel_reverse, WRITE_PAST_SHARED, "out-of-bounds use of shared memory"},
        {&tow_kernel_total, SKIPPED_EXCHANGE, "the same barrier or exchange"},
        {&tow_kernel_total, MISALIGNED, "misaligned"},
        {&tow_kernel_total, HOST_POINTER, "not a device address"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        begin();
        launch(cases[i].kernel, cases[i].fault);
        expect_fault(cases[i].words);
        end();
    }
}

/* The pool rounds sizes up, and keeps what is freed. */
static void the_pool_hides_no_fault(void) {
    begin();
    REQUIRE(tow_work_fill(&work, sample.totals, 0, 25) == TOW_OK);
    expect_fault("out-of-bounds write of 25 bytes at 0 of 24");
    tow_work_free(&work, sample.items);
    launch(&tow_kernel_total, NOTHING);
    expect_fault("out-of-bounds read");
    end();
}

static void read_on_a_side_stream(void) {
    launch(&tow_kernel_reverse, NOTHING);
    REQUIRE(tow_emulator_driver.copy(0, SIDE_STREAM, items, sample.items, BYTES, &error) == TOW_OK);
    CHECK_EQUAL(tow_card_wait(work.card, SIDE_STREAM, &error), TOW_OK);
}

static void streams_run_later(void) {
    begin();
    read_on_a_side_stream();
    CHECK_EQUAL(items[0], 0);
    expect_fault("a stream wait is missing");
    end();

    begin();
    launch(&tow_kernel_reverse, NOTHING);
    CHECK_EQUAL(tow_card_order(work.card, TOW_LEGACY_STREAM, SIDE_STREAM, &error), TOW_OK);
    REQUIRE(tow_emulator_driver.copy(0, SIDE_STREAM, items, sample.items, BYTES, &error) == TOW_OK);
    CHECK_EQUAL(items[0], 0);
    CHECK_EQUAL(tow_card_wait(work.card, SIDE_STREAM, &error), TOW_OK);
    CHECK_EQUAL(items[0], THREADS - 2);
    end();
}

static void *wait_for_card(void *unused) {
    CHECK_EQUAL(tow_card_wait(work.card, TOW_NO_STREAM, NULL), TOW_OK);
    return unused;
}

static void leave_quietly(int number) {
    _exit(number == SIGSEGV ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void host_reads_fault(void) {
    for (int while_running = 0; while_running < 2; while_running++) {
        const pid_t child = check_fork();
        if (child == 0) {
            pthread_t thread;
            begin();
            launch(&tow_kernel_spin, NOTHING);
            if (while_running) {
                REQUIRE(pthread_create(&thread, NULL, wait_for_card, NULL) == 0);
                CHECK_EVENTUALLY(is_spinning);
            }
            REQUIRE(signal(SIGSEGV, leave_quietly) != SIG_ERR);
            (void)*(volatile uint64_t *)sample.items;
            _exit(EXIT_FAILURE);
        }
        check_join(child);
    }
}

static void bad_launches_are_refused(void) {
    begin();
    const tow_launch launches[] = {
        {&tow_kernel_total, &sample, 0, THREADS, {0}},
        {&tow_kernel_total, &sample, 1, TOW_WARP + 1, {0}},
        {&tow_kernel_total, &sample, 1, TOW_MOST_THREADS + TOW_WARP, {0}},
        {&tow_kernel_total, &sample, 1, THREADS, {0, -1}},
    };
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++)
        CHECK_EQUAL(tow_work_launch(&work, &launches[i]), TOW_DEVICE_FAILED);
    end();
}

int main(void) {
    RUN(sound_kernels_run);
    RUN(faults_in_kernels_are_caught);
    RUN(the_pool_hides_no_fault);
    RUN(streams_run_later);
    RUN(host_reads_fault);
    RUN(bad_launches_are_refused);
    return check_report();
}
