#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "check.h"
#include "os/cgroup.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/pages.h"
#include "os/thread.h"
#include "runtime/cpu.h"

/* A folder that stands for the root of a made-up machine. */
static char root[64];

static void make_root(void) {
    snprintf(root, sizeof root, "/tmp/towpath-test-XXXXXX");
    REQUIRE(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_root(void) {
    CHECK_EQUAL(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + strlen(root), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    REQUIRE(file);
    fputs(text, file);
    fclose(file);
}

#define CHECK_LIMITS(processors, memory)                                                           \
    (CHECK_EQUAL(tow_cgroup_processors(root), processors),                                         \
     CHECK_EQUAL(tow_cgroup_memory(root), memory))

static void version_2_takes_the_lowest_ancestor(void) {
    make_root();
    put("proc/self/cgroup", "0::/pod/a job:1\n");
    put("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("cg/pod/a job:1/cpu.max", "max 100000\n");
    put("cg/pod/a job:1/memory.max", "max\n");
    put("cg/other/memory.max", "1\n");
    put("memory.max", "1\n");
    CHECK_LIMITS(INT64_MAX, INT64_MAX);

    put("cg/pod/cpu.max", "250000 100000\n");
    put("cg/memory.max", "8589934592\n");
    CHECK_LIMITS(3, 8589934592);

    put("cg/pod/a job:1/cpu.max", "1000 100000\n");
    put("cg/pod/a job:1/memory.max", "4096\n");
    CHECK_LIMITS(1, 4096);
    remove_root();
}

static void version_1_has_a_group_per_controller(void) {
    make_root();
    put("proc/self/cgroup", "5:cpuset:/c\n4:memory:/m/n\n3:cpuacct,cpu:/a/b\n0::/\n");
    put("proc/self/mountinfo", "31 30 0:27 / /cg/set rw - cgroup cgroup rw,cpuset\n"
                               "32 30 0:28 / /cg/cpu rw - cgroup cgroup rw,cpuacct,cpu\n"
                               "33 30 0:29 / /cg/memory rw - cgroup cgroup rw,memory\n"
                               "34 30 0:30 / /cg/unified rw - cgroup2 cgroup2 rw\n");
    put("cg/set/cpu.cfs_quota_us", "1\n");
    put("cg/set/cpu.cfs_period_us", "1\n");
    put("cg/cpu/a/b/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu/a/b/cpu.cfs_period_us", "100000\n");
    put("cg/cpu/a/cpu.cfs_quota_us", "200000\n");
    put("cg/cpu/a/cpu.cfs_period_us", "50000\n");
    put("cg/memory/m/n/memory.limit_in_bytes", "9223372036854771712\n");
    put("cg/memory/m/memory.limit_in_bytes", "1048576\n");
    CHECK_LIMITS(4, 1048576);
    remove_root();
}

static void a_container_mounts_only_its_own_group(void) {
    make_root();
    put("proc/self/mountinfo", "33 30 0:29 /docker/1f /cg ro - cgroup cgroup rw,memory\n");
    put("cg/memory.limit_in_bytes", "2000\n");
    put("cg/inner/memory.limit_in_bytes", "1000\n");
    put("proc/self/cgroup", "4:memory:/docker/1f\n");
    CHECK_LIMITS(INT64_MAX, 2000);
    put("proc/self/cgroup", "4:memory:/docker/1f/inner\n");
    CHECK_LIMITS(INT64_MAX, 1000);
    remove_root();
}

static void missing_or_malformed_files_set_no_limit(void) {
    make_root();
    CHECK_LIMITS(INT64_MAX, INT64_MAX);
    put("proc/self/cgroup", "\nnonsense\n1:\n0::/");
    CHECK_LIMITS(INT64_MAX, INT64_MAX);
    put("proc/self/mountinfo", "\n - \n1 - cgroup2\n - cgroup2 a b\n1 2 3 / /cg rw - cgroup2 a b");
    put("cg/cpu.max", "100000 0\n");
    put("cg/memory.max", "");
    CHECK_LIMITS(INT64_MAX, INT64_MAX);
    remove_root();
}

static void the_machine_has_something_to_give(void) {
    CHECK(tow_machine_processors() >= 1);
    CHECK(tow_machine_memory() > 0);
    CHECK(tow_machine_memory() <= sysconf(_SC_PHYS_PAGES) * tow_pages_size());
}

static void pages_are_aligned_and_zeroed(void) {
    const int64_t page = tow_pages_size();
    for (int64_t alignment = page; alignment <= 64 << 20; alignment *= 4) {
        char *pages = tow_pages_map(2 * page, alignment);
        REQUIRE(pages);
        CHECK_EQUAL((uintptr_t)pages % (uintptr_t)alignment, 0);
        CHECK(pages[0] == 0 && pages[2 * page - 1] == 0);
        pages[0] = pages[page] = 1;
        tow_pages_discard(pages + page, page);
        CHECK(pages[0] == 1 && pages[page] == 0);
        tow_pages_unmap(pages, 2 * page);
    }
    CHECK(!tow_pages_map(INT64_C(1) << 60, page));
}

static bool is_blocked(int signal_number) {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    return sigismember(&blocked, signal_number);
}

static void *inspect_self(void *named) {
    CHECK(is_blocked(SIGINT) && is_blocked(SIGTERM) && is_blocked(SIGALRM));
    CHECK(!is_blocked(SIGSEGV) && !is_blocked(SIGBUS));
    CHECK_EVENTUALLY(*(_Atomic bool *)named);
    char name[16] = "";
    pthread_getname_np(pthread_self(), name, sizeof name);
    CHECK(strcmp(name, "towpath-test") == 0);
    return NULL;
}

static void a_thread_has_a_name_and_takes_no_signals(void) {
    const bool was_blocked = is_blocked(SIGINT);
    _Atomic bool named = false;
    pthread_t thread;
    REQUIRE(tow_thread_start(&thread, "towpath-test", inspect_self, &named));
    named = true;
    pthread_join(thread, NULL);
    CHECK_EQUAL(is_blocked(SIGINT), was_blocked);
}

static void a_condition_waits_on_our_clock(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition;
    tow_condition_init(&condition);
    const int64_t deadline = tow_clock_now() + INT64_C(20) * TOW_MILLISECOND;
    int waits = 0;
    pthread_mutex_lock(&lock);
    for (; tow_clock_now() < deadline; waits++)
        tow_condition_wait_until(&condition, &lock, deadline);
    pthread_mutex_unlock(&lock);
    CHECK(waits < 10); /* On another clock, every wait would end at once. */
    pthread_cond_destroy(&condition);
}

static void only_a_supported_instruction_set_is_set(void) {
    CHECK_EQUAL(tow_isa_get(), tow_isa_default());
    CHECK(tow_isa_supported(TOW_ISA_BASELINE) && tow_isa_supported(tow_isa_default()));
    CHECK(strcmp(tow_isa_name(TOW_ISA_AVX2), "avx2") == 0);
    for (tow_isa isa = TOW_ISA_BASELINE; isa < TOW_ISA_COUNT; isa++) {
        const tow_isa before = tow_isa_get();
        CHECK_EQUAL(tow_isa_set(isa), tow_isa_supported(isa));
        CHECK_EQUAL(tow_isa_get(), tow_isa_supported(isa) ? isa : before);
    }
    CHECK(!tow_isa_set(TOW_ISA_COUNT));
}

int main(void) {
    RUN(version_2_takes_the_lowest_ancestor);
    RUN(version_1_has_a_group_per_controller);
    RUN(a_container_mounts_only_its_own_group);
    RUN(missing_or_malformed_files_set_no_limit);
    RUN(the_machine_has_something_to_give);
    RUN(pages_are_aligned_and_zeroed);
    RUN(a_thread_has_a_name_and_takes_no_signals);
    RUN(a_condition_waits_on_our_clock);
    RUN(only_a_supported_instruction_set_is_set);
    return check_report();
}
