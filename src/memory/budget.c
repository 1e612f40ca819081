/* The budget is not told when ordinary memory is freed. So requests draw on a credit, and when that
 * runs out the system is asked what the process holds. */
#include "memory/budget.h"

#include <stdatomic.h>

#include "base/integer.h"
#include "os/process.h"

enum {
    LEAST_CREDIT = 1 << 20, /* With less, asking would cost more than the requests do. */
    LEAST_CACHE = 16 << 20,
    MOST_SMALL = 1 << 20,
    INTERPRETER = 80 << 20, /* Holds Python with pandas and pyarrow imported. */
    STACKS = 128 << 20,     /* Of threads yet to start, which RLIMIT_DATA counts in full. */
};

typedef struct account {
    _Atomic int64_t credit;
    _Atomic bool is_spent; /* Until the next review. */
} account;

static _Atomic int64_t limit = TOW_NO_LIMIT;
static account small, large;

static void set_credit(account *self, int64_t credit) {
    self->credit = credit;
    self->is_spent = credit < LEAST_CREDIT;
}

void tow_budget_set(int64_t bytes) {
    limit = bytes;
    tow_budget_review();
}

int64_t tow_budget_limit(void) {
    return limit;
}

/* The pages of a large block may be touched long after it is mapped. But many that are mapped, such
 * as those of stacks, never are, so one share of them is forgiven. */
static void renew_credit(tow_process_memory process) {
    const int64_t share = limit / 4;
    const int64_t cap = tow_process_data_limit();
    const int64_t mappable = cap - tow_max(cap / 4, STACKS) - process.mapped;
    const int64_t held = tow_max(process.resident, process.mapped - share);
    set_credit(&large, tow_min(share - held, mappable));
    set_credit(&small,
               tow_min(tow_max(share + share / 4, INTERPRETER) - process.resident, mappable));
}

static bool draw(account *self, int64_t size) {
    return atomic_fetch_sub(&self->credit, size) >= size;
}

bool tow_budget_grant(int64_t size) {
    if (limit == TOW_NO_LIMIT) return true;
    account *const own = size <= MOST_SMALL ? &small : &large;
    if (own->is_spent || size > limit) return false;
    if (draw(own, size)) return true;
    renew_credit(tow_process_measure());
    return draw(own, size);
}

int64_t tow_budget_review(void) {
    const int64_t bytes = limit;
    if (bytes == TOW_NO_LIMIT) return TOW_NO_LIMIT;
    const tow_process_memory process = tow_process_measure();
    renew_credit(process);
    return tow_max(tow_max(bytes - process.resident, bytes / 2), LEAST_CACHE);
}

/* The op's inputs and results must pass through the cache too. */
int64_t tow_budget_room(void) {
    const int64_t bytes = limit;
    return bytes == TOW_NO_LIMIT ? TOW_NO_LIMIT : tow_max(bytes / 3, LEAST_CACHE / 2);
}
