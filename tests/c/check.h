/* The harness of the C tests. A test is a function without arguments: `main` gives each to RUN, and
 * returns check_report(). Any thread may check. One source file of a program includes this. */
#ifndef TOW_TESTS_CHECK_H
#define TOW_TESTS_CHECK_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

/* These report a failure and carry on. Each is an expression that says whether it held. */
#define CHECK(condition) check_true(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)

/* Ends the program on failure, for what the rest of a test cannot do without. */
#define REQUIRE(condition) ((condition) ? (void)0 : check_abandon(#condition, __FILE__, __LINE__))

/* Waits for another thread to make `condition` true. Only a broken program meets the deadline. */
#define CHECK_EVENTUALLY(condition)                                                                \
    do {                                                                                           \
        for (int waited_ms = 0; !(condition) && waited_ms < 30000; waited_ms++)                    \
            tow_clock_sleep(TOW_MILLISECOND);                                                      \
        CHECK(condition);                                                                          \
    } while (0)

#define RUN(test) check_run(test, #test)

/* qemu-user ignores a limit on the address space, and fails when the child of a process with other
 * threads starts one. */
#ifdef TOW_TESTS_UNDER_QEMU
#define RUN_UNLESS_EMULATED(test) ((void)(test), puts("skip " #test))
#else
#define RUN_UNLESS_EMULATED(test) RUN(test)
#endif

#ifdef __SANITIZE_THREAD__
/* A forked child starts threads, and the pool's last reaper is never joined. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "die_after_fork=0 report_thread_leaks=0 atexit_sleep_ms=0";
}
#endif

static _Atomic int check_failures;
static int check_tests_passed, check_tests_failed;

static inline bool check_true(bool holds, const char *text, const char *file, int line) {
    /* A check in a loop can fail a million times, and the first few tell the story. */
    if (!holds && check_failures++ < 20) fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    return holds;
}

static inline bool check_equal(int64_t actual, int64_t expected, const char *text, const char *file,
                               int line) {
    if (actual == expected) return true;
    char message[256];
    snprintf(message, sizeof message, "%s is %" PRId64 ", not %" PRId64, text, actual, expected);
    return check_true(false, message, file, line);
}

static inline _Noreturn void check_abandon(const char *text, const char *file, int line) {
    fprintf(stderr, "%s:%d: cannot go on without: %s\n", file, line, text);
    _exit(EXIT_FAILURE);
}

static inline void check_run(void (*test)(void), const char *name) {
    const int before = check_failures;
    test();
    const bool passed = check_failures == before;
    check_tests_passed += passed;
    check_tests_failed += !passed;
    printf("%s %s\n", passed ? "ok  " : "FAIL", name);
    fflush(stdout);
}

static inline int check_report(void) {
    printf("%d passed, %d failed\n", check_tests_passed, check_tests_failed);
    return check_failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A number in [0, bound), by SplitMix64. Any seed will do for `*state`. */
static inline int64_t check_random(uint64_t *state, int64_t bound) {
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (int64_t)((bits ^ bits >> 31) % (uint64_t)bound);
}

/* Forks. The child's checks start afresh, and it dies if it hangs. */
static inline pid_t check_fork(void) {
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        check_failures = 0;
        alarm(60);
    }
    return child;
}

/* Follows check_fork on both sides: the child ends here, and its failure becomes the parent's. */
static inline void check_join(pid_t child) {
    if (child == 0) _exit(check_failures ? EXIT_FAILURE : EXIT_SUCCESS);
    int child_status = -1;
    waitpid(child, &child_status, 0);
    CHECK_EQUAL(child_status, 0);
}

static inline void check_in_child(void (*test)(void)) {
    const pid_t child = check_fork();
    if (child == 0) test();
    check_join(child);
}

/* A number from /proc/self/status, such as "Threads:", or "VmSize:" in KiB. */
static inline int64_t check_process_status(const char *field) {
    FILE *file = fopen("/proc/self/status", "re");
    REQUIRE(file);
    int64_t value = -1;
    for (char line[256]; value < 0 && fgets(line, sizeof line, file);)
        if (strncmp(line, field, strlen(field)) == 0)
            value = strtoll(line + strlen(field), NULL, 10);
    fclose(file);
    return value;
}

#endif
